package placement

import (
	"encoding/binary"
	"math"

	"fairlead/internal/amount"
)

// MaxShapes bounds the linear programs. A cluster with more has its nearest shapes averaged.
const MaxShapes = 16

// Shapes sorts capacities into at most limit shapes, and returns each one's index among them.
// Shapes with different sets of resources are never merged, even if that leaves more than the limit.
func Shapes(capacities []amount.Vector, limit int) (shapes []Shape, index []int) {
	index = make([]int, len(capacities))
	var key []byte
	for tolerance := 1e-9; ; tolerance = max(2*tolerance, 0.05) {
		shapes = nil
		known := map[string]int{}
		for n, capacity := range capacities {
			key = key[:0]
			for _, x := range capacity {
				key = binary.AppendUvarint(key, uint64(math.Ceil(math.Log1p(x)/tolerance)))
			}
			s, ok := known[string(key)]
			if !ok {
				s, known[string(key)] = len(shapes), len(shapes)
				shapes = append(shapes, Shape{Capacity: make(amount.Vector, len(capacity))})
			}
			index[n] = s
			shapes[s].Count++
			for r, x := range capacity {
				shapes[s].Capacity[r] += (x - shapes[s].Capacity[r]) / float64(shapes[s].Count)
			}
		}
		if len(shapes) <= limit || tolerance > 50 {
			return shapes, index
		}
	}
}

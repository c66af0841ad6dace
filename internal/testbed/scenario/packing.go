package scenario

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"fairlead/internal/simplex"
	"fairlead/policy"
)

// maxRooms bounds the table of the ways in which a node can be partly full.
const maxRooms = 20_000_000

// WholeBound is the largest fraction of their optimum that all of the scenario's applications can have at once
// when every node holds whole containers. Nodes may take turns between packings, so it is an upper bound.
//
// It is a linear program over the packings of each node shape. There are too many to list, so it starts with none
// and keeps adding the packing that is worth most at the current prices.
func (s *Scenario) WholeBound() (float64, error) {
	p := s.problem(s.steadyDemand())
	best, err := policy.Solve(p)
	if err != nil {
		return 0, err
	}
	sizes, optimal := tasksBySize(p, best)
	// One row for each size says that packings supply the fraction of its tasks; one for each shape limits its nodes.
	limits := append(make([]float64, len(sizes)), slices.Repeat([]float64{1}, len(p.Shapes))...)
	columns := []simplex.Column{{Gain: 1, Values: append(slices.Repeat([]float64{1}, len(sizes)), make([]float64, len(p.Shapes))...)}}
	for {
		solver := simplex.New(limits, nil, columns, nil)
		if err := solver.Solve(nil); err != nil {
			return 0, err
		}
		prices, known := solver.Prices(), len(columns)
		worth := floats.DivTo(make([]float64, len(sizes)), prices[:len(sizes)], optimal)
		for i, shape := range p.Shapes {
			counts, err := bestPacking(shape.Capacity, sizes, worth)
			if err != nil {
				return 0, err
			}
			values := make([]float64, len(limits))
			for k, count := range counts {
				values[k] = -count * float64(shape.Count) / optimal[k]
			}
			if values[len(sizes)+i] = 1; floats.Dot(values, prices) < -1e-6 {
				columns = append(columns, simplex.Column{Values: values})
			}
		}
		if len(columns) == known {
			return min(1, solver.Columns()[0]), nil
		}
	}
}

// tasksBySize sums the optimum's tasks of each size, since a node cannot tell whose they are.
func tasksBySize(p policy.Problem, best *policy.Allocation) (sizes [][]float64, tasks []float64) {
	for i, queue := range p.Queues {
		if queue.Task == nil || best.Queues[i].Tasks == 0 {
			continue
		}
		k := slices.IndexFunc(sizes, func(size []float64) bool { return slices.Equal(size, queue.Task) })
		if k < 0 {
			k, sizes, tasks = len(sizes), append(sizes, queue.Task), append(tasks, 0)
		}
		tasks[k] += best.Queues[i].Tasks
	}
	return sizes, tasks
}

// bestPacking is the number of containers of each size that together fit a node and are worth most.
func bestPacking(capacity []float64, sizes [][]float64, worth []float64) ([]float64, error) {
	// A room is an amount of each resource, in the largest unit that divides all sizes, numbered in mixed radix.
	units, radix, rooms := make([]int, len(capacity)), make([]int, len(capacity)), 1
	offsets := make([]int, len(sizes))
	for r, amount := range capacity {
		for _, size := range sizes {
			units[r] = gcd(units[r], int(size[r]))
		}
		if units[r] == 0 {
			units[r] = int(amount) + 1
		}
		for k, size := range sizes {
			offsets[k] += rooms * (int(size[r]) / units[r])
		}
		if radix[r] = int(amount)/units[r] + 1; radix[r] > maxRooms/rooms {
			return nil, errors.New("containers are too small beside the nodes to try every packing")
		}
		rooms *= radix[r]
	}
	fits := func(size []float64, room int) bool {
		for r, amount := range size {
			if int(amount) > room%radix[r]*units[r] {
				return false
			}
			room /= radix[r]
		}
		return true
	}
	value, added := make([]float64, rooms), make([]int32, rooms)
	for room := range rooms {
		for k, size := range sizes {
			if worth[k] > 0 && fits(size, room) && value[room-offsets[k]]+worth[k] > value[room] {
				value[room], added[room] = value[room-offsets[k]]+worth[k], int32(k)
			}
		}
	}
	counts := make([]float64, len(sizes))
	for room := rooms - 1; value[room] > 0; room -= offsets[added[room]] {
		counts[added[room]]++
	}
	return counts, nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Score compares what the queues held with the policy's exact solution for their demand.
type Score struct {
	// Lowest is the least of any queue's share over its optimum.
	Lowest float64
	// Shares and Optimum have each leaf's dominant share, by full path.
	Shares, Optimum map[string]float64
}

// NewScore finds the worst-off queue of those in optimum.
func NewScore(shares, optimum map[string]float64) Score {
	score := Score{Lowest: math.Inf(1), Shares: shares, Optimum: optimum}
	for path, share := range optimum {
		score.Lowest = min(score.Lowest, shares[path]/share)
	}
	return score
}

// String gives the lowest figure, then each queue's share and optimum.
func (s Score) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "lowest %5.1f%% of optimum ", 100*s.Lowest)
	for _, path := range slices.Sorted(maps.Keys(s.Optimum)) {
		fmt.Fprintf(&text, " %s %.3f/%.3f", shortName(path), s.Shares[path], s.Optimum[path])
	}
	return text.String()
}

package simplex

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// One solver packs groups into bins again and again with new totals. Each answer carries its own
// proof: a packing that fits, or prices at which the totals cost more than the bins are worth.
func TestGroupsFitOrProveThatTheyCannot(t *testing.T) {
	const width = 3
	random := rand.New(rand.NewPCG(5, 5))
	draw := func(n int, most float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = most * float64(random.IntN(5)) / 4
		}
		return values
	}
	fitted, refused := 0, 0
	for range 200 {
		bins, groups := 1+random.IntN(20), make([]Group, 1+random.IntN(40))
		for g := range groups {
			groups[g].Values = draw(width, 1)
			for bin := range bins {
				groups[g].Offsets = append(groups[g].Offsets, bin*width)
			}
		}
		limits := draw(bins*width, 1)
		s := New(limits, limits, nil, groups)
		for range 5 {
			totals := draw(len(groups), 2*random.Float64()*float64(bins)/float64(len(groups)))
			switch err := s.Solve(totals); {
			case err == nil:
				fitted++
				checkPacking(t, s, groups, totals, limits)
			case errors.Is(err, ErrInfeasible):
				refused++
				checkProof(t, s.Prices(), groups, totals, limits)
			default:
				t.Fatal(err)
			}
		}
	}
	if fitted < 100 || refused < 100 {
		t.Errorf("%d fitted and %d were refused: too one-sided a test", fitted, refused)
	}
}

func checkPacking(t *testing.T, s *Solver, groups []Group, totals, limits []float64) {
	t.Helper()
	left, room := slices.Clone(totals), slices.Clone(limits)
	s.EachMember(func(g, offset int, value float64) {
		left[g] -= value
		addScaled(room[offset:], -value, groups[g].Values)
	})
	if largest(left) > 1e-9 || slices.Min(room) < -1e-9 {
		t.Fatalf("unplaced %v, room %v", left, room)
	}
}

func checkProof(t *testing.T, prices []float64, groups []Group, totals, limits []float64) {
	t.Helper()
	cost := 0.0
	for g, group := range groups {
		cheapest := math.Inf(1)
		for _, offset := range group.Offsets {
			cheapest = min(cheapest, dot(prices[offset:], group.Values))
		}
		cost += cheapest * totals[g]
	}
	if slices.Min(prices) < -1e-9 || cost <= dot(prices, limits) {
		t.Fatalf("at %v the totals cost %v of %v", prices, cost, dot(prices, limits))
	}
}

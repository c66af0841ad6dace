package overlay

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// bid is one sibling's claim on its parent.
type bid struct {
	want, floor, ceiling float64
	trades               bool
}

// settle divides the pot in the ratio of the wants, between each floor and ceiling. Where nobody trades, or the
// floors take it all, it divides in the ratio of the floors.
func settle(bids []bid, pot float64) []float64 {
	amounts := make([]float64, len(bids))
	at := func(scale float64) float64 {
		for i, b := range bids {
			amounts[i] = min(max(scale*b.want, b.floor), b.ceiling)
		}
		return floats.Sum(amounts)
	}
	trading := slices.ContainsFunc(bids, func(b bid) bool { return b.trades && b.want > 0 })
	if trading && at(0) < pot {
		low, high := math.Log(1e-12), math.Log(1e12)
		for range 50 {
			if middle := (low + high) / 2; at(math.Exp(middle)) > pot {
				high = middle
			} else {
				low = middle
			}
		}
	} else if at(0) == 0 {
		floats.AddConst(1, amounts)
	}
	// The siblings must add up even where all stand at a floor or a ceiling. Traders absorb a surplus.
	var fixed, flexible float64
	for i, b := range bids {
		if b.trades {
			flexible += amounts[i]
		} else {
			fixed += amounts[i]
		}
	}
	if flexible == 0 || fixed+flexible > pot {
		floats.Scale(pot/(fixed+flexible), amounts)
		return amounts
	}
	for i, b := range bids {
		if b.trades {
			amounts[i] *= (pot - fixed) / flexible
		}
	}
	return amounts
}

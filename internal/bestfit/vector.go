package bestfit

import "math"

// Vector has an amount of each resource that the scheduler's calculator counts.
type Vector []float64

func (v Vector) fitsIn(other Vector) bool {
	for i, amount := range v {
		if amount > 0 && amount > other[i] {
			return false
		}
	}
	return true
}

// fractionIn is the largest multiple of v that fits in other.
func (v Vector) fractionIn(other Vector) float64 {
	fraction := math.Inf(1)
	for i, amount := range v {
		if amount > 0 {
			fraction = min(fraction, other[i]/amount)
		}
	}
	return max(0, fraction)
}

func (v Vector) countIn(other Vector) float64 { return math.Floor(v.fractionIn(other)) }

// DominantShare is the largest fraction that v takes of any resource in total.
func (v Vector) DominantShare(total Vector) float64 {
	share := 0.0
	for i, amount := range total {
		if amount > 0 {
			share = max(share, v[i]/amount)
		}
	}
	return share
}

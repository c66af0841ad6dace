// Package amount does arithmetic on quantities of several resources.
package amount

// Vector holds one quantity per resource, in the order of a Space. Nil is zero.
// No method changes its receiver.
type Vector []float64

// Plus returns v + factor*w.
func (v Vector) Plus(factor float64, w Vector) Vector {
	sum := make(Vector, max(len(v), len(w)))
	copy(sum, v)
	for r, x := range w {
		sum[r] += factor * x
	}
	return sum
}

// Add returns v + w.
func (v Vector) Add(w Vector) Vector { return v.Plus(1, w) }

// Less returns v - w, stopping at zero in each resource.
func (v Vector) Less(w Vector) Vector {
	rest := v.Plus(-1, w)
	for r := range rest {
		rest[r] = max(rest[r], 0)
	}
	return rest
}

// Times returns factor*v.
func (v Vector) Times(factor float64) Vector { return Vector(nil).Plus(factor, v) }

// ShareOf is the dominant share: the largest fraction of any resource that total has.
func (v Vector) ShareOf(total Vector) float64 {
	share := 0.0
	for r, x := range v {
		if r < len(total) && total[r] > 0 {
			share = max(share, x/total[r])
		}
	}
	return share
}

// FitsIn reports whether room has enough of every resource.
func (v Vector) FitsIn(room Vector) bool {
	const rounding = 1 + 1e-9
	for r, x := range v {
		if x > 0 && (r >= len(room) || x > room[r]*rounding) {
			return false
		}
	}
	return true
}

// IsZero reports whether v holds nothing.
func (v Vector) IsZero() bool { return v.FitsIn(nil) }

package placement

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"fairlead/internal/amount"
)

// mix sums up a population of containers, enough to say how many of them a node holds.
type mix struct {
	count float64
	// patient counts the containers of claims with slack, which are served before the others.
	patient  float64
	sum      amount.Vector
	products amount.Vector // the sum of size[r]*size[s], at r*resources+s
	grain    amount.Vector // the greatest common divisor of the sizes
}

func mixOf(claim Claim) mix {
	var all mix
	for _, size := range claim.Sizes {
		n := claim.Target * size.Fraction
		one := mix{count: n, sum: size.Amount.Times(n), grain: size.Amount}
		for _, x := range size.Amount {
			one.products = append(one.products, size.Amount.Times(n*x)...)
		}
		all = all.with(one)
	}
	if claim.Slack >= 1/typicalLevel {
		all.patient = all.count
	}
	return all
}

func (m mix) with(other mix) mix {
	if m.count == 0 {
		return other
	}
	if other.count == 0 {
		return m
	}
	grain := make(amount.Vector, len(m.grain))
	for r := range grain {
		grain[r] = commonDivisor(m.grain[r], other.grain[r])
	}
	return mix{m.count + other.count, m.patient + other.patient, m.sum.Add(other.sum), m.products.Add(other.products), grain}
}

func commonDivisor(a, b float64) float64 {
	for b > 1e-6 {
		a, b = b, math.Mod(a, b)
	}
	return a
}

// fill is the expected number of containers that room takes before the next one does not fit. Renewal theory
// gives each resource's limit a mean and a variance; the two tightest then compete, by Clark's formula for the
// minimum of two normal variables. For containers of one size this is exactly the whole number that fits.
func (m mix) fill(room amount.Vector) float64 {
	tightest, next := -1, -1
	limit, nextLimit := math.Inf(1), math.Inf(1)
	for r, sum := range m.sum {
		if sum <= 0 {
			continue
		}
		usable := (math.Floor(room[r]/m.grain[r]+1e-9) + 0.5) * m.grain[r]
		fluid := usable * m.count / sum
		// What stays empty is about half of the container that waits, and large ones wait more often.
		// That is an asymptote, so it may not outweigh a small node's own room.
		n := fluid - 0.5 - min(reserving*m.covariance(r, r)/2, fluid/3)
		if n < limit {
			next, nextLimit, tightest, limit = tightest, limit, r, n
		} else if n < nextLimit {
			next, nextLimit = r, n
		}
	}
	switch {
	case tightest < 0 || limit <= 0:
		return 0
	case next < 0:
		return limit
	}
	variance := limit * (m.covariance(tightest, tightest) + m.covariance(next, next) - 2*m.covariance(tightest, next))
	if variance < 1e-9 {
		return limit
	}
	spread := math.Sqrt(variance)
	gap := (nextLimit - limit) / spread
	return max(0, limit-spread*(distuv.UnitNormal.Prob(gap)-gap*distuv.UnitNormal.CDF(-gap)))
}

// covariance is that of two resources over the containers, each relative to its mean.
func (m mix) covariance(r, s int) float64 {
	return m.products[r*len(m.sum)+s]*m.count/(m.sum[r]*m.sum[s]) - 1
}

// reserving is the fraction of full nodes that hold a reservation. Running and reserved containers together may not
// exceed the partition, and a gap is on average half of the container reserved for it.
const reserving = 0.5

// surcharge is the containers of one size that are reserved for each that runs. The scheduler charges a queue for
// them as if they ran, so a queue with large containers gets less than its capacity suggests.
func (m mix) surcharge(size, room amount.Vector) float64 {
	tightest, surcharge := m.sum.ShareOf(room), 0.0
	for r, x := range size {
		if room[r] > 0 && tightest > 0 {
			binding := m.sum[r] / room[r] / tightest
			surcharge = max(surcharge, reserving*binding*binding*(x-m.grain[r])/room[r])
		}
	}
	return surcharge
}

// typicalLevel is about the fraction of their targets that claims reach. The linear program is exact there.
const typicalLevel = 0.9

// elastic is the part of the containers that bears a shortfall.
func (m mix) elastic() float64 { return max(m.count-m.patient, m.count/5) }

// need is the supply per unit of level, as a line through the origin.
func (m mix) need() float64 { return m.elastic() + (m.count-m.elastic())/typicalLevel }

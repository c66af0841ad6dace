package policy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// cleared is how close to its limit the use of anything with a price must come.
const cleared = 1e-12

// market finds the proportionally fair shares within the known limits. Each limit has a price,
// each leaf spends its budget, and Newton's method moves the prices until no limit is exceeded
// and only the full ones cost anything. That is the dual of maximising the sum of
// budget * log(share), in as many unknowns as there are limits.
type market struct {
	*packing
	buyers        []buyer // by leaf
	floor, demand []float64

	prices []float64 // by limit
	shut   []bool    // by limit: the floors alone fill it, so it is not for sale
	slack  []float64 // by limit

	// By class: what a dominant share of one costs, how much is bought, and how fast that falls
	// as the cost rises.
	cost, bought, response []float64
	change                 []float64
	shares                 []float64
}

type buyer struct {
	class               int
	budget, least, most float64
}

func (b *buyer) buy(cost float64) float64 {
	if b.budget >= b.most*cost {
		return b.most
	}
	if share := b.budget / cost; share > b.least {
		return share
	}
	return b.least
}

func newMarket(p *packing, floor, demand []float64) *market {
	var numbers arena[float64]
	n := len(p.classes)
	m := &market{packing: p, floor: floor, demand: demand, shares: slices.Clone(floor), buyers: make([]buyer, len(p.leaves))}
	m.cost, m.bought, m.response, m.change = numbers.take(n), numbers.take(n), numbers.take(n), numbers.take(n)
	for i, l := range p.leaves {
		m.buyers[i] = buyer{l.class, l.firstBudget(), floor[i], min(demand[i], farthest)}
	}
	return m
}

// firstBudget is a leaf's budget in a flat tree, and the first guess at it in any other.
func (l *leaf) firstBudget() float64 {
	if l.entitlement == 0 {
		return 1e-6
	}
	return l.entitlement
}

// clear returns the shares at equilibrium, starting from the prices of the last call.
func (m *market) clear() []float64 {
	m.admitLimits()
	for range 100 + 10*len(m.limits) {
		m.shop()
		free := m.unsettled()
		if free == nil || !m.advance(free, m.newtonStep(free)) {
			break
		}
	}
	return m.shares
}

// admitLimits opens trade in the limits learnt since the last call.
func (m *market) admitLimits() {
	m.classTotals(m.floor, m.bought)
	first := len(m.prices) == 0
	for _, l := range m.limits[len(m.prices):] {
		shut, price := dot(l.cost, m.bought) > 1-10*overrun, 0.0
		if first && !shut {
			price = 1 / float64(len(m.limits))
		}
		m.prices, m.shut, m.slack = append(m.prices, price), append(m.shut, shut), append(m.slack, 0)
	}
	for k, shut := range m.shut {
		for i := 0; shut && i < len(m.buyers); i++ {
			if b := &m.buyers[i]; b.class >= 0 && m.limits[k].cost[b.class] > 0 {
				b.most = b.least
			}
		}
	}
}

// shop works out what is bought at the present prices.
func (m *market) shop() {
	clear(m.cost)
	clear(m.bought)
	clear(m.response)
	for k, price := range m.prices {
		if price > 0 {
			addScaled(m.cost, price, m.limits[k].cost)
		}
	}
	for i := range m.buyers {
		if b := &m.buyers[i]; b.class >= 0 {
			share := b.buy(m.cost[b.class])
			m.shares[i] = share
			m.bought[b.class] += share
			if b.least < share && share < b.most {
				m.response[b.class] += share / m.cost[b.class]
			}
		}
	}
	for k, l := range m.limits {
		m.slack[k] = 1 - dot(l.cost, m.bought)
	}
}

// unsettled returns the limits whose prices should move next, or nil at equilibrium. An exceeded
// limit that has no price gets one by itself, since the right one may be minute beside the others.
func (m *market) unsettled() []int {
	var priced []int
	worst, gap := -1, 0.0
	for k, slack := range m.slack {
		switch {
		case m.prices[k] > 0:
			priced, gap = append(priced, k), max(gap, math.Abs(slack))
		case !m.shut[k] && slack < -cleared && (worst < 0 || slack < m.slack[worst]):
			worst = k
		}
	}
	switch {
	case worst >= 0 && -m.slack[worst] >= gap:
		return []int{worst}
	case gap > cleared:
		return priced
	}
	return nil
}

func (m *market) newtonStep(free []int) []float64 {
	n := len(free)
	hessian := blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: make([]float64, n*n)}
	step := make([]float64, n)
	for a, k := range free {
		for c, cost := range m.limits[k].cost {
			m.change[c] = cost * m.response[c]
		}
		for b := a; b < n; b++ {
			hessian.Data[a*n+b] = dot(m.change, m.limits[free[b]].cost)
		}
		// Limits can depend on each other, or charge only buyers that do not respond. A little
		// added curvature turns those cases into a long step, which advance cuts to size.
		diagonal := &hessian.Data[a*n+a]
		if *diagonal *= 1 + 1e-11; *diagonal == 0 {
			*diagonal = 1e-6 / max(m.prices[k], m.spendingOn(k))
		}
		step[a] = -m.slack[k]
	}
	if factor, ok := lapack64.Potrf(hessian); ok {
		lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: step})
	}
	return step
}

// spendingOn is the sum of the budgets that a limit charges, which bounds its price.
func (m *market) spendingOn(limit int) float64 {
	total := math.SmallestNonzeroFloat32
	for _, b := range m.buyers {
		if b.class >= 0 && m.limits[limit].cost[b.class] > 0 {
			total += b.budget
		}
	}
	return total
}

// advance moves the prices along a step, to near where the dual stops falling or until a price
// reaches zero. It reports whether any price changed.
func (m *market) advance(free []int, step []float64) bool {
	clear(m.change)
	slope, longest, zeroed := 0.0, math.Inf(1), -1
	for a, k := range free {
		addScaled(m.change, step[a], m.limits[k].cost)
		slope += step[a] * m.slack[k]
		if step[a] < 0 && m.prices[k] < -step[a]*longest {
			longest, zeroed = m.prices[k]/-step[a], k
		}
	}
	if slope >= 0 {
		return false
	}
	length, moved := m.stepLength(slope, longest), false
	for a, k := range free {
		price := max(m.prices[k]+length*step[a], 0)
		if k == zeroed && length == longest {
			price = 0
		}
		moved = moved || price != m.prices[k]
		m.prices[k] = price
	}
	return moved
}

// stepLength brackets the point where the dual's slope, which only rises, is near zero.
func (m *market) stepLength(slope, longest float64) float64 {
	short, long, length := 0.0, math.Inf(1), min(1, longest)
	// The price that holds back a queue of weight zero can be 1e-20 of the first try, so each retreat is longer.
	retreat := 0.9
	for range 200 {
		at := slope
		for i := range m.buyers {
			if b := &m.buyers[i]; b.class >= 0 {
				change := m.change[b.class]
				at -= change * (b.buy(m.cost[b.class]+length*change) - m.shares[i])
			}
		}
		switch {
		case at > -slope/100:
			long = length
		case at < slope/2 && length < longest:
			short = length
		default:
			return length
		}
		switch {
		case math.IsInf(long, 1):
			length = min(4*length, longest)
		case short == 0:
			length, retreat = long*clamp(slope/(slope-at), 0.01, retreat), max(retreat*retreat, 0.01)
		default:
			length = math.Sqrt(short * long)
		}
	}
	return short
}

func (m *market) leafCosts() []float64 {
	costs := make([]float64, len(m.buyers))
	for i, b := range m.buyers {
		if b.class >= 0 {
			costs[i] = m.cost[b.class]
		}
	}
	return costs
}

// pricesByRow turns the prices of the limits into those of each shape's resources.
func (m *market) pricesByRow() []float64 {
	byRow := make([]float64, len(m.room))
	for k, price := range m.prices {
		addScaled(byRow, price, m.limits[k].prices)
	}
	return byRow
}

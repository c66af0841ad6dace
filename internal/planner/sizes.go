package planner

import (
	"cmp"
	"slices"

	"fairlead/internal/amount"
	"fairlead/internal/placement"
)

// maxSizes bounds the container sizes kept per queue. Further ones are averaged into the last.
const maxSizes = 8

// sizes weighs the sizes of a queue's containers.
type sizes []placement.Size

func (all sizes) with(size amount.Vector, weight float64) sizes {
	i := slices.IndexFunc(all, func(s placement.Size) bool { return slices.Equal(s.Amount, size) })
	switch {
	case size.IsZero() || weight <= 0:
	case i >= 0:
		all[i].Fraction += weight
	case len(all) < maxSizes:
		return append(all, placement.Size{Amount: size, Fraction: weight})
	default:
		last := &all[maxSizes-1]
		sum := last.Fraction + weight
		last.Amount, last.Fraction = last.Amount.Times(last.Fraction/sum).Plus(weight/sum, size), sum
	}
	return all
}

// sum is each size times its weight.
func (all sizes) sum() amount.Vector { return placement.Claim{Sizes: all}.Mean() }

// addQueued counts, beside the running containers, as many waiting ones as would bring the queue to its entitlement,
// and always a few. A long backlog says what will run later, and would hide what runs now.
func (l *load) addQueued(entitlement float64) {
	const few = 0.1
	if len(l.sizes)+len(l.queued) == 0 {
		l.sizes = l.queuedMasters
	}
	running, part := l.sizes.sum().ShareOf(l.region.size), 1.0
	if running > 0 {
		part = min(1, ratio(max(entitlement-running, few*running), l.queued.sum().ShareOf(l.region.size)))
	}
	for _, size := range l.queued {
		l.sizes = l.sizes.with(size.Amount, part*size.Fraction)
	}
}

// settleSizes turns the weights of the sizes into fractions, and finds their mean.
func (l *load) settleSizes() {
	sum := 0.0
	for _, size := range l.sizes {
		sum += size.Fraction
	}
	for i := range l.sizes {
		l.sizes[i].Fraction /= sum
	}
	slices.SortStableFunc(l.sizes, func(a, b placement.Size) int { return cmp.Compare(b.Fraction, a.Fraction) })
	l.task = l.sizes.sum()
	l.unit = l.task.ShareOf(l.region.size)
}

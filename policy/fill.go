package policy

import (
	"slices"
	"sort"
)

// farthest is where a leaf's curve ends if its demand does not end it sooner. It lies beyond the
// whole cluster, so that it is always a limit that stops such a leaf.
const farthest = 2

// filler is progressive filling over a tree. All queues rise together, each parent dividing its
// own growth among its children; when a limit is reached, the leaves that it charges stop and the
// others go on. Each queue's growth is worked out ahead as a curve, so the cost is that of
// sorting, however many demands are met on the way.
type filler struct {
	*packing
	top    *node
	demand []float64 // by leaf
	costs  []float64 // by leaf: the price of a dominant share of one, for parents under PF
	// policyOf and noCeilings let a caller fill the tree other than as it is set up.
	policyOf   func(*node) Name
	noCeilings bool

	width   int       // of a load
	units   []float64 // the load of each class for a dominant share of one
	rules   map[*node]residualRule
	shares  []float64
	stopped []bool

	numbers arena[float64]
	levels  arena[level]
	curves  arena[curve]
	spans   arena[span]
	// The sums of one parent's children are done with before the next parent's begin.
	sumLoads  arena[float64]
	sumLevels arena[level]
	order     []level
}

// The additive measures that follow the resources in a load.
const (
	scarceMeasure = iota
	spendingMeasure
	measures
)

func newFiller(p *packing, top *node, demand []float64) *filler {
	f := &filler{packing: p, top: top, demand: demand, width: p.resources + measures}
	f.policyOf = func(n *node) Name { return n.policy }
	f.stopped = make([]bool, len(p.leaves))
	f.units = make([]float64, len(p.classes)*f.width)
	for c, class := range p.classes {
		unit := f.unit(c)
		copy(unit, class.need)
		// Counting nothing for a queue that does without the resource would let it take all the rest.
		if unit[p.resources+scarceMeasure] = class.need[p.scarce]; class.need[p.scarce] == 0 {
			unit[p.resources+scarceMeasure] = 1
		}
	}
	if top.uses(Residual) {
		f.rules = map[*node]residualRule{}
		f.addResidualRules(top)
	}
	return f
}

func (f *filler) unit(class int) []float64 { return f.units[class*f.width : (class+1)*f.width] }

// fill raises the leaves from start until none can rise within the known limits.
func (f *filler) fill(start []float64) []float64 { return f.fillWithin(start, slices.Clone(f.limits)) }

// fillWithin uses up the slice of limits.
func (f *filler) fillWithin(start []float64, open []limit) []float64 {
	f.begin(start)
	for {
		reached := f.rise(open)
		if reached < 0 {
			return f.shares
		}
		f.stop(open[reached])
		open = slices.Delete(open, reached, reached+1)
	}
}

func (f *filler) stop(reached limit) {
	for i := range f.leaves {
		f.stopped[i] = f.stopped[i] || reached.cost[f.leaves[i].class] > 0
	}
}

func (f *filler) begin(start []float64) {
	f.shares = slices.Clone(start)
	for i := range f.stopped {
		f.stopped[i] = f.leaves[i].class < 0
	}
}

// rise moves the shares up to the first of the limits and returns its index, or -1 if every leaf
// stopped of its own accord.
func (f *filler) rise(limits []limit) int {
	f.numbers.reset()
	f.levels.reset()
	f.curves.reset()
	f.spans.reset()
	whole := span{children: f.childCurves(f.top, true), to: 1}
	order := f.sortedLevels(whole.children)
	if len(order) == 0 {
		return -1
	}
	moveTo := func(point int) {
		whole.lo, whole.hi = order[point], order[point]
		whole.assign(0, f.shares)
		f.classTotals(f.shares, f.totals)
	}
	over := sort.Search(len(order), func(point int) bool {
		moveTo(point)
		return slices.ContainsFunc(limits, func(l limit) bool { return dot(l.cost, f.totals) > 1 })
	})
	moveTo(max(over-1, 0))
	if over == len(order) {
		return -1
	}
	below := f.numbers.take(len(limits))
	for k, l := range limits {
		below[k] = dot(l.cost, f.totals)
	}
	moveTo(over)
	first, fraction := -1, 0.0
	for k, l := range limits {
		if above := dot(l.cost, f.totals); above > 1 {
			if at := ratio(max(1-below[k], 0), above-below[k]); first < 0 || at < fraction {
				first, fraction = k, at
			}
		}
	}
	whole.lo = order[max(over-1, 0)]
	whole.assign(fraction, f.shares)
	return first
}

func (f *filler) sortedLevels(curves []curve) []level {
	order := f.order[:0]
	for i := range curves {
		for _, at := range curves[i].levels {
			if len(order) == 0 || at != order[0] { // most curves start at the same level
				order = append(order, at)
			}
		}
	}
	slices.SortFunc(order, func(a, b level) int {
		switch {
		case a.before(b):
			return -1
		case a == b:
			return 0
		}
		return 1
	})
	f.order = order
	return slices.Compact(order)
}

func (f *filler) rising(leaf int) bool {
	return !f.stopped[leaf] && f.shares[leaf] < min(f.demand[leaf], farthest)
}

func (f *filler) anyRising(n *node) bool {
	for i := n.first; i < n.end; i++ {
		if f.rising(i) {
			return true
		}
	}
	return false
}

// childCurves returns the curves of n's children, from the present shares on.
func (f *filler) childCurves(n *node, onlyRising bool) []curve {
	curves := f.curves.take(len(n.children))[:0]
	for _, child := range n.children {
		if child.first == child.end || onlyRising && !f.anyRising(child) {
			continue
		}
		t := tracer{filler: f, rule: f.ruleFor(n, child)}
		if child.isLeaf() {
			t.traceLeaf(child.first)
		} else {
			t.traceParent(child)
		}
		curves = append(curves, t.curve)
	}
	return curves
}

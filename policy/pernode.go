package policy

import "slices"

// perNode runs DRF on each shape by itself. Only demands and minimums tie the shapes together: a
// queue that is offered more than it wants takes the same fraction of each offer, and the shapes
// divide the rest again.
type perNode struct {
	*packing
	filler *filler
	demand []float64
	// By shape and then leaf: the least and the most that the leaf takes there, and what it got.
	floor, bound, got [][]float64
}

func (p *packing) sharePerNode(f *filler) (outcome, error) {
	n := &perNode{packing: p, filler: f, demand: f.demand, got: make([][]float64, len(p.shapes))}
	minimum := p.minimums()
	// A queue that falls short of its minimum is given exactly that, and the rest start again.
	pinned := make([]float64, len(p.leaves))
	for {
		served, err := p.serveMinimums(pinned)
		if err != nil {
			return outcome{}, err
		}
		n.reset(p.place(served), pinned)
		o := n.divide()
		p.fitUnderCeilings(p.root, served, o.shares)
		short := false
		for i, share := range o.shares {
			if pinned[i] == 0 && share < minimum[i]*(1-overrun) {
				pinned[i], short = minimum[i], true
			}
		}
		if !short {
			return o, nil
		}
	}
}

func (n *perNode) reset(served outcome, pinned []float64) {
	n.floor, n.bound = table(len(n.shapes), len(n.leaves)), table(len(n.shapes), len(n.leaves))
	for i, l := range n.leaves {
		if l.class < 0 {
			continue
		}
		for _, row := range n.classes[l.class].rows {
			s := row / n.resources
			n.floor[s][i], n.bound[s][i] = served.shares[i]*served.spread[i][s], farthest
			if pinned[i] > 0 {
				n.bound[s][i] = n.floor[s][i]
			}
		}
	}
}

func (n *perNode) divide() outcome {
	o := outcome{shares: make([]float64, len(n.leaves)), spread: table(len(n.leaves), len(n.shapes))}
	for round, settled := 0, false; !settled && round < 100; round++ {
		clear(o.shares)
		for s := range n.shapes {
			n.got[s] = n.fillShape(s)
			addScaled(o.shares, 1, n.got[s])
		}
		settled = true
		for i, total := range o.shares {
			settled = !n.rebound(i, total) && settled
		}
	}
	for i, total := range o.shares {
		for s := range n.shapes {
			o.spread[i][s] = ratio(n.got[s][i], total)
		}
		o.shares[i] = min(total, n.demand[i])
	}
	return o
}

// fillShape measures loads against one shape, whose resources are then the only limits.
func (n *perNode) fillShape(shape int) []float64 {
	limits := make([]limit, n.resources)
	for r := range limits {
		limits[r].cost = make([]float64, len(n.classes))
		for c, class := range n.classes {
			limits[r].cost[c] = ratio(class.need[r], n.room[shape*n.resources+r])
			n.filler.unit(c)[r] = limits[r].cost[c]
		}
	}
	n.filler.demand = n.bound[shape]
	return n.filler.fillWithin(n.floor[shape], limits)
}

// rebound fits a leaf's bounds to its demand, and reports whether it had to change them.
func (n *perNode) rebound(leaf int, total float64) bool {
	demand := n.demand[leaf]
	if total > demand*(1+overrun) {
		for s := range n.shapes {
			if n.got[s][leaf] > 0 {
				n.bound[s][leaf] = n.got[s][leaf] * demand / total
			}
		}
		return true
	}
	if total >= demand*(1-overrun) || slices.ContainsFunc(n.floor, func(f []float64) bool { return f[leaf] > 0 }) {
		return false
	}
	// Some shape gives less than it did, so the leaf asks for more where it took only a part.
	atBound := 0.0
	for s := range n.shapes {
		if n.got[s][leaf] == n.bound[s][leaf] {
			atBound += n.got[s][leaf]
		}
	}
	for s := range n.shapes {
		if atBound > 0 && n.got[s][leaf] == n.bound[s][leaf] {
			n.bound[s][leaf] *= 1 + (demand-total)/atBound
		}
	}
	return atBound > 0
}

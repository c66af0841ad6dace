package policy

import "slices"

// solve serves the minimums, then shares the rest of the cluster by the tree's policies.
func (m *model) solve() (outcome, error) {
	p, demand := newPacking(m), m.demands()
	floor, err := p.serveMinimums(m.minimums())
	if err != nil {
		return outcome{}, err
	}
	if m.problem.Policy == PF {
		return p.shareByMarket(floor, demand)
	}
	f := newFiller(p, m.root, demand)
	if m.root.uses(PF) {
		if f.demand, err = p.priceSubtrees(f, floor); err != nil {
			return outcome{}, err
		}
	}
	if m.problem.Policy == DRFPerNode {
		return p.sharePerNode(f)
	}
	shares, err := p.settle(func() []float64 { return f.fill(floor) })
	if err == nil && !slices.Equal(f.demand, demand) {
		f.demand, floor = demand, shares
		shares, err = p.settle(func() []float64 { return f.fill(floor) })
	}
	if err != nil {
		return outcome{}, err
	}
	return p.place(shares), nil
}

func (m *model) demands() []float64 {
	demand := make([]float64, len(m.leaves))
	for i, l := range m.leaves {
		demand[i] = l.demand
	}
	return demand
}

// minimums returns the leaves' minimums, scaled down where they add up to more than a ceiling.
func (m *model) minimums() []float64 {
	minimum := make([]float64, len(m.leaves))
	for i, l := range m.leaves {
		minimum[i] = l.minimum
	}
	m.fitUnderCeilings(m.root, make([]float64, len(m.leaves)), minimum)
	return minimum
}

// fitUnderCeilings draws the shares of any subtree that is over its ceiling back towards floor.
func (m *model) fitUnderCeilings(n *node, floor, shares []float64) {
	for _, child := range n.children {
		m.fitUnderCeilings(child, floor, shares)
	}
	if !n.capped() || n.isLeaf() {
		return
	}
	fraction, _ := n.firstOverCeiling(m.use(n, floor), m.use(n, shares))
	for i := n.first; i < n.end; i++ {
		shares[i] = between(floor[i], shares[i], fraction)
	}
}

// use is what the leaves below n take of each resource.
func (m *model) use(n *node, shares []float64) []float64 {
	use := make([]float64, m.resources)
	for i := n.first; i < n.end; i++ {
		if shares[i] > 0 {
			addScaled(use, shares[i], m.classes[m.leaves[i].class].need)
		}
	}
	return use
}

// serveMinimums meets the same fraction of every minimum, as far as the nodes allow.
func (p *packing) serveMinimums(minimum []float64) ([]float64, error) {
	flat := &node{policy: DRFH, end: len(p.leaves)}
	for i, share := range minimum {
		if share > 0 {
			flat.children = append(flat.children, &node{queue: p.leaves[i].queue, weight: share, first: i, end: i + 1})
		}
	}
	nothing := make([]float64, len(p.leaves))
	if len(flat.children) == 0 {
		return nothing, nil
	}
	f := newFiller(p, flat, minimum)
	return p.settle(func() []float64 { return f.fill(nothing) })
}

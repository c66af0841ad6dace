package policy

import "slices"

// equilibrium is the result of PF applied throughout a tree, whatever its subtrees' policies.
type equilibrium struct {
	// By leaf: its share, what a dominant share of one costs it, and its demand as cut back by the
	// ceilings above it.
	shares, costs, demand []float64
	prices                []float64 // by row
}

// equilibrium clears the market. A parent that ends up over its ceiling is cut back to it, by PF
// among its own children, and the market clears again with that as their demand.
func (p *packing) equilibrium(floor, demand []float64) (equilibrium, error) {
	e := equilibrium{demand: slices.Clone(demand)}
	flat := !slices.ContainsFunc(p.root.children, func(n *node) bool { return !n.isLeaf() || n.weight == 0 })
	for {
		market := newMarket(p, floor, e.demand)
		var shares []float64
		var err error
		if flat {
			shares, err = p.settle(market.clear)
		}
		if err == nil && (!flat || market.unsettled() != nil) {
			shares, err = p.settle(newTreeMarket(market).share)
		}
		if err != nil {
			return e, err
		}
		e.shares, e.costs, e.prices = shares, market.leafCosts(), market.pricesByRow()
		if cut, err := p.cutToCeilings(p.root, floor, &e); !cut || err != nil {
			return e, err
		}
	}
}

func (p *packing) cutToCeilings(n *node, floor []float64, e *equilibrium) (cut bool, err error) {
	for _, child := range n.children {
		below, err := p.cutToCeilings(child, floor, e)
		if err != nil {
			return false, err
		}
		cut = cut || below
	}
	if n.isLeaf() || !n.capped() {
		return cut, nil
	}
	use := p.use(n, e.shares)
	if !slices.ContainsFunc(use, func(amount float64) bool { return amount > n.ceiling*(1+10*overrun) }) {
		return cut, nil
	}
	within, err := p.equilibriumOf(n, []Shape{{Count: 1, Capacity: p.total}}, n.ceiling, floor, e.shares)
	copy(e.shares[n.first:], within.shares)
	p.fitUnderCeilings(n, floor, e.shares)
	copy(e.demand[n.first:n.end], e.shares[n.first:])
	return true, err
}

// equilibriumOf is that of one subtree, alone on the given fraction of some shapes. The result is
// indexed from the subtree's first leaf.
func (p *packing) equilibriumOf(n *node, shapes []Shape, fraction float64, floor, demand []float64) (equilibrium, error) {
	scaled := func(values []float64, factor float64) []float64 {
		out := make([]float64, len(values))
		addScaled(out, factor, values)
		return out
	}
	root := n.clone(1 / fraction)
	root.ceiling, root.entitlement = 0, 1
	root.inherit(PF, 0)
	part := *p.problem
	part.Shapes = shapes
	alone := newPacking(newModel(&part, root))
	e, err := alone.equilibrium(scaled(floor[n.first:n.end], 1/fraction), scaled(demand[n.first:n.end], 1/fraction))
	e.shares, e.demand = scaled(e.shares, fraction), scaled(e.demand, fraction)
	for i := range e.shares { // scaling there and back must not move a share past its bounds
		e.shares[i] = clamp(e.shares[i], floor[n.first+i], demand[n.first+i])
	}
	return e, err
}

// shareByMarket is PF at the root. A subtree with another policy gives back what the market gave
// it and is filled again by its own rule, so its choice costs the other queues nothing.
func (p *packing) shareByMarket(floor, demand []float64) (outcome, error) {
	e, err := p.equilibrium(floor, demand)
	if err != nil {
		return outcome{}, err
	}
	start := slices.Clone(e.shares)
	p.root.walk(func(n *node) {
		if n.policy != PF && !n.isLeaf() {
			copy(start[n.first:n.end], floor[n.first:])
		}
	})
	if !slices.Equal(start, e.shares) || !slices.Equal(demand, e.demand) {
		f := newFiller(p, p.root, demand)
		f.costs = e.costs
		if e.shares, err = p.settle(func() []float64 { return f.fill(start) }); err != nil {
			return outcome{}, err
		}
	}
	o := p.place(e.shares)
	o.prices = e.prices
	return o, nil
}

// priceSubtrees prepares a filler for subtrees under PF below a root that is not. Each is priced
// as a market of its own, on the fraction of the cluster that it would hold under DRFH. It returns
// the demands as cut back by ceilings inside those subtrees.
func (p *packing) priceSubtrees(f *filler, floor []float64) ([]float64, error) {
	own := f.policyOf
	f.policyOf = func(n *node) Name {
		if n.policy == PF {
			return DRFH
		}
		return n.policy
	}
	held, err := p.settle(func() []float64 { return f.fill(floor) })
	f.policyOf, f.costs = own, make([]float64, len(p.leaves))
	demand, priced := slices.Clone(f.demand), 0
	p.root.walk(func(n *node) {
		if err != nil || n.policy != PF || n.isLeaf() || n.first < priced {
			return
		}
		priced = n.end
		if fraction := p.fractionHeld(n, held); fraction > 0 {
			var e equilibrium
			e, err = p.equilibriumOf(n, p.shapes, fraction, floor, f.demand)
			copy(f.costs[n.first:], e.costs)
			for i, bound := range e.demand {
				if bound < demand[n.first+i]*(1-overrun) {
					demand[n.first+i] = bound
				}
			}
		}
	})
	return demand, err
}

// fractionHeld is the most that a subtree takes of any limit.
func (p *packing) fractionHeld(n *node, shares []float64) float64 {
	fraction := 0.0
	for _, l := range p.limits {
		load := 0.0
		for i := n.first; i < n.end; i++ {
			if shares[i] > 0 {
				load += shares[i] * l.cost[p.leaves[i].class]
			}
		}
		fraction = max(fraction, load)
	}
	return fraction
}

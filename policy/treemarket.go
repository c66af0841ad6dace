package policy

import (
	"math"
	"slices"
)

// treeMarket is proportional fairness over a tree. At given prices, what the leaves buy is a
// filling in which siblings' spending rises by weight, so that what one leaves unspent stays with
// its parent. The leaves' budgets in the flat market are adjusted until they buy just that.
type treeMarket struct {
	*market
	filler *filler
	// By leaf: the latest filling, the budget that it suggests, and the logarithm of the change
	// that was suggested before.
	filled, wanted, pull []float64
	pace                 float64
}

func newTreeMarket(m *market) *treeMarket {
	t := &treeMarket{market: m, filler: newFiller(m.packing, m.root, m.demand), wanted: make([]float64, len(m.leaves))}
	t.filler.policyOf = func(*node) Name { return PF }
	t.filler.noCeilings = true
	return t
}

// share returns the filling at equilibrium prices. Being a filling, it is within the limits and
// wastes nothing even if the prices are slightly off.
func (t *treeMarket) share() []float64 {
	t.pace, t.pull = 1, make([]float64, len(t.leaves))
	lowest, best := math.Inf(1), slices.Clone(t.prices)
	for round := range 1000 {
		t.clear()
		t.filler.costs = t.leafCosts()
		gap := t.spend()
		if gap < lowest {
			lowest, best = gap, slices.Clone(t.prices)
		}
		if gap < overrun {
			break
		}
		// Long strides can go round in a circle, so they are cut down where the search drags on.
		t.rebudget(max(1, 1e4*math.Pow(0.95, float64(round))))
	}
	copy(t.prices, best)
	t.shop()
	t.filler.costs = t.leafCosts()
	return t.filler.fill(t.floor)
}

// spend fills the tree until it has spent what the cluster is worth, and returns how far that
// is from clearing the market.
func (t *treeMarket) spend() (gap float64) {
	worth := sum(t.prices)
	budget := limit{cost: make([]float64, len(t.classes))}
	addScaled(budget.cost, ratio(1, worth), t.cost)
	t.filler.begin(t.floor)
	for k, shut := range t.shut {
		if shut {
			t.filler.stop(t.limits[k])
		}
	}
	t.filler.rise([]limit{budget})
	t.filled = t.filler.shares
	t.classTotals(t.filled, t.totals)
	for k, l := range t.limits {
		if excess := dot(l.cost, t.totals) - 1; !t.shut[k] {
			gap = max(gap, excess, -excess*ratio(t.prices[k], worth))
		}
	}
	return gap
}

// rebudget moves the budgets towards those that buy the latest filling. The pace is a secant
// estimate: it grows while the pull keeps its direction and shrinks when it turns.
func (t *treeMarket) rebudget(fastest float64) {
	worth := sum(t.prices)
	t.suggest(t.root, worth)
	before, overlap := 0.0, 0.0
	for i, b := range t.buyers {
		pull := 0.0
		if b.class >= 0 && t.cost[b.class] > 0 {
			pull = clamp(math.Log(t.wanted[i]/b.budget), -1, 1)
		}
		before, overlap = before+b.budget*t.pull[i]*t.pull[i], overlap+b.budget*t.pull[i]*pull
		t.pull[i] = pull
	}
	if before > 0 {
		t.pace = clamp(t.pace/clamp(1-overlap/before, 0.25, 4), 0.05, fastest)
	}
	for i := range t.buyers {
		b := &t.buyers[i]
		b.budget = max(b.budget*math.Exp(clamp(t.pace*t.pull[i], -1, 1)), 1e-7*worth*t.leaves[i].firstBudget())
	}
}

// suggest hands a budget down the tree. A queue that is still buying gets what it spent. One that
// has all it can use gets what its weight would allow, so that it keeps buying if prices rise.
func (t *treeMarket) suggest(n *node, budget float64) {
	if n.isLeaf() {
		t.wanted[n.first] = budget
		return
	}
	weights := 0.0
	for _, child := range n.children {
		weights += child.weight
	}
	perWeight := ratio(budget, weights)
	for _, child := range n.children {
		if spent, raised, _ := t.spending(child); raised && child.weight > 0 {
			perWeight = max(perWeight, spent/child.weight)
		}
	}
	for _, child := range n.children {
		spent, raised, sated := t.spending(child)
		switch {
		case sated:
			spent = max(spent, perWeight*child.weight)
		case !raised:
			spent = min(spent, perWeight*child.weight)
		}
		t.suggest(child, spent)
	}
}

// spending is what the latest filling costs below n, whether any leaf there rose above its floor,
// and whether all have as much as they can use.
func (t *treeMarket) spending(n *node) (spent float64, raised, sated bool) {
	sated = true
	for i := n.first; i < n.end; i++ {
		if b := &t.buyers[i]; b.class >= 0 {
			spent += t.filled[i] * t.cost[b.class]
			raised = raised || t.filled[i] > b.least
			sated = sated && t.filled[i] >= b.most
		}
	}
	return spent, raised, sated
}

package planner

import (
	"fmt"
	"time"

	"fairlead/internal/amount"
	"fairlead/yarnclient"
)

// Demand is what a leaf wants of the default partition: a dominant share, in containers of a mean size.
type Demand struct {
	Share float64              `json:"share"`
	Task  yarnclient.Resources `json:"task"`
}

// Expectation is demand that is forecast to arrive in a while, or at any moment if In is not positive.
type Expectation struct {
	Demand
	In time.Duration
}

// makingRoom is the cycles that it takes to move capacities.
const makingRoom = 4

func (c *cluster) demands() map[string]Demand {
	demands := make(map[string]Demand, len(c.home().loadOf))
	for leaf, l := range c.home().loadOf {
		if l.demand > 0 && len(l.task) > 0 {
			demands[leaf.Path] = Demand{l.demand, c.space.Resources(l.task)}
		}
	}
	return demands
}

// expect treats forecast demand as present. It counts only up to the queue's own entitlement, so that a wrong
// forecast can cost other queues what they had borrowed and never what is theirs. Only a daemon that follows demand
// will be there to take it back.
func (c *cluster) expect() {
	if !c.opts.Following || len(c.opts.Expected) == 0 {
		return
	}
	r := c.home()
	// Room made any sooner than running containers can leave it would only stand empty.
	notice := makingRoom*c.opts.Interval + turnoverAges*c.age
	var raised []string
	for _, leaf := range c.base.Tree.All() {
		expected, ok := c.opts.Expected[leaf.Path]
		if !ok || expected.In > notice || !leaf.Leaf || leaf.Stopped() || leaf.DefaultLabel() != unlabelled || c.base.Held(leaf) != "" {
			continue
		}
		share, task := min(expected.Share, c.base.Entitlement(leaf, r.name)), c.space.Vector(expected.Task)
		present := 0.0
		if l := r.loadOf[leaf]; l != nil {
			present = l.demand
		}
		if !task.IsZero() && r.fits(task) && share >= present+task.ShareOf(r.size) {
			r.load(leaf).raise(share, task)
			raised = append(raised, fmt.Sprintf("%s (%s)", leaf.Path, percent(share)))
		}
	}
	if c.expecting = len(raised) > 0; c.expecting {
		c.notes = append(c.notes, "Load that usually arrives about now is counted as demand, up to each queue's entitlement: "+listSome(raised, ", ")+".")
	}
}

// raise makes up the demand with containers of one size.
func (l *load) raise(demand float64, task amount.Vector) {
	for i := range l.sizes {
		l.sizes[i].Fraction *= ratio(l.demand, l.unit)
	}
	l.sizes = l.sizes.with(task, (demand-l.demand)/task.ShareOf(l.region.size))
	l.settleSizes()
	l.demand, l.expected = demand, true
}

package planner

import (
	"fmt"
	"maps"
	"slices"
)

// describe fills in the figures of a plan whose cluster ends up as result.
func (c *cluster) describe(plan *Plan, result *proposal, best choice) {
	plan.Attainment = Attainment{Now: c.measured((*load).share).lowest, Stock: best.stock.lowest, Predicted: result.outcome.lowest}
	plan.Queues, plan.Draining = c.queuePlans(result), c.migration.Draining
	plan.Notes = slices.Concat(c.notes, best.notes, c.loadNotes())
}

func (c *cluster) queuePlans(result *proposal) []QueuePlan {
	var plans []QueuePlan
	for _, r := range c.regions {
		for _, q := range c.base.Tree.All() {
			l := r.loadOf[q]
			row := QueuePlan{Name: q.Path, Partition: r.name, Entitlement: c.base.Entitlement(q, r.name), Limit: LimitIdle}
			if !q.Leaf || l == nil && row.Entitlement == 0 && r != c.home() {
				continue
			}
			if l != nil {
				row.Demand, row.Share, row.Target, row.Predicted = l.demand, l.share(), l.target, result.outcome.shares[l]
				row.Limit = c.limitOf(l)
			}
			plans = append(plans, row)
		}
	}
	return plans
}

// limitOf names what keeps the target from being higher.
func (c *cluster) limitOf(l *load) string {
	switch {
	case l.expected:
		return LimitForecast
	case l.contends():
		return LimitFairShare + c.dominant(l)
	case l.limit != "":
		return l.limit
	case l.heldMasters > 0:
		return LimitMasters
	case l.hasHeldApps:
		return LimitApps
	}
	return LimitDemand
}

// dominant names the resource of which the queue's containers take the largest share.
func (c *cluster) dominant(l *load) string {
	dominant := 0
	for r := range l.task {
		if ratio(l.task[r], l.region.size[r]) >= l.unit {
			dominant = r
		}
	}
	return c.space[dominant]
}

// loadNotes explains demand that was not counted, and options that had no effect.
func (c *cluster) loadNotes() []string {
	var misfits, masters, held, unknown []string
	for l := range c.loads() {
		if l.misfits > 0 {
			misfits = append(misfits, fmt.Sprintf("%d in %s", l.misfits, l.key()))
		}
		if l.heldMasters > 0 {
			masters = append(masters, fmt.Sprintf("%d in %s", l.heldMasters, l.key()))
		}
		if why := c.base.Held(l.queue); why != "" && l.contends() {
			held = append(held, fmt.Sprintf("%s (%s)", l.key(), why))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.opts.Queues)) {
		if c.base.Tree.Get(path) == nil && len(c.blockers) == 0 {
			unknown = append(unknown, path)
		}
	}
	var notes []string
	for _, note := range []struct {
		text  string
		items []string
	}{
		{"Containers that fit no node are not counted as demand", misfits},
		{"Applications wait for their queue's limit on masters, which no share can lift", masters},
		{"These queues keep their guarantee as it is", held},
		{"fairlead's configuration names queues that the scheduler has not created", unknown},
	} {
		if len(note.items) > 0 {
			notes = append(notes, note.text+": "+listSome(note.items, ", ")+".")
		}
	}
	return notes
}

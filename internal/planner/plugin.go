package planner

import (
	"fmt"
	"slices"

	"fairlead/queues"
)

// JobOrder is the order of the applications within a leaf queue.
type JobOrder string

// The job orders. The empty one inherits, and is SchedulerOrder at the top.
const (
	SchedulerOrder JobOrder = "scheduler"
	ShortestFirst  JobOrder = "shortest"
)

// addHints gives the plan its hints, or the reason why it has none.
func (c *cluster) addHints(plan *Plan, factors map[string]float64, memory *Memory) {
	switch {
	case !c.snap.Plugin.IsUsable():
		c.describeMissingPlugin(plan)
	case c.opts.Freeze == "":
		plan.Hints, memory.Hints = c.buildHints(factors, *memory)
		if c.riskOfKills() {
			plan.Alerts = append(plan.Alerts, "Preemption is on, so the hints leave preemptable queues to the scheduler: placing them "+
				"can get more containers killed. Set guards.allow_preemption, or disable preemption for the queues.")
		}
	}
}

// addRecoveryHints replaces the hints that a restart has lost. They ignore demand, of which only a part is visible.
func (c *cluster) addRecoveryHints(plan *Plan, memory Memory) {
	for _, r := range c.regions {
		r.loads, r.loadOf = nil, nil
	}
	c.addHints(plan, c.historyFactors(&memory), &memory)
	c.removeExcludedLeaves(plan.Hints)
}

// decideWithPlugin leaves the policy to the hints. The only settings that it plans are the configured entitlements,
// and the return of weights to the operator's values.
func (c *cluster) decideWithPlugin(plan *Plan, memory *Memory) error {
	memory.Watch, memory.Trial, memory.Unfinished = watch{}, nil, false
	c.backfill = 1
	for l := range c.loads() {
		l.bias = 1
	}
	entitled, err := c.realise(false, false)
	if err != nil {
		return err
	}
	stock, err := c.predict(c.base.Tree)
	if err != nil {
		return err
	}
	reason := "Set the entitlements in fairlead's configuration. The policy acts through the plug-in's hints."
	if c.migration.Pending {
		reason = "Remove the node labels that an earlier version of fairlead made. The policy acts through the plug-in's hints."
	} else if len(entitled.Overlay) == 0 {
		reason = "Restore the operator's settings. The policy acts through the plug-in's hints."
	}
	steps, err := c.steps(entitled, reason)
	if err != nil {
		return err
	}
	switch {
	case c.opts.Freeze != "":
		plan.Verdict, plan.Reason = Frozen, "Nothing is written during a freeze: "+c.opts.Freeze+"."
	case len(steps) > 0:
		plan.Verdict, plan.Reason, plan.Steps = Steer, reason, steps
		plan.ifWritten = c.afterWrite(entitled, Steer, true, stock)
	default:
		plan.Verdict = Hinting
		plan.Reason = fmt.Sprintf("The %s policy acts through the plug-in's hints, so no scheduler setting needs to change.", c.opts.Policy)
	}
	c.describe(plan, entitled, choice{stock: stock})
	return nil
}

// describeMissingPlugin reports a plug-in that cannot be used, and a job_order that has no effect without one.
func (c *cluster) describeMissingPlugin(plan *Plan) {
	if fault := c.snap.Plugin.DescribeFault(); fault != "" {
		plan.Alerts = append(plan.Alerts, "No hints are sent, and weights are used in their place: "+fault+".")
	}
	if slices.ContainsFunc(c.base.Tree.All(), func(q *queues.Queue) bool { return q.Leaf && c.getJobOrder(q) == ShortestFirst }) {
		plan.Alerts = append(plan.Alerts, "job_order: shortest has no effect, because it needs a working plug-in in the Capacity Scheduler.")
	}
}

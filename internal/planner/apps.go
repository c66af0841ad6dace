package planner

import (
	"fmt"
	"slices"

	"fairlead/internal/deadline"
)

// orderApps adds the steps that tags call for. They come last, so that one which fails holds no queue back, and
// they neither start the cooldown nor wait for it.
func (c *cluster) orderApps(plan *Plan, memory *Memory) {
	cycle := deadline.Cycle{Snapshot: c.snap, Tree: c.live.Tree, Interval: c.opts.Interval}
	result, next := deadline.Make(cycle, c.opts.Deadlines, memory.Deadlines)
	memory.Deadlines, plan.Deadlines, plan.Notes = next, result.Apps, append(plan.Notes, result.Notes...)
	if plan.Hints != nil {
		plan.Hints.Applications = result.Order
		c.removeExcludedLeaves(plan.Hints)
	}
	for _, app := range result.Apps {
		if slices.Contains([]deadline.Outlook{deadline.Late, deadline.AtRisk}, app.Outlook) {
			plan.Alerts = append(plan.Alerts, "Some applications have missed their deadlines, or are at risk of it.")
			break
		}
	}
	switch {
	case len(result.Steps) == 0:
	case c.opts.Freeze != "":
		plan.Verdict, plan.Reason = Frozen, fmt.Sprintf("Nothing is written during a freeze: %s.", c.opts.Freeze)
	default:
		if len(plan.Steps) == 0 {
			plan.Verdict, plan.Reason = Reorder, "Only tagged applications change. As for the queues: "+plan.Reason
			plan.ifWritten = func(m Memory) Memory { return m }
		}
		plan.Steps = append(plan.Steps, result.Steps...)
		memory.Deadlines = next.Intending(c.snap, result.Steps)
	}
}

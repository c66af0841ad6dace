package planner

import (
	"slices"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

// Release plans the next steps back to the operator's settings. A node label of an earlier version goes
// only once nothing names it, so the caller repeats until a plan has no steps and nothing draining.
// resolution holds, by key, values that the operator gives in place of the merged ones.
func Release(snap *snapshot.Snapshot, resolution map[string]string) (*Plan, error) {
	marks, err := queues.Resolve(snap.Settings, resolution)
	if err != nil {
		return nil, err
	}
	resolved := *snap
	resolved.Settings = snap.Settings.With(marks)
	c, err := newCluster(&resolved, Options{Owner: queues.Owner(snap.Settings)})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Time: snap.Time, Verdict: Releasing, Reason: "Return the scheduler to the operator's settings.", Draining: c.migration.Draining}
	plan.Plugin, plan.ClearsHints = snap.Plugin, snap.Plugin.MayHaveHints()
	if blocker := c.findBlocker(); blocker != "" {
		plan.Verdict, plan.Reason = Blocked, blocker
		return plan, nil
	}
	if plan.Steps, err = c.steps(&proposal{}, plan.Reason); err != nil {
		return nil, err
	}
	if len(marks) > 0 {
		plan.Steps = slices.Insert(plan.Steps, 0, change.Step{Reason: "Record the values given with --set as the operator's.", Settings: marks})
	}
	if plan.ClearsHints {
		if len(plan.Steps) == 0 {
			plan.Reason = "Without hints, the plug-in leaves every decision to the scheduler."
		}
	} else if len(plan.Steps) == 0 {
		plan.Verdict, plan.Reason = Settled, "The cluster has the operator's settings, and nothing of fairlead's."
		if len(plan.Draining) > 0 {
			plan.Reason = "The queues have the operator's settings. Labels that applications still use remain."
		}
	}
	return plan, nil
}

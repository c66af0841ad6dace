package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fairlead/internal/change"
	"fairlead/internal/deadline"
	"fairlead/internal/journal"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// PlanUndo plans to take back one change; with id 0, the latest that still stands. Where the first version's labels are involved,
// the plan is a release, because only that drains requests and masters from a label before removing it.
func (c *Controller) PlanUndo(ctx context.Context, id int) (Decision, error) {
	snap, err := c.observe(ctx)
	if err != nil {
		return Decision{}, err
	}
	owner, err := c.steering.claim(snap)
	if err != nil {
		return Decision{}, err
	}
	history, err := c.steering.State.History()
	if err != nil {
		return Decision{}, err
	}
	target, later, err := standing(history, id)
	// Hints have no journal entry. Those sent after the latest entry are the latest change.
	if id == 0 && snap.Plugin.MayHaveHints() && (target.Plan == nil || target.Plan.Time.Before(c.memory.Time)) {
		plan := &planner.Plan{Time: snap.Time, Verdict: planner.Revert, Reason: "Undo the hints.", Plugin: snap.Plugin, ClearsHints: true}
		return Decision{Snapshot: snap, Plan: plan}, nil
	}
	if err != nil {
		return Decision{}, err
	}
	net := netEffect(target.Made())
	if lack := viewOf(snap).lacks(net); lack != "" {
		return Decision{}, fmt.Errorf("change %d has been edited over: %s; fairlead release keeps that edit and takes back the rest", target.ID, lack)
	}

	var d Decision
	switch {
	case onlyApps(target.Made()):
		d, err = c.planAppUndo(snap, target)
	case involvesPools(target, snap):
		d, err = c.planPooledUndo(snap, target, later)
	default:
		if d, err = planInverse(snap, target.ID, net.Settings, owner); err == nil {
			d.Plan.Steps = append(d.Plan.Steps, deadline.Undo(snap, c.memory.Deadlines, target.Made())...)
		}
	}
	if err != nil {
		return Decision{}, err
	}
	// The hints in force were computed for the settings that are being undone.
	d.undoes, d.Plan.Plugin, d.Plan.ClearsHints = target.ID, snap.Plugin, snap.Plugin.MayHaveHints()
	return d, nil
}

func (c *Controller) planPooledUndo(snap *snapshot.Snapshot, target journal.Change, later int) (Decision, error) {
	switch {
	case target.Plan.Verdict == planner.Releasing:
		return Decision{}, fmt.Errorf("change %d removed node labels, and fairlead no longer labels nodes", target.ID)
	case later != 0:
		return Decision{}, fmt.Errorf("change %d builds on change %d and its node labels; undo that one, or run fairlead release", later, target.ID)
	}
	d, err := c.planRelease(snap)
	if err == nil {
		d.Plan.Reason = fmt.Sprintf("Change %d involves the first version's node labels, so undoing it returns the whole cluster to the operator's settings.", target.ID)
	}
	return d, err
}

// Undo makes the plan from PlanUndo.
func (c *Controller) Undo(ctx context.Context, d Decision) (Result, error) {
	if d.release {
		return c.release(ctx, func(round *Decision) error {
			round.undoes = d.undoes
			return nil
		})
	}
	return c.Apply(ctx, d)
}

// standing finds the change to undo, and the id of the latest change after it that stands, if any.
func standing(history journal.History, id int) (target journal.Change, later int, err error) {
	undoneBy := map[int]int{}
	for _, c := range slices.Backward(history.Changes) {
		stands := len(c.Made()) > 0 && undoneBy[c.ID] == 0
		switch {
		case c.ID == id && undoneBy[id] != 0:
			return c, 0, fmt.Errorf("change %d was already undone by change %d", id, undoneBy[id])
		case c.ID == id && !stands:
			return c, 0, fmt.Errorf("change %d wrote nothing", id)
		case c.ID == id || id == 0 && stands && c.Undoes == 0:
			return c, later, nil
		case stands && c.Undoes != 0:
			undoneBy[c.Undoes] = c.ID
		case stands && !onlyApps(c.Made()):
			later = max(later, c.ID)
		}
	}
	if id == 0 {
		return target, 0, errors.New("the journal has no change to undo; fairlead release works without one")
	}
	_, err = history.Find(id)
	return target, 0, err
}

// netEffect folds steps into one that holds each setting's first and last value, and each node's last label.
func netEffect(steps []change.Step) change.Step {
	var net change.Step
	settings, nodes := map[string]int{}, map[string]int{}
	for _, step := range steps {
		for _, setting := range step.Settings {
			if i, seen := settings[setting.Key()]; seen {
				net.Settings[i].New = setting.New
			} else {
				settings[setting.Key()], net.Settings = len(net.Settings), append(net.Settings, setting)
			}
		}
		for _, move := range step.Moves {
			if i, seen := nodes[move.Node]; seen {
				net.Moves[i].To = move.To
			} else {
				nodes[move.Node], net.Moves = len(net.Moves), append(net.Moves, move)
			}
		}
	}
	return net
}

// planInverse reconciles instead of swapping old and new, so that the marks of other changes stay whole.
func planInverse(snap *snapshot.Snapshot, id int, made []queues.Change, owner string) (Decision, error) {
	before := queues.Steered(snap.Settings.With(queues.Invert(made)))
	settings, err := queues.Reconcile(snap.Scheduler, snap.Settings, before, owner)
	if err != nil {
		return Decision{}, err
	}
	plan := &planner.Plan{Time: snap.Time, Verdict: planner.Revert, Reason: fmt.Sprintf("Undo change %d.", id)}
	if len(settings) > 0 {
		plan.Steps = []change.Step{{Reason: "Put back the values from before the change.", Settings: settings}}
	}
	return Decision{Snapshot: snap, Plan: plan}, nil
}

func involvesPools(target journal.Change, snap *snapshot.Snapshot) bool {
	isPool := func(label string) bool { return strings.HasPrefix(label, queues.PoolPrefix) }
	namesPool := func(s queues.Change) bool {
		return strings.Contains(s.Property, "."+queues.PoolPrefix) || isPool(s.Old)
	}
	return slices.ContainsFunc(snap.Labels, func(l yarnclient.Label) bool { return isPool(l.Name) }) ||
		slices.ContainsFunc(target.Made(), func(s change.Step) bool {
			return !hasSettings(s) && !s.OnApps() || slices.ContainsFunc(s.Settings, namesPool)
		})
}

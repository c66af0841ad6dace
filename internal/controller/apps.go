package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fairlead/internal/change"
	"fairlead/internal/deadline"
	"fairlead/internal/journal"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

// onlyApps is also true of no steps.
func onlyApps(steps []change.Step) bool {
	return !slices.ContainsFunc(steps, func(s change.Step) bool { return !s.OnApps() })
}

func refusals(err error) change.Refusals {
	refused, _ := errors.AsType[change.Refusals](err)
	return refused
}

func (c *Controller) intend(d Decision) {
	if slices.ContainsFunc(d.Plan.Steps, change.Step.OnApps) {
		c.memory.Deadlines = c.memory.Deadlines.Intending(d.Snapshot, d.Plan.Steps)
	}
}

// saveOriginals comes before the write, because an application has no field in which to keep its earlier queue.
func (c *Controller) saveOriginals(d Decision) error {
	if !slices.ContainsFunc(d.Plan.Steps, change.Step.OnApps) {
		return nil
	}
	return c.steering.State.Save(c.memory)
}

// noteRefusals reports whether a change failed for some applications only, after all its other steps were made.
func (c *Controller) noteRefusals(d Decision, err error) bool {
	refused := refusals(err)
	if refused != nil {
		c.memory.Deadlines = c.memory.Deadlines.Refused(refused, d.Snapshot.Time, c.config.Load().Interval)
	}
	return refused != nil
}

func (c *Controller) releaseApps(plan *planner.Plan, snap *snapshot.Snapshot) {
	steps := deadline.Release(snap, c.memory.Deadlines)
	if len(steps) > 0 && len(plan.Steps) == 0 {
		plan.Verdict, plan.Reason = planner.Releasing, "Return applications to how they were submitted."
	}
	plan.Steps = append(plan.Steps, steps...)
}

func (c *Controller) planAppUndo(snap *snapshot.Snapshot, target journal.Change) (Decision, error) {
	plan := &planner.Plan{Time: snap.Time, Verdict: planner.Reorder, Reason: fmt.Sprintf("Undo change %d.", target.ID)}
	if plan.Steps = deadline.Undo(snap, c.memory.Deadlines, target.Made()); len(plan.Steps) == 0 {
		return Decision{}, fmt.Errorf("the applications of change %d have ended or been changed since; name another change, "+
			"or run fairlead release", target.ID)
	}
	return Decision{Snapshot: snap, Plan: plan}, nil
}

func (v view) appsLack(step change.Step) string {
	for i := 0; step.OnApps() && i < len(v.apps); i++ {
		app := &v.apps[i]
		if app.Tagged == nil {
			continue
		}
		if slices.ContainsFunc(step.Priorities, func(p change.Priority) bool { return p.App == app.ID && p.To != app.Priority }) ||
			slices.ContainsFunc(step.Transfers, func(t change.Transfer) bool { return t.App == app.ID && t.To != app.Queue }) {
			return fmt.Sprintf("%s has priority %d in %s", app.ID, app.Priority, app.Queue)
		}
	}
	return ""
}

// refusal is a cause that concerns one application.
type refusal string

func (r refusal) Error() string { return string(r) }

// writeApps carries on past an application that cannot be changed, but not past a ResourceManager that is silent.
func (w ClusterWriter) writeApps(ctx context.Context, step change.Step) error {
	refused := change.Refusals{}
	note := func(id string, err error) error {
		_, ours := errors.AsType[refusal](err)
		if _, theirs := errors.AsType[*yarnclient.StatusError](err); !ours && !theirs {
			return err
		}
		refused[id] = err.Error()
		return nil
	}
	for _, t := range step.Transfers {
		if err := note(t.App, w.transfer(ctx, t)); err != nil {
			return err
		}
	}
	for _, p := range step.Priorities {
		if err := note(p.App, w.prioritise(ctx, p)); err != nil {
			return err
		}
	}
	if len(refused) > 0 {
		return refused
	}
	return nil
}

func (w ClusterWriter) prioritise(ctx context.Context, p change.Priority) error {
	before, err := w.RM.AppState(ctx, p.App)
	switch {
	case err != nil || !before.Live() || before.Priority == p.To:
		return err
	case before.Priority != p.From:
		return refusal(fmt.Sprintf("it was given priority %d after the plan was made", before.Priority))
	}
	return w.readBack(ctx, p.App, w.RM.SetPriority(ctx, p.App, p.To), func(s yarnclient.AppState) bool { return s.Priority == p.To })
}

func (w ClusterWriter) transfer(ctx context.Context, t change.Transfer) error {
	if err := w.checkSubmitAccess(ctx, t); err != nil {
		return err
	}
	before, err := w.RM.AppState(ctx, t.App)
	if err != nil || before.State != "ACCEPTED" || !before.In(t.From) {
		return err // It no longer waits there, so the move has no point.
	}
	return w.readBack(ctx, t.App, w.RM.MoveApp(ctx, t.App, t.To), func(s yarnclient.AppState) bool { return s.In(t.To) })
}

// checkSubmitAccess refuses a move to a queue to which the application's user could not have submitted it.
func (w ClusterWriter) checkSubmitAccess(ctx context.Context, t change.Transfer) error {
	if conf, err := w.RM.Conf(ctx); err == nil && snapshot.AreQueueACLsDisabled(conf) {
		return nil
	}
	allowed, err := w.RM.MaySubmit(ctx, t.User, t.To)
	if err == nil && !allowed {
		return refusal(fmt.Sprintf("%s may not submit to %s", t.User, t.To))
	}
	return err
}

func (w ClusterWriter) readBack(ctx context.Context, id string, writeErr error, inPlace func(yarnclient.AppState) bool) error {
	after, err := w.RM.AppState(ctx, id)
	if err != nil || !after.Live() || inPlace(after) {
		return err
	}
	return cmp.Or(writeErr, error(refusal(fmt.Sprintf("the write was accepted, yet it has priority %d in %s", after.Priority, after.Queue))))
}

package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fairlead/internal/change"
	"fairlead/internal/console"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/metrics"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/internal/store"
)

var (
	errUnrecorded = errors.New("nothing was changed, because the change could not be recorded")
	errNotWritten = errors.New("the change was not completed")
)

// Writable fails with ErrReadOnly if the plan has steps that cannot be made. Labels can always be released.
func (d Decision) Writable() error {
	if onlyApps(d.Plan.Steps) || d.Plan.Verdict == planner.Releasing && (d.Snapshot.Site.AllowsRelease || !slices.ContainsFunc(d.Plan.Steps, hasSettings)) {
		return nil
	}
	return writable(d.Snapshot)
}

// change makes a plan's steps, with the intent recorded before and the outcome after.
func (c *Controller) change(ctx context.Context, d Decision) (int, error) {
	if err := d.Writable(); err != nil {
		return 0, err
	}
	c.intend(d)
	id, err := c.begin(d)
	if err != nil {
		return 0, err
	}
	made, err := c.writeSteps(ctx, d)
	outcome := journal.Outcome{Time: d.Snapshot.Time, Result: journal.Applied, Steps: made}
	if err != nil {
		outcome.Result, outcome.Error = journal.Failed, err.Error()
		if errors.Is(err, context.Canceled) {
			outcome.Result = journal.Interrupted
		}
		err = c.metrics.Failed(metrics.Write, fmt.Errorf("%w (%d of %d steps made): %w", errNotWritten, made, len(d.Plan.Steps), err))
	}
	c.log.Info("change "+string(outcome.Result), "id", id, "verdict", d.Plan.Verdict, "steps", made, "reason", console.Plain(d.Plan.Reason))
	if id > 0 {
		c.end(outcome)
	}
	return id, err
}

// begin lets a release go ahead unrecorded: a full disk must not stop an operator from getting the cluster back.
func (c *Controller) begin(d Decision) (id int, err error) {
	s := c.steering
	if s.State == nil {
		return 0, nil
	}
	err = c.record(func() error {
		if err := c.saveOriginals(d); err != nil {
			return err
		}
		id, err = s.State.Begin(d.intent(s.Command))
		return err
	})
	switch {
	case err == nil || errors.Is(err, folder.ErrLost):
		return id, err
	case d.Plan.Verdict == planner.Releasing:
		c.log.Warn("releasing without a record in the journal", "error", err)
		return 0, nil
	}
	return 0, fmt.Errorf("%w: %w", errUnrecorded, err)
}

func (c *Controller) end(outcome journal.Outcome) {
	if err := c.record(func() error { return c.steering.State.End(outcome) }); err != nil {
		c.log.Error("the outcome of a change is not in the journal", "error", err)
	}
}

// writeSteps stops between steps when the context ends, and never within one.
func (c *Controller) writeSteps(ctx context.Context, d Decision) (made int, err error) {
	defer c.metrics.Time(metrics.Write)()
	if d.Plan.Verdict == planner.Releasing {
		ctx = store.WithRelease(ctx)
	}
	if err := c.steering.Writer.Check(ctx, d.Plan.Steps); err != nil {
		return 0, err
	}
	for i, step := range d.Plan.Steps {
		if err := ctx.Err(); err != nil {
			return i, err
		}
		if err := c.write(ctx, step, d.Plan.Verdict); err != nil {
			return i, err
		}
	}
	return len(d.Plan.Steps), nil
}

func (c *Controller) write(ctx context.Context, step change.Step, verdict planner.Verdict) error {
	if err := c.checkLock(verdict); err != nil {
		return err
	}
	if err := c.steering.Writer.Write(context.WithoutCancel(ctx), step); err != nil {
		return err
	}
	c.metrics.Wrote(step)
	return nil
}

// checkLock lets a release go ahead when the lock cannot be checked, but not when another writer holds it.
func (c *Controller) checkLock(verdict planner.Verdict) error {
	if session := c.steering.State; session != nil {
		if err := session.Held(); errors.Is(err, folder.ErrLost) || verdict != planner.Releasing {
			return err
		}
	}
	return nil
}

// recover records how far a change without an outcome got. Finishing it or taking it back needs nothing
// special: the planner starts from whatever it finds.
func (c *Controller) recover(snap *snapshot.Snapshot) {
	last, unfinished := c.steering.State.Unfinished()
	if !unfinished {
		return
	}
	outcome := reached(last, snap)
	c.log.Warn("found a change without an outcome", "id", last.ID, "steps_made", outcome.Steps, "steps", len(last.Plan.Steps))
	c.end(outcome)
	if n := outcome.Steps; n > 0 && hasSettings(last.Plan.Steps[n-1]) {
		c.steering.replay = &last.Plan.Steps[n-1]
	}
}

func (c *Controller) finishReplay(ctx context.Context) {
	step := c.steering.replay
	if c.steering.replay = nil; step == nil {
		return
	}
	if err := c.steering.Writer.Write(ctx, *step); err != nil {
		c.log.Warn("could not confirm the last write before the crash", "error", err)
	}
}

// reached goes by the last step that is in place, since a later step can overwrite an earlier one.
func reached(c journal.Change, snap *snapshot.Snapshot) journal.Outcome {
	outcome, view := journal.Outcome{Time: snap.Time, Result: journal.Applied, Steps: len(c.Plan.Steps)}, viewOf(snap)
	for outcome.Steps > 0 && view.lacks(c.Plan.Steps[outcome.Steps-1]) != "" {
		outcome.Result = journal.Interrupted
		outcome.Steps--
	}
	return outcome
}

func hasSettings(step change.Step) bool { return len(step.Settings) > 0 }

package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fairlead/internal/console"
	"fairlead/internal/folder"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
)

const (
	drainPoll = 500 * time.Millisecond
	// releaseRounds is more rounds of writes than a release needs once nothing has to drain. They may follow the wait.
	releaseRounds = 5
)

// ErrFrozen means that a freeze window is in force.
var ErrFrozen = errors.New("nothing may be written")

// PlanRelease returns the first steps back to the operator's settings.
func (c *Controller) PlanRelease(ctx context.Context) (Decision, error) {
	snap, err := c.observe(ctx)
	if err != nil {
		return Decision{}, err
	}
	return c.planRelease(snap)
}

func (c *Controller) planRelease(snap *snapshot.Snapshot) (Decision, error) {
	plan, err := planner.Release(snap, c.config.Load().Resolution)
	if err != nil {
		return Decision{}, fmt.Errorf("planning the release: %w", err)
	}
	releaseLocks(plan, snap.Settings)
	c.releaseApps(plan, snap)
	describeInferredRelease(plan, snap)
	return Decision{Snapshot: snap, Plan: plan, release: true}, nil
}

// CheckFreeze fails with ErrFrozen while a freeze window is in force.
func (c *Controller) CheckFreeze(now time.Time) error {
	if why := c.config.Load().Options(now, false).Freeze; why != "" {
		return fmt.Errorf("%w: %s", ErrFrozen, why)
	}
	return nil
}

// Release returns the cluster to the operator's settings, whoever steered it. It waits out applications, and
// faults, for at most the drain timeout.
func (c *Controller) Release(ctx context.Context) (Result, error) {
	return c.release(ctx, func(*Decision) error { return nil })
}

// Stop is the Release of a daemon, which leaves alone a cluster that is frozen or has passed to another owner.
func (c *Controller) Stop(ctx context.Context) (Result, error) {
	if c.Status().Plan == nil && !c.memory.Steering {
		// A cluster that was never reached, as with a mistyped address, is not worth waiting for.
		if _, err := c.PlanRelease(ctx); err != nil {
			return Result{}, err
		}
	}
	return c.release(ctx, func(d *Decision) error {
		if d.Plan.Verdict == planner.Settled && len(d.Plan.Draining) == 0 {
			return nil
		}
		if _, err := c.steering.claim(d.Snapshot); err != nil {
			return err
		}
		return c.CheckFreeze(d.Snapshot.Time)
	})
}

// release shows each round's decision to approve before it is made.
func (c *Controller) release(ctx context.Context, approve func(*Decision) error) (Result, error) {
	var result Result
	deadline := time.Now().Add(c.config.Load().DrainTimeout)
	lateRounds := 0
	for {
		late := time.Now().After(deadline)
		wrote, err := c.releaseOnce(ctx, approve, &result)
		if late {
			lateRounds++
		}
		switch {
		case hopeless(err) || errors.Is(err, ErrFrozen) || errors.Is(err, ErrBlocked):
			return result, err
		case wrote && lateRounds >= releaseRounds:
			return result, errors.New("the release keeps finding more to do; is something else steering the cluster?")
		case wrote:
			continue
		case late || err == nil && len(result.Draining) == 0:
			return result, err
		case err != nil:
			c.log.Warn("the release will be tried again", "error", err)
		}
		if !sleep(ctx, drainPoll) {
			return result, fmt.Errorf("the release was interrupted; run fairlead release to finish it: %w", ctx.Err())
		}
	}
}

func (c *Controller) releaseOnce(ctx context.Context, approve func(*Decision) error, result *Result) (wrote bool, err error) {
	d, err := c.PlanRelease(ctx)
	if err == nil {
		err = approve(&d)
	}
	if err != nil {
		return false, err
	}
	if len(result.Draining) == 0 && len(d.Plan.Draining) > 0 {
		c.log.Info("waiting for applications to leave the node labels of an earlier version", "first", console.Plain(d.Plan.Draining[0]), "at_most", c.config.Load().DrainTimeout)
	}
	result.Draining, result.SettingsUnread = d.Plan.Draining, d.Snapshot.Site.Inferred
	if !d.Plan.HasWrites() {
		c.finishReplay(ctx)
		if err := d.CheckVerdict(); err != nil {
			return false, err
		}
		return false, c.checkReleaseProof(d.Snapshot)
	}
	round, err := c.Apply(ctx, d)
	result.add(round)
	return err == nil, err
}

// hopeless reports whether trying again cannot help.
func hopeless(err error) bool {
	return errors.Is(err, ErrNotOwner) || lacksAccess(err) || errors.Is(err, folder.ErrLost)
}

func lacksAccess(err error) bool {
	return errors.Is(err, ErrReadOnly) || errors.Is(err, ErrNotAdministrator)
}

package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"fairlead/config"
	"fairlead/internal/console"
	"fairlead/internal/folder"
	"fairlead/internal/planner"
	"fairlead/internal/state"
)

// Run runs cycles until the context ends, and then returns nil with the steering in place. It rides out every
// fault but two: that it may not write at the start, and that another writer has replaced it.
func (c *Controller) Run(ctx context.Context) error {
	cfg, begun := c.config.Load(), false
	clock := cycleClock{last: time.Now()}
	if c.memory.Steering {
		clock.inheritsWindow = len(cfg.ListSteeringWindows(c.memory.Time)) > 0
	}
	cycle := c.look
	if cfg.Cron.Schedule == nil || clock.isDue(cfg, clock.last) {
		cycle = c.Cycle
		clock.start(cfg, clock.last)
	}
	for {
		previous := c.Status().Err
		err := cycle(ctx)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Being told to stop is what cut the cycle short.
		case hopeless(err) && (!begun || !lacksAccess(err)):
			return err
		case errors.Is(err, ErrBlocked) && previous != nil && previous.Error() == err.Error():
		case err != nil:
			c.log.Error("cycle failed", "error", console.Plain(err.Error()))
		default:
			begun = true
		}
		var retry func(context.Context) error
		if err != nil || unfinished(c.Status().Plan) {
			retry = cycle
		}
		if cycle = c.awaitCycle(ctx, &clock, retry); cycle == nil {
			return nil
		}
	}
}

// look is a cycle that changes no setting. A daemon on a cron schedule runs it to find faults when it starts, and to
// send hints between its runs.
func (c *Controller) look(ctx context.Context) error {
	d, err := c.decide(ctx, true)
	if err == nil && c.steering != nil {
		if err = c.prepareCycle(ctx, d); err == nil && d.Plan.Hints != nil {
			err = c.record(func() error { return c.steering.State.Save(c.memory) })
		}
	}
	c.publish(d, err)
	return err
}

func unfinished(plan *planner.Plan) bool {
	return plan != nil && (len(plan.Draining) > 0 || plan.Verdict == planner.Recovering)
}

// cycleClock decides when a full cycle is due.
type cycleClock struct {
	last time.Time
	// windows were in force at the last cycle that was not frozen.
	windows []string
	// inheritsWindow is true while the scheduler may have a window's values from an earlier process.
	inheritsWindow bool
}

// isDue also covers a window that began before the daemon started, before a reload or during a freeze.
func (k *cycleClock) isDue(cfg *config.Config, now time.Time) bool {
	windowsChanged := k.inheritsWindow || !slices.Equal(k.windows, cfg.ListSteeringWindows(now))
	return !now.Before(cfg.NextCycle(k.last)) || windowsChanged && cfg.Cron.Schedule != nil && !cfg.IsFrozen(now)
}

func (k *cycleClock) start(cfg *config.Config, now time.Time) {
	if k.last = now; !cfg.IsFrozen(now) {
		k.windows, k.inheritsWindow = cfg.ListSteeringWindows(now), false
	}
}

// awaitCycle sleeps until there is a cycle to run, or returns nil if the context ends. Under cron, it looks for
// work at every interval: retry, if that is not nil, or else hints that have to be sent again.
func (c *Controller) awaitCycle(ctx context.Context, clock *cycleClock, retry func(context.Context) error) func(context.Context) error {
	for polled := time.Now(); ctx.Err() == nil; {
		cfg, now := c.config.Load(), time.Now()
		if clock.isDue(cfg, now) {
			clock.start(cfg, now)
			return c.Cycle
		}
		if now.Sub(polled) >= cfg.Interval {
			if retry != nil {
				return retry
			}
			if polled = now; !cfg.IsFrozen(now) && c.hasLostHints(ctx) {
				return c.look
			}
		}
		// Timers ignore changes of the wall clock, which cron follows.
		wait := min(time.Until(cfg.NextCycle(clock.last)), time.Until(polled.Add(cfg.Interval)), time.Minute)
		select {
		case <-ctx.Done():
		case <-c.reloaded:
		case <-time.After(wait):
		}
	}
	return nil
}

// Standby waits until a folder's writer has gone, and takes its place.
func Standby(ctx context.Context, open func() (*state.Session, error), log hclog.Logger) (*state.Session, error) {
	session, err := open()
	if !errors.Is(err, folder.ErrLocked) {
		return session, err
	}
	log.Info("standing by", "reason", err)
	for sleep(ctx, time.Second) {
		if session, err = open(); err == nil {
			return session, nil
		}
		if !errors.Is(err, folder.ErrLocked) {
			log.Warn("still standing by", "error", err)
		}
	}
	return nil, ctx.Err()
}

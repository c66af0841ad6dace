package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fairlead/config"
	"fairlead/internal/change"
	"fairlead/internal/console"
	"fairlead/internal/metrics"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/queues"
)

// Writer changes a cluster.
type Writer interface {
	// Check tries a plan's steps without making them, as far as the cluster allows.
	Check(ctx context.Context, steps []change.Step) error
	// Write makes one step and reads it back. After yarnclient.ErrUncertain it may yet take effect.
	Write(ctx context.Context, step change.Step) error
}

// Authority is the right and the means to write.
type Authority struct {
	Writer Writer
	Plugin PluginClient
	// State may be nil only for a release, which must work when the state folder does not.
	State *state.Session
	// Command is the name under which changes are journalled.
	Command string
	// TakeOver accepts a cluster that another state folder is steering at the first look.
	TakeOver bool
}

// Reasons for which a writer gives up.
var (
	ErrNotOwner = errors.New("another fairlead is steering this cluster")
	ErrReadOnly = errors.New("the scheduler's settings cannot be changed")
)

const (
	// After so many cycles in a row that could not plan, or not record their change, the daemon releases the cluster
	// for retreatIntervals: it is no longer following demand, and weights that stand still starve a waking queue.
	maxStrikes       = 2
	retreatIntervals = 20
	// maxPause is the most cycles to sit out after writes that keep failing.
	maxPause = 7
)

type steering struct {
	Authority
	// predecessors are the owners that were taken over from, until their mark and hints are replaced.
	predecessors []string
	// replay is the last batch of settings before a crash. A scheduler file may hold it and not be in force yet.
	replay *change.Step

	strikes       int
	retreatConfig *config.Config
	retreatCause  error
	retreatUntil  time.Time
	// pause is how many cycles the last failed write cost, and paused how many of them are left.
	pause, paused int
}

// Steer turns a dry run into a writer.
func (c *Controller) Steer(authority Authority) {
	c.steering = &steering{Authority: authority}
	if authority.State != nil {
		c.memory, c.outlook = authority.State.Memory(), outlook{}
		if authority.Command == "run" || authority.Command == "apply" {
			authority.State.StartSteering()
		}
	}
	c.metrics.BecameWriter()
}

// claim returns the name to steer under, unless the cluster is someone else's.
func (s *steering) claim(snap *snapshot.Snapshot) (string, error) {
	name, others := s.State.Owner(), []string(nil)
	for _, owner := range []string{queues.Owner(snap.Settings), snap.Plugin.GetOwner()} {
		switch {
		case owner == "":
		case s.State.Is(owner):
			name = owner
		case s.TakeOver || slices.Contains(s.predecessors, owner):
			others = append(others, owner)
		default:
			return "", fmt.Errorf("%w: %s\nStop it, or use its state directory with --state. "+
				"If it is gone for good, give apply or run --take-over, or run fairlead release", ErrNotOwner, owner)
		}
	}
	s.TakeOver, s.predecessors = false, others
	return name, nil
}

// sign adds a step that replaces a predecessor's mark, if the plan has none that will. That is what stops the
// predecessor, should it still be running.
func (s *steering) sign(d Decision) error {
	live := d.Snapshot.Settings
	if !slices.Contains(s.predecessors, queues.Owner(live)) || d.frozen || slices.ContainsFunc(d.Plan.Steps, hasSettings) {
		return nil
	}
	marks, err := queues.Reconcile(d.Snapshot.Scheduler, live, queues.Steered(live), s.State.Owner())
	if len(marks) > 0 {
		d.Plan.Steps = append(d.Plan.Steps, change.Step{Reason: "Take over from " + queues.Owner(live) + ".", Settings: marks})
	}
	return err
}

// retreating ends early at a reload, which may have mended the cause.
func (s *steering) retreating(now time.Time, cfg *config.Config) bool {
	return now.Before(s.retreatUntil) && cfg == s.retreatConfig
}

func (c *Controller) strike(now time.Time, cause error) {
	s := c.steering
	if s.strikes++; s.strikes >= maxStrikes {
		s.retreatConfig, s.retreatCause = c.config.Load(), cause
		s.retreatUntil = now.Add(retreatIntervals * s.retreatConfig.Interval)
		c.log.Error("releasing the cluster, since demand cannot be followed", "retry_at", s.retreatUntil)
	}
}

func writable(snap *snapshot.Snapshot) error {
	if why := snap.Site.ReadOnly; why != "" {
		return fmt.Errorf("%w: %s", ErrReadOnly, why)
	}
	return nil
}

// prepareCycle writes the hints, which no fault of the settings may hold back, and then checks the daemon's access
// to the settings. With a usable plug-in it needs that only for a plan that changes them.
func (c *Controller) prepareCycle(ctx context.Context, d Decision) error {
	if err := c.writeHints(ctx, d); err != nil {
		return err
	}
	if d.Snapshot.Plugin.IsUsable() {
		return c.metrics.Failed(metrics.Write, d.Writable())
	}
	return c.metrics.Failed(metrics.Write, writable(d.Snapshot))
}

// act is a daemon's Apply, which paces itself after failures.
func (c *Controller) act(ctx context.Context, d Decision) error {
	s := c.steering
	if err := c.prepareCycle(ctx, d); err != nil {
		return err
	}
	if s.paused > 0 && len(d.Plan.Steps) > 0 {
		s.paused--
		return errors.New("pausing after writes that failed")
	}

	_, err := c.applySteps(ctx, d)
	switch {
	case errors.Is(err, errUnrecorded):
		c.strike(d.Snapshot.Time, err)
	case err == nil && d.release:
		return fmt.Errorf("keeping the cluster released until %s, after: %w", s.retreatUntil.Format(time.TimeOnly), s.retreatCause)
	case err == nil:
		s.strikes, s.pause, s.paused = 0, 0, 0
	case refusals(err) != nil:
		// Whatever one submitter's application does, the queues go on being steered.
		c.log.Warn("an application could not be changed", "error", console.Plain(err.Error()))
		err = nil
	case errors.Is(err, errNotWritten):
		s.paused, s.pause = s.pause, min(2*s.pause+1, maxPause)
	}
	return err
}

// Apply carries a decision out. The hints go first, because the plug-in admits only one of two racing writers.
func (c *Controller) Apply(ctx context.Context, d Decision) (result Result, err error) {
	if err := d.CheckFeasible(); err != nil {
		return result, err
	}
	if err := c.writeHints(ctx, d); err != nil {
		return result, err
	}
	if result.HintsCleared = d.Plan.ClearsHints; d.Plan.Hints != nil {
		result.HintsExpire = time.Now().Add(d.Plan.Hints.GetTTL()).Truncate(time.Second)
	}
	id, err := c.applySteps(ctx, d)
	if id > 0 {
		result.Changes = []int{id}
	}
	if err == nil {
		result.Steps = len(d.Plan.Steps)
	}
	return result, err
}

// applySteps makes a decision's steps, if it has any, and saves the planner's memory. It returns the change's id.
func (c *Controller) applySteps(ctx context.Context, d Decision) (id int, err error) {
	if !d.frozen {
		c.finishReplay(ctx)
	}
	if len(d.Plan.Steps) > 0 {
		onlySigns := !slices.Contains([]planner.Verdict{planner.Steer, planner.Revert, planner.Releasing}, d.Plan.Verdict)
		id, err = c.change(ctx, d)
		if refused := c.noteRefusals(d, err); (err == nil || refused) && !onlySigns {
			c.memory = c.memory.Wrote(d.Plan)
		}
	}
	if session := c.steering.State; session != nil {
		saveErr := c.record(func() error { return session.Save(c.memory) })
		if !d.release {
			err = cmp.Or(err, saveErr)
		}
	}
	return id, err
}

// record writes to the state folder, if it is still this writer's.
func (c *Controller) record(write func() error) error {
	defer c.metrics.Time(metrics.Record)()
	err := c.steering.State.Held()
	if err == nil {
		err = write()
	}
	return c.metrics.Failed(metrics.Record, err)
}

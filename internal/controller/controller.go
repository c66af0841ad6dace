// Package controller runs the cycle: observe, plan, write, record. All decisions are the planner's.
package controller

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"fairlead/config"
	"fairlead/internal/console"
	"fairlead/internal/journal"
	"fairlead/internal/metrics"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
)

// Observer reads a cluster. The snapshot's time is the clock for every decision.
type Observer interface {
	Observe(ctx context.Context) (*snapshot.Snapshot, error)
}

// Deps is what a Controller works with. Only Observer is required.
type Deps struct {
	Observer Observer
	Config   *config.Config
	Log      hclog.Logger
	Metrics  *metrics.Metrics
	// Memory is where a dry run starts from. A writer's comes from its state folder.
	Memory planner.Memory
	// Watch is told how each cycle went, on the daemon's own goroutine.
	Watch func(Status)
}

// Controller is a dry run, with no means to write, until Steer gives it one. Only Status and SetConfig may
// be called from other goroutines.
type Controller struct {
	observer Observer
	log      hclog.Logger
	metrics  *metrics.Metrics
	watch    func(Status)
	config   atomic.Pointer[config.Config]
	status   atomic.Pointer[Status]
	reloaded chan struct{}
	memory   planner.Memory
	outlook  outlook
	steering *steering
}

// Decision is a plan and what it was made from.
type Decision struct {
	Snapshot *snapshot.Snapshot
	Plan     *planner.Plan
	// Windows names the schedule windows in force.
	Windows []string
	undoes  int
	release bool
	// frozen holds for any plan made in a freeze, whatever its verdict.
	frozen bool
}

// Status is how the last cycle went.
type Status struct {
	// Decision is the last one reached. Its Plan is nil before the first.
	Decision
	Err    error
	Config *config.Config
	// Writer is false in a dry run.
	Writer bool
}

// New returns a dry run.
func New(deps Deps) *Controller {
	c := &Controller{observer: deps.Observer, log: deps.Log, metrics: deps.Metrics, watch: deps.Watch, memory: deps.Memory, reloaded: make(chan struct{}, 1)}
	if c.log == nil {
		c.log = hclog.NewNullLogger()
	}
	if c.metrics == nil {
		c.metrics = metrics.New()
	}
	if deps.Config == nil {
		deps.Config = config.Default()
	}
	c.config.Store(deps.Config)
	c.status.Store(&Status{})
	return c
}

// SetConfig takes effect from the next cycle.
func (c *Controller) SetConfig(cfg *config.Config) {
	c.config.Store(cfg)
	select {
	case c.reloaded <- struct{}{}:
	default:
	}
}

// Status returns the result of the last cycle.
func (c *Controller) Status() Status { return *c.status.Load() }

// Cycle runs one cycle of the daemon.
func (c *Controller) Cycle(ctx context.Context) error {
	d, err := c.decide(ctx, true)
	if err == nil && c.steering != nil {
		err = c.act(ctx, d)
	}
	if err == nil && d.Plan.Verdict == planner.Blocked {
		err = d.CheckVerdict()
	}
	c.publish(d, err)
	return err
}

// Plan decides as for a one-shot run, after which nothing will follow demand.
func (c *Controller) Plan(ctx context.Context) (Decision, error) { return c.decide(ctx, false) }

func (c *Controller) decide(ctx context.Context, daemon bool) (Decision, error) {
	started := time.Now()
	snap, err := c.observe(ctx)
	if err != nil {
		return Decision{}, err
	}
	cfg := c.config.Load()
	opts := cfg.Options(snap.Time, daemon)
	if daemon { // A slow ResourceManager can stretch a cycle beyond the interval.
		opts.HintsTTL = max(opts.HintsTTL, planner.HintsTTLIntervals*time.Since(started))
	}
	if s := c.steering; s != nil {
		if opts.Owner, err = s.claim(snap); err != nil {
			return Decision{}, err
		}
		if s.retreating(snap.Time, cfg) && opts.Freeze == "" {
			return c.planRelease(snap)
		}
	}

	defer c.metrics.Time(metrics.Plan)()
	if daemon {
		opts.Expected = c.expected(snap.Time, cfg.ForecastOptions())
	}
	plan, memory, err := planner.Make(snap, opts, c.memory)
	if err != nil {
		err = c.metrics.Failed(metrics.Plan, fmt.Errorf("planning: %w", err))
		if c.steering != nil && daemon {
			c.strike(snap.Time, err)
		}
		return Decision{}, err
	}
	c.memory = memory
	c.learnFrom(plan, cfg.ForecastOptions())
	d := Decision{Snapshot: snap, Plan: plan, Windows: cfg.WindowsAt(snap.Time), frozen: opts.Freeze != ""}
	if c.steering != nil {
		err = c.steering.sign(d)
	}
	return d, err
}

// observe also closes the journal's account of a change that a crash cut short.
func (c *Controller) observe(ctx context.Context) (*snapshot.Snapshot, error) {
	defer c.metrics.Time(metrics.Observe)()
	snap, err := c.observer.Observe(ctx)
	if err != nil {
		return nil, c.metrics.Failed(metrics.Observe, fmt.Errorf("reading the cluster: %w", err))
	}
	if c.steering != nil && c.steering.State != nil {
		c.recover(snap)
	}
	return snap, nil
}

// publish logs what is new since the last cycle, so that a steady cluster makes a quiet log.
func (c *Controller) publish(d Decision, err error) {
	last := c.Status()
	if d.Plan == nil {
		d = last.Decision
	} else {
		c.metrics.Planned(d.Plan)
		c.logNews(last.Plan, d.Plan)
	}
	c.metrics.CycleEnded(err)
	c.status.Store(&Status{Decision: d, Err: err, Config: c.config.Load(), Writer: c.steering != nil})
	if c.watch != nil {
		c.watch(c.Status())
	}
}

func (c *Controller) logNews(last, plan *planner.Plan) {
	level, known := hclog.Info, map[string]bool{}
	if c.steering != nil && len(plan.Steps) > 0 {
		level = hclog.Debug // the change has its own line
	}
	if last != nil {
		if last.Verdict == plan.Verdict {
			level = hclog.Debug
		}
		for _, text := range slices.Concat(last.Notes, last.Alerts) {
			known[text] = true
		}
	}
	c.log.Log(level, "planned", "verdict", plan.Verdict, "reason", console.Plain(plan.Reason), "steps", len(plan.Steps), "dry_run", c.steering == nil)
	for level, texts := range map[hclog.Level][]string{hclog.Debug: plan.Notes, hclog.Warn: plan.Alerts} {
		for _, text := range texts {
			if !known[text] {
				c.log.Log(level, console.Plain(text))
			}
		}
	}
}

func (d Decision) intent(command string) journal.Intent {
	inputs := journal.Inputs{ClusterID: d.Snapshot.Info.ID, Nodes: len(d.Snapshot.Nodes), Apps: len(d.Snapshot.Apps), Windows: d.Windows}
	plan := *d.Plan
	plan.Hints = nil // They are large, and expire by themselves.
	return journal.Intent{Command: command, Undoes: d.undoes, Inputs: inputs, Plan: &plan}
}

// sleep returns false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

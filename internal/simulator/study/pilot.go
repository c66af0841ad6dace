package study

import (
	"time"

	"fairlead/config"
	"fairlead/internal/forecast"
	"fairlead/internal/planner"
	"fairlead/internal/simulator"
)

// restAfter is the number of cycles over an unchanging cluster after which the planner's memory has settled too.
const restAfter = 8

// pilot is the daemon's loop in simulated time: observe, plan, write.
type pilot struct {
	cluster    *simulator.Cluster
	config     *config.Config
	start      time.Time
	memory     planner.Memory
	forecaster forecast.Forecaster

	// calm counts the settled cycles in a row that saw the same containers, which events identifies.
	calm   int
	events int64

	changes, writes int
	last            *planner.Plan
	err             error
}

// begin sends the first hints at once, as the daemon does. Weights need demand to go by, so they wait for an interval.
func (p *pilot) begin() {
	if p.cluster.PluginStatus().IsUsable() {
		p.err = p.cycle()
	}
	p.schedule()
}

func (p *pilot) schedule() {
	next := p.config.NextCycle(p.start.Add(p.cluster.Now()))
	p.cluster.At(next.Sub(p.start), func() {
		if !p.resting() || !p.foresightRests() {
			p.err = p.cycle()
		} else {
			p.sendHints()
		}
		if p.err == nil {
			p.schedule()
		}
	})
}

// resting is true when a cycle could only repeat the last verdict. Skipping those makes months of a quiet trace quick.
func (p *pilot) resting() bool {
	if p.calm == 0 || p.config.UsageHistory.HalfLife > 0 || len(p.config.Windows) > 0 {
		return false
	}
	if p.writes == 0 && p.last.Hints == nil && !p.cluster.Contended() {
		return true
	}
	return p.calm >= restAfter && p.events == p.cluster.Activity()
}

func (p *pilot) sendHints() {
	if p.last.Hints != nil {
		p.cluster.SetHints(p.last.Hints)
	}
}

func (p *pilot) cycle() (err error) {
	snap := p.cluster.Snapshot()
	opts := p.config.Options(snap.Time, true)
	opts.Owner = "simulator"
	opts.Expected = p.forecaster.Expected(snap.Time, p.config.ForecastOptions())
	if p.last, p.memory, err = planner.Make(snap, opts, p.memory); err != nil {
		return err
	}
	p.forecaster.Observe(p.last, p.config.ForecastOptions())
	if events := p.cluster.Activity(); events != p.events {
		p.calm, p.events = 0, events
	}
	if p.calm++; p.last.Verdict != planner.Settled && p.last.Verdict != planner.Hinting || len(opts.Expected) > 0 {
		p.calm = 0
	}
	p.sendHints()
	if len(p.last.Steps) == 0 {
		return nil
	}
	p.changes++
	p.writes += len(p.last.Steps)
	p.memory = p.memory.Wrote(p.last)
	return p.cluster.Apply(p.last.Steps...)
}

package study

import (
	"fairlead/internal/forecast"
	"fairlead/internal/planner"
)

// foresightRests lets the forecast observe a cycle that could be skipped. It reports false if the planner must run
// after all: load is expected, or demand has gone unmeasured for too long.
func (p *pilot) foresightRests() bool {
	opts, now := p.config.ForecastOptions(), p.start.Add(p.cluster.Now())
	if !opts.Enabled {
		return true
	}
	stale := p.events != p.cluster.Activity() && now.Sub(p.last.Time) >= forecast.Lead
	if stale || len(p.forecaster.Expected(now, opts)) > 0 {
		return false
	}
	p.forecaster.Observe(&planner.Plan{Time: now, Seen: p.last.Seen}, opts)
	return true
}

package controller

import (
	"errors"
	"time"

	"fairlead/internal/forecast"
	"fairlead/internal/planner"
)

// outlook is the daemon's forecast. Its faults are logged and never fail a cycle: steering can do without it.
type outlook struct {
	// Forecaster is nil until the stored history has been read.
	*forecast.Forecaster
	retryAt time.Time
}

// expected returns the load that is about to arrive.
func (c *Controller) expected(now time.Time, opts forecast.Options) map[string]planner.Expectation {
	if c.outlook.Forecaster == nil && opts.Enabled && !now.Before(c.outlook.retryAt) {
		c.outlook = outlook{c.recallForecast(), now.Add(forecast.Slot)}
	}
	if c.outlook.Forecaster == nil {
		return nil
	}
	return c.outlook.Expected(now, opts)
}

// recallForecast returns nil where the history may yet be readable, so that weeks of it are not overwritten.
func (c *Controller) recallForecast() *forecast.Forecaster {
	if c.steering == nil || c.steering.State == nil {
		return &forecast.Forecaster{}
	}
	f, err := c.steering.State.Forecast()
	if errors.Is(err, forecast.ErrDamaged) {
		c.log.Warn("starting the history of demand afresh", "error", err)
		return &forecast.Forecaster{}
	} else if err != nil {
		c.log.Warn("steering without a forecast", "error", err)
	}
	return f
}

// learnFrom adds a plan's demand to the history, and saves that whenever it has grown by a slot.
func (c *Controller) learnFrom(plan *planner.Plan, opts forecast.Options) {
	f := c.outlook.Forecaster
	if f == nil || !f.Observe(plan, opts) || c.steering == nil || c.steering.State == nil {
		return
	}
	if err := c.record(func() error { return c.steering.State.SaveForecast(f) }); err != nil {
		c.log.Warn("the forecast may not survive a restart", "error", err)
	}
}

package config

import (
	"slices"

	"fairlead/internal/forecast"
	"fairlead/internal/regress"
	"fairlead/internal/strict"
	"fairlead/policy"
)

// NeedsModel reports whether the adrf policy is ever in force.
func (c *Config) NeedsModel() bool {
	return c.Policy == policy.ADRF || slices.ContainsFunc(c.Windows, func(w Window) bool { return w.Policy == policy.ADRF })
}

// ForecastOptions is the forecast's part of the file. Under cron nothing would take a wrong forecast back in time.
func (c *Config) ForecastOptions() forecast.Options {
	opts := c.Forecast
	opts.Enabled, opts.Zone = opts.Enabled && c.Cron.Schedule == nil, c.zone()
	return opts
}

func (c *Config) checkForecast(d *strict.Decoder) {
	kind, err := regress.ParseKind(string(c.Forecast.Regressor))
	d.Check(err == nil, "forecast.regressor", "%v", err)
	c.Forecast.Regressor = kind
}

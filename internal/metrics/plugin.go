package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"fairlead/internal/hints"
	"fairlead/internal/planner"
)

const absent hints.State = "absent"

var (
	pluginState     = prometheus.NewDesc("fairlead_plugin_state", "1 for the state of the ResourceManager's plug-in.", []string{"state"}, nil)
	pluginExpiry    = prometheus.NewDesc("fairlead_plugin_hints_ttl_seconds", "Time that the hints had left at the last cycle.", nil, nil)
	pluginDecisions = prometheus.NewDesc("fairlead_plugin_decisions_total", "The plug-in's answers, by reason.", []string{"reason"}, nil)
	pluginErrors    = prometheus.NewDesc("fairlead_plugin_errors_total", "Exceptions that the plug-in caught.", nil, nil)
)

// pluginCollector exports the plug-in's status as of the latest plan. Its counters restart with the ResourceManager.
type pluginCollector struct{ plan *atomic.Pointer[planner.Plan] }

// Describe sends nothing, which tells the registry that the series vary.
func (pluginCollector) Describe(chan<- *prometheus.Desc) {}

func (c pluginCollector) Collect(out chan<- prometheus.Metric) {
	plan := c.plan.Load()
	if plan == nil {
		return
	}
	status, state := plan.Plugin, absent
	if status != nil {
		state = status.State
	}
	for _, known := range []hints.State{absent, hints.Active, hints.NoHints, hints.Expired, hints.Disabled, hints.Misconfigured, hints.Forbidden} {
		out <- newMetric(pluginState, prometheus.GaugeValue, flag(known == state), string(known))
	}
	if state == absent || state == hints.Forbidden {
		return
	}
	out <- newMetric(pluginExpiry, prometheus.GaugeValue, status.GetRemainingTTL().Seconds())
	out <- newMetric(pluginErrors, prometheus.CounterValue, float64(status.Errors))
	for reason, count := range status.Decisions {
		out <- newMetric(pluginDecisions, prometheus.CounterValue, float64(count), reason)
	}
}

func newMetric(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) prometheus.Metric {
	metric, err := prometheus.NewConstMetric(desc, kind, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(desc, err)
	}
	return metric
}

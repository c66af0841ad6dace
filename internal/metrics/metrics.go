// Package metrics exports what the daemon sees and does, for Prometheus.
package metrics

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"fairlead/internal/change"
	"fairlead/internal/planner"
)

// Phase is a part of a cycle.
type Phase string

// The phases, in order. Write includes validation and reading back; Record is the journal and the state.
const (
	Observe Phase = "observe"
	Plan    Phase = "plan"
	Write   Phase = "write"
	Record  Phase = "record"
)

// Metrics is one daemon's registry.
type Metrics struct {
	registry *prometheus.Registry
	plan     atomic.Pointer[planner.Plan]

	phases                             *prometheus.HistogramVec
	errors, writes, guardStops         *prometheus.CounterVec
	cycles, moved, reverts             prometheus.Counter
	lastSuccess, failing, writer, good prometheus.Gauge
}

// New returns metrics whose counters all start at zero, so that a rate sees the first event.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newPlanCollector(&m.plan))
	m.registry.MustRegister(pluginCollector{&m.plan})
	with := promauto.With(m.registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counters := func(name, help, label string, values ...string) *prometheus.CounterVec {
		vec := with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
		for _, value := range values {
			vec.WithLabelValues(value)
		}
		return vec
	}
	gauge := func(name, help string) prometheus.Gauge {
		return with.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}

	m.phases = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "fairlead_phase_duration_seconds", Help: "Time spent in each phase of a cycle.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"phase"})
	m.cycles = counter("fairlead_cycles_total", "Cycles run, whether or not they failed.")
	m.errors = counters("fairlead_errors_total", "Failures, by phase.", "phase", string(Observe), string(Plan), string(Write), string(Record))
	m.writes = counters("fairlead_writes_total", "Writes made and read back, by kind.", "kind", "hints", "settings", "labels", "nodes")
	m.moved = counter("fairlead_nodes_moved_total", "Nodes given another label.")
	m.guardStops = counters("fairlead_guard_stops_total", "Cycles in which a guard held writes back.", "guard",
		string(planner.Cooldown), string(planner.BackOff), string(planner.Frozen), string(planner.Recovering))
	m.reverts = counter("fairlead_reverts_total", "Cycles that planned to take back a change that made things worse.")
	m.lastSuccess = gauge("fairlead_last_success_timestamp_seconds", "When a cycle last ended without an error.")
	m.failing = gauge("fairlead_last_cycle_failed", "1 if the last cycle ended in an error.")
	m.writer = gauge("fairlead_writer", "1 if this instance may write; 0 for a dry run or a standby.")
	m.good = gauge("fairlead_config_last_reload_successful", "0 if the last reload was refused and the old configuration kept.")
	m.good.Set(1)
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Time starts timing a phase; the function it returns stops.
func (m *Metrics) Time(phase Phase) func() {
	start := time.Now()
	return func() { m.phases.WithLabelValues(string(phase)).Observe(time.Since(start).Seconds()) }
}

// Failed counts an error, if there is one, and returns it.
func (m *Metrics) Failed(phase Phase, err error) error {
	if err != nil {
		m.errors.WithLabelValues(string(phase)).Inc()
	}
	return err
}

// Planned makes a plan the source of the gauges.
func (m *Metrics) Planned(plan *planner.Plan) {
	m.plan.Store(plan)
	switch plan.Verdict {
	case planner.Cooldown, planner.BackOff, planner.Frozen, planner.Recovering:
		m.guardStops.WithLabelValues(string(plan.Verdict)).Inc()
	case planner.Revert:
		m.reverts.Inc()
	case planner.Steer, planner.Hinting, planner.Releasing, planner.Settled, planner.Reorder:
	}
}

// Wrote counts a step that was made.
func (m *Metrics) Wrote(step change.Step) {
	kind := "labels"
	switch {
	case len(step.Settings) > 0:
		kind = "settings"
	case len(step.Moves) > 0:
		kind = "nodes"
	case step.OnApps():
		kind = "applications"
	}
	m.writes.WithLabelValues(kind).Inc()
	m.moved.Add(float64(len(step.Moves)))
}

// WroteHints counts hints that were sent or cleared.
func (m *Metrics) WroteHints() { m.writes.WithLabelValues("hints").Inc() }

// CycleEnded counts a cycle.
func (m *Metrics) CycleEnded(err error) {
	m.cycles.Inc()
	m.failing.Set(flag(err != nil))
	if err == nil {
		m.lastSuccess.SetToCurrentTime()
	}
}

// BecameWriter records that this instance holds the right to write.
func (m *Metrics) BecameWriter() { m.writer.Set(1) }

// Reloaded records how a reload of the configuration ended.
func (m *Metrics) Reloaded(err error) { m.good.Set(flag(err == nil)) }

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

// Package forecast predicts when a queue's load will arrive, from its daily and weekly pattern. It does no I/O.
package forecast

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"fairlead/internal/planner"
	"fairlead/internal/regress"
)

const (
	// Slot is the grain of the history.
	Slot = 10 * time.Minute
	// Lead is how long before a slot begins its demand is forecast.
	Lead = 5 * time.Minute

	day  = int64(24 * time.Hour / Slot)
	week = 7 * day
	// kept is a week of examples, and the week before it that their features look back on.
	kept = 2*week + 1

	// maxQueues bounds the history where queues come and go by the thousand.
	maxQueues = 10_000
	// fitsPerCycle spreads the fitting of the quick regressors over the cycles. The others get one a cycle.
	fitsPerCycle = 8
	// refitAfter is a model's greatest age in slots.
	refitAfter = day / 4
)

// Options is the forecast's part of fairlead.yaml.
type Options struct {
	Enabled   bool         `yaml:"enabled"`
	Regressor regress.Kind `yaml:"regressor"`
	// Zone is the one whose clocks the load follows.
	Zone *time.Location `yaml:"-"`
}

// Defaults returns the options that fairlead.yaml starts from.
func Defaults() Options { return Options{Enabled: true, Regressor: regress.Bayesian} }

// Forecaster follows the demand of every queue. The zero value has no history.
type Forecaster struct {
	// slot is the one being filled, counted on the wall clock from 1970. samples counts its observations.
	slot    int64
	samples int
	// issued is true once the forecasts for the next slot are out.
	issued bool
	queues map[string]*queue
	// unfitted lists the queues still to be looked at in this round of fitting.
	unfitted []string
}

func clock(at time.Time, opts Options) (slot int64, into time.Duration) {
	_, offset := at.In(cmp.Or(opts.Zone, time.UTC)).Zone()
	wall, length := max(at.Unix()+int64(offset), 0), int64(Slot/time.Second)
	return wall / length, time.Duration(wall%length) * time.Second
}

// Expected returns the load that is about to arrive, for the queues whose forecasts have earned trust.
func (f *Forecaster) Expected(at time.Time, opts Options) map[string]planner.Expectation {
	if !opts.Enabled {
		return nil
	}
	slot, into := clock(at, opts)
	expected := map[string]planner.Expectation{}
	for path, q := range f.queues {
		if r := q.rise; r != nil && (slot == r.slot || slot == r.slot-1) && q.status() == inUse {
			expected[path] = planner.Expectation{Demand: r.Demand, In: time.Duration(r.slot-slot)*Slot - into}
		}
	}
	return expected
}

// Observe learns from one plan, and reports whether the history grew by a slot. A cluster that is recovering shows
// only part of its demand, so that is left out.
func (f *Forecaster) Observe(plan *planner.Plan, opts Options) (grew bool) {
	slot, into := clock(plan.Time, opts)
	// When the clocks go back, the hour that comes twice counts once.
	if repeated := slot < f.slot && slot >= f.slot-day; repeated || !opts.Enabled || plan.Verdict == planner.Recovering {
		return false
	}
	if slot != f.slot || f.queues == nil {
		grew = f.samples > 0 && len(f.queues) > 0
		f.moveTo(slot)
	}
	f.samples++
	for path := range plan.Seen {
		if f.queues[path] == nil && len(f.queues) < maxQueues {
			f.queues[path] = &queue{}
		}
	}
	for path, q := range f.queues {
		q.see(slot, plan.Seen[path])
	}
	f.fitSome(opts.Regressor)
	if !f.issued && into >= Slot-Lead {
		f.issued = true
		for _, q := range f.queues {
			q.issue(slot+1, q.sum/float64(f.samples))
		}
	}
	return grew
}

// moveTo closes the slot being filled, and forgets queues that have been idle for as long as history is kept.
func (f *Forecaster) moveTo(slot int64) {
	if f.queues == nil || slot < f.slot || slot-f.slot > kept {
		f.queues = map[string]*queue{}
	}
	for path, q := range f.queues {
		q.close(f.slot, f.samples)
		q.History = q.History.skip(slot - f.slot - 1)
		if q.History.idle() {
			delete(f.queues, path)
		}
	}
	f.slot, f.samples, f.issued = slot, 0, false
	if len(f.unfitted) == 0 {
		f.unfitted = slices.Sorted(maps.Keys(f.queues))
	}
}

func (f *Forecaster) fitSome(kind regress.Kind) {
	budget := 1
	if kind == regress.Linear || kind == regress.Bayesian {
		budget = fitsPerCycle
	}
	for ; budget > 0 && len(f.unfitted) > 0; f.unfitted = f.unfitted[1:] {
		q := f.queues[f.unfitted[0]]
		if q != nil && (q.model == nil || q.model.Kind != kind || f.slot-q.fitted >= refitAfter) && q.fit(kind) {
			q.fitted = f.slot
			budget--
		}
	}
}

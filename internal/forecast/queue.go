package forecast

import (
	"fairlead/internal/planner"
	"fairlead/internal/regress"
)

const (
	// A forecast is a rise if it is leastRise times the present demand, and leastOfPeak of the peak at that hour.
	leastRise   = 2
	leastOfPeak = 0.25
)

// queue is one leaf's past and its forecasts. The exported fields are stored.
type queue struct {
	History history `json:"history"`
	// Peaks has the largest recent demand in each hour of the day, for the size of its containers.
	Peaks  map[int64]peak `json:"peaks"`
	Record record         `json:"record"`
	// Missed is true if the last rise that was forecast did not come. None is acted on until one comes true again.
	Missed bool `json:"missed,omitempty"`

	// sum adds up the observations of the present slot, and latest is the last of them.
	sum, latest float64
	model       *regress.Model
	fitted      int64
	// guesses holds those for this slot and the next, by the slot's parity.
	guesses [2]guess
	rise    *rise
}

type peak struct {
	planner.Demand
	Slot int64 `json:"slot"`
}

// rise is load that is forecast for a slot and has not come yet.
type rise struct {
	planner.Demand
	slot int64
}

func hourOf(slot int64) int64 { return slot % day * 24 / day }

func (q *queue) see(slot int64, demand planner.Demand) {
	q.sum, q.latest = q.sum+demand.Share, demand.Share
	if demand.Share == 0 {
		return
	}
	if q.rise != nil && demand.Share >= q.rise.Share*3/4 {
		q.rise, q.Missed = nil, false
	}
	// Today's demand replaces an earlier day's if it is of the same order, so that sizes follow the jobs.
	old := q.Peaks[hourOf(slot)]
	if age := slot - old.Slot; demand.Share >= old.Share || age > day/2 && demand.Share >= old.Share/2 || age > week+day/2 {
		if q.Peaks == nil {
			q.Peaks = map[int64]peak{}
		}
		q.Peaks[hourOf(slot)] = peak{demand, slot}
	}
}

// close ends a slot that had so many observations.
func (q *queue) close(slot int64, samples int) {
	if samples == 0 {
		q.History = q.History.skip(1)
		return
	}
	mean := q.sum / float64(samples)
	q.History, q.sum = q.History.add(mean), 0
	if g := q.guesses[slot%2]; g.slot == slot {
		q.Record.add(g, mean)
	}
	if q.rise != nil && q.rise.slot <= slot {
		q.rise, q.Missed = nil, true
	}
}

// fit reports whether there was history enough for a model.
func (q *queue) fit(kind regress.Kind) bool {
	examples := q.History.examples()
	if examples.Len() < int(day/2) {
		return false
	}
	model, err := regress.Fit(kind, examples)
	q.model = model
	return err == nil
}

// issue forecasts the next slot from the mean demand so far in this one. A rise that is still awaited is not
// renewed, so one that never comes is expected for Lead and one Slot at most.
func (q *queue) issue(slot int64, now float64) {
	features, ok := q.History.features(int64(len(q.History))+1, now)
	if !ok || q.model == nil {
		return
	}
	forecast := min(max(q.model.Predict(features[:]), 0), 1)
	q.guesses[slot%2] = guess{slot, forecast, now, q.latest}
	usual, known := q.Peaks[hourOf(slot)]
	if known && q.rise == nil && forecast >= leastRise*max(now, q.latest) && forecast >= leastOfPeak*usual.Share {
		q.rise = &rise{planner.Demand{Share: min(forecast, usual.Share), Task: usual.Task}, slot}
	}
}

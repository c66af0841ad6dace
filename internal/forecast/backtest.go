package forecast

import (
	"maps"
	"math"
	"slices"
)

const (
	// halfLife is how fast the back-test forgets, in slots.
	halfLife = 3 * day
	// margin is the fraction of the squared error of "same as now" that a forecast must stay under.
	margin = 0.9
)

// guess is a forecast, and the two readings of "same as now" that it competes with.
type guess struct {
	slot                   int64
	forecast, mean, latest float64
}

// record is a running back-test: sums of squared errors, in which old slots fade.
type record struct {
	Slots    int64   `json:"slots"`
	Forecast float64 `json:"forecast"`
	// Mean and Latest are those of "same as now", read as the mean of the last minutes and as the last observation.
	Mean   float64 `json:"mean"`
	Latest float64 `json:"latest"`
}

// naive is the error of the better reading of "same as now".
func (r record) naive() float64 { return min(r.Mean, r.Latest) }

func faded(slots int64) float64 { return math.Exp2(-float64(slots) / float64(halfLife)) }

func (r *record) add(g guess, actual float64) {
	score := func(sum, guessed float64) float64 { return faded(1)*sum + (guessed-actual)*(guessed-actual) }
	*r = record{r.Slots + 1, score(r.Forecast, g.forecast), score(r.Mean, g.mean), score(r.Latest, g.latest)}
}

// rootMean turns one of the sums into a typical error.
func (r record) rootMean(sum float64) float64 {
	if r.Slots <= 0 || sum <= 0 {
		return 0
	}
	return math.Sqrt(sum * (1 - faded(1)) / (1 - faded(r.Slots)))
}

const inUse = "in use"

// status says whether the queue's forecast is acted on, or why not.
func (q *queue) status() string {
	switch r := q.Record; {
	case r.Slots < day:
		return "not yet tested for a day"
	case r.Forecast >= margin*r.naive():
		return "no better than same as now"
	case q.Missed:
		return "paused: the load last expected did not come"
	}
	return inUse
}

// BackTest is how one queue's forecast is doing. The errors are root mean squares of dominant share.
type BackTest struct {
	Queue      string  `json:"name"`
	Days       float64 `json:"days_tested"`
	Error      float64 `json:"forecast_error"`
	NaiveError float64 `json:"same_as_now_error"`
	InUse      bool    `json:"in_use"`
	Status     string  `json:"status"`
}

// BackTests lists every queue's, by name.
func (f *Forecaster) BackTests() []BackTest {
	tests := []BackTest{}
	for _, path := range slices.Sorted(maps.Keys(f.queues)) {
		r, status := f.queues[path].Record, f.queues[path].status()
		tests = append(tests, BackTest{path, float64(r.Slots) / float64(day), r.rootMean(r.Forecast), r.rootMean(r.naive()), status == inUse, status})
	}
	return tests
}

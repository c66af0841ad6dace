package workflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// Alpha is the paper's constant: the part of an estimate's error that is believed.
	Alpha = 0.5
	// maxRuntimes bounds the history, whose keys are submitters' text. The least recent go first.
	maxRuntimes = 4000
	// maxFeedback keeps one job that hung from spoiling every estimate for its queue.
	maxFeedback = 3
)

// Feedback is equation 11: the factor, less one, by which a finished job corrects its queue's estimates.
func Feedback(alpha float64, actual, estimated time.Duration) float64 {
	return min(alpha*float64(actual-estimated)/float64(estimated), maxFeedback)
}

// Corrected applies a feedback factor to a time.
func Corrected(estimated time.Duration, feedback float64) time.Duration {
	return max(scale(estimated, 1+feedback), time.Millisecond)
}

// History is what finished jobs have taught. The zero value knows nothing.
type History struct {
	// Runtimes is keyed by a job's key, "@" and its queue.
	Runtimes map[string]Runtime `json:"runtimes,omitempty"`
	// Feedback holds each queue's factor, for jobs that have not run there.
	Feedback map[string]float64 `json:"feedback,omitempty"`
}

// Runtime is the estimate for one job in one queue.
type Runtime struct {
	Estimate time.Duration `json:"estimate"`
	Runs     int           `json:"runs"`
	Last     time.Time     `json:"last"`
}

// Run is a job that succeeded.
type Run struct {
	Key, Queue string
	// Declared is zero for a job that no file describes.
	Declared, Actual time.Duration
	Finished         time.Time
}

// Estimate corrects a declared time by the job's own runs, which it counts, or else by the queue's feedback factor.
// It is zero for a job that is neither declared nor known.
func (h History) Estimate(key, queue string, declared time.Duration) (estimate time.Duration, runs int) {
	if known, ok := h.Runtimes[key+"@"+queue]; ok || declared == 0 {
		return known.Estimate, known.Runs
	}
	return Corrected(declared, h.Feedback[queue]), 0
}

// Estimator estimates the jobs of one workflow.
func (h History) Estimator(w *Workflow) Estimator {
	return func(job int, queue string) time.Duration {
		declared, _ := w.Jobs[job].Declared(queue)
		estimate, _ := h.Estimate(w.Key(job), queue, declared)
		return estimate
	}
}

// With returns a history that has also seen the runs, given oldest first. It skips those that it has seen.
func (h History) With(runs []Run) History {
	if len(runs) == 0 {
		return h
	}
	next := History{Runtimes: map[string]Runtime{}, Feedback: map[string]float64{}}
	maps.Copy(next.Runtimes, h.Runtimes)
	maps.Copy(next.Feedback, h.Feedback)
	for _, run := range runs {
		key := run.Key + "@" + run.Queue
		known := next.Runtimes[key]
		if run.Actual <= 0 || !run.Finished.After(known.Last) {
			continue
		}
		before := cmp.Or(known.Estimate, run.Declared, run.Actual)
		next.Runtimes[key] = Runtime{Estimate: Corrected(before, Feedback(Alpha, run.Actual, before)), Runs: known.Runs + 1, Last: run.Finished}
		if run.Declared > 0 {
			next.Feedback[run.Queue] = Feedback(Alpha, run.Actual, run.Declared)
		}
	}
	if excess := len(next.Runtimes) - maxRuntimes; excess > 0 {
		oldest := slices.SortedFunc(maps.Keys(next.Runtimes), func(a, b string) int {
			return cmp.Or(next.Runtimes[a].Last.Compare(next.Runtimes[b].Last), strings.Compare(a, b))
		})
		for _, key := range oldest[:excess] {
			delete(next.Runtimes, key)
		}
	}
	return next
}

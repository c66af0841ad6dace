package workflow

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Rank holds the paper's conditions for one job, in the order in which they decide.
type Rank struct {
	Reserved bool
	// Firm is true when someone set the deadline, for the job or for one that waits for it. Otherwise it is derived.
	Firm bool
	// Due is the deadline that the job works towards. Ranks that are compared count it from the same moment.
	Due      time.Duration
	Critical bool
	// Ratio is computation over communication along the workflow's critical path (equations 6 and 7).
	Ratio float64
	// Upward is HEFT's rank: the longest path from the job's start to the workflow's end (equation 8).
	Upward time.Duration
}

// Compare is negative if r goes first.
func (r Rank) Compare(other Rank) int {
	return cmp.Or(
		TrueFirst(r.Reserved, other.Reserved),
		TrueFirst(r.Firm, other.Firm),
		cmp.Compare(r.Due, other.Due),
		TrueFirst(r.Critical, other.Critical),
		cmp.Compare(other.Ratio, r.Ratio),
		cmp.Compare(other.Upward, r.Upward),
	)
}

// TrueFirst orders true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// DerivedDeadline is equation 3: the time after submission by which work that was given no deadline is ranked,
// from its turnaround in a reference schedule.
func DerivedDeadline(turnaround time.Duration, stringency float64) time.Duration {
	return min(scale(turnaround, stringency), turnaround)
}

// Analysis is a workflow's shape, as if no job had to wait for room.
type Analysis struct {
	// Length is that of the critical path, which lists indexes of jobs from first to last.
	Length       time.Duration
	CriticalPath []int
	// Ratio is infinite when the critical jobs have no input.
	Ratio float64
	Jobs  []Timing
}

// Timing is one job's place in an Analysis.
type Timing struct {
	Rank
	// Cost is the job's mean time over its queues.
	Cost time.Duration
	// EarliestStart and LatestStart are equations 4 and 5. They are equal for a critical job.
	EarliestStart, LatestStart time.Duration
	// LatestFinish still meets every firm deadline or, without any, does not lengthen the workflow.
	LatestFinish time.Duration
}

// Estimator gives the time that a job, by its index, takes in one of its queues.
type Estimator func(job int, queue string) time.Duration

// Analyse ranks the jobs.
func (w *Workflow) Analyse(estimate Estimator) Analysis {
	a := Analysis{Jobs: make([]Timing, len(w.Jobs))}
	for i, job := range w.Jobs {
		t := &a.Jobs[i]
		for _, option := range job.Options {
			t.Cost += estimate(i, option.Queue)
		}
		t.Cost /= time.Duration(len(job.Options))
		t.Reserved, t.EarliestStart = job.Reserved, job.ReservedAt
		for _, before := range job.After {
			t.EarliestStart = max(t.EarliestStart, a.Jobs[before].earliestFinish())
		}
		a.Length = max(a.Length, t.earliestFinish())
	}
	a.walkBack(w)
	a.inheritDeadlines(w)
	a.tracePath(w)
	return a
}

func (t *Timing) earliestFinish() time.Duration { return t.EarliestStart + t.Cost }

// walkBack finds the upward ranks, the latest starts and the ratio.
func (a *Analysis) walkBack(w *Workflow) {
	var computation, communication time.Duration
	for i, job := range slices.Backward(w.Jobs) {
		t := &a.Jobs[i]
		t.Upward += t.Cost
		t.LatestStart = a.Length - t.Upward
		if t.Critical = t.LatestStart == t.EarliestStart; t.Critical {
			computation, communication = computation+max(t.Cost-job.Transfer, 0), communication+job.Transfer
		}
		for _, before := range job.After {
			a.Jobs[before].Upward = max(a.Jobs[before].Upward, t.Upward)
		}
	}
	a.Ratio = math.Inf(1)
	if communication > 0 {
		a.Ratio = float64(computation) / float64(communication)
	}
	for i := range a.Jobs {
		a.Jobs[i].Ratio = a.Ratio
	}
}

// inheritDeadlines hands each deadline to the jobs that its job waits for.
func (a *Analysis) inheritDeadlines(w *Workflow) {
	bind := func(t *Timing, due, finish time.Duration) {
		if t.Firm {
			due, finish = min(due, t.Due), min(finish, t.LatestFinish)
		}
		t.Firm, t.Due, t.LatestFinish = true, due, finish
	}
	for i, job := range slices.Backward(w.Jobs) {
		t := &a.Jobs[i]
		for _, deadline := range []time.Duration{w.Deadline, job.Deadline} {
			if deadline > 0 {
				bind(t, deadline, deadline)
			}
		}
		if !t.Firm {
			t.Due, t.LatestFinish = DerivedDeadline(a.Length, w.Stringency), t.LatestStart+t.Cost
			continue
		}
		for _, before := range job.After {
			bind(&a.Jobs[before], t.Due, t.LatestFinish-t.Cost)
		}
	}
}

// tracePath picks one chain of critical jobs, where there may be several.
func (a *Analysis) tracePath(w *Workflow) {
	at := slices.IndexFunc(a.Jobs, func(t Timing) bool { return t.earliestFinish() == a.Length })
	for {
		a.CriticalPath = append(a.CriticalPath, at)
		after, start := w.Jobs[at].After, a.Jobs[at].EarliestStart
		n := slices.IndexFunc(after, func(before int) bool { return a.Jobs[before].earliestFinish() == start })
		if n < 0 {
			slices.Reverse(a.CriticalPath)
			return
		}
		at = after[n]
	}
}

// scale multiplies a time, up to maxTime or the time itself.
func scale(d time.Duration, factor float64) time.Duration {
	return time.Duration(min(float64(d)*factor, float64(max(d, maxTime))))
}

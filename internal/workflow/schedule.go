package workflow

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Schedule is a workflow fitted into queues.
type Schedule struct {
	Analysis
	// Order lists the jobs as they were placed: always the first in rank of those whose inputs have a place.
	Order []int
	// Slots is indexed like the jobs.
	Slots  []Slot
	Finish time.Duration
}

// Schedule books every job into the timetables, starting now.
func (w *Workflow) Schedule(tables Timetables, estimate Estimator) (*Schedule, error) {
	s := &Schedule{Analysis: w.Analyse(estimate), Slots: make([]Slot, len(w.Jobs))}
	book := func(i int, notBefore time.Duration) {
		s.Slots[i], _ = tables.Choose(&w.Jobs[i], notBefore, func(queue string) time.Duration { return estimate(i, queue) })
		tables[s.Slots[i].Queue].Book(s.Slots[i])
	}
	// Reservations take their room first, so that best-effort jobs go round them.
	for i, job := range w.Jobs {
		if !slices.ContainsFunc(job.Options, func(o Option) bool { return tables[o.Queue] != nil }) {
			return nil, job.homeless()
		}
		if job.Reserved {
			book(i, s.Jobs[i].EarliestStart)
		}
	}
	s.Order = w.order(s.Jobs)
	for _, i := range s.Order {
		job := &w.Jobs[i]
		if job.Reserved {
			tables[s.Slots[i].Queue].Cancel(s.Slots[i])
		}
		ready := job.ReservedAt
		for _, before := range job.After {
			ready = max(ready, s.Slots[before].Finish)
		}
		book(i, ready)
		s.Finish = max(s.Finish, s.Slots[i].Finish)
	}
	return s, nil
}

func (j *Job) homeless() error {
	var paths []string
	for _, option := range j.Options {
		paths = append(paths, option.Queue)
	}
	return fmt.Errorf("job %s has nowhere to run: each of its queues (%s) is stopped or has no capacity", j.Name, strings.Join(paths, ", "))
}

func (w *Workflow) order(timings []Timing) []int {
	var ready, order []int
	waitingFor, next := make([]int, len(w.Jobs)), make([][]int, len(w.Jobs))
	for i, job := range w.Jobs {
		for _, before := range job.After {
			next[before] = append(next[before], i)
		}
		if waitingFor[i] = len(job.After); waitingFor[i] == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		first := slices.MinFunc(ready, func(a, b int) int { return timings[a].Compare(timings[b].Rank) })
		order, ready = append(order, first), slices.DeleteFunc(ready, func(i int) bool { return i == first })
		for _, i := range next[first] {
			if waitingFor[i]--; waitingFor[i] == 0 {
				ready = append(ready, i)
			}
		}
	}
	return order
}

// Slack is how much later each job could finish, with its successors keeping their lengths, before a deadline is
// missed or, where the workflow has none, before its end moves. It is negative where a deadline is missed.
func (s *Schedule) Slack(w *Workflow) []time.Duration {
	slack := make([]time.Duration, len(w.Jobs))
	latest := make([]time.Duration, len(w.Jobs))
	for i, job := range w.Jobs {
		if latest[i] = w.Deadline; latest[i] == 0 {
			latest[i] = max(s.Finish, job.Deadline)
		}
		if job.Deadline > 0 {
			latest[i] = min(latest[i], job.Deadline)
		}
	}
	for i, job := range slices.Backward(w.Jobs) {
		slack[i] = latest[i] - s.Slots[i].Finish
		for _, before := range job.After {
			latest[before] = min(latest[before], s.Slots[i].Start+slack[i])
		}
	}
	return slack
}

package learn

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// never is later than any job ends, and far from overflowing.
const never = 100 * 365 * 24 * time.Hour

// shift is a change in the containers that a queue wants.
type shift struct {
	at    time.Duration
	queue string
	count int
	size  yarnclient.Resources
}

// timeline lists the shifts in demand that jobs would make if none of them had to wait.
func timeline(jobs []simulator.Job) (shifts []shift) {
	for _, job := range jobs {
		hold := func(size yarnclient.Resources, count int, from, until time.Duration) {
			if until = min(until, cmp.Or(job.Stop, never)); from < until && !size.IsZero() {
				shifts = append(shifts, shift{from, job.Queue, count, size}, shift{until, job.Queue, -count, size})
			}
		}
		stages := map[int][]simulator.Tasks{}
		for _, tasks := range job.Tasks {
			stages[tasks.Stage] = append(stages[tasks.Stage], tasks)
		}
		end := job.Submit
		for _, stage := range slices.Sorted(maps.Keys(stages)) {
			begin := end
			for _, tasks := range stages[stage] {
				width, length := extent(tasks)
				hold(tasks.Size, width, begin+tasks.Delay, begin+tasks.Delay+length)
				end = min(max(end, begin+tasks.Delay+length), never)
			}
		}
		hold(job.Master, 1, job.Submit, end)
	}
	slices.SortStableFunc(shifts, func(a, b shift) int { return cmp.Compare(a.at, b.at) })
	return shifts
}

// backlog is the number of containers that stands for demand without a bound.
const backlog = 1_000_000

// extent is how many of the tasks run at once, and for how long.
func extent(tasks simulator.Tasks) (width int, length time.Duration) {
	if tasks.Count == simulator.Endless {
		return cmp.Or(tasks.Parallel, backlog), never
	}
	width = min(cmp.Or(tasks.Parallel, tasks.Count), tasks.Count)
	waves := float64(tasks.Count) / float64(max(width, 1))
	return width, time.Duration(min(waves*float64(tasks.MeanLength()), float64(never)))
}

// wanted is one queue's demand at a moment.
type wanted struct {
	count int
	total yarnclient.Resources
}

// eachMoment visits every state of the busy queues' demand in turn. The map is valid only during the visit.
func eachMoment(shifts []shift, visit func(busy map[string]wanted)) {
	busy := map[string]wanted{}
	for i, s := range shifts {
		w := busy[s.queue]
		if w.count += s.count; s.count > 0 {
			w.total = w.total.Plus(s.size.Times(float64(s.count)))
		} else {
			w.total = w.total.Minus(s.size.Times(float64(-s.count)))
		}
		if busy[s.queue] = w; w.count == 0 {
			delete(busy, s.queue)
		}
		if i+1 < len(shifts) && shifts[i+1].at > s.at {
			visit(busy)
		}
	}
}

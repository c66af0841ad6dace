package experiment

import (
	"cmp"
	"math"
	"slices"
	"time"

	"fairlead/internal/workflow"
	"fairlead/yarnclient"
)

// Scheduler is the order in which ready jobs choose their clouds. Reservations go first under all of them.
type Scheduler int

const (
	// DCLS is dynamic cloud list scheduling. It takes workflows as they came, and their jobs by latest start.
	DCLS Scheduler = iota
	// DMMS is dynamic min-min scheduling. It takes whichever job can finish soonest.
	DMMS
	// MLS is multi-level scheduling. It goes by workflow.Rank.
	MLS
)

// task is one job in one run.
type task struct {
	*workflow.Job
	workflow.Timing
	flow, index int
	// slot is as the scheduler expects it, and end is the truth.
	slot    workflow.Slot
	end     time.Duration
	started bool
}

type run struct {
	*Draw
	scheduler Scheduler
	alpha     float64
	// atHome keeps each workflow to the cloud that it was submitted to.
	atHome bool

	now              time.Duration
	tasks            [][]*task
	waiting, running []*task
	feedback         map[string]float64
}

// Run returns the mean time from a workflow's submission to its end.
func (d *Draw) Run(scheduler Scheduler, alpha float64) time.Duration {
	var reference []time.Duration
	if scheduler == MLS {
		// Equation 3 takes turnarounds from backfilling without the other clouds.
		reference = (&run{Draw: d, scheduler: DCLS, atHome: true}).turnarounds(nil)
	}
	var total time.Duration
	for _, turnaround := range (&run{Draw: d, scheduler: scheduler, alpha: alpha}).turnarounds(reference) {
		total += turnaround
	}
	return total / time.Duration(len(d.arrivals))
}

func (r *run) turnarounds(reference []time.Duration) []time.Duration {
	r.feedback = map[string]float64{}
	for i, a := range r.arrivals {
		var tasks []*task
		for j, timing := range a.Analyse(workflow.History{}.Estimator(a.Workflow)).Jobs {
			t := &task{Job: &a.Jobs[j], Timing: timing, flow: i, index: j}
			if reference != nil {
				t.Due = a.at + workflow.DerivedDeadline(reference[i], a.Stringency)
			}
			if r.atHome {
				job := *t.Job
				job.Options = slices.DeleteFunc(slices.Clone(job.Options), func(o workflow.Option) bool { return o.Queue != a.home })
				t.Job = &job
			}
			tasks = append(tasks, t)
		}
		r.tasks, r.waiting = append(r.tasks, tasks), append(r.waiting, tasks...)
	}
	for len(r.waiting) > 0 {
		r.dispatch()
		r.advance()
	}
	result := make([]time.Duration, len(r.tasks))
	for i, tasks := range r.tasks {
		result[i] = slices.MaxFunc(tasks, func(a, b *task) int { return cmp.Compare(a.end, b.end) }).end - r.arrivals[i].at
	}
	return result
}

// advance goes to the next arrival, reservation or end, and learns from the jobs that have ended.
func (r *run) advance() {
	next := time.Duration(math.MaxInt64)
	for _, t := range r.running {
		next = min(next, t.end)
	}
	for _, t := range r.waiting {
		if due := r.arrivals[t.flow].at + t.ReservedAt; due > r.now {
			next = min(next, due)
		}
	}
	r.now = next
	r.running = slices.DeleteFunc(r.running, func(t *task) bool {
		if t.end == next {
			declared, _ := t.Declared(t.slot.Queue)
			r.feedback[t.slot.Queue] = workflow.Feedback(r.alpha, r.arrivals[t.flow].actual[t.index][t.slot.Queue], declared)
		}
		return t.end == next
	})
}

func (r *run) ready() (ready []*task) {
	for _, t := range r.waiting {
		unfinished := func(before int) bool { return !r.tasks[t.flow][before].started || r.tasks[t.flow][before].end > r.now }
		if r.arrivals[t.flow].at <= r.now && !slices.ContainsFunc(t.After, unfinished) {
			ready = append(ready, t)
		}
	}
	return ready
}

// dispatch books the ready jobs afresh, and starts those whose slots begin now. The timetables count from now.
func (r *run) dispatch() {
	tables := workflow.Timetables{}
	for cloud, cpus := range r.cpus {
		tables[cloud] = workflow.NewTimetable(yarnclient.Resources{VCores: cpus})
	}
	for _, t := range r.running {
		// A job that has outlasted its estimate is expected to end at any moment.
		tables[t.slot.Queue].Book(workflow.Slot{Finish: max(t.slot.Finish-r.now, time.Second), Size: t.slot.Size})
	}
	choose := func(t *task) {
		t.slot, _ = tables.Choose(t.Job, max(r.arrivals[t.flow].at+t.ReservedAt-r.now, 0), func(cloud string) time.Duration {
			declared, _ := t.Declared(cloud)
			return workflow.Corrected(declared, r.feedback[cloud])
		})
	}
	for ready := r.ready(); len(ready) > 0; {
		// Bookings only ever delay, so once no job can start now the rest of the order changes nothing.
		if !slices.ContainsFunc(ready, func(t *task) bool { return r.couldStart(t, tables) }) {
			return
		}
		for i := 0; r.scheduler == DMMS && i < len(ready); i++ {
			choose(ready[i])
		}
		first := slices.MinFunc(ready, r.compare)
		choose(first)
		ready = slices.DeleteFunc(ready, func(t *task) bool { return t == first })
		if tables[first.slot.Queue].Book(first.slot); first.slot.Start == 0 {
			r.start(first, tables[first.slot.Queue])
		}
	}
}

func (r *run) couldStart(t *task, tables workflow.Timetables) bool {
	return slices.ContainsFunc(t.Options, func(o workflow.Option) bool {
		return tables[o.Queue].Earliest(t.Size, 0, workflow.Corrected(o.Runtime+t.Transfer, r.feedback[o.Queue])).Start == 0
	})
}

func (r *run) compare(a, b *task) int {
	switch r.scheduler {
	case DCLS:
		return cmp.Or(workflow.TrueFirst(a.Reserved, b.Reserved), a.flow-b.flow, cmp.Compare(a.LatestStart, b.LatestStart))
	case DMMS:
		return cmp.Or(workflow.TrueFirst(a.Reserved, b.Reserved), cmp.Compare(a.slot.Finish, b.slot.Finish))
	default:
		return a.Compare(b.Rank)
	}
}

func (r *run) start(t *task, table *workflow.Timetable) {
	_, stretch := table.Fit(t.Size)
	t.started, t.end = true, r.now+time.Duration(float64(r.arrivals[t.flow].actual[t.index][t.slot.Queue])*stretch)
	t.slot.Finish += r.now
	r.running, r.waiting = append(r.running, t), slices.DeleteFunc(r.waiting, func(other *task) bool { return other == t })
}

package study

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
)

// maxPoints bounds the series of a run. When it is reached, every other point is dropped.
const maxPoints = 120

// run is one policy with one seed.
type run struct {
	scenario *workload.Scenario
	policy   string
	daemon   config.Config
	progress func(float64)
	inspect  func([]simulator.Outcome)
	reported float64

	cluster *simulator.Cluster
	pilot   *pilot
	// marks are readings of the meters, step apart.
	marks []simulator.Mark
	step  time.Duration

	end      time.Duration
	usage    simulator.Usage
	fairness fairness
	series   []simulator.Usage
	queues   map[string]*jobTimes
	events   int64
}

func (r *run) simulate(ctx context.Context, seed uint64) (err error) {
	setup := r.scenario.Config(seed)
	if r.cluster, err = simulator.New(setup); err != nil {
		return err
	}
	r.daemon.Policy, r.daemon.Interval = policy.Name(r.policy), cmp.Or(r.scenario.Interval, r.daemon.Interval)
	if r.daemon.Resource = cmp.Or(r.daemon.Resource, r.scenario.Resource); len(r.daemon.Queues) == 0 {
		r.daemon.Queues = r.scenario.Steering
	}
	r.pilot = &pilot{cluster: r.cluster, config: &r.daemon, start: r.cluster.Snapshot().Time}
	if r.policy != Stock {
		r.cluster.At(r.scenario.DaemonStarts, r.pilot.begin)
	}
	r.step = max(r.scenario.Duration/maxPoints, time.Second)
	var measured simulator.Mark
	r.cluster.At(r.scenario.Warmup, func() { measured = r.cluster.Mark() })
	for r.marks = append(r.marks, r.cluster.Mark()); !r.over(); {
		r.advance()
		if err := cmp.Or(ctx.Err(), r.pilot.err); err != nil {
			return fmt.Errorf("policy %s, seed %d, after %v: %w", r.policy, seed, r.cluster.Now(), err)
		}
	}
	if r.end = r.cluster.Now(); r.end <= r.scenario.Warmup {
		return fmt.Errorf("the run ended after %v, within its warm-up of %v; shorten --warmup", r.end, r.scenario.Warmup)
	}
	r.usage, r.events, r.queues = r.cluster.Since(measured), r.cluster.Events(), timesOf(r.cluster.Outcomes(), r.stuck())
	for i := 1; i < len(r.marks); i++ {
		r.series = append(r.series, r.cluster.Between(r.marks[i-1], r.marks[i]))
	}
	if r.inspect != nil {
		r.inspect(r.cluster.Outcomes())
	}
	r.progress(1 - r.reported)
	r.cluster, r.pilot.cluster, r.marks = nil, nil, nil
	return nil
}

// patience is how long a cluster in which nothing can happen is watched, in case steering unblocks it.
const patience = time.Hour

func (r *run) over() bool {
	if r.scenario.Duration > 0 {
		return r.cluster.Now() >= r.scenario.Duration
	}
	return r.cluster.Done() && r.cluster.Now() > 0 || r.stuck() || r.cluster.Now() >= workload.MaxTime
}

func (r *run) stuck() bool { return r.cluster.Stalled() > patience }

// samplesPerStep is how often fairness is looked at between two points of the series.
const samplesPerStep = 32

// advance goes on to the next point of the series, or to the end of the run.
func (r *run) advance() {
	next := time.Duration(len(r.marks)) * r.step
	for r.cluster.Now() < next && !r.over() {
		slice := min(r.step/samplesPerStep+1, next-r.cluster.Now())
		if r.scenario.Duration > 0 {
			slice = min(slice, r.scenario.Duration-r.cluster.Now())
		}
		if r.cluster.Advance(slice); r.cluster.Now() > r.scenario.Warmup {
			r.fairness.add(r.cluster.BusyShares(), slice)
		}
	}
	if r.cluster.Now() == next {
		r.marks = append(r.marks, r.cluster.Mark())
	}
	if len(r.marks) > maxPoints+1 {
		for i := 0; 2*i < len(r.marks); i++ {
			r.marks[i] = r.marks[2*i]
		}
		r.marks, r.step = r.marks[:(len(r.marks)+1)/2], 2*r.step
	}
	done := r.cluster.JobsEnded()
	if r.scenario.Duration > 0 {
		done = float64(r.cluster.Now()) / float64(r.scenario.Duration)
	}
	r.progress(done - r.reported)
	r.reported = done
}

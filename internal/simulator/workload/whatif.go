package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator"
)

// WhatIf is the changes to make to an input. The zero value makes none.
type WhatIf struct {
	// Nodes replaces the cluster. Each is a file of nodes or, like those to add and remove, COUNT[:SHAPE].
	Nodes, AddNodes, RemoveNodes []string
	// Load multiplies the work.
	Load float64
	// QueueFile is a capacity-scheduler.xml or an allocation file. SendTo sends the jobs of one queue to another.
	QueueFile string
	SendTo    map[string]string
	// Scheduler is for inputs that have no scheduler settings of their own.
	Scheduler          string
	Duration, Interval time.Duration
	Warmup             *time.Duration
}

// maxLoad keeps a slip of the finger from filling memory with jobs.
const maxLoad = 1000

// endlessDuration is the length of a run whose work never runs out, unless one is given.
const endlessDuration = 10 * time.Minute

func (s *Scenario) alter(changes WhatIf) error {
	for _, step := range []func(WhatIf) error{s.alterLoadAndNodes, s.alterQueues, s.alterTimes} {
		if err := step(changes); err != nil {
			return err
		}
	}
	cluster := s.Config(1)
	_, err := simulator.New(cluster)
	if err == nil && s.Kind == "scenario" {
		err = checkJobLabels(cluster)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

// alterLoadAndNodes sizes a made-up cluster first, so that more load means more contention.
func (s *Scenario) alterLoadAndNodes(changes WhatIf) error {
	if err := s.alterNodes(changes); err != nil {
		return err
	}
	factor := cmp.Or(changes.Load, 1)
	if factor == 1 {
		return nil
	}
	if !(factor > 0 && factor <= maxLoad) || factor*float64(len(s.Config(1).Jobs)) > maxJobs {
		return fmt.Errorf("--load is %g; it must be above 0, at most %d, and give at most %d jobs", factor, maxLoad, maxJobs)
	}
	s.alterJobs(func(jobs []simulator.Job) []simulator.Job { return scaleLoad(jobs, factor) })
	s.assumef("The load is scaled by %g: jobs that end are repeated or thinned out, and bounds on endless demand are multiplied.", factor)
	return nil
}

func scaleLoad(jobs []simulator.Job, factor float64) (scaled []simulator.Job) {
	owed := map[string]float64{}
	for _, job := range jobs {
		if job.Endless() {
			job.Tasks = slices.Clone(job.Tasks)
			for i := range job.Tasks {
				job.Tasks[i].Parallel = int(math.Ceil(float64(job.Tasks[i].Parallel) * factor))
			}
			scaled = append(scaled, job)
			continue
		}
		for owed[job.Queue] += factor; owed[job.Queue] >= 0.5; owed[job.Queue]-- {
			scaled = append(scaled, job)
		}
	}
	return scaled
}

func (s *Scenario) alterTimes(changes WhatIf) error {
	warmup := *cmp.Or(changes.Warmup, &s.Warmup)
	if changes.Warmup == nil && changes.Duration > 0 {
		warmup = min(warmup, changes.Duration/2)
	}
	s.Duration, s.Interval, s.Warmup = cmp.Or(changes.Duration, s.Duration), cmp.Or(changes.Interval, s.Interval), warmup
	if s.Duration == 0 && slices.ContainsFunc(s.Config(1).Jobs, func(job simulator.Job) bool { return job.Endless() && job.Stop == 0 }) {
		s.Duration = s.Warmup + endlessDuration
	}
	if s.Duration > 0 && s.Warmup >= s.Duration {
		return fmt.Errorf("a warm-up of %v leaves nothing of a run of %v; lengthen --duration", s.Warmup, s.Duration)
	}
	if s.Interval != 0 && s.Interval < config.MinInterval {
		return fmt.Errorf("the interval is %v, and the least is %v", s.Interval, config.MinInterval)
	}
	return checkTimes(s.Duration, s.Interval, s.Warmup)
}

// Package workload reads everything that can be simulated, and alters it to ask what if.
package workload

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/yarnclient"
)

// Limits on input, set well above real use.
const (
	maxTasks  = 1_000_000_000
	maxAmount = 1 << 40
	// MaxTime is the longest time that is simulated.
	MaxTime = 5 * 365 * 24 * time.Hour
)

// Scenario is a cluster, its work, and how long to watch it.
type Scenario struct {
	// Name is the file that it was read from, and Kind the format.
	Name, Kind string
	// Cluster lacks a seed and jobs, which Config supplies.
	Cluster simulator.Config
	// Duration is the length of the run, or zero to run until every job has ended. Warmup is left out of the means.
	Duration, Warmup time.Duration
	// Interval is the time between the daemon's cycles; zero means the daemon's default.
	Interval time.Duration
	// DaemonStarts is the time until which a steered cluster is left alone.
	DaemonStarts time.Duration
	// Assumptions states what the input left open and how that was filled.
	Assumptions []string
	// ShortNames is true where the input names queues without "root.".
	ShortNames bool
	// ResourceNames gives the input's own name for a resource, where that is not YARN's.
	ResourceNames map[string]string
	// Policy, Resource and Steering are what the input says of the daemon's configuration, if anything.
	Policy   policy.Name
	Resource string
	Steering map[string]config.Queue

	// jobs draws the work. Only some formats make use of chance.
	jobs func(*rand.Rand) []simulator.Job
	// leaves lists the queues that jobs may be sent to.
	leaves []string
	// listed is the queues of a problem file, parents included.
	listed []string
	// fallbackNodes makes a cluster for a trace that describes none.
	fallbackNodes func()
}

// Config is the simulation for one seed.
func (s *Scenario) Config(seed uint64) simulator.Config {
	config := s.Cluster
	config.Seed = seed
	config.Jobs = s.jobs(rand.New(rand.NewPCG(seed, 1)))
	return config
}

// Leaves lists the full paths of the queues that have work, or that the input names as its leaves.
func (s *Scenario) Leaves() []string { return s.leaves }

// Reported lists the queues to report on: the leaves, or all those of a problem file.
func (s *Scenario) Reported() []string {
	if s.listed != nil {
		return s.listed
	}
	return s.leaves
}

func (s *Scenario) assumef(format string, args ...any) {
	s.Assumptions = append(s.Assumptions, fmt.Sprintf(format, args...))
}

func (s *Scenario) setJobs(jobs []simulator.Job) {
	s.jobs = func(*rand.Rand) []simulator.Job { return jobs }
	leaves := map[string]bool{}
	for _, job := range jobs {
		leaves[job.Queue] = true
	}
	s.leaves = slices.Sorted(maps.Keys(leaves))
}

// setTrace adopts the jobs of a trace, of which the first arrives at once.
func (s *Scenario) setTrace(trace *jobList) {
	startAtZero(trace.jobs)
	s.setJobs(trace.jobs)
}

// alterJobs passes each draw of the jobs through a change, which must leave its argument as it is.
func (s *Scenario) alterJobs(change func([]simulator.Job) []simulator.Job) {
	draw := s.jobs
	s.jobs = func(random *rand.Rand) []simulator.Job { return change(draw(random)) }
}

func fullPath(name string) string {
	if name = strings.TrimSpace(name); name == "" {
		return "root.default"
	}
	return "root." + strings.TrimPrefix(name, "root.")
}

// nodeList gathers single nodes into groups of one shape and label.
type nodeList struct {
	groups []simulator.NodeGroup
	index  map[string]int
	count  int
}

func (l *nodeList) add(size yarnclient.Resources, label string) error {
	if l.count++; l.count > simulator.MaxNodes {
		return fmt.Errorf("there are more than the limit of %d nodes", simulator.MaxNodes)
	}
	key := fmt.Sprint(size, label)
	i, known := l.index[key]
	if !known {
		if l.index == nil {
			l.index = map[string]int{}
		}
		i = len(l.groups)
		l.index[key] = i
		l.groups = append(l.groups, simulator.NodeGroup{Name: "shape" + strconv.Itoa(i+1), Size: size, Label: label})
	}
	l.groups[i].Count++
	return nil
}

// span converts a number of units to a time, refusing what cannot be simulated.
func span(amount float64, unit time.Duration) (time.Duration, error) {
	if !(amount >= 0 && amount*float64(unit) <= float64(MaxTime)) {
		return 0, fmt.Errorf("a time of %g × %v is not between zero and five years", amount, unit)
	}
	return time.Duration(amount * float64(unit)), nil
}

// startAtZero moves all jobs earlier, so that the first arrives at once.
func startAtZero(jobs []simulator.Job) {
	first := time.Duration(1<<63 - 1)
	for _, job := range jobs {
		first = min(first, job.Submit)
	}
	for i := range jobs {
		jobs[i].Submit -= first
	}
}

func withAmount(size yarnclient.Resources, name string, amount int64) yarnclient.Resources {
	switch {
	case name == yarnclient.Memory:
		size.MemoryMB = amount
	case name == yarnclient.VCores:
		size.VCores = amount
	case amount > 0:
		size = size.Plus(yarnclient.Resources{Other: map[string]int64{name: amount}})
	}
	return size
}

// Package simulator is a seeded, discrete-event model of a YARN cluster under the Capacity or the Fair Scheduler.
//
// A Cluster shows itself as a snapshot and takes the steps of a plan, as a ResourceManager would, so the code
// that steers real clusters steers it unchanged.
package simulator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// Config describes a cluster and the work that it will be given.
type Config struct {
	// Scheduler defaults to the Capacity Scheduler.
	Scheduler queues.Scheduler
	Settings  queues.Settings
	// Dynamic lists queues that the scheduler created on submission, parents first.
	Dynamic []yarnclient.Queue
	// Version is the Hadoop release whose rules the settings follow. It defaults to the one that the engine models.
	Version string
	Nodes   []NodeGroup
	Labels  []yarnclient.Label
	Jobs    []Job
	// Heartbeat is the time between two reports of one node. It defaults to YARN's one second.
	Heartbeat time.Duration
	// MinAllocation defaults to YARN's 1024 MB and one vcore. Requests are rounded up to multiples of it.
	MinAllocation *yarnclient.Resources
	// MemoryOnly selects the Capacity Scheduler's default calculator instead of the dominant one.
	MemoryOnly bool
	// MultiNode selects the Capacity Scheduler's multi-node placement, with nodes in order of least use.
	MultiNode bool
	// Plugin installs fairlead's plug-in, which does nothing until SetHints.
	Plugin bool
	// FairFill is the fraction of a node's free room after which the Fair Scheduler ends a heartbeat: 0 by
	// default, so one container; 0.5 with assignmultiple; 1 if dynamic.max.assign is off as well.
	FairFill float64
	// Start is the wall-clock time at which the simulation begins.
	Start time.Time
	Seed  uint64
}

// NodeGroup is a number of nodes of one shape.
type NodeGroup struct {
	Name  string
	Count int
	Size  yarnclient.Resources
	Label string
}

// Job is one application.
type Job struct {
	// Queue is the full path of a leaf.
	Queue string
	User  string
	// Submit is when the job arrives. At Stop, unless that is zero, it is killed.
	Submit, Stop time.Duration
	// Master is the size of the application master. A job without one is subject to no master limit.
	Master yarnclient.Resources
	// Label pins the job to a partition; nil follows the queue's default label.
	Label *string
	// Releases is true if the application hands containers back, as Spark does. Otherwise they exit and their
	// node reports it, as in MapReduce.
	Releases bool
	Tasks    []Tasks
}

// Endless is the Count of tasks that never run out.
const Endless = -1

// Endless reports whether the job has tasks that never run out.
func (j Job) Endless() bool {
	return slices.ContainsFunc(j.Tasks, func(t Tasks) bool { return t.Count == Endless })
}

// Tasks is a number of containers of one size.
type Tasks struct {
	// Stage orders a job's work: these tasks are asked for once those of all lower stages have finished.
	Stage int
	// Delay is the time from the beginning of the stage to the request.
	Delay time.Duration
	Size  yarnclient.Resources
	Count int
	// Parallel is the most that are running or asked for at once. Zero means all, or a standing backlog if Endless.
	Parallel int
	// Each task lasts for a time drawn evenly from Shortest to Longest, unless Durations lists them one by one.
	Shortest, Longest time.Duration
	Durations         []time.Duration
}

// Backlog is a job that keeps a queue busy with tasks of 3 to 9 seconds from start until stop, or for ever if
// stop is zero.
func Backlog(queue string, size yarnclient.Resources, start, stop time.Duration) Job {
	tasks := Tasks{Size: size, Count: Endless, Shortest: 3 * time.Second, Longest: 9 * time.Second}
	return Job{Queue: queue, Submit: start, Stop: stop, Releases: true, Tasks: []Tasks{tasks}}
}

// Size is an amount of vcores and of memory in GiB.
func Size(vcores, gib int64) yarnclient.Resources {
	return yarnclient.Resources{VCores: vcores, MemoryMB: gib * 1024}
}

// OffSwitchKey is the Capacity Scheduler's limit on the containers without locality that one heartbeat hands out.
const OffSwitchKey = "per-node-heartbeat.maximum-offswitch-assignments"

// MaxNodes is the size of the largest cluster that is simulated.
const MaxNodes = 200_000

func (c Config) withDefaults() Config {
	if c.Scheduler == "" {
		c.Scheduler = queues.Capacity
	}
	if c.Version == "" {
		c.Version = modelledVersion
	}
	if c.Heartbeat <= 0 {
		c.Heartbeat = time.Second
	}
	if c.MinAllocation == nil {
		c.MinAllocation = new(Size(1, 1))
	}
	if c.Start.IsZero() {
		c.Start = time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC)
	}
	c.MemoryOnly = c.MemoryOnly && c.Scheduler == queues.Capacity
	return c
}

func (c Config) checkNodes() error {
	count := 0
	for _, group := range c.Nodes {
		if group.Count < 0 || group.Count > MaxNodes-count {
			return fmt.Errorf("nodes %q: a cluster has from 1 to %d nodes", group.Name, MaxNodes)
		}
		count += group.Count
	}
	if count == 0 {
		return errors.New("the cluster has no nodes")
	}
	return nil
}

// MeanLength is how long one of the tasks lasts on average.
func (t Tasks) MeanLength() time.Duration {
	if len(t.Durations) == 0 {
		return (t.Shortest + max(t.Shortest, t.Longest)) / 2
	}
	sum := 0.0
	for _, d := range t.Durations {
		sum += float64(d)
	}
	return time.Duration(sum / float64(len(t.Durations)))
}

// Capacity is the sum of all nodes.
func (c Config) Capacity() (total yarnclient.Resources) {
	for _, group := range c.Nodes {
		total = total.Plus(group.Size.Times(float64(group.Count)))
	}
	return total
}

package bench

import (
	"fmt"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/queues"
)

// GrantStats describes the window of a throughput run.
type GrantStats struct {
	PerSecond float64 `json:"per_second"`
	// PerCPUSecond is over the JVM's processor time, which other work on the machine disturbs less.
	PerCPUSecond float64 `json:"per_cpu_second"`
	// Share is the sum of the queues' dominant shares. Far below one, the rate of grants is the limit.
	Share float64 `json:"share"`
}

// ThroughputSpec describes a large, backlogged cluster with short tasks and YARN's default heartbeat.
type ThroughputSpec struct {
	NodeCount, QueueCount int
	// VCores is that of a memory node. A compute node has twice as many.
	VCores int64
	// Assignments is per-node-heartbeat.maximum-offswitch-assignments, for both variants.
	Assignments int
	// Interval is the daemon's. Once every job has a task, a run has a WarmUp and then the Window that is measured.
	TaskDuration, Interval, WarmUp, Window time.Duration
}

// PlanRun returns one phase of the benchmark.
func (s ThroughputSpec) PlanRun(phase string, variant Variant) Run {
	config := simulator.Config{Heartbeat: time.Second, Nodes: []simulator.NodeGroup{
		{Name: "compute", Count: s.NodeCount / 2, Size: simulator.Size(2*s.VCores, 4*s.VCores)},
		{Name: "memory", Count: s.NodeCount - s.NodeCount/2, Size: simulator.Size(s.VCores, 8*s.VCores)},
	}}
	sizes := [][2]int64{{4, 8}, {2, 16}, {4, 4}, {2, 12}}
	var leaves []simulator.Weighted
	for i := range s.QueueCount {
		path, size := fmt.Sprintf("root.department%d.team%d", i/20, i), sizes[i%len(sizes)]
		leaves = append(leaves, simulator.Weighted{Path: path, Weight: 1})
		job := simulator.Backlog(path, simulator.Size(size[0], size[1]), 0, 0)
		job.Master, job.Tasks[0].Shortest, job.Tasks[0].Longest = simulator.Size(1, 1), s.TaskDuration/2, s.TaskDuration*3/2
		// Once tasks are pending, the events that start the other AMs wait behind a whole round of slow heartbeats.
		job.Tasks[0].Delay = 2 * time.Second
		config.Jobs = append(config.Jobs, job)
	}
	config.Settings = simulator.Elastic(queues.Capacity, leaves...)
	config.Settings[simulator.OffSwitchKey] = fmt.Sprint(s.Assignments)
	for _, leaf := range leaves {
		config.Settings[leaf.Path+"."+queues.PropUserFactor] = "1000" // Before 3.4, -1 rejects every submission.
	}
	return newRun(Key{Throughput, phase, variant}, config, s.Interval, s.measureGrants)
}

// waitForFirstGrants returns the time by which every job has started a task.
func waitForFirstGrants(c cluster) (time.Duration, error) {
	for now := time.Second; now < warmUpTimeout; now += time.Second {
		s, err := c.advanceTo(now)
		if err != nil || !slices.ContainsFunc(s.jobs, func(job testbed.JobState) bool { return job.Grants == 0 }) {
			return s.elapsed, err
		}
	}
	return 0, fmt.Errorf("some jobs had no task after %v", warmUpTimeout)
}

func (s ThroughputSpec) measureGrants(c cluster) (Result, error) {
	start, err := waitForFirstGrants(c)
	if err != nil {
		return Result{}, err
	}
	from, err := c.advanceTo(start + s.WarmUp)
	if err != nil {
		return Result{}, err
	}
	to, err := c.advanceTo(from.elapsed + s.Window)
	grants := 0.0
	for i, job := range to.jobs {
		grants += float64(job.Grants - from.jobs[i].Grants)
	}
	stats := &GrantStats{PerSecond: grants / (to.elapsed - from.elapsed).Seconds(), PerCPUSecond: grants / (to.cpuTime - from.cpuTime).Seconds()}
	for _, share := range to.shares {
		stats.Share += share
	}
	return Result{Grants: stats}, err
}

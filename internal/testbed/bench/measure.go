package bench

import (
	"cmp"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/internal/testbed/scenario"
	"fairlead/policy"
)

const (
	// drainTimeout is how long a day goes on after its last submission.
	drainTimeout = 150 * time.Second
	// wakeSamplePeriod is the period over which each of a waking queue's shares is a mean.
	wakeSamplePeriod = 200 * time.Millisecond
)

// cluster is a simulated or real cluster whose jobs have been submitted.
type cluster interface {
	// advanceTo runs until the given time after the submission.
	advanceTo(time.Duration) (sample, error)
}

type sample struct {
	elapsed time.Duration
	// cpuTime is that of a real run's JVM.
	cpuTime time.Duration
	// shares has each leaf's mean dominant share since the previous sample.
	shares map[string]float64
	jobs   []testbed.JobState
}

// measureJobs runs until every job has ended, or until drainTimeout.
func measureJobs(c cluster, jobs []simulator.Job) (Result, error) {
	deadline := drainTimeout + slices.MaxFunc(jobs, func(a, b simulator.Job) int { return cmp.Compare(a.Submit, b.Submit) }).Submit
	for now := time.Second; ; now += time.Second {
		s, err := c.advanceTo(now)
		if err != nil {
			return Result{}, err
		}
		if now >= deadline || !slices.ContainsFunc(s.jobs, isUnfinished) {
			return Result{Jobs: summarizeJobs(jobs, s)}, nil
		}
	}
}

func isUnfinished(job testbed.JobState) bool { return job.Ended == 0 }

func summarizeJobs(jobs []simulator.Job, last sample) *JobStats {
	stats := &JobStats{Count: len(jobs), QueueMeans: map[string]float64{}}
	jobCounts := map[string]float64{}
	for _, job := range jobs {
		jobCounts[job.Queue]++
	}
	for i, state := range last.jobs {
		if isUnfinished(state) {
			stats.Unfinished++
		}
		seconds := (cmp.Or(state.Ended, last.elapsed) - jobs[i].Submit).Seconds()
		stats.Mean += seconds / float64(len(jobs))
		stats.QueueMeans[jobs[i].Queue] += seconds / jobCounts[jobs[i].Queue]
		stats.Longest = max(stats.Longest, seconds)
		stats.Kills += state.Kills
		stats.LocatedTasks += state.LocatedTasks
		stats.NodeLocalTasks += state.NodeLocalTasks
	}
	return stats
}

// measureBacklog samples the waking queue's share until the window, and then takes every queue's mean share.
func measureBacklog(c cluster, backlog scenario.Backlog, bounds map[policy.Name]float64) (Result, error) {
	stats := &BacklogStats{Optima: backlog.Optima, WholeBounds: bounds, WakingQueue: backlog.WakingQueue}
	previous, err := c.advanceTo(scenario.WakeTime)
	for now := scenario.WakeTime + wakeSamplePeriod; err == nil && now <= scenario.WindowStart; now += wakeSamplePeriod {
		var s sample
		s, err = c.advanceTo(now)
		midpoint := (previous.elapsed+s.elapsed)/2 - scenario.WakeTime
		stats.WakeShares = append(stats.WakeShares, [2]float64{midpoint.Seconds(), s.shares[backlog.WakingQueue]})
		previous = s
	}
	if err != nil {
		return Result{}, err
	}
	window, err := c.advanceTo(scenario.WindowEnd)
	stats.Shares = window.shares
	return Result{Backlog: stats}, err
}

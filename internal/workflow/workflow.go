// Package workflow ranks the jobs of a DAG and fits them into queues, by the multi-level scheduling of Mohamaddiah,
// Abdullah, Hussin and Subramaniam. The paper's job is a workflow here, its task a job, and its cloud a queue.
package workflow

import (
	"slices"
	"time"

	"fairlead/yarnclient"
)

// Workflow is a DAG of jobs. Its times count from its start.
type Workflow struct {
	Name string
	// Deadline is zero for a best-effort workflow, which is ranked by a deadline derived with Stringency.
	Deadline   time.Duration
	Stringency float64
	// Users may tag applications as its jobs. Empty means anyone.
	Users []string
	// Jobs lists each job after those that it waits for.
	Jobs []Job
}

// Job is one YARN application.
type Job struct {
	Name string
	// After holds the indexes of the jobs that must finish first.
	After   []int
	Options []Option
	// Transfer is the time that its input takes to arrive.
	Transfer time.Duration
	Size     yarnclient.Resources
	Deadline time.Duration
	// Reserved marks an advance reservation, for which room is kept from ReservedAt.
	Reserved   bool
	ReservedAt time.Duration
}

// Option is a queue that a job may use, and how long the job computes there.
type Option struct {
	Queue   string
	Runtime time.Duration
}

// Find returns the index of a job, or -1.
func (w *Workflow) Find(job string) int {
	return slices.IndexFunc(w.Jobs, func(j Job) bool { return j.Name == job })
}

// Queues lists every queue that some job may use.
func (w *Workflow) Queues() []string {
	var paths []string
	for _, job := range w.Jobs {
		for _, option := range job.Options {
			paths = append(paths, option.Queue)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Key names a job as its tag does.
func (w *Workflow) Key(job int) string { return w.Name + "/" + w.Jobs[job].Name }

// Declared is the job's time in a queue by its file, and false for a queue that it may not use.
func (j *Job) Declared(queue string) (time.Duration, bool) {
	for _, option := range j.Options {
		if option.Queue == queue {
			return j.Transfer + option.Runtime, true
		}
	}
	return 0, false
}

package workload

import (
	"fmt"
	"strings"
	"unsafe"

	"fairlead/internal/limit"
	"fairlead/internal/simulator"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// The limits of docs/limits.md. Sizes are after decompression.
const (
	maxFileSize = 1 << 30
	// maxHeadSize is how much of a file tells its format, and the most that a format which is parsed whole may have.
	maxHeadSize        = 16 << 20
	maxScenarioEntries = 2_000_000
	maxRowSize         = 1 << 20
	maxObjectSize      = 128 << 20
	// An SLS object is decoded as generic maps, and of a Rumen job only a few fields are kept.
	maxSLSValues   = 2_000_000
	maxRumenValues = 10_000_000
	maxSynthValues = 100_000

	maxJobs = 1_000_000
	// maxJobMemory bounds what the jobs of one input take once read, since one job may have any number of tasks.
	maxJobMemory     = 320 << 20
	maxResources     = 16
	maxSizesPerApp   = 1000
	maxQueuePathSize = 1024
)

// What the parts of a job take in memory, in bytes.
const (
	jobMemory      = int(unsafe.Sizeof(simulator.Job{}))
	tasksMemory    = int(unsafe.Sizeof(simulator.Tasks{}))
	durationMemory = 8
	mapMemory      = 200
	mapEntryMemory = 50
)

// jobBudget counts jobs and their memory while a file is read.
type jobBudget struct{ jobCount, memory int }

func (b *jobBudget) charge(jobCount, memory int) error {
	if b.jobCount += jobCount; b.jobCount > maxJobs {
		return fmt.Errorf("there are more than the limit of %d jobs; split the input", maxJobs)
	}
	if b.memory += memory; b.memory > maxJobMemory {
		return fmt.Errorf("the jobs and their tasks take more than the limit of %s in memory; split the input", limit.FormatSize(maxJobMemory))
	}
	return nil
}

// jobList collects the jobs of a trace, and the names of its hosts, within the limits.
type jobList struct {
	jobBudget
	jobs  []simulator.Job
	hosts map[string]bool
}

// add appends copies of a job, which share its tasks.
func (l *jobList) add(job simulator.Job, copies int) error {
	memory := copies*jobMemory + len(job.Queue) + len(job.User) + estimateResourceMemory(job.Master)
	if job.Label != nil {
		memory += len(*job.Label)
	}
	for _, tasks := range job.Tasks {
		memory += tasksMemory + cap(tasks.Durations)*durationMemory + estimateResourceMemory(tasks.Size)
	}
	if err := l.charge(copies, memory); err != nil {
		return err
	}
	for range copies {
		l.jobs = append(l.jobs, job)
	}
	return nil
}

// addHost leaves the check of the limit to the next add.
func (l *jobList) addHost(name string) {
	if l.hosts == nil {
		l.hosts = map[string]bool{}
	}
	if !l.hosts[name] {
		l.hosts[name], l.memory = true, l.memory+mapEntryMemory+len(name)
	}
}

func estimateResourceMemory(size yarnclient.Resources) (memory int) {
	for name := range size.Other {
		memory = max(memory, mapMemory) + mapEntryMemory + len(name)
	}
	return memory
}

// checkQueueCount counts queues together with their parents, before any settings are made for them.
func checkQueueCount(list []simulator.Weighted) error {
	seen := map[string]bool{}
	for _, q := range list {
		if len(q.Path) > maxQueuePathSize {
			return fmt.Errorf("the queue %.60q has a path longer than the limit of %d bytes", q.Path, maxQueuePathSize)
		}
		for path := q.Path; strings.Contains(path, ".") && !seen[path]; path = queues.ParentPath(path) {
			if seen[path] = true; len(seen) > queues.MaxQueues {
				return fmt.Errorf("there are more than the limit of %d queues", queues.MaxQueues)
			}
		}
	}
	return nil
}

package day

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

const (
	meanTaskDuration = 5 * time.Second
	usersPerQueue    = 3
	// medianJobShare is the dominant share of the cluster that all tasks of a median job add up to.
	medianJobShare = 0.2
)

func getDominantShare(amount, total yarnclient.Resources) float64 {
	share := max(float64(amount.MemoryMB)/float64(total.MemoryMB), float64(amount.VCores)/float64(total.VCores))
	for name, value := range amount.Other {
		share = max(share, float64(value)/float64(total.Other[name]))
	}
	return share
}

// drawJobs adds jobs until their work reaches the load. Queues get jobs in proportion to their capacity.
func drawJobs(s spec, total yarnclient.Resources, random *rand.Rand) []simulator.Job {
	var jobs []simulator.Job
	var work yarnclient.Resources
	for getDominantShare(work, total)*meanTaskDuration.Seconds() < s.load*ArrivalWindow.Seconds() {
		index := 0
		for percent := 100 * random.Float64(); percent > s.queues[index].capacity; index++ {
			percent -= s.queues[index].capacity
		}
		job := drawJob(s.queues[index], total, random)
		for _, tasks := range job.Tasks {
			work = work.Plus(tasks.Size.Times(float64(tasks.Count)))
		}
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b simulator.Job) int { return cmp.Compare(a.Submit, b.Submit) })
	return jobs
}

// drawJob draws a log-normal job size. One job in three has a second stage, and one in four runs in two waves.
func drawJob(q queueSpec, total yarnclient.Resources, random *rand.Rand) simulator.Job {
	job := simulator.Job{
		Queue: "root." + q.name, User: fmt.Sprint(q.name, 1+random.IntN(usersPerQueue)),
		Submit: time.Duration(random.Int64N(int64(ArrivalWindow))), Master: simulator.Size(1, 2), Releases: true,
	}
	share := medianJobShare * min(math.Exp(0.9*random.NormFloat64()), 8)
	stageShares := []float64{share}
	if random.IntN(3) == 0 {
		stageShares = []float64{0.75 * share, 0.25 * share}
	}
	hasWaves := random.IntN(4) == 0
	for stage, stageShare := range stageShares {
		tasks := simulator.Tasks{Stage: stage, Size: q.sizes[random.IntN(len(q.sizes))]}
		tasks.Count = int(math.Ceil(stageShare / getDominantShare(tasks.Size, total)))
		if hasWaves {
			tasks.Parallel = (tasks.Count + 1) / 2
		}
		for range tasks.Count {
			tasks.Durations = append(tasks.Durations, time.Duration((0.5+random.Float64())*float64(meanTaskDuration)))
		}
		job.Tasks = append(job.Tasks, tasks)
	}
	return job
}

// Package experiment reruns the comparison in the paper on multi-level scheduling, with package workflow's own
// ranks, timetables and feedback. docs/papers.md lists what the paper leaves open.
package experiment

import (
	"fmt"
	"math/rand/v2"
	"time"

	"fairlead/internal/workflow"
	"fairlead/yarnclient"
)

// The paper's set-up.
const (
	clouds       = 4
	workflows    = 64
	reservations = 12
	mostJobs     = 16
	// reservedWithin is how soon after its arrival an advance reservation starts.
	reservedWithin = 30 * time.Second
)

// Scenario sets how closely workflows follow each other.
type Scenario struct {
	Name    string
	MeanGap time.Duration
}

// Loose brings work about half as fast as clouds of average size can do it.
func Loose() Scenario { return Scenario{"loose", 60 * time.Second} }

// Tight brings work several times faster than the clouds can do it.
func Tight() Scenario { return Scenario{"tight", 5 * time.Second} }

// Draw is one random set of clouds and workflows.
type Draw struct {
	cpus     map[string]int64
	arrivals []arrival
}

type arrival struct {
	*workflow.Workflow
	at   time.Duration
	home string
	// actual is each job's true time in each cloud, which no scheduler knows.
	actual []map[string]time.Duration
}

// Draw follows the paper's Table 1 as far as CPUs go.
func (s Scenario) Draw(random *rand.Rand) *Draw {
	d := &Draw{cpus: map[string]int64{}}
	var slowness [clouds]float64
	for c := range clouds {
		d.cpus[cloudName(c)], slowness[c] = between(random, 20, 100)*between(random, 1, 8), 1+random.Float64()/2
	}
	var at time.Duration
	for _, rank := range random.Perm(workflows) {
		a := arrival{Workflow: &workflow.Workflow{Stringency: 1}, at: at, home: cloudName(random.IntN(clouds))}
		reservedAt := time.Duration(random.Int64N(int64(reservedWithin)))
		for i := range int(between(random, 1, mostJobs)) {
			job, actual := drawJob(random, i, slowness)
			if job.Reserved = rank < reservations; job.Reserved {
				job.ReservedAt = reservedAt
			}
			a.Jobs, a.actual = append(a.Jobs, job), append(a.actual, actual)
		}
		d.arrivals = append(d.arrivals, a)
		at += time.Duration(random.ExpFloat64() * float64(s.MeanGap))
	}
	return d
}

func drawJob(random *rand.Rand, index int, slowness [clouds]float64) (workflow.Job, map[string]time.Duration) {
	job := workflow.Job{Size: yarnclient.Resources{VCores: between(random, 50, 100)}, Transfer: time.Duration(between(random, 1, 10)) * time.Second}
	for before := range index {
		if random.IntN(4) == 0 {
			job.After = append(job.After, before)
		}
	}
	actual := map[string]time.Duration{}
	for c := range clouds {
		option := workflow.Option{Queue: cloudName(c), Runtime: time.Duration(between(random, 25, 100)) * time.Second}
		job.Options = append(job.Options, option)
		actual[option.Queue] = time.Duration(float64(option.Runtime+job.Transfer) * slowness[c] * (0.9 + random.Float64()/5))
	}
	return job, actual
}

func cloudName(c int) string { return fmt.Sprint("cloud", c) }

func between(random *rand.Rand, least, most int64) int64 { return least + random.Int64N(most-least+1) }

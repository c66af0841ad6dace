package experiment

import (
	"math/rand/v2"
	"testing"
	"time"

	"fairlead/internal/workflow"
	"fairlead/yarnclient"
)

func single(at, runtime time.Duration, reserved bool) arrival {
	job := workflow.Job{Options: []workflow.Option{{Queue: "c", Runtime: runtime}}, Size: yarnclient.Resources{VCores: 1}, Reserved: reserved}
	return arrival{
		Workflow: &workflow.Workflow{Stringency: 1, Jobs: []workflow.Job{job}},
		at:       at, home: "c", actual: []map[string]time.Duration{{"c": runtime}},
	}
}

func TestSchedulersOnOneCPU(t *testing.T) {
	const s = time.Second
	d := &Draw{cpus: map[string]int64{"c": 1}, arrivals: []arrival{single(0, 90*s, false), single(0, 30*s, false), single(0, 60*s, true)}}
	// The reservation ends at 60. Then come 150 and 180 in order of arrival, or 90 and 180 with the shorter first.
	for scheduler, want := range map[Scheduler]time.Duration{DCLS: 130 * s, DMMS: 110 * s, MLS: 130 * s} {
		if got := d.Run(scheduler, 0.5); got != want {
			t.Errorf("scheduler %d: %s, want %s", scheduler, got, want)
		}
	}
}

func TestCrowdingCostsEveryScheduler(t *testing.T) {
	loose, tight := Loose().Draw(rand.New(rand.NewPCG(1, 0))), Tight().Draw(rand.New(rand.NewPCG(1, 0)))
	for scheduler := range MLS + 1 {
		if calm, crowded := loose.Run(scheduler, 0.5), tight.Run(scheduler, 0.5); calm < 25*time.Second || crowded <= calm {
			t.Errorf("scheduler %d: %s loose, %s tight", scheduler, calm, crowded)
		}
	}
}

package study_test

import (
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator/study"
	"fairlead/internal/simulator/workload"
)

const example = "../../../docs/examples/working-day.yaml"

func run(t testing.TB, scenario *workload.Scenario, options study.Options) *study.Study {
	t.Helper()
	s, err := study.Run(t.Context(), scenario, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func load(t testing.TB, path string, changes workload.WhatIf) *workload.Scenario {
	t.Helper()
	scenario, err := workload.Load(path, changes)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func TestConfidenceIntervalIsStudents(t *testing.T) {
	// With two degrees of freedom the 97.5% point is 4.303.
	if got := study.NewEstimate([]float64{1, 2, 3}); got.Mean != 2 || math.Abs(got.Margin-4.303/math.Sqrt(3)) > 1e-3 {
		t.Errorf("%+v", got)
	}
}

func TestSeriesCoversARunOfUnknownLengthAndProgressEndsAtOne(t *testing.T) {
	var mu sync.Mutex
	done := 0.0
	options := study.Options{Seeds: 2, Progress: func(fraction float64) { mu.Lock(); done += fraction; mu.Unlock() }}
	r := run(t, load(t, "../workload/testdata/pods.csv", workload.WhatIf{}), options).Results[0]
	shares, sum := r.Series.Shares["root.ls"], 0.0
	for _, share := range shares {
		sum += share * r.Series.StepSeconds
	}
	if want := r.Queues[1].DominantShare * r.Seconds.Mean; len(shares) < 60 || len(shares) > 120 || math.Abs(sum/want-1) > 0.03 {
		t.Errorf("%d points hold %v share-seconds, want %v", len(shares), sum, want)
	}
	if math.Abs(done-1) > 1e-9 {
		t.Errorf("progress ended at %v", done)
	}
}

func TestTheDaemonsWindowsApplyInSimulatedTime(t *testing.T) {
	scenario, err := workload.Read("even", strings.NewReader(`
nodes: [{name: even, count: 10, capacity: {vcores: 48, memory: 48}}]
queues: [{name: a, weight: 1, task: {vcores: 1, memory: 1}}, {name: b, weight: 4, task: {vcores: 1, memory: 1}}]`), workload.WhatIf{})
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse("fairlead.yaml", []byte(`{queues: {root.a: {entitlement: 70%}}, timezone: UTC, windows: [{name: early, from: "00:00", to: "00:05", freeze: true}]}`))
	if err != nil {
		t.Fatal(err)
	}
	shares := run(t, scenario, study.Options{Policies: []string{"drfh"}, Config: cfg, Seeds: 1}).Results[0].Series.Shares["a"]
	if frozen, thawed := shares[len(shares)/2-1], shares[len(shares)-1]; frozen > 0.25 || thawed < 0.6 {
		t.Errorf("the share was %v in the freeze and %v after it", frozen, thawed)
	}
}

func TestTheExamplesRun(t *testing.T) {
	for _, path := range []string{example, "../../../docs/examples/sls-minute.json"} {
		s := run(t, load(t, path, workload.WhatIf{Duration: 10 * time.Minute}), study.Options{Seeds: 1})
		if s.Events < 20_000 || len(s.Results[1].Failures) > 0 {
			t.Errorf("%s: %d events, failures %v", path, s.Events, s.Results[1].Failures)
		}
	}
}

func BenchmarkWorkingDay(b *testing.B) {
	scenario := load(b, example, workload.WhatIf{})
	for _, policy := range []string{study.Stock, "drfh"} {
		b.Run(policy, func(b *testing.B) {
			for b.Loop() {
				run(b, scenario, study.Options{Policies: []string{policy}, Seeds: 1, FirstSeed: 1})
			}
		})
	}
}

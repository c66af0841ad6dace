package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/must"
	"fairlead/internal/regress"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
)

func busy() *workload.Scenario {
	return must.Get(workload.Load("testdata/busy.yaml", workload.WhatIf{}))
}

func TestTimelineFollowsStagesWavesAndKills(t *testing.T) {
	tasks := func(stage, count, parallel int) simulator.Tasks {
		return simulator.Tasks{Stage: stage, Size: simulator.Size(1, 2), Count: count, Parallel: parallel, Shortest: time.Minute}
	}
	shifts := timeline([]simulator.Job{
		{Queue: "a", Master: simulator.Size(1, 1), Tasks: []simulator.Tasks{tasks(1, 2, 0), tasks(0, 12, 4)}},
		{Queue: "b", Submit: time.Minute, Stop: 10 * time.Minute, Tasks: []simulator.Tasks{tasks(0, simulator.Endless, 7)}},
	})
	var got []string
	eachMoment(shifts, func(busy map[string]wanted) {
		got = append(got, fmt.Sprint(busy["a"].count, busy["a"].total.MemoryMB/1024, busy["b"].count))
	})
	if diff := cmp.Diff([]string{"5 9 0", "5 9 7", "3 5 7", "0 0 7"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryProblemIsContended(t *testing.T) {
	for _, p := range must.Get(drawProblems(busy().Config(1), 500)) {
		got := must.Get(policy.Solve(p))
		if fullest := max(got.Use[0]/got.Capacity[0], got.Use[1]/got.Capacity[1]); fullest < 1-1e-9 {
			t.Fatalf("%+v fills only %g of the cluster", p, fullest)
		}
	}
}

func TestTrainingFindsAModelThatSurvivesItsFile(t *testing.T) {
	split := must.Get(NewSplit(busy(), 1500))
	report := must.Get(Train(t.Context(), split, func(regress.Kind) {}))
	if records := report.TrainRecords + report.TestRecords; math.Abs(float64(records)-1500) > 30 || len(report.Results) != 6 {
		t.Errorf("%d records, %d results", records, len(report.Results))
	}
	if best, linear := report.Best(), report.Results[0]; best.Errors.Test > linear.Errors.Test || best.Accepted < 0.5 {
		t.Errorf("the best is %+v, and linear is %+v", best, linear)
	}
	path := filepath.Join(t.TempDir(), "model.json")
	for _, result := range report.Results {
		if err := result.Model.Save(path); err != nil {
			t.Fatal(err)
		}
		row := split.Test.Row(0)
		if got, want := must.Get(Load(path)).Predict(row), result.Model.Predict(row); got != want {
			t.Errorf("%s predicts %g from its file, and %g before", result.Regressor, got, want)
		}
	}
}

func sample() []byte { return must.Get(os.ReadFile("testdata/version-1.json")) }

// The sample is a linear model that gives a queue what it is assured of, and its claim to half the cluster.
func TestVersion1Sample(t *testing.T) {
	saved := append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(sample(), []byte("\n"), []byte("\r\n"))...)
	for _, text := range [][]byte{sample(), saved} {
		if got := must.Get(read(bytes.NewReader(text))).Predict([]float64{1, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5}); got != 0.5 {
			t.Errorf("predicts %g", got)
		}
	}
}

func TestFaultyModelsAreRefusedAndNotOverwritten(t *testing.T) {
	edited := func(from, to string) string { return strings.Replace(string(sample()), from, to, 1) }
	path := filepath.Join(t.TempDir(), "model.json")
	for text, want := range map[string]string{
		"a,b\n1,2\n":    "not a model file",
		`{"version":1}`: "not a model file",
		edited(`"adrf_model": 1`, `"adrf_model": 2`): "has version 2",
		edited(`"claim"`, `"other"`):                 "other features",
		edited(`"linear"`, `"svr"`):                  "incomplete",
		edited(`0, 50]`, `0]`):                       "incomplete",
		edited(`"spread": 1`, `"spread": 0`):         "incomplete",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || CheckReplaceable(path) == nil {
			t.Errorf("got %v, want %q, for %s", err, want, text)
		}
	}
}

func FuzzRead(f *testing.F) {
	data := must.Get(NewSplit(busy(), MinRecords)).Train.Thinned(4)
	for _, kind := range regress.Kinds() {
		f.Add(must.Get(json.Marshal(Model{Version: version, Features: policy.FeatureNames(), Regressor: must.Get(regress.Fit(kind, data))})))
	}
	f.Fuzz(func(_ *testing.T, text []byte) {
		if m, err := read(bytes.NewReader(text)); err == nil {
			m.Predict(data.Row(0))
		}
	})
}

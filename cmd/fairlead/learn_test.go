package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fairlead/internal/folder"
	"fairlead/internal/forecast"
	"fairlead/internal/planner"
	"fairlead/internal/state"
)

const (
	learnedWorkload = "../../internal/learn/testdata/busy.yaml"
	sampleModel     = "../../internal/learn/testdata/version-1.json"
	learnedProblem  = `nodes: [{capacity: {vcores: 64, memory: 256}}]
queues: [{name: a, task: {vcores: 1, memory: 4}}, {name: b, task: {vcores: 2, memory: 8}}]`
)

func TestLearnSavesAModelThatSolveUses(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model.json")
	stdout, stderr, code := fairlead(t, "learn", learnedWorkload, "--records", "300", "--regressor", "KNN", "--model", model, "-o", "json")
	var got struct {
		Chosen     string
		Exact      float64 `json:"exact_seconds_per_decision"`
		Regressors []any
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 || got.Chosen != "knn" || len(got.Regressors) != 6 || got.Exact <= 0 {
		t.Fatalf("code %d, %v, %s%s", code, err, stdout, stderr)
	}
	stdout, stderr, _ = fairlead(t, "solve", tempFile(t, learnedProblem), "--policy", "adrf", "--model", model)
	if !strings.Contains(stdout, "50.0%") || !strings.Contains(stdout, "model's shares are used") {
		t.Error(stdout, stderr)
	}
}

func TestADRFInEveryCommand(t *testing.T) {
	saved, problem := savedCluster(t, 2, 20), tempFile(t, learnedProblem)
	for _, args := range [][]string{{"plan", saved}, {"solve", problem}, {"simulate", problem, "--seeds", "1", "--duration", "1m"}} {
		stdout, stderr, code := fairlead(t, append(args, "--policy", "adrf", "--model", sampleModel)...)
		if code != 0 || !strings.Contains(stdout, "adrf") || args[0] != "simulate" && !strings.Contains(stdout, "learned model") {
			t.Errorf("%s: code %d, %s%s", args[0], code, stdout, stderr)
		}
	}
	rm := httptest.NewServer(http.NotFoundHandler())
	defer rm.Close()
	live := []string{"--rm", rm.URL, "--state", t.TempDir()}
	for _, args := range [][]string{{"plan", saved}, {"solve", problem}, {"simulate", problem}, append([]string{"apply"}, live...), append([]string{"run"}, live...)} {
		if _, stderr, code := fairlead(t, append(args, "--policy", "adrf")...); code != 1 || !strings.Contains(stderr, "train one with fairlead learn") {
			t.Errorf("%s without a model: code %d, %s", args[0], code, stderr)
		}
	}
}

func TestTheModelIsFoundBesideTheConfiguration(t *testing.T) {
	file := tempFile(t, `{model: near.json, timezone: UTC, windows: [{name: w, from: "01:00", to: "02:00", policy: adrf}]}`)
	for _, args := range [][]string{{"plan", savedCluster(t, 2, 20)}, {"solve", tempFile(t, learnedProblem), "--policy", "adrf"}} {
		_, stderr, code := fairlead(t, append(args, "--config", file)...)
		if code != 1 || !strings.Contains(stderr, filepath.Join(filepath.Dir(file), "near.json")) {
			t.Errorf("%s: code %d, %s", args[0], code, stderr)
		}
	}
}

func TestLearnRefusals(t *testing.T) {
	problem := tempFile(t, learnedProblem)
	for want, args := range map[string][]string{
		"give either":         {},
		"--records must be":   {learnedWorkload, "--records", "5"},
		"unknown regressor":   {learnedWorkload, "--regressor", "forest"},
		"learning needs":      {problem},
		"not replacing":       {learnedWorkload, "--model", problem},
		"no such file or dir": {learnedWorkload, "--model", filepath.Join(t.TempDir(), "missing", "model.json")},
	} {
		if stdout, stderr, code := fairlead(t, append([]string{"learn"}, args...)...); code != 1 || stdout != "" || !strings.Contains(stderr, want) || strings.Contains(stderr, "training") {
			t.Errorf("%v: code %d, %s%s", args, code, stdout, stderr)
		}
	}
	if text, err := os.ReadFile(problem); err != nil || string(text) != learnedProblem {
		t.Errorf("the file was overwritten: %v", err)
	}
}

func TestBackTestReadsTheStateFolder(t *testing.T) {
	path := t.TempDir()
	dir, err := folder.Local(path)
	if err != nil {
		t.Fatal(err)
	}
	session, err := state.Open(dir, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	var f forecast.Forecaster
	f.Observe(&planner.Plan{Time: time.Unix(1e9, 0), Seen: map[string]planner.Demand{"root.etl": {Share: 1}}}, forecast.Defaults())
	if err := session.SaveForecast(&f); err != nil {
		t.Fatal(err)
	}
	stdout, stderr, _ := fairlead(t, "learn", "--back-test", "--state", path)
	if !strings.Contains(stdout, "root.etl") || !strings.Contains(stdout, "not yet tested for a day") {
		t.Error(stdout, stderr)
	}
}

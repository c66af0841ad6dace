package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/simulator/demo"
	"fairlead/internal/simulator/study"
)

const oppositeProblem = `
nodes:
  - {name: deep, count: 10, capacity: {vcores: 8, memory: 48}}
  - {name: wide, count: 10, capacity: {vcores: 48, memory: 8}}
queues:
  - {name: a, task: {vcores: 1, memory: 5}}
  - {name: b, task: {vcores: 5, memory: 1}}
`

const simulatorSamples = "../../internal/simulator/workload/testdata/"

func simulationInput(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func resultOf[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	stdout, stderr, code := fairlead(t, append(args, "--output", "json")...)
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || code != 0 || stderr != "" {
		t.Fatalf("%v: exit %d, %v\n%s", args, code, err, stderr)
	}
	return result
}

func TestSimulateSteersTowardsTheOptimumAndRepeats(t *testing.T) {
	path := simulationInput(t, `policy: residual
nodes: [{name: even, count: 5, capacity: {vcores: 220, memory: 440}}]
queues:
  - {name: a, task: {vcores: 5, memory: 10}, max_tasks: 220}
  - {name: b, task: {vcores: 5, memory: 10}, max_tasks: 110}
  - {name: c, task: {vcores: 5, memory: 10}, max_tasks: 5}
  - {name: d, task: {vcores: 5, memory: 10}, max_tasks: 5}`)
	got := resultOf[study.Study](t, "simulate", path)
	stock, steered := got.Results[0], got.Results[1]
	optimum := resultOf[study.Study](t, "solve", path).Queues[0].DominantShare
	if stock.Queues[0].DominantShare > 0.7*optimum || stock.Writes.Mean != 0 || stock.LowestShare.Margin == 0 {
		t.Errorf("stock: %+v with %v writes", stock.LowestShare, stock.Writes)
	}
	if got.Policy != "residual" || got.Queues[0].Name != "a" || got.Queues[0].DominantShare < 0.9*optimum || steered.Writes.Mean == 0 {
		t.Errorf("steered: %+v with %v writes", got.Queues, steered.Writes)
	}
	if diff := cmp.Diff(got.Results, resultOf[study.Study](t, "simulate", path).Results); diff != "" {
		t.Errorf("a second run differs:\n%s", diff)
	}
}

func TestSimulateGivesTheRowsThatSolveGives(t *testing.T) {
	const path = simulatorSamples + "problem.json"
	for _, scheduler := range []string{"capacity", "fair"} {
		got := resultOf[study.Study](t, "simulate", path, "--policy", "drfh", "--seeds", "1", "--scheduler", scheduler)
		want := resultOf[study.Study](t, "solve", path).Queues
		for i, q := range want {
			if row := got.Queues[i]; row.Name != q.Name || math.Abs(row.DominantShare-q.DominantShare) > 0.04 {
				t.Errorf("%s: simulated %+v, solved %+v", scheduler, row, q)
			}
		}
		if _, named := got.Results[0].Use["cpu"]; !named {
			t.Errorf("resources lost their names: %v", got.Results[0].Use)
		}
	}
}

func TestSimulateTimesJobsAndMoreNodesShortenThem(t *testing.T) {
	path := simulationInput(t, `
nodes: [{count: 1, capacity: {vcores: 4, memory: 4}}]
jobs: [{queue: q, every: 1s, stop: 4s, tasks: [{size: {vcores: 4, memory: 4}, count: 1, duration: 100s}]}]`)
	q := resultOf[study.Study](t, "simulate", path, "--policy", "none").Queues[0]
	if q.Finished != 4 || math.Abs(q.Wait.Mean-150) > 4 || math.Abs(q.Completion.P50-200) > 4 || math.Abs(q.Completion.P95-400) > 9 {
		t.Errorf("four jobs in turn: %+v, wait %+v, completion %+v", q, q.Wait, q.Completion)
	}
	if q = resultOf[study.Study](t, "simulate", path, "--policy", "none", "--add-nodes", "3").Queues[0]; q.Wait.P95 > 1 {
		t.Errorf("with a node each they wait %+v", q.Wait)
	}
}

func TestSimulateEndsWhenJobsCannotRun(t *testing.T) {
	path := simulationInput(t, `
nodes: [{count: 2, capacity: {vcores: 4, memory: 4}}]
settings: {root.capped.capacity: 10, root.capped.maximum-capacity: 10, root.huge.capacity: 90}
jobs:
  - {queue: huge, tasks: [{size: {vcores: 5, memory: 1}, count: 1, duration: 1s}]}
  - {queue: capped, tasks: [{size: {vcores: 4, memory: 4}, count: 1, duration: 1s}]}`)
	stdout, _, code := fairlead(t, "simulate", path)
	if code != 0 || !strings.Contains(stdout, "larger than any node") || !strings.Contains(stdout, "could not run") {
		t.Errorf("exit %d:\n%s", code, stdout)
	}
}

func TestSimulateKeepsNamesAsText(t *testing.T) {
	input := strings.NewReplacer("name: a", `name: "=1+1<script>"`, "name: deep", `name: "<img src=x>"`).Replace(oppositeProblem)
	report := filepath.Join(t.TempDir(), "report.html")
	stdout, stderr, _ := fairlead(t, "simulate", simulationInput(t, input), "--seeds", "2", "--duration", "1m", "--output", "csv", "--html", report)
	rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
	if err != nil || len(rows) < 100 || !strings.Contains(stdout, "drfh,dominant_share,'=1+1") || strings.Contains(stdout, ",=") {
		t.Errorf("%d rows, %v, %s", len(rows), err, stderr)
	}
	page, err := os.ReadFile(report)
	if text := string(page); err != nil || strings.Count(text, "<svg") != 5 || strings.Contains(text, "<script") || strings.Contains(text, "<img") {
		t.Errorf("%d plots, %v", strings.Count(text, "<svg"), err)
	}
}

func TestSimulateRefusesBadFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"--policy none,best": "none is the stock scheduler", "--seeds 0": "from 1 to", "--load 0": "above 0",
		"--interval 1ms": "the least is", "--duration -1s": "not between", "--html /no/such/folder/x": "--html",
	} {
		_, stderr, code := fairlead(t, append([]string{"simulate", simulatorSamples + "sls.json"}, strings.Fields(flags)...)...)
		if code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %s", flags, code, stderr)
		}
	}
}

func TestDemoBeatsStock(t *testing.T) {
	got := resultOf[demo.Result](t, "demo")
	if got.Steered.Jobs != got.Stock.Jobs || got.Steered.MeanSeconds > 0.85*got.Stock.MeanSeconds || got.Plan.Hints == nil || len(got.Plan.Steps) > 0 {
		t.Errorf("stock %+v, steered %+v, plan %+v", got.Stock, got.Steered, got.Plan)
	}
}

func TestSimulateWithThePlugin(t *testing.T) {
	// Shares become exact only once the backlog has outlasted a burst, which takes 20 container lifetimes.
	got := resultOf[study.Study](t, "simulate", "testdata/backlog.yaml", "--plugin", "--duration", "30m", "--warmup", "20m", "--seeds", "1")
	stock, steered := got.Results[0], got.Results[1]
	if !got.Plugin || steered.Writes.Mean != 0 || steered.LowestShare.Mean < 1.2*stock.LowestShare.Mean {
		t.Errorf("lowest share %v, against %v under stock; %v writes", steered.LowestShare, stock.LowestShare, steered.Writes)
	}
}

func TestRunRecordsWhatSimulateReplays(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	mux := newSimulatedRM(t, true, nil)
	var cycles atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/nodes") && cycles.Add(1) == 4 {
			stop()
		}
		mux.ServeHTTP(w, r)
	}))
	defer server.Close()
	path, root := filepath.Join(t.TempDir(), "recording"), newRoot()
	root.SetErr(io.Discard)
	root.SetArgs([]string{"run", "--rm", server.URL, "--hadoop-conf", "", "--state", t.TempDir(), "--interval", "100ms", "--record", path})
	if err := root.ExecuteContext(ctx); err != nil {
		t.Fatal(err)
	}
	got := resultOf[study.Study](t, "simulate", path, "--duration", "50m", "--warmup", "40m", "--seeds", "1")
	if got.Kind != "recording" || len(got.Queues) != 3 || got.Results[1].LowestShare.Mean < 1.1*got.Results[0].LowestShare.Mean {
		t.Errorf("%s: %+v, stock %+v", got.Kind, got.Queues, got.Results[0].Queues)
	}
}

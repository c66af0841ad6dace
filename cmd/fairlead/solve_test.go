package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const onePool = `policy: drf
nodes: [{name: pool, capacity: {cpu: 9, memory: 18}}]
queues:
  - {name: a, task: {cpu: 1, memory: 4}}
  - {name: b, task: {cpu: 3, memory: 1}}
  - {name: "gpu\e[2J", task: {gpu: 1}}
`

func saveProblem(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "problem.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSolveAsJSON(t *testing.T) {
	stdout, stderr, code := fairlead(t, "solve", saveProblem(t, onePool), "--policy", "PF", "--output", "json")
	var got struct {
		Policy  string
		Seconds float64 `json:"solve_seconds"`
		Prices  map[string]map[string]float64
		Queues  []struct {
			Name      string
			Tasks     float64
			Share     float64 `json:"dominant_share"`
			Placement map[string]float64
		}
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 {
		t.Fatalf("code %d, error %v, stderr %s", code, err, stderr)
	}
	a, prices := got.Queues[0], got.Prices["pool"]
	miss := math.Abs(a.Tasks-45./11) + math.Abs(a.Share-10./11) + math.Abs(a.Placement["pool"]-a.Tasks) + math.Abs(9*prices["cpu"]+18*prices["memory"]-1)
	if got.Policy != "pf" || got.Seconds <= 0 || a.Name != "a" || miss > 1e-9 {
		t.Errorf("got %s", stdout)
	}
}

func TestSolveTables(t *testing.T) {
	for flags, wants := range map[string][]string{
		"":                                  {"Policy drf", "a 3.00 66.7% 3.00 0.00 12.00", `gpu\x1b[2J 0.00`, "its task fits no node"},
		"--policy pf":                       {"b 1.64 54.5%", "Price of one unit"},
		"--policy maxmin --resource memory": {"maxmin shares memory", "a 0.69"},
		"--compare":                         {"drf drf-per-node drfh pf", "a 66.7% 66.7% 66.7% 90.9%", "memory in use 77.8%", "Jain's index 1.000", "Demand met"},
	} {
		stdout, stderr, _ := fairlead(t, append([]string{"solve", saveProblem(t, onePool)}, strings.Fields(flags)...)...)
		for _, want := range wants {
			if !strings.Contains(strings.Join(strings.Fields(stdout), " "), want) {
				t.Errorf("solve %s lacks %q:\n%s%s", flags, want, stdout, stderr)
			}
		}
	}
}

func TestSolveRefusesBadInput(t *testing.T) {
	good := saveProblem(t, onePool)
	for want, args := range map[string][]string{
		"problem.yaml: line 4: queues[0].task.cpu": {saveProblem(t, strings.Replace(onePool, "cpu: 1,", "cpu: one,", 1))},
		"no such file":         {good + ".missing"},
		"choose one of":        {good, "--policy", "fifo"},
		`"disk" is not one of`: {good, "--resource", "disk"},
	} {
		if stdout, stderr, code := fairlead(t, append([]string{"solve"}, args...)...); code != 1 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("want %q: code %d, stdout %q, stderr %q", want, code, stdout, stderr)
		}
	}
}

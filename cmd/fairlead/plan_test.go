package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fairlead/internal/planner"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

// savedCluster saves a snapshot of opposite nodes, backlogged by queues that want opposite shapes in turn.
func savedCluster(t testing.TB, queueCount, nodeCount int) string {
	t.Helper()
	cfg := simulator.Config{
		Nodes: []simulator.NodeGroup{{Name: "fat", Count: nodeCount / 2, Size: simulator.Size(8, 48)}, {Name: "fast", Count: nodeCount / 2, Size: simulator.Size(48, 8)}},
		Start: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC),
	}
	var list []simulator.Weighted
	for i := range int64(queueCount) {
		list = append(list, simulator.Weighted{Path: fmt.Sprint("root.q", i), Weight: 1})
		cfg.Jobs = append(cfg.Jobs, simulator.Backlog(list[i].Path, simulator.Size(1+4*(i%2), 5-4*(i%2)), 0, 0))
	}
	cfg.Settings = simulator.Elastic(queues.Capacity, list...)
	sim, err := simulator.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	sim.Advance(10 * time.Second)
	var saved strings.Builder
	if err := snapshot.Save(&saved, sim.Snapshot()); err != nil {
		t.Fatal(err)
	}
	return tempFile(t, saved.String())
}

func tempFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPlanTellsTheStoryInOrder(t *testing.T) {
	stdout, stderr, code := fairlead(t, "plan", savedCluster(t, 2, 20), "--config", tempFile(t, "queues: {root.q0: {entitlement: 70%}}"), "--compare", "--detailed-exitcode")
	if code != int(exitPending) || strings.Contains(stdout, queues.PropMark) {
		t.Errorf("code %d, %s", code, stderr)
	}
	rest := stdout
	for _, want := range []string{
		"Plan (steer): ", "now (measured)", "with this plan (predicted)", "ENTITLEMENT", "root.q1", "~ capacity: 50 -> 70",
		"marks, in which", "Who gains", "root.q0", "Who loses", "Targets under each policy", "vcores in use", "Nothing was written",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order", want)
		}
	}
}

func TestPlanStaysShortForAThousandQueues(t *testing.T) {
	file := savedCluster(t, 1000, 400)
	short, stderr, _ := fairlead(t, "plan", file)
	full, _, _ := fairlead(t, "plan", file, "--all")
	if n := strings.Count(short, "\n"); n > 150 || !strings.Contains(short, "975 more") || !strings.Contains(full, "root.q999 ") {
		t.Errorf("%d lines: %s%s", n, short, stderr)
	}
}

func TestPlanAtPreviewsAWindow(t *testing.T) {
	cluster := savedCluster(t, 2, 20)
	cfg := tempFile(t, `timezone: Asia/Tokyo
windows:
  - {name: night, from: "22:00", to: "06:00", queues: {root.q0: {entitlement: 70%}}}
  - {name: upkeep, from: "03:00", to: "04:00", freeze: true}`)
	for at, want := range map[string]string{"21:00": "[] settled 0.50", "23:00": "[night] steer 0.70", "2027-03-09 03:30": "[night upkeep] frozen 0.70"} {
		stdout, stderr, _ := fairlead(t, "plan", "--snapshot", cluster, "--config", cfg, "--at", at, "-o", "json")
		result := planResult{Plan: &planner.Plan{}}
		if err := json.Unmarshal([]byte(stdout), &result); err != nil {
			t.Fatal(err, stderr)
		}
		if got := fmt.Sprintf("%v %s %.2f", result.Windows, result.Verdict, result.Queues[0].Entitlement); got != want {
			t.Errorf("at %s: got %s, want %s", at, got, want)
		}
	}
}

func BenchmarkPlanCommand(b *testing.B) {
	for _, size := range []struct{ queues, nodes int }{{2, 20}, {1000, 12584}} {
		b.Run(fmt.Sprintf("%d queues, %d nodes", size.queues, size.nodes), func(b *testing.B) {
			args := []string{"plan", savedCluster(b, size.queues, size.nodes)}
			for b.Loop() {
				if code := execute(b.Context(), args, nil, io.Discard, b.Output()); code != 0 {
					b.Fatal("exit code", code)
				}
			}
		})
	}
}

func TestConfigCheck(t *testing.T) {
	stdout, _, code := fairlead(t, "config", "check", tempFile(t, `windows: [{name: upkeep, days: sun, from: "02:00", to: "04:00", timezone: UTC, freeze: true}]`))
	if code != 0 || !strings.Contains(stdout, "upkeep  Sun") {
		t.Errorf("code %d: %s", code, stdout)
	}
	stdout, stderr, code := fairlead(t, "config", "check", "-o", "json", "--config", tempFile(t, "polcy: pf\ninterval: 5"))
	var result checkResult
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || code != 1 || len(result.Faults) != 2 || !strings.Contains(stderr, "file:2: interval") {
		t.Errorf("code %d: %s%s", code, stdout, stderr)
	}
}

func TestHistoryNeedsOnlyTheStateFolder(t *testing.T) {
	for args, want := range map[string]string{"history": "undo 1   unfinished", "history 1": "~ capacity: 50 -> 70", "history 9": "no change 9"} {
		stdout, stderr, _ := fairlead(t, append(strings.Fields(args), "--state", "../../internal/journal/testdata")...)
		if !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s: %s%s", args, stdout, stderr)
		}
	}
}

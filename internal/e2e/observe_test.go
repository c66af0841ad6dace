package e2e

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/doctor"
	"fairlead/internal/snapshot"
	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

func usageIn(snap *snapshot.Snapshot, path string) yarnclient.QueueUsage {
	return snap.Queues[slices.IndexFunc(snap.Queues, func(q yarnclient.Queue) bool { return q.Path == path })].Partitions[0]
}

// sumsAgree is false while the replies of one snapshot straddle an allocation or a reservation.
func sumsAgree(snap *snapshot.Snapshot) bool {
	used := snap.Apps[0].Used
	return used.Equal(usageIn(snap, "root").Used) && used.Equal(usageIn(snap, "root.adhoc").Used)
}

func findingOf(t *testing.T, report doctor.Report, name string) doctor.Finding {
	t.Helper()
	index := slices.IndexFunc(report.Findings, func(f doctor.Finding) bool { return f.Check == name })
	if index < 0 {
		t.Fatalf("no %s among %+v", name, report.Findings)
	}
	return report.Findings[index]
}

// endless is an application whose tasks never finish, so that what it holds stands still.
func endless(queue string, size testbed.Size, maxRunning int) testbed.App {
	return testbed.App{Queue: queue, MinTask: time.Hour, MaxTask: time.Hour, Tasks: []testbed.Tasks{{Size: size, MaxRunning: maxRunning}}}
}

// observed is one cluster that the subtests of TestObserve take in turn, each leaving it idle.
type observed struct {
	*stage
	nodes []string
}

func TestObserve(t *testing.T) {
	const gpu = "yarn.io/gpu"
	c := observed{stage: newStage(t, time.Second, testbed.Options{
		ResourceTypes: []string{gpu},
		Queues:        []testbed.Queue{{Path: "team.etl"}, {Path: "adhoc", Weight: 3}},
		CapacityScheduler: testbed.Properties{
			testbed.CapacityPrefix + "root.team.etl.user-limit-factor":        "1",
			testbed.CapacityPrefix + "root.adhoc.maximum-am-resource-percent": "0.05",
		},
	})}
	c.nodes = c.addNodes(t, testbed.Nodes{Count: 4, Size: testbed.Size{VCores: 8, MemoryMB: 8192, Custom: map[string]int{gpu: 8}}})

	t.Run("reservations, GPUs and ages", func(t *testing.T) {
		c.run(t, endless("adhoc", testbed.Size{VCores: 1, MemoryMB: 5120, Custom: map[string]int{gpu: 2}}, 10))
		c.observeUntil(t, "a full cluster", func(s *snapshot.Snapshot) bool { return s.Apps[0].Containers == 4 })
		snap := c.observeUntil(t, "a reservation and an age", func(s *snapshot.Snapshot) bool {
			return usageIn(s, "root.adhoc").Reserved.MemoryMB > 0 && s.Apps[0].ContainerAge > 0 && sumsAgree(s)
		})
		running := yarnclient.Resources{MemoryMB: 4 * 5120, VCores: 4, Other: map[string]int64{gpu: 8}}
		if diff := cmp.Diff(running, snap.Apps[0].Used) + cmp.Diff([]yarnclient.Request{{Size: running.Times(0.25), Count: 6}}, snap.Apps[0].Requests); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("doctor's user limit", c.testUserLimit)
	t.Run("doctor's master limit", c.testMasterLimit)
	t.Run("snapshot and plan", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "cluster.json")
		runFairlead(t, "snapshot", file, "--hadoop-conf", c.ConfDir)
		if plan := runFairlead(t, "plan", file, "--all"); !strings.Contains(plan, "root.team.etl") {
			t.Errorf("the plan lacks a queue:\n%s", plan)
		}
	})
	t.Run("labels", c.testLabels)
}

func (c observed) run(t *testing.T, app testbed.App) {
	t.Helper()
	c.observeUntil(t, "an idle cluster", func(s *snapshot.Snapshot) bool { return len(s.Apps) == 0 && usageIn(s, "root").Used.IsZero() })
	c.start(t, app)
}

func (c observed) start(t *testing.T, app testbed.App) {
	t.Helper()
	id, err := c.load.StartApp(t.Context(), app)
	noError(t, err)
	t.Cleanup(func() { noError(t, c.load.StopApp(context.WithoutCancel(t.Context()), id)) })
}

func (c observed) diagnose(t *testing.T) (report doctor.Report) {
	t.Helper()
	runFairleadJSON(t, &report, "doctor", "--rm", c.URL)
	return report
}

// testUserLimit makes the fix that doctor names, and expects the queue to gain exactly what was called stranded.
func (c observed) testUserLimit(t *testing.T) {
	c.run(t, endless("etl", testbed.Size{VCores: 1, MemoryMB: 2048}, 100))
	// A user gets containers while at or below the limit, so one more than the guarantee holds.
	before := c.observeUntil(t, "the user limit", func(s *snapshot.Snapshot) bool { return s.Apps[0].Containers == 5 })
	finding := findingOf(t, c.diagnose(t), "user-limit")
	c.makeFix(t, finding)
	after := c.observeUntil(t, "a full cluster", func(s *snapshot.Snapshot) bool { return s.Apps[0].Containers == 16 })
	if gained := after.Apps[0].Used.Minus(before.Apps[0].Used); !gained.Equal(finding.Stranded) {
		t.Errorf("the fix freed %v, and doctor said %v", gained, finding.Stranded)
	}
}

// testMasterLimit makes the fix that doctor names, and expects it to admit the master even when others are busy.
func (c observed) testMasterLimit(t *testing.T) {
	c.run(t, endless("adhoc", testbed.Size{VCores: 1, MemoryMB: 1024}, 1))
	c.observeUntil(t, "a running application", func(s *snapshot.Snapshot) bool { return len(s.Apps) == 1 && s.Apps[0].Containers == 1 })
	id, err := c.SubmitJob(t.Context(), testbed.Job{Queue: "adhoc", Master: testbed.Size{VCores: 1, MemoryMB: 4096}})
	noError(t, err)
	c.observeUntil(t, "a held master", func(s *snapshot.Snapshot) bool {
		return len(s.Apps) == 2 && s.Apps[1].MasterLimited && len(s.Apps[1].Requests) > 0
	})
	finding := findingOf(t, c.diagnose(t), "master-limit")
	if finding.Stranded.MemoryMB != 4096 || !strings.Contains(finding.Fixes[0], "root.adhoc.maximum-am-resource-percent to ") {
		t.Fatalf("got %+v", finding)
	}

	// This also leaves the master no room, so that it is never launched on a node that is only declared.
	c.set(t, testbed.CapacityPrefix+"root.team.etl.user-limit-factor", "4")
	c.start(t, endless("etl", gib(1, 5), 4))
	c.observeUntil(t, "busy nodes", func(s *snapshot.Snapshot) bool { return s.Apps[2].Containers == 4 })
	c.makeFix(t, finding)
	c.observeUntil(t, "an admitted master", func(s *snapshot.Snapshot) bool { return usageIn(s, "root.adhoc").AMUsed.MemoryMB >= 4096 })
	noError(t, c.KillJob(t.Context(), id))
	c.observeUntil(t, "the job's end", func(s *snapshot.Snapshot) bool { return len(s.Apps) == 2 })
}

// makeFix follows advice of the form "set KEY to VALUE".
func (c observed) makeFix(t *testing.T, finding doctor.Finding) {
	t.Helper()
	fix := strings.Fields(finding.Fixes[0])
	c.set(t, fix[1], fix[3])
}

func (c observed) set(t *testing.T, key, value string) {
	t.Helper()
	noError(t, c.clients.RM.UpdateSchedulerConf(t.Context(), yarnclient.ConfUpdate{Global: map[string]string{key: value}}))
}

func (c observed) testLabels(t *testing.T) {
	ctx, labels := t.Context(), []yarnclient.Label{{Name: "hard", Exclusive: true}, {Name: "soft"}}
	want := map[string]string{c.nodes[0]: "hard", c.nodes[1]: "soft"}
	noError(t, c.clients.RM.AddLabels(ctx, labels))
	noError(t, c.clients.RM.MoveNodes(ctx, want))
	noError(t, c.load.RemoveNode(ctx, c.nodes[0]))
	snap := c.observeUntil(t, "a node to leave", func(s *snapshot.Snapshot) bool {
		return slices.ContainsFunc(s.Nodes, func(n yarnclient.Node) bool { return n.State != yarnclient.Running })
	})
	got := map[string]string{}
	for _, node := range snap.Nodes {
		got[node.ID] = node.Label
	}
	maps.DeleteFunc(got, func(_, label string) bool { return label == "" })
	if diff := cmp.Diff(want, got) + cmp.Diff(labels, snap.Labels); diff != "" {
		t.Error(diff)
	}

	refusal, ok := errors.AsType[*yarnclient.StatusError](c.clients.RM.MoveNodes(ctx, map[string]string{c.nodes[2]: "unknown"}))
	if !ok || refusal.Status != http.StatusBadRequest {
		t.Errorf("an unknown label gave %v", refusal)
	}
	noError(t, c.clients.RM.MoveNodes(ctx, map[string]string{c.nodes[0]: "", c.nodes[1]: ""}))
	if left, err := c.clients.RM.NodeLabels(ctx); err != nil || len(left) > 0 {
		t.Errorf("still labelled: %v, %v", left, err)
	}
	noError(t, c.clients.RM.RemoveLabels(ctx, []string{"hard", "soft"}))
	c.observeUntil(t, "no labels", func(s *snapshot.Snapshot) bool { return len(s.Labels) == 0 && len(s.Nodes) == 3 })
}

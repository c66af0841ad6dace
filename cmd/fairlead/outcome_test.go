package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fairlead/internal/controller"
	"fairlead/internal/hints"
	"fairlead/internal/must"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

func TestApplyReportsItsOutcome(t *testing.T) {
	const entitlement = "queues: {root.etl: {entitlement: 60%}}\n"
	for name, test := range map[string]struct {
		hasPlugin bool
		yaml      string
		amend     func(*snapshot.Snapshot)
		// failingMethod gets status 500 from the plug-in's resource.
		failingMethod string
		outcome       controller.Outcome
		cause         string
		exitCode      int
	}{
		"hints":       {hasPlugin: true, outcome: controller.Applied},
		"entitlement": {yaml: entitlement, outcome: controller.Applied},
		"no gain":     {yaml: "guards: {dead_band: 99%}", outcome: controller.NothingToDo},
		"freeze": {
			hasPlugin: true, yaml: `windows: [{name: audit, from: "00:00", to: "24:00", timezone: UTC, freeze: true}]`,
			outcome: controller.Blocked, cause: "audit",
		},
		"recovering": {
			hasPlugin: true,
			amend: func(snap *snapshot.Snapshot) {
				for i := range snap.Nodes {
					snap.Nodes[i].State = "UNHEALTHY"
				}
			},
			outcome: controller.Blocked, cause: "no node is taking containers", exitCode: 1,
		},
		"unknown queue":     {hasPlugin: true, yaml: "queues: {root.elt: {entitlement: 60%}}", outcome: controller.Blocked, cause: "root.elt", exitCode: 1},
		"hints refused":     {hasPlugin: true, failingMethod: http.MethodPut, outcome: controller.Failed, cause: "status 500", exitCode: 1},
		"status unreadable": {hasPlugin: true, yaml: "policy: pf", failingMethod: http.MethodGet, outcome: controller.Failed, cause: "status 500", exitCode: 1},
	} {
		t.Run(name, func(t *testing.T) {
			rm, writeCount := newSimulatedRM(t, test.hasPlugin, test.amend), 0
			url := serveHandler(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == test.failingMethod && r.URL.Path == hints.Path {
					w.WriteHeader(http.StatusInternalServerError)
					return
				}
				if r.Method != http.MethodGet {
					writeCount++
				}
				rm.ServeHTTP(w, r)
			}))
			stdout, stderr, exitCode := fairlead(t, "apply", "--yes", "-o", "json", "--rm", url, "--state", t.TempDir(), "--config", tempFile(t, test.yaml))
			var actual controller.Conclusion
			if err := json.Unmarshal([]byte(stdout), &actual); err != nil {
				t.Fatal(err, stdout, stderr)
			}
			if actual.Outcome != test.outcome || !strings.Contains(actual.Cause, test.cause) || exitCode != test.exitCode ||
				(writeCount > 0) != (test.outcome == controller.Applied) {
				t.Errorf("got %+v, exit code %d and %d writes", actual, exitCode, writeCount)
			}
		})
	}
}

func TestPlanAndExplainUnderThePlugin(t *testing.T) {
	flags := []string{"--rm", serveHandler(t, newSimulatedRM(t, true, nil)), "--state", t.TempDir(), "--config", tempFile(t, "job_order: shortest")}
	for _, step := range []struct {
		command, expected string
		exitCode          int
	}{
		{"plan --detailed-exitcode", "Serve the shortest job first in root.etl", 2},
		{"explain spark", "has no hints in force", 0},
		{"apply --yes --hints-ttl 0s", "must be from 1s", 1},
		{"apply --yes", "in force for 25h", 0},
		{"plan --detailed-exitcode", "being steered from", 0},
		{"explain spark", "The plug-in steers", 0},
		{"undo --yes", "The hints are cleared", 0},
		{"release --yes", "nothing of fairlead's", 0},
	} {
		stdout, stderr, exitCode := fairlead(t, append(strings.Fields(step.command), flags...)...)
		if output := stdout + stderr; exitCode != step.exitCode || !strings.Contains(output, step.expected) || strings.Contains(strings.ToLower(output), "predicted") {
			t.Errorf("%s: exit code %d\n%s", step.command, exitCode, output)
		}
	}
}

func TestALockLeftByADeadWriter(t *testing.T) {
	for age, expectedExitCode := range map[time.Duration]int{0: 1, 2 * time.Minute: 0} {
		url := simulatedRM(t)
		rm := must.Get(yarnclient.New(yarnclient.Options{Endpoints: []string{url}}))
		original := must.Get(rm.SchedulerConf(t.Context()))
		lock := map[string]string{"fairlead-lock-0": time.Now().Add(-age).Format(time.RFC3339)}
		if err := rm.UpdateSchedulerConf(t.Context(), yarnclient.ConfUpdate{Queues: map[string]map[string]string{"root": lock}}); err != nil {
			t.Fatal(err)
		}
		flags := []string{"--yes", "--rm", url, "--state", t.TempDir(), "--config", tempFile(t, "queues: {root.etl: {entitlement: 60%}}")}
		if _, stderr, exitCode := fairlead(t, append([]string{"apply"}, flags...)...); exitCode != expectedExitCode {
			t.Errorf("apply under a lock of age %s: exit code %d, %s", age, exitCode, stderr)
		}
		_, stderr, exitCode := fairlead(t, append([]string{"release"}, flags...)...)
		if settings := must.Get(rm.SchedulerConf(t.Context())); exitCode != 0 || !maps.Equal(settings, original) {
			t.Errorf("release: exit code %d, %s, settings %v", exitCode, stderr, settings)
		}
	}
}

// All writers find no owner. The first write of each is then held until the writer before it has exited.
func TestOneOfThreeRacingWritersSucceeds(t *testing.T) {
	const writerCount = 3
	rm, config := newSimulatedRM(t, false, nil), tempFile(t, "queues: {root.etl: {entitlement: 60%}}")
	var arrivals, writers sync.WaitGroup
	var firstWrites sync.Mutex
	var successCount atomic.Int32
	arrivals.Add(writerCount)
	for range writerCount {
		var isWriting atomic.Bool
		url := serveHandler(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut && !isWriting.Swap(true) {
				arrivals.Done()
				arrivals.Wait()
				firstWrites.Lock()
			}
			rm.ServeHTTP(w, r)
		}))
		writers.Go(func() {
			defer firstWrites.Unlock()
			if _, _, exitCode := fairlead(t, "apply", "--yes", "--rm", url, "--state", t.TempDir(), "--config", config); exitCode == 0 {
				successCount.Add(1)
			}
		})
	}
	if writers.Wait(); successCount.Load() != 1 {
		t.Errorf("%d writers succeeded", successCount.Load())
	}
}

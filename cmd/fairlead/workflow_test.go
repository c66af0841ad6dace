package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fairlead/internal/workflow/outlook"
)

const smallWorkflow = `name: small
deadline: 20m
queues: [q0, q1]
jobs:
  second: {after: first, runtime: 30m}
  first: {runtime: 10m, runtimes: {q0: 5h}}
  aside: {runtime: 1m}
`

func TestWorkflowPlan(t *testing.T) {
	saved, chart := savedCluster(t, 2, 4), filepath.Join(t.TempDir(), "chart.html")
	stdout, stderr, code := fairlead(t, "workflow", "plan", tempFile(t, smallWorkflow), "--snapshot", saved, "--html", chart, "-o", "json")
	var got outlook.Outlook
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 {
		t.Fatalf("exit %d, %v: %s", code, err, stderr)
	}
	first := got.Jobs[0]
	if strings.Join(got.CriticalPath, " ") != "first second" || first.Name != "first" || first.Queue != "root.q1" ||
		first.Start <= 0 || (got.Finish-first.Start).String() != "40m" || first.Slack.String() != (got.Deadline-got.Finish).String() || got.Missed[0] != "second" {
		t.Errorf("got %s", stdout)
	}
	page, err := os.ReadFile(chart)
	if err != nil || strings.Count(string(page), `role="img"`) != 3 || strings.Contains(string(page), "ZgotmplZ") {
		t.Errorf("%v: %s", err, page)
	}
	stdout, _, _ = fairlead(t, "workflow", "plan", tempFile(t, smallWorkflow), "--snapshot", saved)
	for _, want := range []string{"after its deadline", "Critical path: first -> second", "fairlead plugin-config"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("%q is not in:\n%s", want, stdout)
		}
	}
}

func TestWorkflowPlanNamesAnUnknownQueue(t *testing.T) {
	_, stderr, code := fairlead(t, "workflow", "plan", tempFile(t, "queues: nowhere\njobs: {a: {runtime: 1m}}"), "--snapshot", savedCluster(t, 2, 4))
	if code != 1 || !strings.Contains(stderr, `job a: the cluster has no leaf queue "root.nowhere"`) {
		t.Errorf("exit %d: %s", code, stderr)
	}
}

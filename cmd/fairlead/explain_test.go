package main

import (
	"strings"
	"testing"

	"fairlead/internal/explain"
)

func TestExplainASavedCluster(t *testing.T) {
	cluster := savedCluster(t, 2, 20)
	if part := resultOf[explain.Answer](t, "explain", "q0", "--snapshot", cluster).Parts[0]; part.Binding != explain.Scheduler || part.Queue.Name != "root.q0" {
		t.Errorf("%+v", part)
	}
	if stdout, stderr, _ := fairlead(t, "explain", "root.q1", "--snapshot", cluster); !strings.Contains(stdout, "What would change it") {
		t.Error(stdout, stderr)
	}
	if stdout, stderr, code := fairlead(t, "explain", "q9", "--snapshot", cluster); code != 1 || stdout != "" || !strings.Contains(stderr, "fairlead queues lists") {
		t.Errorf("code %d: %s%s", code, stdout, stderr)
	}
}

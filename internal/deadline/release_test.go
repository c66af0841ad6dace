package deadline

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"fairlead/internal/change"
	"fairlead/queues"
)

// newUpgradedRig has the priorities and the memory that the first release left.
func newUpgradedRig(t *testing.T) *rig {
	r := newRig(t, nil)
	r.submit("own", "deadline=2h").Priority = 4
	r.submit("batch")
	r.submit("urgent", "deadline=1h").Priority = 5
	r.submitted = map[string]int{"own": 3, "urgent": 0}
	data, err := os.ReadFile("testdata/memory-v1.json")
	if err == nil {
		err = json.Unmarshal(data, &r.memory)
	}
	if estimate, _ := r.memory.History.Estimate("flow/load", "root.a", 0); err != nil || estimate.Minutes() != 10 {
		t.Fatalf("estimate %s: %v", estimate, err)
	}
	r.effective = map[string]int{"own": 4, "urgent": 5}
	return r
}

func TestVersion1PrioritiesAreTakenBack(t *testing.T) {
	for name, plan := range map[string]func(*rig) []change.Step{
		"release": func(r *rig) []change.Step { return Release(r.snap, r.memory) },
		"cycle":   func(r *rig) []change.Step { return r.plan().Steps },
		"undo": func(r *rig) []change.Step {
			return Undo(r.snap, r.memory, []change.Step{{Priorities: []change.Priority{{App: "own", From: 3, To: 4}, {App: "urgent", To: 5}}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newUpgradedRig(t)
			r.snap.Plugin = nil
			r.apply(plan(r))
			r.wantPriorities(3, 0, 0)
			r.wantOrder("own batch urgent")
			if steps := plan(r); len(steps) > 0 {
				t.Errorf("more to do: %+v", steps)
			}
		})
	}
}

func TestNoPriorityDropsBelowTheSubmittedOneUnderPreemption(t *testing.T) {
	r := newUpgradedRig(t)
	r.snap.Site.Preemption = true
	if r.apply(Release(r.snap, r.memory)); r.effective["urgent"] != 1 {
		t.Errorf("in force: %v", r.effective)
	}
}

func TestALoweredPriorityRisesOnlyWithoutPreemption(t *testing.T) {
	for preemption, expected := range map[bool]int{false: 1, true: -1} {
		r := newRig(t, nil)
		r.snap.Site.Preemption = preemption
		r.submit("lowered", "deadline=2h").Priority = -1
		r.submit("batch")
		r.submitted["lowered"], r.effective["lowered"] = 0, -1
		r.memory.Apps = map[string]record{"lowered": {Low: -1}}
		steps := Release(r.snap, r.memory)
		r.apply(steps)
		r.wantPriorities(0, 0)
		if r.effective["lowered"] != expected || !strings.Contains(steps[len(steps)-1].Reason, "inexact") {
			t.Errorf("with preemption %v, the priority in force is %d after %+v", preemption, r.effective["lowered"], steps)
		}
		if steps := Release(r.snap, r.memory); len(steps) > 0 {
			t.Errorf("more to do: %+v", steps)
		}
	}
}

func TestUndoReturnsOnlyTheMovesThatStillWait(t *testing.T) {
	r := newRig(t, nil)
	var made change.Step
	for _, id := range []string{"waiting", "started", "moved-again", "ended"} {
		app := r.submit(id, "job=flow/load")
		app.Waiting = id != "started"
		made.Transfers = append(made.Transfers, change.Transfer{App: id, User: "ann", From: "root.a", To: "root.b"})
	}
	r.submit("other-change", "job=flow/load").Waiting = true
	r.apply([]change.Step{made, {Transfers: []change.Transfer{{App: "other-change", User: "ann", From: "root.a", To: "root.b"}}}})
	r.app("moved-again").Queue = "root.c"
	r.finish("ended")
	steps := Undo(r.snap, r.memory, []change.Step{made})
	expected := []change.Transfer{{App: "waiting", User: "ann", From: "root.b", To: "root.a"}}
	if len(steps) != 1 || !slices.Equal(steps[0].Transfers, expected) {
		t.Fatalf("got %+v, expected %+v", steps, expected)
	}
	r.apply(steps)
	if steps := Undo(r.snap, r.memory, []change.Step{made}); len(steps) > 0 {
		t.Errorf("more to do: %+v", steps)
	}
}

func TestAPriorityThatSomeoneElseSetStands(t *testing.T) {
	r := newUpgradedRig(t)
	r.app("urgent").Priority = 9
	r.apply(Release(r.snap, r.memory))
	r.wantPriorities(3, 0, 9)
}

func TestARefusedApplicationIsTriedLessAndLess(t *testing.T) {
	r := waitingJob(t, nil)
	tries := 0
	for range 30 {
		if steps := r.plan().Steps; len(steps) > 0 {
			r.memory = r.memory.Intending(r.snap, steps).Refused(change.Refusals{"x": "403"}, r.snap.Time, interval)
			tries++
		}
	}
	if tries != 4 {
		t.Errorf("%d tries", tries)
	}
	wantSaid(t, r.plan(), "refused: 403")
}

func waitingJob(t *testing.T, settings queues.Settings) *rig {
	r := newRig(t, settings)
	r.useWorkflow("queues: [a, b]\nusers: ann\njobs: {load: {runtime: 10m, vcores: 30}}")
	r.submit("x", "job=flow/load").Waiting = true
	return r
}

func TestAWaitingJobMovesOnceAndIsReturned(t *testing.T) {
	r := waitingJob(t, nil)
	r.submit("y", "job=flow/load").Waiting = true
	r.cycle()
	if r.app("x").Queue != "root.b" || r.app("y").Queue != "root.a" {
		t.Fatalf("root.b has room for one: %+v", r.snap.Apps)
	}
	r.finish("y")
	r.snap.Queues[1].Partitions, r.snap.Queues[2].Partitions = r.snap.Queues[2].Partitions, r.snap.Queues[1].Partitions
	if steps := r.cycle().Steps; len(steps) > 0 {
		t.Errorf("moved again: %+v", steps)
	}
	if r.apply(Release(r.snap, r.memory)); r.app("x").Queue != "root.a" {
		t.Error("not returned")
	}
}

func TestAReleaseStraightAfterAMoveEnds(t *testing.T) {
	r := waitingJob(t, nil)
	r.cycle()
	r.apply(Release(r.snap, r.memory))
	if steps := Release(r.snap, r.memory); r.writes != 2 || r.app("x").Queue != "root.a" || len(steps) > 0 {
		t.Errorf("after %d writes: %+v", r.writes, steps)
	}
}

func TestAJobStaysWhereItMayNotOrNeedNotMove(t *testing.T) {
	closed := func(r *rig) {
		r.snap.Settings["root.acl_submit_applications"], r.snap.Settings["root.acl_administer_queue"] = " ", "yarn"
		r.snap.Settings["root.b.acl_submit_applications"] = "bob,eve"
	}
	for name, arrange := range map[string]func(*rig){
		"submit ACL":   closed,
		"priority ACL": func(r *rig) { r.snap.Settings["root.b.acl_application_max_priority"] = "[user=bob max_priority=1]" },
		"preemption":   func(r *rig) { r.snap.Site.Preemption = true },
		"source limit": func(r *rig) { r.snap.Settings["root.a.max-parallel-apps"] = "5" },
		"target limit": func(r *rig) { r.snap.Settings["root.b.max-parallel-apps"] = "5" },
		"parent limit": func(r *rig) { r.snap.Settings["root.max-parallel-apps"] = "5" },
		"global limit": func(r *rig) { r.snap.Settings["max-parallel-apps"] = "5" },
		"user limit":   func(r *rig) { r.snap.Settings["user.ann.max-parallel-apps"] = "5" },
		"other user":   func(r *rig) { r.app("x").User = "bob" },
		"running":      func(r *rig) { r.app("x").Waiting = false },
		"stopped":      func(r *rig) { r.snap.Queues[2].Stopped = true },
		"as busy":      func(r *rig) { r.snap.Queues[2].Partitions = r.snap.Queues[1].Partitions },
		"label":        func(r *rig) { r.app("x").MasterLabel, r.snap.Settings["root.b.accessible-node-labels"] = "gpu", " " },
	} {
		r := waitingJob(t, nil)
		arrange(r)
		if steps := r.cycle().Steps; len(steps) > 0 {
			t.Errorf("%s: %+v", name, steps)
		}
	}
	unenforced := waitingJob(t, queues.Settings{"root.b.acl_application_max_priority": "[user=bob max_priority=1]"})
	closed(unenforced)
	unenforced.snap.Site.QueueACLsDisabled = true
	if unenforced.cycle(); unenforced.app("x").Queue != "root.b" {
		t.Error("not moved although yarn.acl.enable is false")
	}
	for _, list := range []string{"bob,ann", " someone's-group", "*"} {
		r := waitingJob(t, nil)
		closed(r)
		r.snap.Settings["root.b.acl_submit_applications"] = list
		if r.cycle(); r.app("x").Queue != "root.b" {
			t.Errorf("not moved under the ACL %q", list)
		}
	}
}

package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/deadline"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/yarnclient"
)

// taggedRig adds to root.a one application with a deadline, whose priority an earlier fairlead raised from 0.
type taggedRig struct {
	*rig
	refuses  bool
	priority int
}

func (r *taggedRig) Observe(ctx context.Context) (*snapshot.Snapshot, error) {
	snap, err := r.rig.Observe(ctx)
	snap.Site.MaxPriority = 5
	snap.Apps = append(snap.Apps, yarnclient.App{
		ID: "urgent", Queue: "root.a", Started: snap.Time, Priority: r.priority, Tagged: &yarnclient.Tagged{Tags: []string{"fairlead.deadline=1h"}},
	})
	return snap, err
}

func (r *taggedRig) Write(ctx context.Context, step change.Step) error {
	switch {
	case !step.OnApps():
		return r.rig.Write(ctx, step)
	case r.refuses:
		return change.Refusals{"urgent": "403"}
	}
	r.priority = step.Priorities[0].To
	// Were fairlead to die now, its state directory must already know the way back.
	if back := deadline.Release(must.Get(r.Observe(ctx)), must.Get(state.Recall(r)).Deadlines); r.priority != 0 && len(back) == 0 {
		r.t.Error("the intended priority was not saved before the write")
	}
	return nil
}

func (r *taggedRig) start(yaml string) *Controller {
	c := r.rig.start(yaml)
	c.observer, c.steering.Writer, r.priority = r, r, 3
	if err := json.Unmarshal([]byte(`{"apps":{"urgent":{"original":0,"low":0,"high":3}}}`), &c.memory.Deadlines); err != nil {
		r.t.Fatal(err)
	}
	return c
}

func TestACycleOrAReleaseTakesBackAnEarlierPriority(t *testing.T) {
	r := &taggedRig{rig: newRig(t)}
	c := r.start("queues: {root: {exclude: true}}")
	if r.cycles(c, 1); r.priority != 0 || c.Status().Plan.Verdict != planner.Reorder {
		t.Errorf("priority %d after a cycle with the plan %+v", r.priority, c.Status().Plan)
	}
	r = &taggedRig{rig: newRig(t)}
	if must.Get(r.start("").Release(t.Context())); r.priority != 0 {
		t.Errorf("priority %d after the release", r.priority)
	}
}

func TestAFreezeStopsApplicationWrites(t *testing.T) {
	r := &taggedRig{rig: newRig(t)}
	c := r.start(`{queues: {root: {exclude: true}}, timezone: UTC, windows: {name: all, from: "00:00", to: "24:00", freeze: true}}`)
	if r.cycles(c, 2); r.priority != 3 || c.Status().Plan.Verdict != planner.Frozen || len(c.Status().Plan.Deadlines) != 1 {
		t.Errorf("priority %d, plan %+v", r.priority, c.Status().Plan)
	}
}

func TestARefusedApplicationDoesNotHoldTheQueuesBack(t *testing.T) {
	r := &taggedRig{rig: newRig(t), refuses: true}
	c := r.start(`queues: {root.a: {entitlement: 75%}}`)
	r.cycles(c, 1)
	if first := r.history()[0]; first.Result() != journal.Failed || !c.memory.Steering || c.steering.pause != 0 || r.writes == 0 {
		t.Errorf("outcome %+v, memory %+v", first.Outcome, c.memory)
	}
}

func TestWritingApplications(t *testing.T) {
	apps := map[string]*yarnclient.AppState{
		"plain": {State: "RUNNING"}, "clamped": {State: "RUNNING"}, "edited": {State: "RUNNING", Priority: 7}, "ended": {State: "FINISHED"},
		"waiting": {State: "ACCEPTED", Queue: "a"}, "barred": {State: "ACCEPTED", Queue: "a"}, "started": {State: "RUNNING", Queue: "a"},
	}
	var written []string
	rm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, rest, _ := strings.Cut(r.URL.Path, "/apps/")
		id, _, _ := strings.Cut(rest, "/")
		switch {
		case path.Base(r.URL.Path) == "info":
			fmt.Fprint(w, `{"clusterInfo":{"id":1,"haState":"ACTIVE"}}`)
		case path.Base(r.URL.Path) == "access":
			fmt.Fprintf(w, "<rmQueueAclInfo><allowed>%t</allowed></rmQueueAclInfo>", r.URL.Query().Get("user") == "ann")
		case apps[id] == nil:
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodPut:
			_ = json.NewDecoder(r.Body).Decode(apps[id])
			apps[id].Priority, written = min(apps[id].Priority, 5), append(written, id)
		default:
			_ = json.NewEncoder(w).Encode(map[string]any{"app": apps[id]})
		}
	}))
	defer rm.Close()
	step := change.Step{
		Priorities: []change.Priority{{App: "clamped", To: 9}, {App: "edited", To: 1}, {App: "ended", To: 1}, {App: "forgotten", To: 1}, {App: "plain", To: 2}},
	}
	for id, user := range map[string]string{"waiting": "ann", "barred": "bob", "started": "ann"} {
		step.Transfers = append(step.Transfers, change.Transfer{App: id, User: user, From: "root.a", To: "root.b"})
	}
	err := ClusterWriter{RM: must.Get(yarnclient.New(yarnclient.Options{Endpoints: []string{rm.URL}}))}.Write(t.Context(), step)
	want := change.Refusals{
		"barred": "bob may not submit to root.b", "clamped": "the write was accepted, yet it has priority 5 in ",
		"edited": "it was given priority 7 after the plan was made",
	}
	if diff := cmp.Diff(want, refusals(err)); diff != "" || !slices.Equal(written, []string{"waiting", "clamped", "plain"}) {
		t.Errorf("wrote to %v: %v\n%s", written, err, diff)
	}
}

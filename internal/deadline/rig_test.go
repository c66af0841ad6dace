package deadline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/hints"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const interval = 15 * time.Second

// rig is a cluster with the queues root.a and root.b, whose scheduler ignores a return to the submitted priority.
type rig struct {
	t      testing.TB
	snap   *snapshot.Snapshot
	opts   Options
	memory Memory
	// order is the last cycle's hint.
	order                []string
	submitted, effective map[string]int
	writes               int
}

func newRig(t testing.TB, settings queues.Settings) *rig {
	half := yarnclient.Resources{VCores: 50, MemoryMB: 50 << 10}
	snap := &snapshot.Snapshot{
		Time: time.Date(2027, 3, 1, 5, 0, 0, 0, time.UTC), Scheduler: queues.Capacity, Site: snapshot.Site{MaxPriority: 10},
		Plugin:   &hints.Status{Version: hints.Version, State: hints.NoHints},
		Settings: queues.Settings{"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50"},
		Nodes:    []yarnclient.Node{{State: yarnclient.Running, Total: half.Times(2), Used: half}},
		Queues: []yarnclient.Queue{
			{Path: "root"},
			{Path: "root.a", Leaf: true, Partitions: []yarnclient.QueueUsage{{Guaranteed: half, Ceiling: half, Used: half, Pending: half}}},
			{Path: "root.b", Leaf: true, Partitions: []yarnclient.QueueUsage{{Guaranteed: half, Ceiling: half}}},
		},
	}
	maps.Copy(snap.Settings, settings)
	return &rig{t: t, snap: snap, submitted: map[string]int{}, effective: map[string]int{}}
}

// submit adds an application of ann's that waits for containers in root.a. Its tags lack their prefix.
func (r *rig) submit(id string, tags ...string) *yarnclient.App {
	app := yarnclient.App{ID: id, User: "ann", Queue: "root.a", Started: r.snap.Time, Containers: 1, Requests: []yarnclient.Request{{Count: 1}}}
	if len(tags) > 0 {
		app.Tagged = &yarnclient.Tagged{Name: "nightly load"}
		for _, tag := range tags {
			app.Tagged.Tags = append(app.Tagged.Tags, yarnclient.TagPrefix+tag)
		}
	}
	r.snap.Apps = append(r.snap.Apps, app)
	return r.app(id)
}

func (r *rig) app(id string) *yarnclient.App {
	return &r.snap.Apps[slices.IndexFunc(r.snap.Apps, func(app yarnclient.App) bool { return app.ID == id })]
}

func (r *rig) finish(id string) {
	r.snap.Apps = slices.DeleteFunc(r.snap.Apps, func(app yarnclient.App) bool { return app.ID == id })
}

func (r *rig) useWorkflow(text string) {
	flow, err := workflow.Parse("flow.yaml", []byte(text))
	if err != nil {
		r.t.Fatal(err)
	}
	r.opts.Workflows = append(r.opts.Workflows, flow)
}

func (r *rig) tree() *queues.Tree {
	tree, err := queues.NewTree(queues.Capacity, r.snap.Settings, queues.Cluster{})
	if err != nil {
		r.t.Fatal(err)
	}
	return tree
}

func (r *rig) plan() Result {
	r.snap.Time = r.snap.Time.Add(interval)
	var result Result
	result, r.memory = Make(Cycle{Snapshot: r.snap, Tree: r.tree(), Interval: interval}, r.opts, r.memory)
	r.order = result.Order
	return result
}

func (r *rig) cycle() Result {
	result := r.plan()
	r.apply(result.Steps)
	return result
}

func (r *rig) apply(steps []change.Step) {
	r.memory = r.memory.Intending(r.snap, steps)
	for _, step := range steps {
		for _, p := range step.Priorities {
			app := r.app(p.App)
			if app.Priority != p.From || app.Tagged == nil || p.To > r.snap.Site.MaxPriority {
				r.t.Fatalf("%+v does not suit %+v", p, app)
			}
			if _, known := r.submitted[app.ID]; !known {
				r.submitted[app.ID] = app.Priority
			}
			if app.Priority = p.To; p.To != r.submitted[app.ID] {
				r.effective[app.ID] = p.To
			}
			r.writes++
		}
		for _, t := range step.Transfers {
			r.app(t.App).Queue = t.To
			r.writes++
		}
	}
}

// served lists the applications in the order in which the scheduler serves them.
func (r *rig) served() []string {
	priority := func(app yarnclient.App) int {
		if p, changed := r.effective[app.ID]; changed {
			return p
		}
		return app.Priority
	}
	apps := slices.Clone(r.snap.Apps)
	slices.SortStableFunc(apps, func(a, b yarnclient.App) int { return priority(b) - priority(a) })
	ids := slices.Clone(r.order)
	for _, app := range apps {
		if !slices.Contains(r.order, app.ID) {
			ids = append(ids, app.ID)
		}
	}
	return ids
}

func (r *rig) wantOrder(want string) {
	r.t.Helper()
	if got := strings.Join(r.served(), " "); got != want {
		r.t.Errorf("served in the order %q, want %q", got, want)
	}
}

func (r *rig) wantPriorities(want ...int) {
	r.t.Helper()
	var got []int
	for _, app := range r.snap.Apps {
		got = append(got, app.Priority)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("priorities %v, want %v", got, want)
	}
}

func wantSaid(t testing.TB, result Result, want string) {
	t.Helper()
	if said := fmt.Sprint(result.Notes, result.Apps); !strings.Contains(said, want) {
		t.Errorf("%q is not in %s", want, said)
	}
}

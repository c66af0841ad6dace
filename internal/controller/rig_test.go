package controller

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/config"
	"fairlead/internal/change"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// rig is a simulated cluster whose entitlements a test overrides, with a state folder, and faults that a test can turn on.
type rig struct {
	t   *testing.T
	sim *simulator.Cluster
	folder.Folder
	original queues.Settings

	writes   int
	diskFull bool
	readOnly string
	// beforeWrite and refuseCheck, if set, stand between the controller and the cluster.
	beforeWrite func(change.Step) error
	refuseCheck error
	// onSave is called at the end of each cycle that may write.
	onSave func()
}

func newRig(t *testing.T) *rig { return newRigOf(t, 6) }

func newRigOf(t *testing.T, nodesPerShape int, more ...simulator.Job) *rig {
	t.Helper()
	sim := must.Get(simulator.New(simulator.Config{
		Settings: simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.a", Weight: 1}, simulator.Weighted{Path: "root.b", Weight: 1}),
		Nodes:    []simulator.NodeGroup{{Name: "fat", Count: nodesPerShape, Size: simulator.Size(8, 48)}, {Name: "fast", Count: nodesPerShape, Size: simulator.Size(48, 8)}},
		Jobs:     append(more, simulator.Backlog("root.a", simulator.Size(1, 5), 0, 0), simulator.Backlog("root.b", simulator.Size(5, 1), 0, 0)),
		Start:    time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC),
	}))
	sim.Advance(time.Minute)
	return &rig{t: t, sim: sim, Folder: must.Get(folder.Local(t.TempDir())), original: sim.Snapshot().Settings}
}

// Observe lets an interval pass first.
func (r *rig) Observe(context.Context) (*snapshot.Snapshot, error) {
	r.sim.Advance(planner.DefaultInterval)
	snap := r.sim.Snapshot()
	snap.Site.ReadOnly = r.readOnly
	return snap, nil
}

func (r *rig) Check(context.Context, []change.Step) error { return r.refuseCheck }

func (r *rig) Write(_ context.Context, step change.Step) error {
	if r.beforeWrite != nil {
		if err := r.beforeWrite(step); err != nil {
			return err
		}
	}
	r.writes++
	return r.sim.Apply(step)
}

func (r *rig) Append(name string, data []byte) error {
	if r.diskFull {
		return syscall.ENOSPC
	}
	return r.Folder.Append(name, data)
}

func (r *rig) Replace(name string, data []byte) error {
	if r.onSave != nil {
		r.onSave()
	}
	return r.Folder.Replace(name, data)
}

// entitled is a configuration that needs a write.
const entitled = "queues: {root.a: {entitlement: 65%}}\n"

func parse(yaml string) *config.Config { return must.Get(config.Parse("fairlead.yaml", []byte(yaml))) }

// start returns a writer on the rig's own folder.
func (r *rig) start(yaml string) *Controller { return r.startIn(r, yaml, false) }

func (r *rig) startIn(dir folder.Folder, yaml string, takeOver bool) *Controller {
	session := must.Get(state.Open(dir, 1<<20))
	r.t.Cleanup(func() { _ = session.Close() })
	c := New(Deps{Observer: r, Config: parse(yaml)})
	c.Steer(Authority{Writer: r, State: session, Command: "run", TakeOver: takeOver})
	return c
}

func (r *rig) cycles(c *Controller, n int) {
	r.t.Helper()
	for range n {
		if err := c.Cycle(r.t.Context()); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) apply(c *Controller) int {
	return append(must.Get(c.Apply(r.t.Context(), must.Get(c.Plan(r.t.Context())))).Changes, 0)[0]
}

func (r *rig) history() []journal.Change { return must.Get(journal.Read(r)).Changes }

func (r *rig) isSteered() bool { return queues.Owner(r.sim.Snapshot().Settings) != "" }

// labelNodes gives root.a a label with six nodes, as the first version did.
func (r *rig) labelNodes() {
	r.t.Helper()
	const label = queues.PoolPrefix + "1"
	snap, capacity := r.sim.Snapshot(), queues.InPartition(label, queues.PropCapacity)
	values := queues.Overlay{queues.RootPath: {capacity: "100"}, "root.a": {capacity: "100", queues.PropDefaultLabel: label}}
	var moves []change.Move
	for _, node := range snap.Nodes[:6] {
		moves = append(moves, change.Move{Node: node.ID, To: label})
	}
	settings := must.Get(queues.Reconcile(snap.Scheduler, snap.Settings, values, ""))
	if err := r.sim.Apply(change.Step{AddLabels: []yarnclient.Label{{Name: label}}}, change.Step{Moves: moves}, change.Step{Settings: settings}); err != nil {
		r.t.Fatal(err)
	}
	r.sim.Advance(time.Minute)
}

func (r *rig) wantOriginal() {
	r.t.Helper()
	snap := r.sim.Snapshot()
	if diff := cmp.Diff(r.original, snap.Settings); diff != "" || len(snap.Labels) > 0 {
		r.t.Errorf("labels %v, settings:\n%s", snap.Labels, diff)
	}
	for _, job := range r.sim.Outcomes() {
		if job.State != simulator.Running {
			r.t.Errorf("job %+v is not running", job)
		}
	}
}

func wantError(t *testing.T, err error, want any) {
	t.Helper()
	if target, ok := want.(error); ok && errors.Is(err, target) {
		return
	}
	if text, ok := want.(string); !ok || err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

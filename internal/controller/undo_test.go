package controller

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

func weighted(entitlement string) string {
	return "queues: {root.a: {entitlement: " + entitlement + "}}"
}

func (r *rig) undo(c *Controller, id int) error {
	d, err := c.PlanUndo(r.t.Context(), id)
	if err == nil {
		_, err = c.Undo(r.t.Context(), d)
	}
	return err
}

func TestUndoWalksBackThroughChanges(t *testing.T) {
	r := newRig(t)
	c := r.start(weighted("90%"))
	first := r.apply(c)
	between := r.sim.Snapshot().Settings
	c.SetConfig(parse(weighted("10%")))
	second := r.apply(c)

	wantError(t, r.undo(c, first), "edited over")
	wantError(t, r.undo(c, 99), "no change 99")
	if err := r.undo(c, 0); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(between, r.sim.Snapshot().Settings); diff != "" {
		t.Error(diff)
	}
	wantError(t, r.undo(c, second), "already undone")
	if err := r.undo(c, 0); err != nil {
		t.Fatal(err)
	}
	r.wantOriginal()
	wantError(t, r.undo(c, 0), "no change to undo")
}

func TestUndoRefusesToTrampleAnEdit(t *testing.T) {
	r := newRig(t)
	c := r.start(weighted("90%"))
	r.apply(c)
	live := r.sim.Snapshot().Settings
	var edit change.Step
	for queue, capacity := range map[string]string{"root.a": "35", "root.b": "65"} {
		edit.Settings = append(edit.Settings, queues.Change{Queue: queue, Property: "capacity", Old: live[queue+".capacity"], New: capacity})
	}
	if err := r.sim.Apply(edit); err != nil {
		t.Fatal(err)
	}
	wantError(t, r.undo(c, 0), `root.a.capacity is "35"`)
}

func TestUndoingPoolsDrainsThem(t *testing.T) {
	r := newRig(t)
	r.labelNodes()
	c := r.start("")
	r.apply(c)
	r.beforeWrite = func(step change.Step) error {
		if len(step.AddLabels) > 0 || slices.ContainsFunc(step.Moves, func(move change.Move) bool { return move.To != "" }) {
			t.Errorf("undo labels nodes: %+v", step)
		}
		for _, app := range r.sim.Snapshot().Apps {
			for _, request := range app.Requests {
				if len(step.RemoveLabels) > 0 && request.Partition == step.RemoveLabels[0].Name {
					t.Errorf("%s is removed from under %s", request.Partition, app.ID)
				}
			}
		}
		return nil
	}
	if err := r.undo(c, 0); err != nil {
		t.Fatal(err)
	}
	r.wantOriginal()
}

// stalled is a cluster on which nothing happens before a moment of real time.
type stalled struct {
	*rig
	until time.Time
}

func (s stalled) Observe(ctx context.Context) (*snapshot.Snapshot, error) {
	if time.Now().Before(s.until) {
		return s.sim.Snapshot(), nil
	}
	return s.rig.Observe(ctx)
}

func TestPoolsThatDrainJustAsTheWaitEndsAreReleased(t *testing.T) {
	synctest.Test(t, poolsThatDrainJustAsTheWaitEnds)
}

func poolsThatDrainJustAsTheWaitEnds(t *testing.T) {
	r := newRig(t)
	const wait = releaseRounds * drainPoll
	c := r.start("drain_timeout: " + wait.String())
	r.labelNodes()
	c.observer = stalled{r, time.Now().Add(wait)}
	result, err := c.Release(t.Context())
	if err != nil || len(result.Draining) > 0 || len(result.Changes) < 2 {
		t.Fatalf("got %+v, %v; want a release that waits and then finishes", result, err)
	}
	r.wantOriginal()
}

package controller

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"fairlead/internal/folder"
	"fairlead/internal/hints"
	"fairlead/internal/must"
	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// pluginRig is a rig with the plug-in installed.
type pluginRig struct {
	*rig
	sent    []*hints.Hints
	refusal error
}

func newPluginRig(t *testing.T) *pluginRig {
	r := &pluginRig{rig: newRig(t)}
	r.sim = must.Get(simulator.New(simulator.Config{
		Plugin: true, Settings: r.original, Nodes: []simulator.NodeGroup{{Count: 4, Size: simulator.Size(8, 32)}}, Start: r.sim.Snapshot().Time,
	}))
	return r
}

func (r *pluginRig) GetPluginStatus(context.Context) (*hints.Status, error) {
	return r.sim.PluginStatus(), nil
}

func (r *pluginRig) PutHints(ctx context.Context, h *hints.Hints, force bool) (*hints.Status, error) {
	if r.refusal != nil {
		return nil, r.refusal
	}
	if owner := r.sim.PluginStatus().GetOwner(); owner != "" && owner != h.Owner && !force {
		return nil, yarnclient.ErrHintsOwned
	}
	r.sent = append(r.sent, h)
	r.sim.SetHints(h)
	return r.GetPluginStatus(ctx)
}

func (r *pluginRig) DeleteHints(ctx context.Context) (*hints.Status, error) {
	r.sim.SetHints(nil)
	return r.GetPluginStatus(ctx)
}

// startWriter gives each writer but the first a state directory of its own.
func (r *pluginRig) startWriter(yaml string, isFirst, takeOver bool) *Controller {
	var directory folder.Folder = r.rig
	if !isFirst {
		directory = must.Get(folder.Local(r.t.TempDir()))
	}
	c := r.startIn(directory, yaml, takeOver)
	c.steering.Plugin = r
	return c
}

func TestHintsNeedNoSettingsAccessAndLeaveNoJournalOrLog(t *testing.T) {
	r := newPluginRig(t)
	r.readOnly = "the store is a file"
	c := r.startWriter("", true, false)
	var log strings.Builder
	c.log = hclog.New(&hclog.LoggerOptions{Output: &log})
	if r.cycles(c, 1); !r.sim.PluginStatus().IsActive() {
		t.Fatal("the first cycle sent no hints")
	}
	log.Reset()
	if r.cycles(c, 10); len(r.sent) != 11 || r.writes+len(r.history())+log.Len() > 0 {
		t.Errorf("%d hints, %d writes, %d changes, log %q", len(r.sent), r.writes, len(r.history()), &log)
	}
	if result := must.Get(c.Stop(t.Context())); r.sim.PluginStatus().IsActive() || result.Conclude(nil).Outcome != Applied {
		t.Errorf("the stop gave %+v and left %+v", result, r.sim.PluginStatus())
	}
}

func TestHintsGoOnWhileSettingsCannotBeWritten(t *testing.T) {
	r := newPluginRig(t)
	r.readOnly = "the store is a file"
	wantError(t, r.startWriter(entitled, true, false).Cycle(t.Context()), ErrReadOnly)
	if len(r.sent) != 1 {
		t.Errorf("%d hints were sent", len(r.sent))
	}
}

func TestADaemonThatMayNotSendHintsExits(t *testing.T) {
	r := newPluginRig(t)
	r.refusal = &yarnclient.StatusError{Status: http.StatusForbidden}
	wantError(t, r.startWriter("", true, false).Run(t.Context()), ErrNotAdministrator)
}

func TestHintsHaveOneOwner(t *testing.T) {
	r := newPluginRig(t)
	first, racer := r.startWriter("", true, false), r.startWriter(entitled, false, false)
	racing := must.Get(racer.Plan(t.Context()))
	r.cycles(first, 1)
	result, err := racer.Apply(t.Context(), racing)
	if wantError(t, err, ErrNotOwner); r.writes > 0 || result.Conclude(err).Outcome != Blocked {
		t.Errorf("the loser made %d writes, and concluded %+v", r.writes, result.Conclude(err))
	}
	wantError(t, racer.Run(t.Context()), ErrNotOwner)

	r.cycles(r.startWriter("", false, true), 1)
	wantError(t, first.Run(t.Context()), ErrNotOwner)
	_, err = first.Stop(t.Context())
	if wantError(t, err, ErrNotOwner); !r.sim.PluginStatus().IsActive() {
		t.Error("the replaced writer cleared its successor's hints")
	}
	if must.Get(first.Release(t.Context())); r.sim.PluginStatus().IsActive() {
		t.Error("a release left the hints")
	}
}

func TestHintsOutlastAFreezeWithoutAWrite(t *testing.T) {
	r := newPluginRig(t)
	c := r.startWriter(`windows: [{name: audit, from: "12:02", to: "12:30", timezone: UTC, freeze: true}]`, true, false)
	r.cycles(c, 40)
	_, err := c.Stop(t.Context())
	if wantError(t, err, ErrFrozen); len(r.sent) != 3 || !r.sim.PluginStatus().IsActive() {
		t.Errorf("%d hints were sent, expected 3; the plug-in has %+v", len(r.sent), r.sim.PluginStatus())
	}
}

func TestUndoTakesBackTheLatestHintsBeforeOlderChanges(t *testing.T) {
	r := newPluginRig(t)
	c := r.startWriter(entitled, true, false)
	undo := func() { must.Get(c.Undo(t.Context(), must.Get(c.PlanUndo(t.Context(), 0)))) }
	r.apply(c)
	if undo(); r.isSteered() || r.sim.PluginStatus().IsActive() || r.history()[0].Plan.Hints != nil {
		t.Error("undo left the entitlement or its hints, or the journal has hints")
	}
	r.apply(c)
	r.apply(c)
	if undo(); !r.isSteered() || r.sim.PluginStatus().IsActive() {
		t.Error("undo did not take back the hints alone")
	}
}

func TestCronSendsHintsAtTheStartAndWhenTheyAreLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newPluginRig(t)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { _ = r.startWriter("{cron: '@daily', timezone: UTC}", true, false).Run(ctx) }()
		for expected := 1; expected <= 2; expected++ {
			time.Sleep(10*time.Minute + time.Second)
			if synctest.Wait(); len(r.sent) != expected || r.sent[expected-1].GetTTL() < 11*time.Hour {
				t.Fatalf("got %+v, expected %d that last until midnight", r.sent, expected)
			}
			r.sim.SetHints(nil)
		}
	})
}

package controller

import (
	"context"
	"testing"

	"fairlead/internal/hints"
	"fairlead/internal/must"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
)

// writeEmptyState leaves the state file as a crash of the host can. The directory then vouches for nothing, and so
// needs no extra save before its first change of settings.
func (r *rig) writeEmptyState() {
	if err := r.Folder.Replace("state.json", nil); err != nil {
		r.t.Fatal(err)
	}
}

// inferringObserver shows a cluster as it looks to someone who cannot read its settings.
type inferringObserver struct {
	*rig
	plugin *hints.Status
}

func (o inferringObserver) Observe(ctx context.Context) (*snapshot.Snapshot, error) {
	snap, err := o.rig.Observe(ctx)
	snap.Settings, snap.Plugin, snap.Site.Inferred, snap.Site.ReadOnly = o.original, o.plugin, true, "the file is out of reach"
	return snap, err
}

func TestInferredSettingsProveNoRelease(t *testing.T) {
	plugin := &hints.Status{Version: hints.Version, State: hints.NoHints}
	for name, test := range map[string]struct {
		start    func(*rig) *Controller
		plugin   *hints.Status
		succeeds bool
	}{
		"steered by hints alone": {start: func(r *rig) *Controller { return r.start("") }, plugin: plugin, succeeds: true},
		"no plug-in":             {start: func(r *rig) *Controller { return r.start("") }},
		"settings were written": {plugin: plugin, start: func(r *rig) *Controller {
			c := r.start(entitled)
			r.apply(c)
			return c
		}},
		"settings were written and released": {plugin: plugin, succeeds: true, start: func(r *rig) *Controller {
			c := r.start(entitled)
			r.apply(c)
			must.Get(c.Release(r.t.Context()))
			return c
		}},
		"the state was emptied": {plugin: plugin, start: func(r *rig) *Controller { r.writeEmptyState(); return r.start("") }},
		"the state was lost": {plugin: plugin, start: func(r *rig) *Controller {
			c, session := New(Deps{}), must.Get(state.OpenForRelease(r, 1<<20))
			r.t.Cleanup(func() { _ = session.Close() })
			c.Steer(Authority{Writer: r, State: session, Command: "release"})
			return c
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c := test.start(r)
			c.observer = inferringObserver{r, test.plugin}
			if _, err := c.Release(t.Context()); !test.succeeds {
				wantError(t, err, "the file is out of reach")
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

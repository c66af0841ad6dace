package web

import (
	"context"
	"strings"
	"testing"
	"time"

	"fairlead/internal/controller"
	"fairlead/internal/hints"
	"fairlead/internal/must"
	"fairlead/internal/state"
)

// simulatedPlugin has the one call that a daemon on an interval makes before it stops.
type simulatedPlugin struct {
	controller.PluginClient
	rig *rig
}

func (p simulatedPlugin) PutHints(_ context.Context, h *hints.Hints, _ bool) (*hints.Status, error) {
	p.rig.sim.SetHints(h)
	return p.rig.sim.PluginStatus(), nil
}

func TestDashboardUnderThePlugin(t *testing.T) {
	cluster := opposite("root.a", "root.b")
	cluster.Plugin, cluster.Jobs[1].Stop = true, 5*time.Minute
	r := newRig(t, cluster, "")
	r.cycles(4)
	if s := get[summary](r, "summary"); s.Gain.Steered || !strings.Contains(s.Gain.Headline, "no hints in force") {
		t.Errorf("in a dry run: %+v", s)
	}
	session := must.Get(state.Open(r.dir, 1<<20))
	defer session.Close()
	r.daemon.Steer(controller.Authority{Writer: r, Plugin: simulatedPlugin{rig: r}, State: session, Command: "run"})
	r.cycles(12)
	s := get[summary](r, "summary")
	if !s.Gain.Steered || s.Gain.Plan != nil || s.Gain.Now.Attainment < 1.5*s.Gain.Before.Attainment || !strings.Contains(s.Plugin, "follows hints") {
		t.Errorf("under hints: %+v", s)
	}
	if plan := r.request("GET", "/api/v1/plan").Body.String(); !strings.Contains(plan, "renew the hints") || !strings.Contains(plan, "fits best") {
		t.Errorf("the plan is %s", plan)
	}
	if r.cycles(10); get[summary](r, "summary").Gain.Before != nil {
		t.Error("a measurement under another load is still used for comparison")
	}
}

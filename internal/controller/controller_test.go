package controller

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/folder"
	"fairlead/internal/hints"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func TestADryRunPlansAndChangesNothing(t *testing.T) {
	r := newRig(t)
	c := New(Deps{Observer: r, Config: parse(entitled)})
	r.cycles(c, 5)
	if plan := c.Status().Plan; plan.Verdict != planner.Steer {
		t.Errorf("the plan is to %s", plan.Verdict)
	}
	r.wantOriginal()
}

func TestSteeringIsJournalledAndReleasedOnStop(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled)
	r.beforeWrite = func(change.Step) error {
		if changes := r.history(); len(changes) == 0 || changes[len(changes)-1].Result() != journal.Unfinished {
			t.Error("a write came before its intent")
		}
		return nil
	}
	r.cycles(c, 10)
	if !r.isSteered() {
		t.Fatal("nothing was written")
	}
	if result := must.Get(c.Stop(t.Context())); len(result.Draining) > 0 {
		t.Errorf("still draining: %v", result.Draining)
	}
	r.wantOriginal()
	recorded := 0
	for _, c := range r.history() {
		recorded += len(c.Made())
	}
	if recorded != r.writes {
		t.Errorf("%d writes, and %d in the journal", r.writes, recorded)
	}
}

func TestNothingIsWrittenWhenValidationFails(t *testing.T) {
	r := newRig(t)
	r.refuseCheck = errors.New("illegal capacity")
	wantError(t, r.start(entitled).Cycle(t.Context()), "illegal capacity")
	if r.writes > 0 || r.history()[0].Result() != journal.Failed {
		t.Errorf("%d writes, result %s", r.writes, r.history()[0].Result())
	}
}

func TestWritesThatKeepFailingAreSpacedOut(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled)
	r.refuseCheck = errors.New("refused")
	for range 30 {
		wantError(t, c.Cycle(t.Context()), "")
	}
	if tries := len(r.history()); tries > 7 {
		t.Errorf("%d tries in 30 cycles", tries)
	}
}

func TestAFullDiskEndsInAReleaseAndSteeringResumes(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled)
	r.cycles(c, 1)
	r.diskFull = true
	before := r.writes
	c.SetConfig(parse("queues: {root.a: {entitlement: 90%}}\nguards: {cooldown: 0s}"))
	for range maxStrikes {
		wantError(t, c.Cycle(t.Context()), errUnrecorded)
	}
	if r.writes != before {
		t.Error("a change was made without a record")
	}
	r.retreats(c, func() { r.diskFull = false })
}

func TestPlanningThatKeepsFailingEndsInARelease(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled)
	r.cycles(c, 1)
	c.SetConfig(parse("queues: {root.a: {entitlement: 90%}, root.b: {exclude: true}}"))
	for range maxStrikes {
		wantError(t, c.Cycle(t.Context()), "add up to 140")
	}
	r.retreats(c, func() { c.SetConfig(parse(entitled)) })
}

// retreats wants the cluster released, with every cycle failing, and steered again once the fault is mended.
func (r *rig) retreats(c *Controller, mend func()) {
	r.t.Helper()
	for range retreatIntervals - 1 {
		wantError(r.t, c.Cycle(r.t.Context()), "keeping the cluster released")
	}
	r.wantOriginal()
	mend()
	r.cycles(c, 1)
	if queues.Owner(r.sim.Snapshot().Settings) == "" {
		r.t.Error("steering did not resume")
	}
}

func TestAnotherOwnerIsRefusedUntilTakenOver(t *testing.T) {
	r := newRig(t)
	first := r.start(entitled)
	r.cycles(first, 15)
	wantError(t, r.startIn(must.Get(folder.Local(t.TempDir())), "", false).Run(t.Context()), ErrNotOwner)

	second := r.startIn(must.Get(folder.Local(t.TempDir())), entitled, true)
	r.cycles(second, 1)
	wantError(t, first.Run(t.Context()), ErrNotOwner)
	_, err := first.Stop(t.Context())
	wantError(t, err, ErrNotOwner)

	stranger := New(Deps{Observer: r})
	stranger.Steer(Authority{Writer: r})
	must.Get(stranger.Release(t.Context()))
	r.wantOriginal()
}

func TestAReadOnlyClusterIsRefusedAtTheStart(t *testing.T) {
	for _, yaml := range []string{"", "cron: '@daily'"} {
		r := newRig(t)
		r.readOnly = "the store is a file"
		wantError(t, r.start(yaml).Run(t.Context()), "the store is a file")
		r.wantOriginal()
	}
}

func TestAFreezeStopsEveryWriteAndTheRelease(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled + `windows: [{name: audit, from: "12:05", to: "13:00", timezone: UTC, freeze: true, queues: {root.a: {entitlement: 90%}}}]`)
	r.cycles(c, 15)
	before := r.writes
	r.cycles(c, 10)
	_, err := c.Stop(t.Context())
	wantError(t, err, ErrFrozen)
	if verdict := c.Status().Plan.Verdict; before == 0 || r.writes != before || verdict != planner.Frozen {
		t.Errorf("%d writes before the freeze, %d in it, verdict %s", before, r.writes-before, verdict)
	}
}

func TestATakeOverWaitsForTheEndOfAFreeze(t *testing.T) {
	r := newRig(t)
	r.cycles(r.start(entitled), 15)
	before := r.writes
	const freeze = entitled + `windows: [{name: audit, from: "12:00", to: "12:10", timezone: UTC, freeze: true}]`
	second := r.startIn(must.Get(folder.Local(t.TempDir())), freeze, true)
	if r.cycles(second, 5); r.writes != before {
		t.Error("the owner's mark was written in a freeze")
	}
	if r.cycles(second, 20); !second.steering.State.Is(queues.Owner(r.sim.Snapshot().Settings)) {
		t.Error("the take-over never happened")
	}
}

func TestAStopBetweenStepsIsRecordedAndReleased(t *testing.T) {
	r := newRig(t)
	r.labelNodes()
	if err := r.sim.Apply(change.Step{AddLabels: []yarnclient.Label{{Name: queues.MixPrefix + "1"}}}); err != nil {
		t.Fatal(err)
	}
	c := r.start(entitled)
	ctx, stop := context.WithCancel(t.Context())
	r.beforeWrite = func(change.Step) error { stop(); return nil }
	if err := c.Run(ctx); err != nil {
		t.Fatal(err)
	}
	if got := r.history()[0].Outcome; got.Result != journal.Interrupted || got.Steps != 1 {
		t.Errorf("got %+v", got)
	}
	must.Get(c.Stop(t.Context()))
	r.wantOriginal()
}

func TestRunKeepsToItsSchedule(t *testing.T) {
	for yaml, want := range map[string][]string{
		"interval: 20m":                          {"00:00", "00:20", "00:40"},
		"{cron: '10,45 * * * *', timezone: UTC}": {"00:10", "00:45"},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			r.writeEmptyState()
			var saved []string
			r.onSave = func() { saved = append(saved, time.Now().UTC().Format("15:04")) }
			ctx, stop := context.WithTimeout(t.Context(), 59*time.Minute)
			defer stop()
			if err := r.start(yaml).Run(ctx); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, saved); diff != "" {
				t.Errorf("%s: %s", yaml, diff)
			}
		})
	}
}

func TestReadinessAndDocumentedMetrics(t *testing.T) {
	r := newRig(t)
	c := r.start(entitled)
	get := func(path string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		c.Routes().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return reply
	}
	if get("/healthz").Code != http.StatusOK || get("/readyz").Code != http.StatusServiceUnavailable {
		t.Error("before the first cycle, it must be healthy and not ready")
	}
	r.cycles(c, 1)
	body := get("/metrics").Body.String()
	if get("/readyz").Code != http.StatusOK || !strings.Contains(body, `fairlead_writes_total{kind="settings"} 1`) {
		t.Errorf("after a cycle: %s", body)
	}
	c.metrics.Planned(&planner.Plan{Plugin: &hints.Status{Version: hints.Version, State: hints.Active, Decisions: map[string]int64{"am": 3}}})
	if body += get("/metrics").Body.String(); !strings.Contains(body, `fairlead_plugin_decisions_total{reason="am"} 3`) {
		t.Errorf("with the plug-in: %s", body)
	}
	names := func(pattern, text string) (names []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	documented := names("(?m)^\\| `(fairlead_\\w+)", string(must.Get(os.ReadFile("../../docs/metrics.md"))))
	if diff := cmp.Diff(documented, names(`# TYPE (fairlead_\w+)`, body)); diff != "" {
		t.Error(diff)
	}
}

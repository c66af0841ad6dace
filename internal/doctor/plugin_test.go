package doctor

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"fairlead/config"
	"fairlead/internal/hints"
	"fairlead/internal/must"
	"fairlead/internal/simulator"
	"fairlead/queues"
)

func TestPluginFinding(t *testing.T) {
	configured := map[string]string{"yarn.http.rmwebapp.external.classes": "fairlead.yarn.HintsResource"}
	for _, test := range []struct {
		status   *hints.Status
		conf     map[string]string
		expected string
	}{
		{nil, nil, "note .*not installed.*GAIN.*plugin-config --hadoop 3.4.2"},
		{nil, configured, "warning .*is not served"},
		{&hints.Status{Version: 1, State: hints.NoHints, Build: "v2"}, configured, "note .*loaded and current.*no hints"},
		{&hints.Status{Version: 1, State: hints.Active, Build: "v1", Owner: "me"}, configured, `note .*version is "v1".*follows hints`},
		{&hints.Status{Version: 2, State: hints.NoHints}, configured, "warning .*weights.*version 2"},
		{&hints.Status{Version: 1, State: hints.Disabled, Cause: "NPE"}, configured, "warning .*disabled: NPE"},
		{&hints.Status{Version: 1, State: hints.Active, Errors: 2}, configured, "warning .*2 exceptions"},
		{&hints.Status{State: hints.Forbidden}, configured, "blocker .*refuses"},
	} {
		snap := healthy()
		snap.Plugin = test.status
		finding := ExaminePlugin(snap, test.conf, "v2", func() string { return "GAIN" })
		if actual := fmt.Sprintf("%s %s %s", finding.Severity, finding.Summary, finding.Fixes); !regexp.MustCompile(test.expected).MatchString(actual) {
			t.Errorf("got %q, expected %q", actual, test.expected)
		}
	}
}

func TestAReadOnlySchedulerFileDoesNotBlockHints(t *testing.T) {
	snap := healthy()
	snap.Site.Store, snap.Site.ReadOnly = "file", "the file is elsewhere"
	blockedWithout := !Examine(snap, nil).CanSteer
	if snap.Plugin = (&hints.Status{Version: hints.Version, State: hints.NoHints}); !blockedWithout || !Examine(snap, nil).CanSteer {
		t.Errorf("blocked without the plug-in: %v; with it: %+v", blockedWithout, Examine(snap, nil))
	}
}

func TestPredictedGainOnUnlikeNodes(t *testing.T) {
	cluster := must.Get(simulator.New(simulator.Config{
		Settings: simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.a", Weight: 1}, simulator.Weighted{Path: "root.b", Weight: 1}),
		Nodes:    []simulator.NodeGroup{{Count: 4, Size: size(48, 8)}, {Count: 4, Size: size(8, 48)}},
		Jobs:     []simulator.Job{simulator.Backlog("root.a", size(5, 1), 0, 0), simulator.Backlog("root.b", size(1, 5), 0, 0)},
	}))
	cluster.Advance(time.Minute)
	snap := cluster.Snapshot()
	text := PredictPluginGain(t.Context(), snap, config.Default())
	match := regexp.MustCompile(`^Predicted.*lowest queue share ([\d.]+)% without it and ([\d.]+)% with it`).FindStringSubmatch(text)
	if match == nil || must.Get(strconv.ParseFloat(match[2], 64)) < 1.2*must.Get(strconv.ParseFloat(match[1], 64)) {
		t.Errorf("got %q", text)
	}
	if snap.Apps = nil; !strings.HasPrefix(PredictPluginGain(t.Context(), snap, config.Default()), "No request is waiting") {
		t.Error("an idle cluster got a prediction")
	}
}

package web

import (
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"weak"

	"fairlead/internal/controller"
	"fairlead/internal/explain"
	"fairlead/internal/planner"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

func views() []string {
	return []string{"summary", "queues", "hints", "explain?subject=root", "timeline", "nodes", "plan", "policies", "history", "schedule"}
}

func TestGainTellsMeasuredFromPredicted(t *testing.T) {
	r := newRig(t, skewed(), "policy: residual")
	r.cycles(4)
	dry := get[summary](r, "summary")
	if g := dry.Gain; dry.Mode != "dry-run" || g.Steered || g.Before != nil || *g.Stock > 0.7 || *g.Plan < g.Now.Attainment+0.2 || !strings.Contains(g.Headline, "would lift") {
		t.Errorf("dry run: %+v", dry)
	}

	r.steer()
	r.cycles(20)
	g := get[summary](r, "summary").Gain
	if !g.Steered || g.Before.Cycles != 5 || math.Abs(g.Before.Attainment-dry.Gain.Now.Attainment) > 0.1 || g.Now.Attainment < 0.9 || *g.Stock > 0.7 {
		t.Errorf("steered: %s, before %+v, now %+v", g.Headline, g.Before, g.Now)
	}

	samples := get[struct{ Samples []sample }](r, "timeline").Samples
	changes := get[struct{ Changes []entry }](r, "history").Changes
	marked := slices.DeleteFunc(samples, func(s sample) bool { return s.Change == "" })
	if first := changes[len(changes)-1]; len(marked) != len(changes) || !marked[0].Time.Equal(first.Time) || marked[0].Change != first.Summary {
		t.Errorf("marks %+v, journal %+v", marked, changes)
	}
	if lines := get[struct{ Diff []string }](r, "history/1").Diff; !strings.Contains(strings.Join(lines, "\n"), "~ capacity: 25 -> ") {
		t.Errorf("diff: %q", lines)
	}

	status := r.daemon.Status()
	for range maxSamples {
		status.Plan = new(*status.Plan)
		status.Plan.Time = status.Plan.Time.Add(r.config.Interval)
		r.board.Watch(status)
	}
	if before := get[summary](r, "summary").Gain.Before; before != nil {
		t.Errorf("hours later it still compares with %+v", before)
	}
}

func TestHeadlineClaimsNoGainThatIsNotThere(t *testing.T) {
	for want, g := range map[string]gain{
		"below the 80%":      {Steered: true, Now: &reading{Attainment: 0.6}, Stock: new(0.8)},
		"about as it would":  {Steered: true, Now: &reading{Attainment: 0.81}, Stock: new(0.8)},
		"no change to offer": {Now: &reading{Attainment: 0.9}, Stock: new(0.5)},
	} {
		if got := g.headline(); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestHintsNameTheNodesThatSuitEachQueue(t *testing.T) {
	r := newRig(t, opposite("root.a", "root.b"), "")
	r.cycles(1)
	for queue, want := range map[string]string{"a": "48 GiB, 8 vcores", "root.b": "8 GiB, 48 vcores"} {
		hints := get[struct{ Hints []explain.Hint }](r, "hints?queue="+queue).Hints
		if len(hints) != 1 || hints[0].Shapes[0].Shape != want || hints[0].Shapes[0].Fraction < 0.9 {
			t.Errorf("%s: %+v", queue, hints)
		}
	}
}

func TestStrandedIsWhatNoWaitingContainerFits(t *testing.T) {
	size := simulator.Size
	node := func(id, label string, used yarnclient.Resources) yarnclient.Node {
		return yarnclient.Node{ID: id, Label: label, State: yarnclient.Running, Total: size(8, 32), Used: used}
	}
	snap := &snapshot.Snapshot{
		Site:   snapshot.Site{MinAllocation: size(1, 1)},
		Labels: []yarnclient.Label{{Name: "own", Exclusive: true}, {Name: "lent"}},
		Apps:   []yarnclient.App{{Requests: []yarnclient.Request{{Size: size(2, 8), Count: 1}, {Size: size(1, 99), Count: 1}}}},
		Nodes: []yarnclient.Node{
			node("no cores", "", size(8, 8)), node("a sliver", "", size(2, 28)), node("room", "", size(2, 8)), node("full", "", size(8, 32)),
			node("lent sliver", "lent", size(2, 28)), node("unwanted sliver", "own", size(2, 28)), {ID: "lost", State: "LOST"},
		},
	}
	got := mapNodes(snap)
	var stranded []string
	for _, group := range got.Groups {
		for _, cell := range group.Nodes {
			if cell.Stranded {
				stranded = append(stranded, cell.ID)
			}
		}
	}
	if !slices.Equal(stranded, []string{"no cores", "a sliver", "lent sliver"}) || !slices.Equal(got.Groups[0].Stranded, []float64{28 << 10, 6}) || got.Unavailable != 1 {
		t.Errorf("stranded %q, first group %+v", stranded, got.Groups[0])
	}
}

func TestEveryViewCopesWithAnEmptyCluster(t *testing.T) {
	cluster := opposite("root.a")
	cluster.Jobs = nil
	r := newRig(t, cluster, "")
	for _, nodes := range []int{20, 0} {
		want := map[int]string{20: "nothing to gain", 0: "no node is taking containers"}[nodes]
		r.tamper = func(s *snapshot.Snapshot) error { s.Nodes = s.Nodes[:nodes]; return nil }
		r.cycles(1)
		for _, view := range views() {
			get[object](r, view)
		}
		if g := get[summary](r, "summary").Gain; g.Now != nil || !strings.Contains(g.Headline, want) {
			t.Errorf("%d nodes: %+v", nodes, g)
		}
	}
}

func TestAFailedCycleKeepsTheFiguresAndHidesTheCause(t *testing.T) {
	r := newRig(t, opposite("root.a", "root.b"), "")
	if code := r.request(http.MethodGet, "/api/v1/queues").Code; code != http.StatusServiceUnavailable || get[summary](r, "summary").Mode != "starting" {
		t.Errorf("before the first cycle: status %d", code)
	}
	r.cycles(1)
	r.tamper = func(*snapshot.Snapshot) error { return errors.New("hunter2") }
	if err := r.daemon.Cycle(t.Context()); err == nil {
		t.Fatal("the cycle did not fail")
	}
	body := r.request(http.MethodGet, "/api/v1/summary").Body.String()
	if s := get[summary](r, "summary"); !s.Failed || s.Gain.Now.Cycles != 1 || strings.Contains(body, "hunter2") {
		t.Error(body)
	}
}

func TestItIsReadOnlyAndRefusesClearly(t *testing.T) {
	r := newRig(t, opposite("root.x.a", "root.y.a"), "")
	r.cycles(1)
	for request, want := range map[string]int{
		"GET /": 200, "GET /assets/app.js": 200, "GET /assets/": 404, "POST /api/v1/plan": 405, "DELETE /": 405,
		"GET /api/v1/explain?subject=z": 404, "GET /api/v1/explain?subject=a": 400, "GET /api/v1/hints?queue=z": 404, "GET /api/v1/history/x": 404,
	} {
		method, path, _ := strings.Cut(request, " ")
		reply := r.request(method, path)
		if reply.Code != want || want == 200 && reply.Header().Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%s: status %d, headers %v", request, reply.Code, reply.Header())
		}
	}
}

func TestOnlyLocalNames(t *testing.T) {
	handler := OnlyLocalNames(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), "edge1")
	for host, allowed := range map[string]bool{
		"localhost:9464": true, "LOCALHOST": true, "127.0.0.1:9464": true, "[::1]:9464": true, "edge1:9464": true,
		"example.com:9464": false, "localhost.example.com": false, "127.0.0.1.example.com": false, "192.0.2.1": false,
	} {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.Host = host
		if handler.ServeHTTP(reply, request); (reply.Code == http.StatusOK) != allowed {
			t.Errorf("%s: status %d", host, reply.Code)
		}
	}
}

func TestOnlyTheLatestSnapshotIsHeld(t *testing.T) {
	r := newRig(t, opposite("root.a", "root.b"), "")
	r.steer()
	r.cycles(1)
	old := weak.Make(r.daemon.Status().Snapshot)
	for _, view := range views() {
		get[object](r, view)
	}
	r.cycles(1)
	if runtime.GC(); old.Value() != nil {
		t.Error("the snapshot of an earlier cycle is still reachable")
	}
	runtime.KeepAlive(r)
}

func TestTimelineIsBounded(t *testing.T) {
	for busy, want := range map[int]int{1: maxSamples, 50_000: maxPoints / 50_000} {
		plan := &planner.Plan{Queues: slices.Repeat([]planner.QueuePlan{{Name: "root.a", Target: 0.1}}, busy)}
		var line timeline
		for range want + 2 {
			line = line.with(controller.Status{Decision: controller.Decision{Snapshot: &snapshot.Snapshot{}, Plan: plan}})
		}
		if len(line.samples) != want {
			t.Errorf("%d busy queues: %d samples, want %d", busy, len(line.samples), want)
		}
	}
}

// With -race, this also shows that requests share nothing writable with the daemon.
func TestRequestsRunBesideCycles(t *testing.T) {
	r := newRig(t, opposite("root.a", "root.b"), "")
	r.steer()
	r.cycles(1)
	var readers sync.WaitGroup
	for _, view := range append(views(), "explain?subject=a", "explain?subject=b") {
		readers.Go(func() {
			for range 20 {
				if reply := r.request(http.MethodGet, "/api/v1/"+view); reply.Code != http.StatusOK {
					t.Errorf("%s: %s", view, reply.Body)
				}
			}
		})
	}
	r.cycles(5)
	readers.Wait()
}

func TestTheManualListsEveryView(t *testing.T) {
	manual, err := os.ReadFile("../../docs/dashboard.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, view := range views() {
		if name, _, _ := strings.Cut(view, "?"); !regexp.MustCompile("(?m)^\\| `" + name + "\\b").Match(manual) {
			t.Errorf("%s is not documented", name)
		}
	}
}

package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"fairlead/config"
	"fairlead/internal/change"
	"fairlead/internal/controller"
	"fairlead/internal/folder"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/queues"
)

// rig is the real daemon and dashboard on a simulated cluster.
type rig struct {
	tb     testing.TB
	sim    *simulator.Cluster
	config *config.Config
	daemon *controller.Controller
	board  *Dashboard
	mux    *http.ServeMux
	dir    folder.Folder
	// tamper may change each snapshot, or fail in its place.
	tamper func(*snapshot.Snapshot) error
}

// opposite has two kinds of node, and queues that want them in turn. The stock scheduler does badly on it.
func opposite(paths ...string) simulator.Config {
	cfg := simulator.Config{
		Nodes: []simulator.NodeGroup{{Name: "fat", Count: 10, Size: simulator.Size(8, 48)}, {Name: "fast", Count: 10, Size: simulator.Size(48, 8)}},
		Start: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC), Seed: 1,
	}
	var list []simulator.Weighted
	for i, path := range paths {
		list = append(list, simulator.Weighted{Path: path, Weight: 1})
		cfg.Jobs = append(cfg.Jobs, simulator.Backlog(path, simulator.Size(1+4*int64(i%2), 5-4*int64(i%2)), 0, 0))
	}
	cfg.Settings = simulator.Elastic(queues.Capacity, list...)
	return cfg
}

// skewed has like nodes and unlike demands, so that residual sharing needs weights.
func skewed() simulator.Config {
	cfg := opposite("root.a", "root.b", "root.c", "root.d")
	cfg.Nodes, cfg.Heartbeat = []simulator.NodeGroup{{Name: "even", Count: 5, Size: simulator.Size(220, 440)}}, 100*time.Millisecond
	for i, parallel := range []int{220, 110, 5, 5} {
		cfg.Jobs[i].Tasks[0].Size, cfg.Jobs[i].Tasks[0].Parallel = simulator.Size(5, 10), parallel
	}
	return cfg
}

// large has 12,000 nodes of ten shapes, and 1,000 busy queues in 25 departments.
func large() simulator.Config {
	rng := rand.New(rand.NewPCG(3, 4))
	cfg := simulator.Config{Seed: 1}
	for i := range int64(10) {
		cfg.Nodes = append(cfg.Nodes, simulator.NodeGroup{Name: fmt.Sprint("rack", i), Count: 1200, Size: simulator.Size(16*(1+i%4), 64*(1+i/2))})
	}
	var list []simulator.Weighted
	for i := range 1000 {
		list = append(list, simulator.Weighted{Path: fmt.Sprintf("root.dept%d.team%d", i/40, i), Weight: float64(1 + rng.IntN(4))})
		cfg.Jobs = append(cfg.Jobs, simulator.Backlog(list[i].Path, simulator.Size(1+rng.Int64N(8), 1+rng.Int64N(32)), 0, 0))
	}
	cfg.Settings = simulator.Elastic(queues.Capacity, list...)
	return cfg
}

func newRig(tb testing.TB, cluster simulator.Config, yaml string) *rig {
	tb.Helper()
	r := &rig{tb: tb, tamper: func(*snapshot.Snapshot) error { return nil }}
	var err error
	r.sim, err = simulator.New(cluster)
	r.check(err)
	r.config, err = config.Parse("fairlead.yaml", []byte(yaml))
	r.check(err)
	r.dir, err = state.Locate(tb.TempDir(), nil)
	r.check(err)
	r.board = New(Options{Version: "test", Folder: func() (folder.Folder, error) { return r.dir, nil }, Log: hclog.NewNullLogger()})
	r.daemon = controller.New(controller.Deps{Observer: r, Config: r.config, Watch: r.board.Watch})
	r.mux = r.board.AddTo(r.daemon.Routes())
	return r
}

func (r *rig) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

func (r *rig) Observe(context.Context) (*snapshot.Snapshot, error) {
	snap := r.sim.Snapshot()
	return snap, r.tamper(snap)
}

func (r *rig) Check(context.Context, []change.Step) error { return nil }

func (r *rig) Write(_ context.Context, step change.Step) error { return r.sim.Apply(step) }

func (r *rig) steer() {
	session, err := state.Open(r.dir, 1<<25)
	r.check(err)
	r.tb.Cleanup(func() { r.check(session.Close()) })
	r.daemon.Steer(controller.Authority{Writer: r, State: session, Command: "run"})
}

func (r *rig) cycles(n int) {
	r.tb.Helper()
	for range n {
		r.sim.Advance(r.config.Interval)
		r.check(r.daemon.Cycle(r.tb.Context()))
	}
}

func (r *rig) request(method, path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	r.mux.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
	return reply
}

func get[T any](r *rig, path string) (value T) {
	r.tb.Helper()
	reply := r.request(http.MethodGet, "/api/v1/"+path)
	body, _ := io.ReadAll(reply.Body)
	if err := json.Unmarshal(body, &value); err != nil || reply.Code != http.StatusOK {
		r.tb.Fatalf("%s: status %d, error %v: %s", path, reply.Code, err, body)
	}
	return value
}

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/planner"
	"fairlead/internal/testbed"
)

// jobPatience allows for a JVM for each master on a machine with two busy cores.
const jobPatience = 4 * time.Minute

// TestMiniCluster is the main end-to-end test. On the mini cluster, or the one at
// FAIRLEAD_RM, real jobs run before, during and after steering.
func TestMiniCluster(t *testing.T) {
	m := &miniCluster{t: t, Cluster: startMiniCluster(t)}
	m.config = filepath.Join(t.TempDir(), "fairlead.yaml")
	noError(t, os.WriteFile(m.config, []byte("queues: {root.etl: {entitlement: 70%}}"), 0o600))
	m.labelOneNode()
	operators := m.state()

	m.submit("etl", 40)
	m.submit("ml", 80)
	noError(t, m.await("both jobs have a backlog", func(apps []liveApp) bool {
		return len(apps) == 2 && apps[0].backlogged() && apps[1].backlogged()
	}))
	m.checkPlanOnlyReads()
	m.checkState("plan", operators)

	daemon := launch(t, "run", "--apply", "--rm", m.URL, "--interval", "1s", "--config", m.config)
	daemon.says("root.etl is entitled to 70.0% and guaranteed 45.0%")
	if capacity := m.state().Settings[testbed.CapacityPrefix+"root.etl.capacity"]; sure(strconv.ParseFloat(capacity, 64))(t) < 55 {
		t.Errorf("root.etl has capacity %s under the daemon", capacity)
	}
	if steered := m.state(); !maps.Equal(steered.Nodes, operators.Nodes) || !slices.Equal(steered.Labels, operators.Labels) {
		t.Errorf("the labels have changed: %v on %v", steered.Labels, steered.Nodes)
	}
	m.submit("adhoc", 2)

	daemon.stop(syscall.SIGUSR1)
	runFairlead(t, "release", "--yes", "--rm", m.URL)
	m.checkState("release", operators)

	m.submit("etl", 2)
	m.submit("ml", 2)
	ctx, cancel := context.WithTimeout(t.Context(), jobPatience)
	defer cancel()
	for _, id := range m.jobs {
		noError(t, m.WaitJob(ctx, id))
	}
}

func startMiniCluster(t *testing.T) *testbed.Cluster {
	rm := os.Getenv("FAIRLEAD_RM")
	if rm == "" {
		return startCluster(t, testbed.Mini())
	}
	skipIfShort(t)
	cluster := sure(testbed.Attach(t.Context(), rm, t.Output()))(t)
	t.Cleanup(cluster.Close)
	eventually(t, jobPatience, func() error {
		nodes, err := cluster.NodeLabels(t.Context())
		if want := len(testbed.Mini().NodeManagers); err == nil && len(nodes) != want {
			return fmt.Errorf("%s has %d nodes, and the mini cluster has %d", rm, len(nodes), want)
		}
		return err
	})
	return cluster
}

type miniCluster struct {
	*testbed.Cluster
	t      *testing.T
	config string
	jobs   []string
}

// labelOneNode gives the operator a partition, which fairlead must leave alone.
func (m *miniCluster) labelOneNode() {
	node := slices.Min(slices.Collect(maps.Keys(sure(m.NodeLabels(m.t.Context()))(m.t))))
	post := func(path string, body any) {
		noError(m.t, m.Send(context.WithoutCancel(m.t.Context()), http.MethodPost, path, body, nil))
	}
	post("/add-node-labels", `{"nodeLabelInfo": [{"name": "ops", "exclusivity": true}]}`)
	post("/nodes/"+node+"/replace-labels?labels=ops", nil)
	m.t.Cleanup(func() { post("/remove-node-labels?labels=ops", nil) })
	eventually(m.t, patience, func() error {
		if label := m.state().Nodes[node]; label != "ops" {
			return fmt.Errorf("%s has the label %q", node, label)
		}
		return nil
	})
}

func (m *miniCluster) submit(queue string, containers int) {
	size := map[string]testbed.Size{"etl": gib(1, 5), "ml": gib(5, 1)}[queue]
	job := testbed.Job{Queue: queue, Command: "sleep 3", Containers: containers, Container: size}
	m.jobs = append(m.jobs, sure(m.SubmitJob(m.t.Context(), job))(m.t))
}

// operatorState is everything that fairlead can write.
type operatorState struct {
	Settings testbed.Properties
	Nodes    map[string]string
	Labels   []string
}

func (m *miniCluster) state() operatorState {
	ctx := m.t.Context()
	var labels json.RawMessage
	noError(m.t, m.Get(ctx, "/get-node-labels", &labels))
	return operatorState{
		Settings: sure(m.SchedulerConf(ctx))(m.t),
		Nodes:    sure(m.NodeLabels(ctx))(m.t),
		// The shape of this reply varies with the version and the number of labels.
		Labels: regexp.MustCompile(`"name":"[^"]*"`).FindAllString(string(labels), -1),
	}
}

func (m *miniCluster) checkState(after string, want operatorState) {
	if diff := cmp.Diff(want, m.state()); diff != "" {
		m.t.Fatalf("after %s, the cluster is not as the operator set it (-want +got):\n%s", after, diff)
	}
}

func (m *miniCluster) checkPlanOnlyReads() {
	t := m.t
	proxy, state := startFaultyProxy(t, m.URL), t.TempDir()
	others := proxy.inject(func(r *http.Request) bool { return r.Method != http.MethodGet }, failWith(http.StatusForbidden))
	eventually(t, patience, func() error {
		var plan planner.Plan
		if runFairleadJSON(t, &plan, "plan", "--follow", "--rm", proxy.URL, "--state", state, "--config", m.config); len(plan.Steps) == 0 {
			return fmt.Errorf("the plan has no steps: %s %q", plan.Reason, plan.Notes)
		}
		return nil
	})
	if others.Load() > 0 {
		t.Errorf("plan sent %d requests other than GET", others.Load())
	}
	if files := sure(os.ReadDir(state))(t); len(files) > 0 {
		t.Errorf("plan wrote %v", files)
	}
}

type liveApp struct {
	ID, Queue         string
	RunningContainers int
	ResourceRequests  []pendingRequest
}

func (a liveApp) backlogged() bool {
	return a.RunningContainers > 0 && slices.ContainsFunc(a.ResourceRequests, func(r pendingRequest) bool { return r.NumContainers > 0 })
}

type pendingRequest struct{ NumContainers int }

func (m *miniCluster) liveApps() []liveApp {
	var reply struct{ Apps struct{ App []liveApp } }
	noError(m.t, m.Get(m.t.Context(), "/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", &reply))
	return reply.Apps.App
}

// await returns an error if the jobs end first.
func (m *miniCluster) await(what string, holds func([]liveApp) bool) (ended error) {
	m.t.Helper()
	began := time.Now()
	eventually(m.t, jobPatience, func() error {
		switch apps := m.liveApps(); {
		case len(apps) == 0:
			ended = fmt.Errorf("every job ended before %s", what)
		case !holds(apps):
			return fmt.Errorf("still waiting until %s: %+v", what, apps)
		}
		return nil
	})
	m.t.Logf("%s: %.0f s", what, time.Since(began).Seconds())
	return ended
}

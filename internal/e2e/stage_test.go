package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"fairlead/internal/connect"
	"fairlead/internal/snapshot"
	"fairlead/internal/store"
	"fairlead/internal/testbed"
	"fairlead/queues"
)

func gib(vcores, memory int) testbed.Size {
	return testbed.Size{VCores: vcores, MemoryMB: memory << 10}
}

// oppositeNodes are rich in memory or in cores.
func oppositeNodes(each int) []testbed.Nodes {
	return []testbed.Nodes{{Count: each, Size: gib(8, 48)}, {Count: each, Size: gib(48, 8)}}
}

// likeNodes each hold eight tasks of taskSize exactly, so that weights alone can reach any target.
func likeNodes(count int) testbed.Nodes { return testbed.Nodes{Count: count, Size: gib(8, 16)} }

func taskSize() testbed.Size { return gib(1, 2) }

// stage is a cluster behind a proxy, shared by scenes that each leave it as they found it.
type stage struct {
	*testbed.Cluster
	load  *testbed.Load
	proxy *faultyProxy
	// The product's own clients, for tests that look beneath the command.
	clients  *connect.Cluster
	store    *store.Store
	observer *snapshot.Observer
	// The daemon's interval and the mean task are short, so that a scene takes seconds.
	interval, task time.Duration
}

func newStage(t *testing.T, interval time.Duration, options testbed.Options) *stage {
	t.Helper()
	options.NodeLabels = options.Scheduler != testbed.Fair
	cluster := startCluster(t, options)
	st := &stage{Cluster: cluster, load: sure(cluster.Load())(t), proxy: startFaultyProxy(t, cluster.URL), interval: interval, task: 2 * interval}
	st.clients, _ = connectTo(t, connect.Options{HadoopConf: st.ConfDir})
	st.store = store.New(st.clients, store.Options{RefreshCommand: st.RefreshCommand()})
	st.observer = snapshot.NewObserver(st.clients.RM, st.store, time.Now)
	return st
}

func connectTo(t *testing.T, options connect.Options) (*connect.Cluster, *snapshot.Observer) {
	t.Helper()
	clients := sure(connect.Open(options))(t)
	t.Cleanup(func() { noError(t, clients.Close()) })
	return clients, snapshot.NewObserver(clients.RM, store.New(clients, store.Options{}), time.Now)
}

// addNodes returns once the scheduler, which hears of a node after it has registered, counts them all.
func (st *stage) addNodes(t *testing.T, nodes ...testbed.Nodes) []string {
	t.Helper()
	memory := func() float64 {
		var reply struct{ ClusterMetrics struct{ TotalMB float64 } }
		noError(t, st.Get(t.Context(), "/metrics", &reply))
		return reply.ClusterMetrics.TotalMB
	}
	want := memory() + testbed.Total(nodes...)[testbed.MemoryMB]
	ids := sure(st.load.AddNodes(t.Context(), nodes...))(t)
	until(t, "the scheduler has the nodes", func() bool { return memory() >= want })
	return ids
}

// observeUntil returns the first snapshot that meets a condition.
func (st *stage) observeUntil(t *testing.T, what string, met func(*snapshot.Snapshot) bool) (snap *snapshot.Snapshot) {
	t.Helper()
	eventually(t, patience, func() (err error) {
		if snap, err = st.observer.Observe(t.Context()); err == nil && !met(snap) {
			err = fmt.Errorf("no sign of %s in %+v", what, snap.Apps)
		}
		return err
	})
	return snap
}

// play runs a scene through the proxy. Whatever it did, the configuration must then be valid, a release without the state folder
// must restore the operator's settings, and every application must still get work done.
func (st *stage) play(t *testing.T, name string, script func(*scene)) {
	t.Run(name, func(t *testing.T) {
		s := st.newScene(t, "--rm", st.proxy.URL)
		s.operators = s.conf()
		t.Cleanup(s.tidy)
		script(s)
		s.proxy.heal()
		s.checkValid()
		launch(t, "release", "--yes", "--rm", s.URL, "--state", t.TempDir()).exits(0, "operator's own settings")
		s.checkReleased()
		s.checkProgress()
	})
}

// capacityKeys reads "KEY=VALUE; ..." over settings that let every queue use the whole cluster.
func capacityKeys(text string, leaves ...string) testbed.Properties {
	p := testbed.Properties{
		queues.CapacityPrefix + "resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		queues.CapacityPrefix + "node-locality-delay": "0",
	}
	for _, leaf := range leaves {
		p[queues.CapacityPrefix+leaf+".user-limit-factor"] = "1000"
	}
	maps.Copy(p, parseKeys(text))
	return p
}

func parseKeys(text string) testbed.Properties {
	p := testbed.Properties{}
	for pair := range strings.SplitSeq(text, "; ") {
		key, value, _ := strings.Cut(pair, "=")
		p[queues.CapacityPrefix+key] = value
	}
	return p
}

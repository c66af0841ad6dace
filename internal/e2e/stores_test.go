package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/internal/testbed"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// TestStoresAndModes pairs each store with a way of writing capacities, so that five clusters cover both.
func TestStoresAndModes(t *testing.T) {
	const (
		flat    = "root.queues=m,a,b,c,idle; "
		percent = flat + "root.m.capacity=22.50; root.a.capacity=22.5; root.b.capacity=22.5; root.c.capacity=22.5; root.idle.capacity=10"
		quarter = "[memory=200Gi,vcores=100]"
	)
	top := []string{"root.m", "root.a", "root.b", "root.c"}
	for _, test := range []struct {
		name, since, keys string
		store             testbed.Store
		busy              []string
		more              func(*scene)
	}{
		{name: "percentages and an operator's partition", store: testbed.StoreFile, busy: top, more: checkFileStore,
			keys: percent + "; root.accessible-node-labels.gpu.capacity=100; root.a.accessible-node-labels.gpu.capacity=50; root.b.accessible-node-labels.gpu.capacity=50"},
		{name: "legacy auto-created leaves", since: "3.1", store: testbed.StoreMemory, busy: []string{"root.m", "root.a", "root.b", "root.c.tester"}, more: checkRefusal,
			keys: percent + "; root.c.auto-create-child-queue.enabled=true; root.c.leaf-queue-template.capacity=100; " +
				"root.c.leaf-queue-template.user-limit-factor=1000; queue-mappings=u:%user:c.%user"},
		{name: "absolute resources", since: "3.3", store: testbed.StoreLevelDB, busy: []string{"root.m", "root.p.a", "root.p.b", "root.c"},
			keys: "root.queues=m,p,c,idle; root.p.queues=a,b; root.p.capacity=[memory=409600,vcores=200]; root.idle.capacity=[memory=40960,vcores=20]; " +
				"root.m.capacity=" + quarter + "; root.c.capacity=" + quarter + "; root.p.a.capacity=" + quarter + "; root.p.b.capacity=" + quarter},
		{name: "weights and flexible auto-created leaves", since: "3.4", store: testbed.StoreZK, busy: []string{"root.p.m", "root.p.a", "root.b", "root.c"},
			keys: "root.queues=p,b,c,idle; root.p.capacity=4w; root.b.capacity=2.0w; root.c.capacity=2w; root.idle.capacity=1w; " +
				"root.p.auto-queue-creation-v2.enabled=true; root.p.auto-queue-creation-v2.template.capacity=3w"},
		{name: "mixed modes and vectors", since: "3.4", store: testbed.StoreFS, busy: top,
			keys: flat + "legacy-queue-mode.enabled=false; root.m.capacity=" + quarter + "; root.a.capacity=30; root.b.capacity=2w; " +
				"root.c.capacity=[memory=2w,vcores=30%]; root.idle.capacity=1w"},
	} {
		t.Run(string(test.store)+"/"+test.name, func(t *testing.T) {
			if test.store == testbed.StoreFS && hadoopVersion() < "3" {
				t.Skip("Hadoop 2 has no fs store")
			}
			keys := capacityKeys(test.keys, "root.m", "root.a", "root.b", "root.c", "root.p.a", "root.p.b")
			if hadoopVersion() < test.since {
				t.Logf("Hadoop %s lacks this mode, so the store is tried with percentages", hadoopVersion())
				keys, test.busy = capacityKeys(percent, top...), top
			}
			s := onHost(t, testbed.Options{Store: test.store, SchedulerFile: keys.XML()})
			s.contendOnEvenNodes(20, submittedAs(test.busy)...)
			checkSteerAndRelease(s, test.busy[0])
			checkNewPartition(s, test.busy[0], test.busy[1])
			if test.more != nil {
				test.more(s)
			}
		})
	}
}

// onHost is a scene on the ResourceManager's own host, where its files are.
func onHost(t *testing.T, options testbed.Options) *scene {
	t.Helper()
	st := newStage(t, time.Second, options)
	s := st.newScene(t, "--hadoop-conf", st.ConfDir)
	s.configure(fmt.Sprintf("{policy: pf, scheduler: {refresh_command: %s}}", sure(json.Marshal(st.RefreshCommand()))(t)))
	return s
}

// evenNodes suit neither of the shapes that contendOnEvenNodes gives its queues, so weights matter.
func evenNodes() testbed.Nodes { return testbed.Nodes{Count: 10, Size: gib(44, 88)} }

// contendOnEvenNodes backlogs the first queue with tasks heavy in memory, and the others with tasks heavy in cores.
func (s *scene) contendOnEvenNodes(heavyGiB int, paths ...string) {
	s.addNodes(s.t, evenNodes())
	s.start(paths[0], testbed.Tasks{Size: gib(1, heavyGiB)})
	for _, path := range paths[1:] {
		s.start(path, testbed.Tasks{Size: gib(5, 1)})
	}
	s.checkProgress()
}

// tree reads the cluster's queues, once Hadoop guarantees each what fairlead believes it does.
func (s *scene) tree() (tree *queues.Tree, snap *snapshot.Snapshot) {
	s.t.Helper()
	eventually(s.t, patience, func() (err error) {
		if snap = sure(s.observer.Observe(s.t.Context()))(s.t); snap.Site.ReadOnly != "" {
			s.t.Fatal(snap.Site.ReadOnly)
		}
		sizes := map[string]yarnclient.Resources{}
		for _, node := range snap.Nodes {
			sizes[node.Label] = sizes[node.Label].Plus(node.Total)
		}
		tree = sure(queues.NewTree(snap.Scheduler, snap.Settings, queues.Cluster{Version: snap.Info.Version, Live: snap.Queues, Partitions: sizes}))(s.t)
		for _, live := range snap.Queues {
			for _, usage := range live.Partitions {
				size := float64(sizes[usage.Partition].MemoryMB)
				want := size * tree.Get(live.Path).GuaranteeOf(usage.Partition, yarnclient.Memory)
				if got := float64(usage.Guaranteed.MemoryMB); size > 0 && math.Abs(got-want) > size/1000 {
					err = fmt.Errorf("the scheduler guarantees %s %v MB of %q, and fairlead believes %.0f", live.Path, got, usage.Partition, want)
				}
			}
		}
		return err
	})
	return tree, snap
}

// submittedAs names queues as a submitter must: "default" leaves it to the mappings, and Hadoop 2 takes no paths.
func submittedAs(paths []string) []string {
	names := append([]string(nil), paths...)
	for i, path := range paths {
		if strings.HasSuffix(path, testbed.DefaultUser) {
			names[i] = "default"
		} else if hadoopVersion() < "3" {
			names[i] = path[strings.LastIndexByte(path, '.')+1:]
		}
	}
	return names
}

func checkSteerAndRelease(s *scene, heavy string) {
	t := s.t
	stock, before := s.tree()
	file := sure(os.ReadFile(s.SchedulerFile))(t)
	stored, _ := s.SchedulerConf(t.Context()) // The file store has none to show.
	s.apply("--yes").exits(0, "Applied")
	steered, during := s.tree()
	if was, now := stock.Get(heavy).Guarantee(""), steered.Get(heavy).Guarantee(""); math.Abs(now-was) < 0.02 {
		t.Errorf("%s was guaranteed %.3f and is now guaranteed %.3f", heavy, was, now)
	}
	if was, now := stock.Get("root.idle").Guarantee(""), steered.Get("root.idle").Guarantee(""); math.Abs(now-was) > 1e-3 {
		t.Errorf("the idle queue's guarantee went from %.4f to %.4f", was, now)
	}
	t.Logf("steered with %v", queues.Steered(during.Settings))
	s.fairlead("release", "--yes").exits(0, "")
	_, after := s.tree()
	storedAfter, _ := s.SchedulerConf(t.Context())
	if diff := cmp.Diff([]any{before.Settings, stored}, []any{after.Settings, storedAfter}); diff != "" {
		t.Errorf("release left: %s", diff)
	}
	if diff := cmp.Diff(string(file), string(sure(os.ReadFile(s.SchedulerFile))(t))); diff != "" {
		t.Errorf("the file differs: %s", diff)
	}
}

// checkNewPartition divides a new label two to one between two leaves, in whatever mode the cluster uses.
func checkNewPartition(s *scene, first, second string) {
	const label = "ssd"
	t, ctx := s.t, s.t.Context()
	tree, snap := s.tree()
	want := map[string]float64{}
	for path, share := range map[string]float64{first: 2.0 / 3, second: 1.0 / 3} {
		for q := tree.Get(path); q != nil; q = q.Parent {
			want[q.Path] += share
		}
	}
	overlay := queues.Overlay{}
	for _, parent := range tree.All() {
		fractions := map[string]float64{}
		for _, child := range parent.Children {
			if want[child.Path] > 0 {
				fractions[child.Path] = want[child.Path] / want[parent.Path]
			}
		}
		noError(t, tree.Divide(overlay, parent, label, fractions))
	}
	changes := sure(queues.Reconcile(queues.Capacity, snap.Settings, overlay, "test"))(t)
	noError(t, s.clients.RM.AddLabels(ctx, []yarnclient.Label{{Name: label}}))
	noError(t, s.clients.RM.MoveNodes(ctx, map[string]string{snap.Nodes[0].ID: label}))
	noError(t, s.store.Write(ctx, changes))
	if tree, _ = s.tree(); math.Abs(tree.Get(first).Guarantee(label)-want[first]) > 0.01 {
		t.Errorf("%s has %.3f of the new partition, with %v", first, tree.Get(first).Guarantee(label), overlay)
	}
	noError(t, s.store.Write(ctx, queues.Invert(changes)))
	noError(t, s.clients.RM.MoveNodes(ctx, map[string]string{snap.Nodes[0].ID: ""}))
}

// checkRefusal has Hadoop refuse a batch that fairlead's own checks pass.
func checkRefusal(s *scene) {
	t := s.t
	_, before := s.tree()
	changes := []queues.Change{
		{Queue: "root.a", Property: "capacity", Old: "22.5", New: "32.5"},
		{Queue: "root.b", Property: "capacity", Old: "22.5", New: "12.5"},
		{Queue: "root.idle", Property: "maximum-allocation-mb", New: "2048"}, // It may never be lowered.
	}
	file := sure(os.ReadFile(s.SchedulerFile))(t)
	err := s.store.Write(t.Context(), changes)
	if err == nil || !strings.Contains(err.Error(), "can not be decreased") || strings.Contains(err.Error(), "still be in place") {
		t.Errorf("lowering the maximum allocation gave %v", err)
	}
	_, after := s.tree()
	if diff := cmp.Diff([]any{before.Settings, file}, []any{after.Settings, sure(os.ReadFile(s.SchedulerFile))(t)}); diff != "" {
		t.Errorf("a refused write left: %s", diff)
	}
}

func checkFileStore(s *scene) {
	t, ctx := s.t, s.t.Context()
	checkRefusal(s)
	checkPlanWithoutTheFile(s, s.plan("plan"))

	// Only the contended default partition has anything to gain, so the operator's label must stay as it is.
	noError(t, s.clients.RM.AddLabels(ctx, []yarnclient.Label{{Name: "gpu", Exclusive: true}}))
	node := s.addNodes(t, testbed.Nodes{Size: evenNodes().Size})[0]
	noError(t, s.clients.RM.MoveNodes(ctx, map[string]string{node: "gpu"}))
	s.apply("--yes").exits(0, "Applied")
	if tree, _ := s.tree(); tree.Get("root.a").Guarantee("gpu") != 0.5 || sure(s.NodeLabels(ctx))(t)[node] != "gpu" {
		t.Errorf("root.a has %v of the operator's partition", tree.Get("root.a").Guarantee("gpu"))
	}
}

// checkPlanWithoutTheFile compares a plan made from the ResourceManager's address alone with a full one.
func checkPlanWithoutTheFile(s *scene, full planner.Plan) {
	elsewhere := s.newScene(s.t, "--rm", s.URL, "--policy", "pf")
	byName := cmpopts.SortSlices(func(a, b planner.QueuePlan) bool { return a.Name < b.Name })
	same := cmp.Comparer(func(a, b planner.QueuePlan) bool {
		return a.Name == b.Name && math.Abs(a.Entitlement-b.Entitlement) < 0.01 && math.Abs(a.Target-b.Target) < 0.01
	})
	eventually(s.t, patience, func() error {
		if diff := cmp.Diff(full.Queues, elsewhere.plan("plan").Queues, same, byName); diff != "" || len(full.Queues) == 0 {
			return fmt.Errorf("with --rm alone: %s", diff)
		}
		return nil
	})
	elsewhere.apply("--yes").exits(1, "scheduler.file")
}

func TestFIFOGetsAClearMessage(t *testing.T) {
	cluster := startCluster(t, testbed.Options{Scheduler: testbed.FIFO})
	for _, command := range []string{"plan", "queues", "apply --yes", "release --yes"} {
		launch(t, append(strings.Fields(command), "--hadoop-conf", cluster.ConfDir)...).exits(1, "only the Capacity and Fair Schedulers")
	}
}

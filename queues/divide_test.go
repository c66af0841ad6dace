package queues_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/queues"
	"fairlead/yarnclient"
)

const dominant = "resource-calculator org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;"

// settings reads "key value; key value".
func settings(text string) queues.Settings {
	s := queues.Settings{}
	for line := range strings.SplitSeq(text, ";") {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			s[key] = value
		}
	}
	return s
}

func cluster(version string, liveLeaves ...string) queues.Cluster {
	c := queues.Cluster{Version: version, Partitions: map[string]yarnclient.Resources{"": {MemoryMB: 100000, VCores: 100}}}
	for _, path := range liveLeaves {
		c.Live = append(c.Live, yarnclient.Queue{Path: strings.TrimSuffix(path, "."), Leaf: !strings.HasSuffix(path, ".")})
	}
	return c
}

func mustTree(t testing.TB, scheduler queues.Scheduler, s queues.Settings, c queues.Cluster) *queues.Tree {
	t.Helper()
	tree, err := queues.NewTree(scheduler, s, c)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func flatten(o queues.Overlay) queues.Settings {
	s := queues.Settings{}
	for queue, values := range o {
		for property, value := range values {
			s[queue+"."+property] = value
		}
	}
	return s
}

func near(a, b float64) bool { return a == b || math.Abs(a-b) < 1e-4 }

func TestDivide(t *testing.T) {
	type call struct {
		parent, partition string
		fractions         map[string]float64
	}
	ab := func(parent, partition string, a, b float64) call {
		return call{parent, partition, map[string]float64{parent + ".a": a, parent + ".b": b}}
	}
	const percent = "root.queues a,b,c; root.a.capacity 40; root.b.capacity 40.0; root.c.capacity 20.00;"
	const absolute = dominant + "root.queues a,b; root.a.capacity [memory=50000,vcores=50]; root.b.capacity [memory=50000,vcores=50];"
	const nested = "root.a.queues a,b,c; root.a.a.capacity 50; root.a.b.capacity 25; root.a.c.capacity 25;"
	const pool = "accessible-node-labels.fairlead-1.capacity"
	tests := map[string]struct {
		fair     bool
		settings string
		cluster  queues.Cluster
		calls    []call
		want     string
	}{
		"percent":                  {settings: percent, calls: []call{ab("root", "", 0.6, 0.2)}, want: "root.a.capacity 60; root.b.capacity 20"},
		"no change keeps the text": {settings: percent, calls: []call{ab("root", "", 0.4, 0.4)}},
		"thirds add up": {settings: percent, calls: []call{{"root", "", map[string]float64{"root.a": 1, "root.b": 1, "root.c": 1}}},
			want: "root.a.capacity 33.334; root.b.capacity 33.333; root.c.capacity 33.333"},
		"an idle child keeps its share of the cluster": {settings: percent + nested,
			calls: []call{ab("root", "", 0.2, 0.6), ab("root.a", "", 0.25, 0.25)},
			want:  "root.a.capacity 20; root.b.capacity 60; root.a.a.capacity 25; root.a.c.capacity 50"},
		"3.3 holds a capacity under its maximum": {settings: percent + "root.a.maximum-capacity 50", cluster: cluster("3.3.6"),
			calls: []call{ab("root", "", 0.7, 0.1)}, want: "root.a.capacity 50; root.b.capacity 30"},
		"weights": {settings: "root.queues a,b,c; root.a.capacity 2w; root.b.capacity 2w; root.c.capacity 1w",
			calls: []call{ab("root", "", 0.8, 0)}, want: "root.a.capacity 4w; root.b.capacity 0.0001w"},
		"weights are rescaled under the limit": {settings: "root.queues a,b,c; root.a.capacity 8000w; root.b.capacity 8000w; root.c.capacity 4000w",
			calls: []call{ab("root", "", 0.625, 0.175)}, want: "root.a.capacity 10000w; root.b.capacity 2800w; root.c.capacity 3200w"},
		"a shrinking absolute parent takes its children along": {cluster: cluster(""),
			settings: absolute + "root.a.queues x; root.a.x.capacity [memory=40000,vcores=40]", calls: []call{ab("root", "", 0.25, 0.75)},
			want: "root.a.capacity [memory=25000,vcores=25]; root.b.capacity [memory=75000,vcores=75]; root.a.x.capacity [memory=25000,vcores=25]"},
		"mixed": {cluster: cluster(""), calls: []call{ab("root", "", 0.5, 0.1)},
			settings: dominant + "legacy-queue-mode.enabled false; root.queues a,b,c; root.a.capacity [memory=20000,vcores=20]; root.b.capacity 50; root.c.capacity 1w",
			want:     "root.a.capacity [memory=50000,vcores=50]; root.b.capacity 20"},
		"a new pool": {settings: percent, calls: []call{ab("root", "fairlead-1", 0.75, 0.25)},
			want: "root." + pool + " 100; root.a." + pool + " 75; root.b." + pool + " 25"},
		"a new pool in absolute mode": {settings: absolute, cluster: cluster(""), calls: []call{ab("root", "fairlead-1", 1, 0)},
			want: "root." + pool + " 100; root.a." + pool + " [memory=100000,vcores=100]"},
		"flexible leaves": {cluster: cluster("3.4.2", "root.p.a", "root.p.b"), calls: []call{ab("root.p", "", 0.75, 0.25)},
			settings: "root.queues p; root.p.capacity 1w; root.p.auto-queue-creation-v2.enabled true; root.p.auto-queue-creation-v2.template.capacity 2w",
			want:     "root.p.a.capacity 3w; root.p.b.capacity 1w"},
		"a dynamic Fair queue keeps its cap": {fair: true, cluster: cluster("", "root.p.a", "root.p.b."), calls: []call{ab("root.p", "", 0.75, 0.25)},
			settings: "root.p.type parent; root.p.maxChildResources 50%",
			want: "root.p.a.weight 1.5; root.p.a.maxResources 50%; root.p.b.weight 0.5; root.p.b.type parent;" +
				"root.p.b.maxResources 50%; root.p.b.maxChildResources 50%"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			scheduler, s, o := queues.Capacity, settings(test.settings), queues.Overlay{}
			if test.fair {
				scheduler = queues.Fair
			}
			tree := mustTree(t, scheduler, s, test.cluster)
			for _, c := range test.calls {
				if err := tree.Divide(o, tree.Get(c.parent), c.partition, c.fractions); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(settings(test.want), flatten(o)); diff != "" {
				t.Error(diff)
			}
			changes, err := queues.Reconcile(scheduler, s, o, "me")
			if err != nil {
				t.Fatal(err)
			}
			steered := s.With(changes)
			mustTree(t, scheduler, steered, test.cluster)
			release, err := queues.Reconcile(scheduler, steered, nil, "")
			if diff := cmp.Diff(s, steered.With(release)); diff != "" || err != nil {
				t.Errorf("release: %v %s", err, diff)
			}
		})
	}
}

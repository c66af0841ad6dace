package queues_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"fairlead/queues"
)

const sixtyForty = "root.queues a,b; root.a.capacity 60; root.b.capacity 40;"

// What Hadoop refuses is tested against Hadoop itself in internal/e2e. These cases check the explanation.
func TestRefusalsNameTheCause(t *testing.T) {
	for _, test := range []struct{ version, settings, want string }{
		{"", "root.a.capacity 100", "root.queues names no queue"},
		{"", sixtyForty + "root.b.capacity 30", "queue root: its children's capacity adds up to 90, not 100"},
		{"", sixtyForty + "root.b.capacity 40%", `queue root.b: capacity: "40%" is not a percentage`},
		{"", sixtyForty + "root.b.capacity 1w", "mix percent and weight"},
		{"", sixtyForty + "root.b.capacity [memory=40%,vcores=40%]", "a vector needs legacy-queue-mode.enabled=false"},
		{"", sixtyForty + "root.a.accessible-node-labels.gpu.capacity 50", "accessible-node-labels.gpu.capacity adds up to 50"},
		{"", sixtyForty + "root.a.accessible-node-labels x; root.a.default-node-label-expression y", `default label "y"`},
		{"", sixtyForty + "root.ordering-policy fair", "a parent queue's must be"},
		{"", sixtyForty + "queue-mappings u:ann:c", "0 queues are named c"},
		{"3.3.6", "root.queues a; root.a.capacity 1w", "from Hadoop 3.4 on"},
		{"3.3.6", sixtyForty + "root.a.maximum-capacity 50", "capacity 60 is above its maximum 50"},
		{"", "root.queues " + strings.Repeat("a.", queues.MaxDepth), "nested more than 64 deep"},
	} {
		_, err := queues.NewTree(queues.Capacity, settings(test.settings), queues.Cluster{Version: test.version})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.settings, err, test.want)
		}
	}
	if _, err := queues.NewTree("fifo", nil, queues.Cluster{}); err == nil || !strings.Contains(err.Error(), "Capacity or the Fair") {
		t.Errorf("fifo gave %v", err)
	}
}

func TestLimitsInForce(t *testing.T) {
	const (
		labelled = sixtyForty + "root.accessible-node-labels.x.capacity 100; root.b.accessible-node-labels.x.capacity 100;"
		flexible = "root.queues b; root.b.capacity 1w; root.b.auto-queue-creation-v2.enabled true;"
		template = flexible + "root.*.auto-queue-creation-v2.leaf-template.user-limit-factor 3;"
	)
	unlimited := math.Inf(1)
	limits := func(factor, perUser float64, apps int, masters float64, fixed bool) queues.Limits {
		return queues.Limits{UserLimitFactor: factor, MinUserFraction: perUser, MaxApplications: apps, AMFraction: masters, Fixed: fixed}
	}
	for name, test := range map[string]struct {
		version, settings, queue string
		want                     queues.Limits
	}{
		"defaults":                  {"3.4.2", sixtyForty, "root.b", limits(1, 1, 4000, 0.1, false)},
		"scheduler-wide":            {"3.4.2", sixtyForty + "user-limit-factor -1; minimum-user-limit-percent 25", "root.b", limits(unlimited, 0.25, 4000, 0.1, false)},
		"not scheduler-wide on 3.3": {"3.3.6", sixtyForty + "user-limit-factor 5", "root.b", limits(1, 1, 4000, 0.1, false)},
		"3.4 counts labels":         {"3.4.2", labelled, "root.b", limits(1, 1, 10000, 0.1, false)},
		"3.3 does not":              {"3.3.6", labelled, "root.b", limits(1, 1, 4000, 0.1, false)},
		"flexible leaf":             {"3.4.2", flexible, "root.b.x", limits(unlimited, 1, 10000, 1, true)},
		"wildcard template":         {"3.4.2", template, "root.b.x", limits(3, 1, 10000, 1, true)},
		"an own key drops both":     {"3.4.2", template + "root.b.x.user-limit-factor 5", "root.b.x", limits(unlimited, 1, 10000, 1, true)},
		"a vendor's 3.1 is not old": {"3.1.1.7.2.18", flexible, "root.b.x", limits(unlimited, 1, 10000, 1, true)},
	} {
		tree := mustTree(t, queues.Capacity, settings(test.settings), cluster(test.version, test.queue))
		if diff := cmp.Diff(test.want, tree.Get(test.queue).Limits(""), cmpopts.IgnoreFields(queues.Limits{}, "ApplicationsPerShare")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLegacyLeavesAreFixed(t *testing.T) {
	s := settings(sixtyForty + "root.a.auto-create-child-queue.enabled true; root.a.leaf-queue-template.capacity 25")
	tree := mustTree(t, queues.Capacity, s, cluster("3.3.6", "root.a.ann"))
	if q := tree.Get("root.a.ann"); !near(q.Guarantee(""), 0.15) || !q.Dynamic || !strings.Contains(q.Fixed(), "leaf-queue-template") {
		t.Errorf("guarantee %v, fixed because %q", q.Guarantee(""), q.Fixed())
	}
	if err := tree.Divide(queues.Overlay{}, tree.Get("root.a"), "", map[string]float64{"root.a.ann": 1}); err == nil {
		t.Error("a fixed queue was steered")
	}
}

func TestFairBounds(t *testing.T) {
	s := settings("root.a.weight 3; root.a.maxResources 50% memory, 30% cpu; root.a.minResources 10000 mb, 20 vcores; root.a.maxAMShare -1")
	tree := mustTree(t, queues.Fair, s, cluster("", "root.ann"))
	a, ann := tree.Get("root.a"), tree.Get("root.ann")
	got := []float64{a.Guarantee(""), a.Ceiling(""), a.CeilingOf("", "vcores"), a.Minimum(), a.Limits("").AMFraction, ann.Guarantee(""), ann.Limits("").AMFraction}
	if diff := cmp.Diff([]float64{0.75, 0.5, 0.3, 0.2, math.Inf(1), 0.25, 0.5}, got, cmp.Comparer(near)); diff != "" {
		t.Error(diff)
	}
}

func TestOriginal(t *testing.T) {
	const steered = "root.queues a,b,c; root.fairlead-mark v1|owner=me;" +
		"root.a.capacity 70; root.a.fairlead-mark v1|capacity=20.0:70;" +
		"root.b.capacity 20; root.b.fairlead-mark v1|capacity=60:20;" +
		"root.c.capacity 10; root.c.fairlead-mark v1|capacity=20:10;"
	const absolute = "root.queues p; root.p.queues a,b; root.p.capacity [memory=600]; root.p.a.capacity [memory=300]; root.p.b.capacity [memory=300];" +
		"root.p.a.fairlead-mark v1|capacity=%5Bmemory%3D900%5D:%5Bmemory%3D300%5D;"
	for name, test := range map[string]struct{ live, want string }{
		"version 1 marks":                {steered, "root.a.capacity 20.0; root.b.capacity 60; root.c.capacity 20"},
		"reformatted":                    {steered + "root.a.capacity 70.00", "root.a.capacity 20.0; root.b.capacity 60; root.c.capacity 20"},
		"a queue added":                  {steered + "root.queues a,b,c,d; root.c.capacity 5; root.d.capacity 5", "root.a.capacity 20.0; root.b.capacity 60; root.c.capacity 15; root.d.capacity 5"},
		"a queue removed":                {steered + "root.queues a,c; root.c.capacity 30", "root.a.capacity 20.0; root.c.capacity 80"},
		"all edited":                     {steered + "root.a.capacity 30; root.b.capacity 30; root.c.capacity 40", "root.a.capacity 30; root.b.capacity 30; root.c.capacity 40"},
		"one put back":                   {steered + "root.a.capacity 20; root.b.capacity 70", "root.a.capacity 20; root.b.capacity 60; root.c.capacity 20"},
		"a maximum lowered":              {steered + "root.b.maximum-capacity 40", "root.a.capacity 20.0; root.b.capacity 60; root.b.maximum-capacity 40"},
		"a limit set to the same number": {steered + "root.a.maximum-applications 2000; root.a.fairlead-mark v1|capacity=20:70|maximum-applications=:%2B2000", "root.a.maximum-applications 2000"},
		"a change of mode":               {steered + "root.a.capacity 2w; root.b.capacity 1w; root.c.capacity 1w", "root.a.capacity 2w; root.c.capacity 1w"},
		"a parent made small":            {absolute, "root.p.a.capacity [memory=300]; root.p.b.capacity [memory=300]"},
		"a pool with no marks":           {sixtyForty + "root.a.accessible-node-labels gpu,fairlead-1; root.a.default-node-label-expression fairlead-1", "root.a.accessible-node-labels gpu"},
	} {
		live := settings(test.live)
		for key, value := range live {
			live[key] = strings.ReplaceAll(value, "|", ";")
		}
		original, err := queues.Original(queues.Capacity, live)
		if err != nil || strings.Contains(fmt.Sprint(original), "fairlead") {
			t.Errorf("%s: %v, %v", name, original, err)
		}
		mustTree(t, queues.Capacity, original, queues.Cluster{Version: "3.4.2"})
		for key, want := range settings(test.want) {
			if original[key] != want {
				t.Errorf("%s: %s is %q, want %q", name, key, original[key], want)
			}
		}
	}
}

func TestConflictsAreNamedAndResolved(t *testing.T) {
	base := settings("root.queues prod,adhoc,ml; root.prod.capacity 50; root.adhoc.capacity 20; root.ml.capacity 30")
	changes, _ := queues.Reconcile(queues.Capacity, base, queues.Overlay{"root.prod": {"capacity": "75"}, "root.adhoc": {"capacity": "5"}, "root.ml": {"capacity": "20"}}, "me")
	for edit, expected := range map[string]string{
		"root.adhoc.capacity 10; root.ml.capacity 15": "add up to 75, not 100. Give the values that should hold, for example: fairlead release --set root.adhoc.capacity=20 --set root.ml.capacity=30",
		"root.prod.capacity 65; root.ml.capacity 30":  "edited on root.prod and root.ml, and with the other queues' own values the children of root add up to 115, not 100. Give the values that should hold, for example: fairlead release --set root.prod.capacity=50",
		"root.adhoc.maximum-capacity 10":              "capacity 20 is above its maximum 10. Give the values that should hold, for example: fairlead release --set root.adhoc.maximum-capacity=20",
	} {
		live := base.With(changes)
		maps.Copy(live, settings(edit))
		_, conflict, err := queues.Merge(queues.Capacity, live, "3.3.6")
		if err != nil || conflict == nil || !strings.HasSuffix(conflict.Error(), expected) {
			t.Fatalf("%s: got %v, %v", edit, conflict, err)
		}
		marks, err := queues.Resolve(live, conflict.Proposal)
		if err != nil {
			t.Fatal(err)
		}
		if merged, conflict, _ := queues.Merge(queues.Capacity, live.With(marks), "3.3.6"); conflict != nil || merged["root.prod.capacity"] != "50" {
			t.Errorf("%s: resolved to %v, %v", edit, merged, conflict)
		}
	}
	if _, err := queues.Resolve(base, map[string]string{"root.porb.capacity": "5"}); err == nil {
		t.Error("a key that the scheduler lacks was accepted")
	}
}

func TestUnreadableMarksStopEverything(t *testing.T) {
	for mark, want := range map[string]string{"v2;capacity=1:2": "use the fairlead that wrote it", "v1;capacity=%zz:2": "damaged"} {
		live := settings(sixtyForty)
		live["root.a.fairlead-mark"] = mark
		if _, err := queues.Reconcile(queues.Capacity, live, nil, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", mark, err)
		}
	}
}

func TestKeysOfAnExpiredQueueAreRemoved(t *testing.T) {
	s := settings("root.queues p; root.p.capacity 1w; root.p.auto-queue-creation-v2.enabled true")
	changes, _ := queues.Reconcile(queues.Capacity, s, queues.Overlay{"root.p.ann": {"capacity": "3w"}}, "me")
	live := s.With(changes)
	standing := queues.Steered(live)
	delete(standing, "root.p.ann")
	changes, _ = queues.Reconcile(queues.Capacity, live, standing, "me")
	if diff := cmp.Diff(s, live.With(changes)); diff != "" || queues.Owner(live) != "me" {
		t.Errorf("owner %q; %s", queues.Owner(live), diff)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("60", "[memory=10Gi,vcores=2w]", "v1;owner=me;capacity=50:60", "50% memory, 2 vcores")
	f.Add("2w", "${yarn.scheduler.capacity.root.a.capacity}", "v1;capacity=:2w", "memory-mb=1, vcores=2")
	f.Fuzz(func(t *testing.T, a, b, mark, resources string) {
		s := queues.Settings{
			"root.queues": "a,b", "root.a.capacity": a, "root.b.capacity": b, "root.a.fairlead-mark": mark,
			"root.a.maximum-capacity": resources, "legacy-queue-mode.enabled": fmt.Sprint(len(mark)%2 == 0),
		}
		for scheduler, s := range map[queues.Scheduler]queues.Settings{
			queues.Capacity: s, queues.Fair: {"root.a.weight": a, "root.b.minResources": b, "root.b.maxResources": resources},
		} {
			if original, err := queues.Original(scheduler, s); err == nil && original["root.a.fairlead-mark"] != "" {
				t.Fatal("the mark stayed")
			}
			if tree, err := queues.NewTree(scheduler, s, cluster("")); err == nil {
				for _, q := range tree.All() {
					if g, c := q.Guarantee(""), q.Ceiling(""); !(g >= 0 && g <= 1+1e-9 && c >= 0 && c <= 1) {
						t.Fatalf("%s has guarantee %v and ceiling %v", q.Path, g, c)
					}
				}
			}
		}
	})
}

// BenchmarkSteer times what one cycle asks of this package.
func BenchmarkSteer(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		s, fractions := queues.Settings{}, map[string]float64{}
		for i := range n {
			s["root.queues"] += fmt.Sprintf("q%d,", i)
			s[fmt.Sprintf("root.q%d.capacity", i)] = fmt.Sprint(100 / float64(n))
			fractions[fmt.Sprintf("root.q%d", i)] = float64(1 + i%7)
		}
		b.Run(fmt.Sprint(n, " queues"), func(b *testing.B) {
			for live := s; b.Loop(); {
				original, _ := queues.Original(queues.Capacity, live)
				tree, o := mustTree(b, queues.Capacity, original, cluster("3.4.2")), queues.Overlay{}
				if err := tree.Divide(o, tree.Root, "", fractions); err != nil {
					b.Fatal(err)
				}
				changes, _ := queues.Reconcile(queues.Capacity, live, o, "me")
				live = live.With(changes)
			}
		})
	}
}

func TestTheCalculatorMayBeAVariable(t *testing.T) {
	settings := queues.Settings{"calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator", "resource-calculator": "${yarn.scheduler.capacity.calculator}"}
	if settings.MemoryOnly() {
		t.Error("the dominant calculator was not recognised")
	}
}

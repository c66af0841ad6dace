package queues_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"fairlead/queues"
)

// world is a random valid configuration.
type world struct {
	scheduler queues.Scheduler
	settings  queues.Settings
	cluster   queues.Cluster
	mode      string
	// edited is true once the siblings may no longer fill their parent.
	edited bool
}

func drawWorld(t *rapid.T, modes ...string) world {
	w := world{queues.Capacity, settings(dominant), cluster("3.4.2"), rapid.SampledFrom(modes).Draw(t, "mode"), false}
	switch w.mode {
	case "fair":
		w.scheduler, w.settings = queues.Fair, queues.Settings{}
	case "mixed":
		w.settings["legacy-queue-mode.enabled"] = "false"
	case "percent":
		w.cluster.Version = rapid.SampledFrom([]string{"3.3.6", "3.4.2"}).Draw(t, "version")
	}
	w.grow(t, "root", 1)
	return w
}

// drawPercents cuts 100 into n positive whole parts.
func drawPercents(t *rapid.T, n int) []int {
	cuts := rapid.SliceOfNDistinct(rapid.IntRange(1, 19), n-1, n-1, rapid.ID).Draw(t, "cuts")
	slices.Sort(cuts)
	var parts []int
	last := 0
	for _, cut := range append(cuts, 20) {
		parts, last = append(parts, 5*(cut-last)), cut
	}
	return parts
}

func (w world) grow(t *rapid.T, path string, share float64) {
	names := []string{"a", "b", "c", "d"}[:rapid.IntRange(2, 4).Draw(t, "children")]
	if w.scheduler == queues.Capacity {
		w.settings[path+".queues"] = strings.Join(names, ", ")
	}
	for i, percent := range drawPercents(t, len(names)) {
		child, own := path+"."+names[i], share*float64(percent)/100
		texts := map[string][]string{
			"percent":  {fmt.Sprint(percent), fmt.Sprintf(" %d.0\n", percent)},
			"weight":   {fmt.Sprintf("%dw", percent), fmt.Sprintf("%d.0w", percent*100)},
			"absolute": {fmt.Sprintf("[memory=%d, vcores=%d]", int(own*100000), int(own*100))},
			"mixed":    {fmt.Sprint(percent), "2w", fmt.Sprintf("[memory=%d,vcores=1w]", int(own*100000)), fmt.Sprintf("[memory=%d%%,vcores=3w]", percent)},
			"fair":     {fmt.Sprint(percent), "1.0"},
		}
		property := map[queues.Scheduler]string{queues.Capacity: ".capacity", queues.Fair: ".weight"}[w.scheduler]
		w.settings[child+property] = rapid.SampledFrom(texts[w.mode]).Draw(t, child)
		if strings.Count(child, ".") < 2 && rapid.Bool().Draw(t, "parent") {
			w.grow(t, child, own)
		}
	}
}

// drawOverlay has random sets of siblings trade capacity, and returns the guarantees that should follow.
func drawOverlay(t *rapid.T, tree *queues.Tree) (queues.Overlay, map[string]float64) {
	o, want := queues.Overlay{}, map[string]float64{"root": 1}
	for _, parent := range tree.All() {
		draws, room, drawn := map[string]float64{}, want[parent.Path], 0.0
		resized := math.Abs(room-parent.GuaranteeOf("", "memory-mb")) > 1e-9
		for _, child := range parent.Children {
			if want[child.Path] = child.GuaranteeOf("", "memory-mb"); resized || rapid.Bool().Draw(t, "busy") {
				draws[child.Path] = float64(rapid.IntRange(1, 9).Draw(t, "draw"))
				drawn += draws[child.Path]
			} else {
				room -= want[child.Path]
			}
		}
		for path := range draws {
			want[path] = max(0, room) * draws[path] / drawn
			draws[path] = want[path] / max(want[parent.Path], 1e-9)
		}
		if err := tree.Divide(o, parent, "", draws); err != nil {
			t.Fatal(err)
		}
	}
	return o, want
}

// addPool gives the first leaf a pool, with awkward text beside it.
func addPool(t *rapid.T, tree *queues.Tree, o queues.Overlay) {
	q := tree.Root
	for ; !q.Leaf; q = q.Children[0] {
		if err := tree.Divide(o, q, "fairlead-1", map[string]float64{q.Children[0].Path: 1}); err != nil {
			t.Fatal(err)
		}
	}
	o.Set(q.Path, queues.PropDefaultLabel, "fairlead-1")
	o.Set(q.Path, "note", rapid.SampledFrom([]string{"${x}; a=b:c,d", " ", "%41+é<&"}).Draw(t, "note"))
}

func (w world) steer(t *rapid.T, live queues.Settings) queues.Settings {
	original, err := queues.Original(w.scheduler, live)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := queues.NewTree(w.scheduler, original, w.cluster)
	if err != nil {
		t.Fatalf("the operator's settings are invalid: %v\n%v", err, original)
	}
	o, want := drawOverlay(t, tree)
	if w.scheduler == queues.Capacity && rapid.Bool().Draw(t, "pool") {
		addPool(t, tree, o)
	}
	live = w.reconcile(t, live, o)
	steered, err := queues.NewTree(w.scheduler, live, w.cluster)
	if err != nil {
		t.Fatalf("the steered settings are invalid: %v\n%v", err, live)
	}
	for _, q := range steered.All() {
		if got := q.GuaranteeOf("", "memory-mb"); math.Abs(got-want[q.Path]) > 1e-3 && !isCapped(tree) && !w.edited {
			t.Fatalf("%s has %v, want %v\n%v\n%v", q.Path, got, want[q.Path], original, o)
		}
	}
	for _, again := range []queues.Overlay{o, queues.Steered(live)} {
		if diff := cmp.Diff(live, w.reconcile(t, live, again)); diff != "" {
			t.Fatalf("the same overlay changed something: %s", diff)
		}
	}
	return live
}

func isCapped(tree *queues.Tree) bool {
	return slices.ContainsFunc(tree.All(), func(q *queues.Queue) bool { return q.Ceiling("") < 1 })
}

func (w world) reconcile(t *rapid.T, live queues.Settings, o queues.Overlay) queues.Settings {
	changes, err := queues.Reconcile(w.scheduler, live, o, "host:/state")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		if c.Old == c.New || c.Old != live[c.Key()] || queues.IsMark(c.Property) && strings.ContainsAny(c.New, "${}, <&") {
			t.Fatalf("bad change %+v", c)
		}
	}
	return live.With(changes)
}

func TestReleaseIsExactAfterAnySteering(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t, "percent", "weight", "absolute", "mixed", "fair")
		live := w.settings
		for range rapid.IntRange(1, 4).Draw(t, "rounds") {
			live = w.steer(t, live)
		}
		if diff := cmp.Diff(w.settings, w.reconcile(t, live, nil)); diff != "" {
			t.Fatal(diff)
		}
	})
}

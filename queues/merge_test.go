package queues_test

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fairlead/queues"
)

// mergeMachine interleaves fairlead's writes with an operator's. A crash loses nothing here, because every action
// starts from the live settings alone, and the scheduler takes a batch whole or not at all.
type mergeMachine struct {
	world
	live queues.Settings
	// expected holds the operator's value of every key that has not been edited under fairlead's value.
	expected queues.Settings
	// typed holds what the operator wrote over fairlead's values, or gave to resolve a conflict.
	typed      queues.Settings
	queueCount int
}

func TestMergeKeepsTheOperatorsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t, "percent", "percent", "weight", "absolute", "mixed", "fair")
		w.edited = true
		m := &mergeMachine{world: w, live: w.settings, expected: maps.Clone(w.settings), typed: queues.Settings{}}
		actions := []func(*rapid.T){m.apply, m.apply, m.crash, m.release, m.moveCapacity, m.moveCapacity, m.addQueue, m.removeQueue, m.lowerMaximum, m.pinLimit}
		m.apply(t)
		for range rapid.IntRange(1, 8).Draw(t, "actions") {
			actions[rapid.IntRange(0, len(actions)-1).Draw(t, "action")](t)
		}
		m.release(t)
	})
}

// merge resolves any conflict as proposed, and checks the operator's settings that result.
func (m *mergeMachine) merge(t *rapid.T) queues.Settings {
	merged, conflict, err := queues.Merge(m.scheduler, m.live, m.cluster.Version)
	if err != nil {
		t.Fatal(err)
	}
	if conflict != nil {
		if _, err := queues.Reconcile(m.scheduler, m.live, nil, ""); m.cluster.Version != "3.3.6" && !errors.As(err, new(*queues.ConflictError)) {
			t.Fatalf("a release goes ahead despite %v", conflict)
		}
		marks, err := queues.Resolve(m.live, conflict.Proposal)
		if err != nil {
			t.Fatal(err)
		}
		m.live = m.live.With(marks)
		maps.Copy(m.typed, conflict.Proposal)
		if merged, conflict, _ = queues.Merge(m.scheduler, m.live, m.cluster.Version); conflict != nil {
			t.Fatalf("the proposal leaves a conflict: %v\n%v", conflict, m.live)
		}
	}
	if _, err := queues.NewTree(m.scheduler, merged, m.cluster); err != nil {
		t.Fatalf("%v\nlive %v\nmerged %v", err, m.live, merged)
	}
	adjustedCounts := map[string]int{}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(merged)), slices.Collect(maps.Keys(m.expected))) {
		typed, isTyped := m.typed[key]
		switch {
		case !isTyped && merged[key] != m.expected[key]:
			t.Fatalf("untouched %s is %q, expected %q\nlive %v", key, merged[key], m.expected[key], m.live)
		case isTyped && !queues.SameValue(merged[key], typed):
			// Only the remainder of a percentage may replace what was typed, and for one sibling.
			parent := queues.ParentPath(queues.ParentPath(key))
			if adjustedCounts[parent]++; adjustedCounts[parent] > 1 || m.mode != "percent" && m.mode != "mixed" || !strings.HasSuffix(key, ".capacity") {
				t.Fatalf("%s is %q, but the operator set %q\nlive %v", key, merged[key], typed, m.live)
			}
			m.typed[key] = merged[key]
		}
	}
	return merged
}

func (m *mergeMachine) apply(t *rapid.T) {
	merged := m.merge(t)
	tree, _ := queues.NewTree(m.scheduler, merged, m.cluster)
	overlay, _ := drawOverlay(t, tree)
	if m.scheduler == queues.Capacity {
		overlay.SetLimit(tree.Root.Children[0].Path, queues.PropMaxApps, 77)
	}
	if next := m.reconcile(t, m.live, overlay); m.isValid(next) {
		m.live, m.expected, m.typed = next, merged, queues.Settings{}
	}
}

// crash stops a release after it has recorded the resolution of a conflict.
func (m *mergeMachine) crash(t *rapid.T) { m.merge(t) }

func (m *mergeMachine) release(t *rapid.T) {
	merged := m.merge(t)
	if m.live = m.reconcile(t, m.live, nil); !maps.Equal(m.live, merged) || strings.Contains(fmt.Sprint(m.live), "fairlead") {
		t.Fatalf("released to %v, expected %v", m.live, merged)
	}
	m.expected, m.typed = merged, queues.Settings{}
}

func (m *mergeMachine) isValid(s queues.Settings) bool {
	_, err := queues.NewTree(m.scheduler, s, m.cluster)
	return err == nil
}

// edit makes the changes if the scheduler accepts them.
func (m *mergeMachine) edit(values queues.Settings) {
	next := maps.Clone(m.live)
	maps.Copy(next, values)
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	if !m.isValid(next) {
		return
	}
	for key, value := range values {
		if !queues.SameValue(m.live[key], value) || strings.HasSuffix(key, queues.PropMaxApps) {
			m.typed[key] = value
		} else {
			next[key] = m.live[key]
		}
	}
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	m.live = next
}

// drawSiblings returns two children of one parent, and the suffix of their capacity keys.
func (m *mergeMachine) drawSiblings(t *rapid.T) (first, second *queues.Queue, suffix string) {
	tree, _ := queues.NewTree(m.scheduler, m.live, m.cluster)
	first = rapid.SampledFrom(tree.All()[1:]).Draw(t, "queue")
	siblings := first.Parent.Children
	second = siblings[(slices.Index(siblings, first)+1)%len(siblings)]
	return first, second, map[queues.Scheduler]string{queues.Capacity: ".capacity", queues.Fair: ".weight"}[m.scheduler]
}

var numberPattern = regexp.MustCompile(`[\d.]+`)

// scaleValue multiplies each number of a capacity, and adds a percentage.
func scaleValue(text string, factor, extra float64) string {
	text = strings.TrimSpace(text)
	if number, err := strconv.ParseFloat(strings.TrimSuffix(text, "w"), 64); err == nil {
		return strconv.FormatFloat(number*factor+extra, 'f', 5, 64) + text[len(strings.TrimSuffix(text, "w")):]
	}
	return numberPattern.ReplaceAllStringFunc(text, func(digits string) string {
		number, _ := strconv.ParseFloat(digits, 64)
		return strconv.Itoa(max(1, int(number*factor)))
	})
}

func (m *mergeMachine) getPercent(key string) float64 {
	percent, _ := strconv.ParseFloat(strings.TrimSpace(m.live[key]), 64)
	return percent
}

func (m *mergeMachine) moveCapacity(t *rapid.T) {
	from, to, suffix := m.drawSiblings(t)
	source, target := from.Path+suffix, to.Path+suffix
	m.edit(queues.Settings{source: scaleValue(m.live[source], 0.63, 0), target: scaleValue(m.live[target], 1, 0.37*m.getPercent(source))})
}

func (m *mergeMachine) addQueue(t *rapid.T) {
	donor, _, suffix := m.drawSiblings(t)
	m.queueCount++
	name, parent, key := fmt.Sprint("new", m.queueCount), donor.Parent.Path, donor.Path+suffix
	values := queues.Settings{key: scaleValue(m.live[key], 0.71, 0), parent + "." + name + suffix: scaleValue(m.live[key], 0.29, 0)}
	if m.scheduler == queues.Capacity {
		values[parent+".queues"] = m.live[parent+".queues"] + "," + name
	}
	m.edit(values)
}

func (m *mergeMachine) removeQueue(t *rapid.T) {
	removed, heir, suffix := m.drawSiblings(t)
	if len(removed.Parent.Children) < 3 {
		return
	}
	values := queues.Settings{heir.Path + suffix: scaleValue(m.live[heir.Path+suffix], 1, m.getPercent(removed.Path+suffix))}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(m.live)), slices.Collect(maps.Keys(m.expected))) {
		if strings.HasPrefix(key, removed.Path+".") {
			values[key] = ""
		}
	}
	if m.scheduler == queues.Capacity {
		var names []string
		for _, sibling := range removed.Parent.Children {
			if sibling != removed {
				names = append(names, strings.TrimPrefix(sibling.Path, removed.Parent.Path+"."))
			}
		}
		values[removed.Parent.Path+".queues"] = strings.Join(names, ",")
	}
	m.edit(values)
}

func (m *mergeMachine) lowerMaximum(t *rapid.T) {
	if q, _, suffix := m.drawSiblings(t); m.mode == "percent" {
		m.edit(queues.Settings{q.Path + ".maximum-capacity": fmt.Sprint(min(100, int(m.getPercent(q.Path+suffix))+1))})
	}
}

// pinLimit sets a limit to the number that fairlead wrote.
func (m *mergeMachine) pinLimit(*rapid.T) {
	for key, value := range m.live {
		if strings.HasSuffix(key, queues.PropMaxApps) && queues.SameValue(value, "77") {
			m.edit(queues.Settings{key: "77"})
		}
	}
}

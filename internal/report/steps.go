package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/change"
	"fairlead/internal/console"
	"fairlead/queues"
)

// Summary counts what steps do, as in "add 2 labels, move 19 nodes, change 8 settings".
func Summary(steps []change.Step) string {
	var added, moved, settings, marks, removed, reordered, transferred int
	for _, step := range steps {
		own := len(visible(step.Settings))
		added, moved, removed = added+len(step.AddLabels), moved+len(step.Moves), removed+len(step.RemoveLabels)
		reordered, transferred = max(reordered, len(step.Priorities)), transferred+len(step.Transfers)
		settings, marks = settings+own, marks+len(step.Settings)-own
	}
	var parts []string
	say := func(verb string, n int, noun string) {
		if n > 0 {
			parts = append(parts, verb+" "+console.Count(n, noun))
		}
	}
	say("add", added, "label")
	say("move", moved, "node")
	say("change", settings, "setting")
	say("remove", removed, "label")
	say("move", transferred, "application")
	say("reorder", reordered, "application")
	if len(parts) == 0 {
		say("update", marks, "mark")
	}
	return strings.Join(parts, ", ")
}

func visible(settings []queues.Change) []queues.Change {
	return slices.DeleteFunc(slices.Clone(settings), func(c queues.Change) bool { return queues.IsMark(c.Property) })
}

// Steps prints a plan's writes as a diff.
func (r Report) Steps(steps []change.Step) {
	if len(steps) > 0 {
		r.Headingf("Changes, in order")
	}
	for i, step := range steps {
		r.Linef("%2d. %s", i+1, step.Reason)
		for _, label := range step.AddLabels {
			r.Styledf(console.Good, "    + label %s", label.Name)
		}
		r.settings(step.Settings)
		r.moves(step.Moves)
		r.apps(step)
		for _, label := range step.RemoveLabels {
			r.Styledf(console.Bad, "    - label %s", label.Name)
		}
	}
}

func (r Report) settings(all []queues.Change) {
	shown, hidden := all, []queues.Change(nil)
	if !r.All {
		shown = visible(all)
	}
	if !r.All && len(shown) > 2*longList {
		shown, hidden = shown[:2*shortList], shown[2*shortList:]
	}
	for i, s := range shown {
		if i == 0 || shown[i-1].Queue != s.Queue {
			r.Linef("    %s", s.Queue)
		}
		switch {
		case s.Old == "":
			r.Styledf(console.Good, "      + %s = %s", s.Property, s.New)
		case s.New == "":
			r.Styledf(console.Bad, "      - %s (was %s)", s.Property, s.Old)
		default:
			r.Styledf(console.Warn, "      ~ %s: %s -> %s", s.Property, s.Old, s.New)
		}
	}
	r.tally(hidden)
	if marks := len(all) - len(shown) - len(hidden); marks > 0 {
		r.Styledf(console.Faint, "    (and %s, in which fairlead keeps the operator's own values)", console.Count(marks, "mark"))
	}
}

// tally counts settings by property.
func (r Report) tally(settings []queues.Change) {
	if len(settings) == 0 {
		return
	}
	counts := map[string]int{}
	for _, s := range settings {
		counts[s.Property]++
	}
	var lines []string
	for _, property := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, property+" on "+console.Count(counts[property], "queue"))
	}
	r.Linef("    ... and %d more settings (--all shows them):", len(settings))
	for _, line := range r.few(lines, longList) {
		r.Linef("      %s", line)
	}
}

func (r Report) moves(moves []change.Move) {
	routes := map[string][]string{}
	for _, move := range moves {
		route := fmt.Sprintf("%s -> %s", partition(move.From), partition(move.To))
		routes[route] = append(routes[route], move.Node)
	}
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		r.Styledf(console.Warn, "    ~ %s %s: %s", console.Count(len(routes[route]), "node"), route, r.join(routes[route]))
	}
}

// Package report prints plans, their history, queue trees and solutions for people.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"fairlead/internal/console"
	"fairlead/internal/planner"
)

const (
	// shortList and longList are the most lines that a list and a table get, unless all are asked for.
	shortList = 5
	longList  = 25
	// noticeable is the least share that shows at one decimal of a percentage.
	noticeable = 0.0005
)

// Report prints to one printer.
type Report struct {
	*console.Printer
	// All prints every queue, setting and node, where otherwise the least important are only counted.
	All bool
}

// Plan prints the verdict and the gain, then the queues, the changes and who they affect.
func (r Report) Plan(plan *planner.Plan, windows []string) {
	r.verdict(plan, windows)
	r.queues(plan.Queues, plan.HasPrediction())
	r.Hints(plan)
	r.deadlines(plan)
	r.Steps(plan.Steps)
	if len(plan.Steps) > 0 && plan.HasPrediction() {
		r.effect("Who gains", plan.Queues, 1)
		r.effect("Who loses", plan.Queues, -1)
	}
	r.Draining(plan.Draining)
	r.list("Notes", plan.Notes, longList)
}

// Draining lists what keeps a release from finishing.
func (r Report) Draining(reasons []string) { r.list("Still draining", reasons, longList) }

func (r Report) verdict(plan *planner.Plan, windows []string) {
	headline := fmt.Sprintf("No changes (%s).", plan.Verdict)
	if plan.HasWrites() {
		headline = fmt.Sprintf("Plan (%s): %s.", plan.Verdict, SummarisePlan(plan))
	}
	r.Styledf(console.Strong, "%s", headline)
	r.Linef("%s", plan.Reason)
	if plan.Plugin.IsUsable() {
		r.Linef("%s", DescribePlugin(plan.Plugin))
	}
	for _, alert := range plan.Alerts {
		r.Styledf(console.Bad, "Alert: %s", alert)
	}
	if !slices.ContainsFunc(plan.Queues, busy) {
		return
	}
	title := fmt.Sprintf("The worst-off queue's share of its %s target", plan.Policy)
	if len(windows) > 0 {
		title += ", in window " + strings.Join(windows, " and ")
	}
	r.Headingf("%s", title)
	r.Linef("  %4.0f%%  now (measured)", 100*plan.Attainment.Now)
	r.Linef("  %4.0f%%  with the operator's settings (modelled)", 100*plan.Attainment.Stock)
	if len(plan.Steps) > 0 && plan.HasPrediction() {
		r.Styledf(console.Good, "  %4.0f%%  with this plan (predicted)", 100*plan.Attainment.Predicted)
	}
}

func busy(q planner.QueuePlan) bool { return q.Demand > 0 || q.Share > 0 }

func label(q planner.QueuePlan) string {
	if q.Partition == "" {
		return q.Name
	}
	return q.Name + " [" + q.Partition + "]"
}

func (r Report) queues(all []planner.QueuePlan, hasPrediction bool) {
	if len(all) == 0 {
		return
	}
	shown := all
	if !r.All && len(all) > longList {
		shown = furthestFromTarget(all)
	}
	selectCells := func(cells ...string) []string {
		const predictedIndex = 5
		if hasPrediction {
			return cells
		}
		return slices.Delete(cells, predictedIndex, predictedIndex+1)
	}
	table := console.NewTable(selectCells("QUEUE", ">ENTITLEMENT", ">DEMAND", ">NOW", ">TARGET", ">PREDICTED", "TARGET SET BY")...)
	for _, q := range shown {
		table.Row(selectCells(label(q), Share(q.Entitlement), Share(q.Demand), Share(q.Share), Share(q.Target), Share(q.Predicted), q.Limit)...)
	}
	r.Headingf("Queues, in dominant shares")
	r.Table(table)
	if hidden := len(all) - len(shown); hidden > 0 {
		r.Styledf(console.Faint, "... and %d more that are idle or nearer their targets (--all shows them)", hidden)
	}
}

// Share keeps two significant digits for the small shares of a cluster with many queues.
func Share(fraction float64) string {
	if fraction > 0 && fraction < 0.01 {
		return fmt.Sprintf("%.*f%%", min(1-int(math.Floor(math.Log10(100*fraction))), 4), 100*fraction)
	}
	return console.Percent(fraction)
}

func furthestFromTarget(all []planner.QueuePlan) []planner.QueuePlan {
	shown := slices.DeleteFunc(slices.Clone(all), func(q planner.QueuePlan) bool { return !busy(q) })
	slices.SortStableFunc(shown, func(a, b planner.QueuePlan) int {
		return cmp.Compare(math.Abs(b.Target-b.Share), math.Abs(a.Target-a.Share))
	})
	return shown[:min(len(shown), longList)]
}

func partition(label string) string { return cmp.Or(label, "(default)") }

// effect lists the queues whose share moves in a direction, the furthest first.
func (r Report) effect(title string, queues []planner.QueuePlan, direction float64) {
	if len(queues) == 0 {
		return
	}
	moved := func(q planner.QueuePlan) float64 { return direction * (q.Predicted - q.Share) }
	affected := slices.DeleteFunc(slices.Clone(queues), func(q planner.QueuePlan) bool { return moved(q) <= min(noticeable, q.Share/50) })
	slices.SortStableFunc(affected, func(a, b planner.QueuePlan) int { return cmp.Compare(moved(b), moved(a)) })
	var lines []string
	for _, q := range affected {
		lines = append(lines, fmt.Sprintf("%s: %s -> %s (target %s)", label(q), Share(q.Share), Share(q.Predicted), Share(q.Target)))
	}
	if len(lines) == 0 {
		lines = []string{"nobody"}
	}
	r.list(title, lines, shortList)
}

func (r Report) list(title string, lines []string, limit int) {
	if len(lines) > 0 {
		r.Headingf("%s", title)
	}
	for _, line := range r.few(lines, limit) {
		r.Linef("  %s", line)
	}
}

// few cuts a list short, ending it with a count of the rest.
func (r Report) few(items []string, limit int) []string {
	if r.All || len(items) <= limit+1 {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}

func (r Report) join(items []string) string { return strings.Join(r.few(items, 3), ", ") }

// NextStep ends a dry run's plan with what the operator can do about it.
func (r Report) NextStep(plan *planner.Plan, readOnly, owner string) {
	if owner != "" {
		r.Blank()
		r.Linef("The cluster is being steered from %s.", owner)
	}
	switch {
	case !plan.HasChanges() || plan.Verdict == planner.Blocked:
	case readOnly != "" && len(plan.Steps) > 0:
		r.Blank()
		r.Styledf(console.Warn, "Nothing was written, and this plan cannot be applied yet: %s", readOnly)
	default:
		r.Headingf("Nothing was written. fairlead apply makes this change; fairlead run --apply follows demand.")
	}
}

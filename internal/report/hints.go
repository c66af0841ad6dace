package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fairlead/internal/console"
	"fairlead/internal/hints"
	"fairlead/internal/planner"
)

// SummarisePlan counts what a plan writes, as in "send hints, change 8 settings".
func SummarisePlan(plan *planner.Plan) string {
	var parts []string
	switch {
	case plan.ClearsHints:
		parts = append(parts, "clear the hints")
	case plan.Hints != nil && plan.Plugin.IsActive():
		parts = append(parts, "renew the hints")
	case plan.Hints != nil:
		parts = append(parts, "send hints")
	}
	if len(plan.Steps) > 0 {
		parts = append(parts, Summary(plan.Steps))
	}
	return strings.Join(parts, ", ")
}

// FormatDuration rounds to seconds and drops trailing zero units, as in "25h" or "1m30s".
func FormatDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.Round(time.Second).String())
}

// DescribePlugin says in a sentence what a usable plug-in is doing.
func DescribePlugin(status *hints.Status) string {
	switch {
	case status.IsActive():
		return fmt.Sprintf("The plug-in follows hints that expire in %s.", FormatDuration(status.GetRemainingTTL()))
	case status.State == hints.Forbidden:
		return "The plug-in's state is unknown: " + status.Cause + "."
	}
	return "The plug-in has no hints in force, so it leaves every decision to the scheduler."
}

// Hints prints a plan's hints in words.
func (r Report) Hints(plan *planner.Plan) {
	if plan.Hints == nil {
		return
	}
	r.Headingf("Hints for the plug-in, valid for %s", FormatDuration(plan.Hints.GetTTL()))
	for _, partition := range plan.Hints.Partitions {
		r.Linef("  In %s:", cmp.Or(partition.Name, "the default partition"))
		for _, line := range r.describePartitionHints(partition) {
			r.Linef("    %s", line)
		}
	}
	if ids := plan.Hints.Applications; len(ids) > 0 {
		r.Linef("  Serve %s first within their queues, by deadline: %s.", console.Count(len(ids), "application"), r.join(ids))
	}
}

func (r Report) describePartitionHints(partition hints.Partition) []string {
	var prices, targets, shortestFirst []string
	for _, resource := range slices.Sorted(maps.Keys(partition.Prices)) {
		prices = append(prices, fmt.Sprintf("%s %.2f", strings.TrimSuffix(resource, "-mb"), partition.Prices[resource]))
	}
	for _, q := range slices.SortedStableFunc(slices.Values(partition.Queues), func(a, b hints.Queue) int { return cmp.Compare(b.Target, a.Target) }) {
		if targets = append(targets, q.Path+" "+Share(q.Target)); q.ShortestFirst {
			shortestFirst = append(shortestFirst, q.Path)
		}
	}
	if len(targets) == 0 {
		return []string{"No queue is steered."}
	}
	lines := []string{
		"Put each container on a node that it fits best. Scarcity, from 0 to 1: " + strings.Join(prices, ", ") + ".",
		"Serve queues that compete in the ratio " + strings.Join(r.few(targets, 2*shortList), ", ") + ".",
	}
	if partition.Backlogged {
		lines = append(lines, "Demand exceeds the partition, so those shares come before packing.")
	}
	if len(shortestFirst) > 0 {
		lines = append(lines, "Serve the shortest job first in "+r.join(shortestFirst)+".")
	}
	return lines
}

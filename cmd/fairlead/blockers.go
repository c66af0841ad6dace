package main

import (
	"fmt"
	"slices"
	"time"

	"fairlead/config"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
)

// findBlockers lists what the configuration asks for, now or in any window of the next year, that the cluster
// cannot be given.
func findBlockers(snap *snapshot.Snapshot, cfg *config.Config) []string {
	var causes, lines []string
	check := func(at time.Time, prefix string) {
		found, err := planner.FindBlockers(snap, cfg.Options(at, false))
		if err != nil {
			found = []string{err.Error()}
		}
		for _, cause := range found {
			if !slices.Contains(causes, cause) {
				causes, lines = append(causes, cause), append(lines, prefix+cause)
			}
		}
	}
	check(snap.Time, "")
	checked := map[string]bool{}
	for _, span := range cfg.Spans(snap.Time, snap.Time.AddDate(1, 0, 0)) {
		if name := span.Window.Name; !checked[name] {
			checked[name] = true
			check(span.Start, fmt.Sprintf("in window %q, ", name))
		}
	}
	return lines
}

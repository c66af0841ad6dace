package controller

import (
	"fmt"
	"slices"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// view is the part of a cluster that steps change.
type view struct {
	settings queues.Settings
	labels   []yarnclient.Label
	nodes    map[string]string
	apps     []yarnclient.App
}

func viewOf(snap *snapshot.Snapshot) view {
	v := view{settings: snap.Settings, labels: snap.Labels, apps: snap.Apps, nodes: map[string]string{}}
	for _, node := range snap.Nodes {
		v.nodes[node.ID] = node.Label
	}
	return v
}

// lacks describes the first part of a step that is not in place, or is empty.
func (v view) lacks(step change.Step) string {
	for _, label := range step.AddLabels {
		if !slices.Contains(v.labels, label) {
			return "label " + label.Name + " is missing"
		}
	}
	for _, setting := range step.Settings {
		if now := v.settings[setting.Key()]; now != setting.New {
			return fmt.Sprintf("%s is %q, not %q", setting.Key(), now, setting.New)
		}
	}
	for _, move := range step.Moves {
		if now := v.nodes[move.Node]; now != move.To {
			return fmt.Sprintf("node %s has label %q, not %q", move.Node, now, move.To)
		}
	}
	for _, label := range step.RemoveLabels {
		if slices.Contains(v.labels, label) {
			return "label " + label.Name + " still exists"
		}
	}
	return v.appsLack(step)
}

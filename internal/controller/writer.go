package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fairlead/internal/change"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// SettingsStore changes a scheduler's settings. Write refuses changes whose old values are out of date, and
// reads back what it wrote.
type SettingsStore interface {
	Validate(ctx context.Context, changes []queues.Change) error
	Write(ctx context.Context, changes []queues.Change) error
}

// ClusterWriter writes to a real ResourceManager.
type ClusterWriter struct {
	RM       *yarnclient.Client
	Settings SettingsStore
}

// Check validates the first batch of settings, if other steps come before it. Later batches build on the first.
func (w ClusterWriter) Check(ctx context.Context, steps []change.Step) error {
	if i := slices.IndexFunc(steps, hasSettings); i > 0 {
		return w.Settings.Validate(ctx, steps[i].Settings)
	}
	return nil
}

// Write lets what it reads back decide, since a write that failed may have been made and a 200 may mean nothing.
func (w ClusterWriter) Write(ctx context.Context, step change.Step) error {
	if step.OnApps() {
		return w.writeApps(ctx, step)
	}
	if hasSettings(step) {
		return w.writeSettings(ctx, step.Settings)
	}
	var (
		now               view
		writeErr, readErr error
	)
	if len(step.Moves) > 0 {
		if err := w.checkUnmoved(ctx, step.Moves); err != nil {
			return err
		}
		labels := map[string]string{}
		for _, move := range step.Moves {
			labels[move.Node] = move.To
		}
		writeErr = w.RM.MoveNodes(ctx, labels)
		now.nodes, readErr = w.RM.NodeLabels(ctx)
	} else {
		writeErr = w.removeLabels(ctx, step)
		now.labels, readErr = w.RM.Labels(ctx)
	}
	if readErr != nil {
		return errors.Join(writeErr, fmt.Errorf("reading a write back: %w", readErr))
	}
	if lack := now.lacks(step); lack != "" {
		return cmp.Or(writeErr, fmt.Errorf("the ResourceManager accepted a write, yet %s", lack))
	}
	return nil
}

// checkUnmoved keeps a label that an operator gave a node since the plan was made.
func (w ClusterWriter) checkUnmoved(ctx context.Context, moves []change.Move) error {
	labels, err := w.RM.NodeLabels(ctx)
	if err != nil {
		return err
	}
	for _, move := range moves {
		if now := labels[move.Node]; now != move.From && now != move.To {
			return fmt.Errorf("node %s was given label %q after the plan was made", move.Node, now)
		}
	}
	return nil
}

func (w ClusterWriter) removeLabels(ctx context.Context, step change.Step) error {
	var names []string
	for _, label := range step.RemoveLabels {
		names = append(names, label.Name)
	}
	return w.RM.RemoveLabels(ctx, names)
}

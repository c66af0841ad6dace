// Package migration removes the node labels that the first version of fairlead made, without stranding a request.
//
// The queues' default labels are restored first. A label then keeps its queues' capacities and access for as long
// as a pending request or a live ApplicationMaster (AM) names it: an application sends its requests again, without
// the label, after its next allocation, but a restarted AM asks for the label that it was submitted with.
package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/amount"
	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Plan is one round of the migration. It is empty for a cluster without such labels.
type Plan struct {
	// Pending is true if this round has something to write.
	Pending bool
	// Draining says what still uses each label that stays.
	Draining []string

	settings queues.Overlay
	moves    []change.Move
	removed  []yarnclient.Label
}

// Make plans the next round. original has the operator's settings, and live the scheduler's.
func Make(snap *snapshot.Snapshot, space amount.Space, original, live *queues.Tree) (*Plan, error) {
	plan := &Plan{settings: queues.Overlay{}}
	if snap.Scheduler != queues.Capacity {
		return plan, nil
	}
	steered := queues.Steered(snap.Settings)
	var retained []*labelUsage
	for _, label := range snap.Labels {
		if !queues.IsPool(label.Name) {
			continue
		}
		usage := findUsage(snap, space, live, label.Name)
		if len(usage.leaves) == 0 {
			plan.removed = append(plan.removed, label)
			continue
		}
		retained = append(retained, usage)
		if err := plan.retainCapacities(usage, steered, original, live); err != nil {
			return nil, fmt.Errorf("keeping capacity in label %s: %w", label.Name, err)
		}
	}
	plan.retainAccess(retained, original)
	plan.assignNodes(snap, space, retained)
	sameSettings := maps.EqualFunc(plan.settings, filterProperties(steered, isLabelProperty), maps.Equal)
	plan.Pending = !sameSettings || len(plan.moves)+len(plan.removed) > 0
	return plan, nil
}

// retainCapacities keeps the label's settings as they are. If those give a leaf that needs the label nothing, as
// after a redeployment of the configuration, such leaves get equal parts.
func (p *Plan) retainCapacities(usage *labelUsage, steered queues.Overlay, original, live *queues.Tree) error {
	usable := true
	for path := range usage.leaves {
		usable = usable && live.Get(path).Guarantee(usage.label) > 0
	}
	if usable {
		prefix := queues.InPartition(usage.label, "")
		p.settings = p.Extend(filterProperties(steered, func(property string) bool { return strings.HasPrefix(property, prefix) }))
		return nil
	}
	leafCounts := map[*queues.Queue]float64{}
	for path := range usage.leaves {
		for q := original.Get(path); q != nil; q = q.Parent {
			leafCounts[q]++
		}
	}
	for _, parent := range original.All() {
		fractions := map[string]float64{}
		for _, child := range parent.Children {
			if leafCounts[child] > 0 && child.Fixed() == "" {
				fractions[child.Path] = leafCounts[child] / leafCounts[parent]
			}
		}
		if len(fractions) > 0 {
			if err := original.Divide(p.settings, parent, usage.label, fractions); err != nil {
				return err
			}
		}
	}
	return nil
}

// retainAccess opens each label to the queues that have a capacity in it.
func (p *Plan) retainAccess(retained []*labelUsage, original *queues.Tree) {
	for _, q := range original.All()[1:] {
		var labels []string
		for _, usage := range retained {
			if p.settings[q.Path][queues.InPartition(usage.label, queues.PropCapacity)] != "" {
				labels = append(labels, usage.label)
			}
		}
		if accessible := q.AccessibleLabels(); len(labels) > 0 && !slices.Contains(accessible, "*") {
			slices.Sort(labels)
			p.settings.Set(q.Path, queues.PropLabels, strings.Join(slices.Concat(accessible, labels), ","))
		}
	}
}

// Extend returns the values together with those that the remaining labels need.
func (p *Plan) Extend(values queues.Overlay) queues.Overlay {
	merged := queues.Overlay{}
	for _, source := range []queues.Overlay{values, p.settings} {
		for queue, properties := range source {
			for property, value := range properties {
				merged.Set(queue, property, value)
			}
		}
	}
	return merged
}

// OrderSteps puts the node moves before the settings and the removal of labels after, and drops empty steps.
func (p *Plan) OrderSteps(settings change.Step) []change.Step {
	return slices.DeleteFunc([]change.Step{
		{Reason: "Leave each label only the nodes that its requests and ApplicationMasters need.", Moves: p.moves},
		settings,
		{Reason: "No queue, request or ApplicationMaster uses these labels any more.", RemoveLabels: p.removed},
	}, func(s change.Step) bool { return len(s.Moves)+len(s.Settings)+len(s.RemoveLabels) == 0 })
}

// OmitLabels returns the values that do not concern the earlier version's labels.
func OmitLabels(values queues.Overlay) queues.Overlay {
	return filterProperties(values, func(property string) bool { return !isLabelProperty(property) })
}

func isLabelProperty(property string) bool {
	return property == queues.PropLabels || property == queues.PropDefaultLabel || strings.HasPrefix(property, queues.PropLabels+"."+queues.PoolPrefix)
}

func filterProperties(values queues.Overlay, keep func(property string) bool) queues.Overlay {
	kept := queues.Overlay{}
	for queue, properties := range values {
		for property, value := range properties {
			if keep(property) {
				kept.Set(queue, property, value)
			}
		}
	}
	return kept
}

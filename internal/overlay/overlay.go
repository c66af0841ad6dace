// Package overlay works out the scheduler settings that give queues their targets while every guarantee and limit
// that the operator set keeps its meaning.
package overlay

import (
	"fairlead/internal/amount"
	"fairlead/queues"
)

// Part is how a leaf takes part in a partition.
type Part int

const (
	// Idle leaves keep their guarantee. It is the part of every leaf without a role.
	Idle Part = iota
	// Satisfied leaves are busy within their guarantee. They keep it, and may be given more.
	Satisfied
	// Trader leaves share the sum of their guarantees in the ratio of their wants.
	Trader
)

// Role is one leaf in one partition.
type Role struct {
	Part Part
	// Want is what the leaf should hold.
	Want amount.Vector
	// AMDemand is the sum of the leaf's running and pending AMs.
	AMDemand amount.Vector
}

// Partition is one of the operator's partitions.
type Partition struct {
	Label string
	Roles map[*queues.Queue]Role
}

// Arrangement is a wanted state of the cluster. Its queues are the baseline's.
type Arrangement struct {
	// Partitions starts with the default one.
	Partitions []Partition
	// Unattended keeps every guarantee whole, because nothing will react if a queue wakes up.
	Unattended bool
	// From, if set, is the tree from which no trader moves by more than MaxStep of its parent.
	From    *queues.Tree
	MaxStep float64
}

// Result is an arrangement written as settings.
type Result struct {
	Overlay queues.Overlay
	// Tree is the queues as the scheduler will read them.
	Tree *queues.Tree
	// Partial is true where the step limit held a capacity back.
	Partial bool
}

// builder holds what the steps of one Build or Audit share.
type builder struct {
	*Baseline
	Arrangement
	Result
	// sizes is indexed like the partitions.
	sizes []amount.Vector
}

func (b *Baseline) newBuilder(a Arrangement) *builder {
	w := &builder{Baseline: b, Arrangement: a, Result: Result{Overlay: queues.Overlay{}}}
	for _, p := range a.Partitions {
		w.sizes = append(w.sizes, b.size(p.Label))
	}
	return w
}

// Build returns the values to lay over the operator's settings. It fails where the scheduler would refuse them.
func (b *Baseline) Build(a Arrangement) (Result, error) {
	w := b.newBuilder(a)
	for p := range a.Partitions {
		if err := w.setCapacities(p, w.gatherWants(p)); err != nil {
			return Result{}, err
		}
	}
	if err := w.readBack(); err != nil {
		return Result{}, err
	}
	if w.carryLimits() {
		if err := w.readBack(); err != nil {
			return Result{}, err
		}
	}
	return w.Result, nil
}

func (w *builder) readBack() (err error) {
	if len(w.Overlay) == 0 {
		w.Result.Tree = w.Baseline.Tree
		return nil
	}
	w.Result.Tree, err = w.TreeOf(w.SettingsWith(w.Overlay), w.Sizes)
	return err
}

// SettingsWith lays values over the operator's settings.
func (b *Baseline) SettingsWith(o queues.Overlay) queues.Settings {
	var changes []queues.Change
	for queue, values := range o {
		for property, value := range values {
			changes = append(changes, queues.Change{Queue: queue, Property: property, New: value})
		}
	}
	return b.Settings.With(changes)
}

package planner

import (
	"errors"
	"fmt"
	"slices"

	"fairlead/internal/amount"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
)

// Inspection is what lies behind a plan's figures. It is worked out only when someone asks.
type Inspection struct {
	// Space names the resources that bind, and indexes every vector.
	Space amount.Space
	// Tree has the operator's own settings.
	Tree       *queues.Tree
	Partitions []Partition
}

// Partition is one of the operator's partitions, the default one first.
type Partition struct {
	Name   string
	Size   amount.Vector
	Shapes []policy.Shape
	// Busy holds the busy leaves by path.
	Busy map[string]Busy
}

// Busy is one busy leaf in one partition.
type Busy struct {
	// Container is the mean one, and Dominant the resource of which it takes the largest share.
	Used, Pending, Container amount.Vector
	Dominant                 string
	// HeldMasters wait for the limit on masters, and Misfits for a node large enough.
	HeldMasters, Misfits int
	// UserCap is the share that one user may hold. Held says why the guarantee is never traded, if it is not.
	UserCap float64
	Held    string
	// ByShape is the number of containers on each of the partition's shapes, in a placement that meets the targets.
	ByShape []float64
}

// Inspect measures each queue's demand, and finds where its containers would ideally run.
func Inspect(snap *snapshot.Snapshot, opts Options) (*Inspection, error) {
	// The first ignores nodes, and the second only estimates what drfh works out.
	if opts.Policy == policy.DRF || opts.Policy == policy.ADRF {
		opts.Policy = policy.DRFH
	}
	c, err := newCluster(snap, opts)
	if err != nil {
		return nil, err
	}
	c.smooth(Memory{})
	inspection := &Inspection{Space: c.space, Tree: c.base.Tree}
	for _, r := range c.regions {
		problem := c.targetProblem(r, nil)
		shares := make([]policy.Share, len(r.loads))
		if len(r.loads) > 0 && len(r.nodes) > 0 {
			allocation, err := policy.Solve(problem)
			if err != nil {
				return nil, fmt.Errorf("placing containers: %w", err)
			}
			shares = allocation.Queues
		}
		partition := Partition{Name: r.name, Size: r.size, Shapes: problem.Shapes, Busy: map[string]Busy{}}
		for i, l := range r.loads {
			partition.Busy[l.queue.Path] = Busy{
				Used: l.used, Pending: l.pending, Container: l.task, Dominant: c.dominant(l), HeldMasters: l.heldMasters, Misfits: l.misfits,
				UserCap: c.base.UserCap(l.queue, r.name), Held: c.base.Held(l.queue), ByShape: shares[i].TasksByShape,
			}
		}
		inspection.Partitions = append(inspection.Partitions, partition)
	}
	return inspection, nil
}

// Compare solves the default partition under every policy. It returns nil if there is nothing to share.
func Compare(snap *snapshot.Snapshot, opts Options, plan *Plan) (comparison *policy.Comparison, err error) {
	if !slices.ContainsFunc(plan.Queues, func(q QueuePlan) bool { return q.Partition == "" && q.Target > 0 }) {
		return comparison, nil
	}
	problem, err := Problem(snap, opts)
	if err == nil {
		comparison, err = policy.Compare(problem)
	}
	if err != nil {
		return nil, err
	}
	for _, summary := range comparison.Policies {
		for i := range summary.Queues {
			summary.Queues[i].Name = queues.RootPath + "." + summary.Queues[i].Name
		}
	}
	return comparison, nil
}

// Problem is what the policies are asked to solve for the default partition.
func Problem(snap *snapshot.Snapshot, opts Options) (policy.Problem, error) {
	c, err := newCluster(snap, opts)
	if err != nil {
		return policy.Problem{}, err
	}
	c.smooth(Memory{})
	if len(c.home().loads) == 0 || len(c.home().nodes) == 0 {
		return policy.Problem{}, errors.New("no queue is using or asking for the default partition, so every policy gives the same: nothing")
	}
	return c.targetProblem(c.home(), nil), nil
}

package planner

import (
	"fairlead/internal/overlay"
	"fairlead/internal/placement"
	"fairlead/queues"
)

// arrange gives every busy leaf its role in every partition.
func (c *cluster) arrange(trade bool) overlay.Arrangement {
	a := overlay.Arrangement{Unattended: !c.opts.Following}
	for _, r := range c.regions {
		part := overlay.Partition{Label: r.name, Roles: map[*queues.Queue]overlay.Role{}}
		surcharges := make([]float64, len(r.loads))
		if trade && c.snap.Scheduler == queues.Capacity {
			surcharges = r.predictSurcharges()
		}
		for i, l := range r.loads {
			// A queue is ranked by what it is charged for, reservations included, so that what it runs meets its target.
			role := overlay.Role{Part: overlay.Satisfied, Want: l.task.Times(ratio(l.target, l.unit) / l.bias * (1 + surcharges[i])), AMDemand: l.amDemand}
			if trade && l.contends() && !l.expected { // A queue that is only forecast to be busy keeps its guarantee.
				role.Part = overlay.Trader
			}
			part.Roles[l.queue] = role
		}
		a.Partitions = append(a.Partitions, part)
	}
	return a
}

// predictSurcharges returns, for each load, the containers that are reserved for each one that runs.
func (r *region) predictSurcharges() []float64 {
	problem := placement.Problem{Shapes: r.coarse}
	for _, l := range r.loads {
		problem.Claims = append(problem.Claims, placement.Claim{Sizes: l.sizes, Target: ratio(l.target, l.unit)})
	}
	return placement.Surcharges(problem)
}

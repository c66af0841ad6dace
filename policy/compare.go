package policy

import (
	"math"
	"slices"
)

// Comparison is every policy's answer to one problem.
type Comparison struct {
	Resources []string  `json:"resources"`
	Policies  []Summary `json:"policies"`
}

// Summary is how one policy did.
//
// LowestShare and Jain cover the contending leaves: those with some weight whose demand at least
// one policy leaves unmet. A small queue that is always satisfied says nothing about fairness.
type Summary struct {
	Policy Name `json:"policy"`
	// Queues is indexed like Problem.Queues.
	Queues []QueueSummary `json:"queues"`
	// Use is the fraction in use of each resource.
	Use         map[string]float64 `json:"use"`
	LowestShare float64            `json:"lowest_share"`
	// Jain is Jain's index of dominant share over entitlement: 1 if equal, 1/n if one leaf has all.
	Jain float64 `json:"jain_index"`
	// DemandMet is the mean fraction of a leaf's demand that is met. An unbounded demand counts as
	// what the leaf could run with the cluster to itself.
	DemandMet float64 `json:"demand_met"`
}

// QueueSummary is what one queue gets under one policy.
type QueueSummary struct {
	Name          string  `json:"name"`
	Tasks         float64 `json:"tasks"`
	DominantShare float64 `json:"dominant_share"`
}

// Compare solves the problem with each policy at the root. Subtrees keep their own.
func Compare(p Problem) (*Comparison, error) {
	var allocations []*Allocation
	for _, p.Policy = range Names() {
		a, err := Solve(p)
		if err != nil {
			return nil, err
		}
		allocations = append(allocations, a)
	}
	root, err := buildTree(&p)
	if err != nil {
		return nil, err
	}
	m := newModel(&p, root)
	contending := m.contending(allocations)
	c := &Comparison{Resources: p.Resources}
	for _, a := range allocations {
		s := Summary{Policy: a.Policy, Use: map[string]float64{}, DemandMet: m.demandMet(a)}
		s.LowestShare, s.Jain = fairness(contending, a)
		for r, name := range p.Resources {
			s.Use[name] = min(ratio(a.Use[r], a.Capacity[r]), 1)
		}
		s.Queues = make([]QueueSummary, len(a.Queues))
		for i, q := range a.Queues {
			s.Queues[i] = QueueSummary{q.Name, q.Tasks, q.DominantShare}
		}
		c.Policies = append(c.Policies, s)
	}
	return c, nil
}

// contending falls back on all the leaves that want anything if every demand is met.
func (m *model) contending(allocations []*Allocation) []leaf {
	var active, unmet []leaf
	for _, l := range m.leaves {
		if l.class < 0 || l.entitlement == 0 {
			continue
		}
		active = append(active, l)
		if slices.ContainsFunc(allocations, func(a *Allocation) bool { return a.Queues[l.index].DominantShare < l.demand*(1-1e-6) }) {
			unmet = append(unmet, l)
		}
	}
	if unmet == nil {
		return active
	}
	return unmet
}

func fairness(leaves []leaf, a *Allocation) (lowest, jain float64) {
	served := make([]float64, len(leaves))
	lowest = 1
	for i, l := range leaves {
		lowest = min(lowest, a.Queues[l.index].DominantShare)
		served[i] = a.Queues[l.index].DominantShare / l.entitlement
	}
	total := sum(served)
	if total == 0 {
		return 0, 1
	}
	for i := range served {
		served[i] /= total
	}
	return lowest, min(1/(float64(len(served))*dot(served, served)), 1)
}

func (m *model) demandMet(a *Allocation) float64 {
	met, count := 0.0, 0.0
	for _, l := range m.leaves {
		if a.Queues[l.index].Unfit {
			count++
		}
		if l.class < 0 {
			continue
		}
		demand := l.demand
		if math.IsInf(demand, 1) {
			demand = 0
			for _, row := range m.classes[l.class].rows {
				demand += m.classes[l.class].alone(m.room, row)
			}
		}
		met, count = met+min(a.Queues[l.index].DominantShare/demand, 1), count+1
	}
	if count == 0 {
		return 1
	}
	return met / count
}

package policy

import "math"

// rule is how a parent ranks one child against its siblings.
type rule struct {
	policy     Name
	weight     float64 // 1 if weightless
	weightless bool
	residualRule
}

// residualRule is the part of a rule that only Residual has.
type residualRule struct {
	residual   bool
	equalShare float64
	// lag is how much less the child wants than the sibling that wants most. Siblings whose
	// shares plus lags are equal fall equally short of their demands.
	lag float64
}

func (f *filler) ruleFor(parent, child *node) rule {
	r := rule{policy: f.policyOf(parent), weight: child.weight}
	switch {
	case child.weight == 0:
		r.weight, r.weightless = 1, true
	case r.policy == Residual:
		r.residualRule = f.rules[child]
	}
	return r
}

func (r *rule) level(measure float64, beyondEqualShare bool) level {
	switch {
	case r.weightless:
		return level{tier: tierWeightless, height: measure}
	case r.residual && beyondEqualShare:
		return level{tier: tierShortfall, height: measure + r.lag}
	default:
		return level{tier: tierWeighted, height: measure / r.weight}
	}
}

func byDominantShare(policy Name) bool { return policy != Asset && policy != MaxMin && policy != PF }

// measure is the size of a load in the eyes of a policy.
func (f *filler) measure(policy Name, load []float64) float64 {
	switch policy {
	case Asset:
		return sum(load[:f.resources])
	case MaxMin:
		return load[f.resources+scarceMeasure]
	case PF:
		return load[f.resources+spendingMeasure]
	default:
		dominant := 0.0
		for _, use := range load[:f.resources] {
			if use > dominant {
				dominant = use
			}
		}
		return dominant
	}
}

// addResidualRules makes the rules below n and returns n's demand for each resource.
func (f *filler) addResidualRules(n *node) []float64 {
	wanted := make([]float64, f.resources)
	if n.isLeaf() && f.leaves[n.first].class >= 0 {
		for r, amount := range f.classes[f.leaves[n.first].class].need {
			if amount > 0 {
				wanted[r] = amount * f.demand[n.first]
			}
		}
	}
	// An unbounded child counts as wanting the whole cluster, or as much as any sibling does.
	demands, most := make([]float64, len(n.children)), 1.0
	for i, child := range n.children {
		part := f.addResidualRules(child)
		addScaled(wanted, 1, part)
		if demands[i] = f.measure(Residual, part); !math.IsInf(demands[i], 1) {
			most = max(most, demands[i])
		}
	}
	for i, child := range n.children {
		f.rules[child] = residualRule{true, child.entitlement, max(most-demands[i], 0)}
	}
	if n.capped() {
		for r := range wanted {
			wanted[r] = min(wanted[r], n.ceiling)
		}
	}
	return wanted
}

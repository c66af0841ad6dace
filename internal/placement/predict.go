package placement

// Predict returns the containers that each claim runs when all of them share the problem's nodes, and the scheduler
// keeps what it charges them in the ratio of their targets.
func Predict(p Problem) []float64 {
	m := newModel(p)
	g := m.together()
	supply, surcharges := g.supply(p.counts()), m.surcharges(g)
	containers := make([]float64, len(p.Claims))
	for _, c := range g.classes {
		// Look for the level at which the class fills its supply. A shortfall spares claims with slack.
		weights := make([]float64, len(p.Claims))
		for i, claim := range p.Claims {
			weights[i] = claim.weight(g.blend[c])
		}
		low, high := 0.0, float64(maxLevel)
		for range 30 {
			level, used := (low+high)/2, 0.0
			for i, claim := range p.Claims {
				if m.classOf[i] == c {
					containers[i] = claim.Target * level / (1 + surcharges[i])
					if claim.Slack > 0 {
						containers[i] = min(containers[i]*claim.Slack, claim.Target)
					}
					used += containers[i] * weights[i]
				}
			}
			if used > min(supply[c], g.blend[c].count) {
				high = level
			} else {
				low = level
			}
		}
	}
	return containers
}

// weight is the room that one of the claim's containers takes, in average containers of the mix.
func (c Claim) weight(m mix) float64 {
	var parts, resources float64
	for r, sum := range m.sum {
		if sum > 0 {
			for _, size := range c.Sizes {
				parts += size.Fraction * size.Amount[r] * m.count / sum
			}
			resources++
		}
	}
	return parts / resources
}

// Surcharges returns, for each claim, the containers that the scheduler reserves for each one that runs when all
// of the claims share the problem's nodes.
func Surcharges(p Problem) []float64 {
	m := newModel(p)
	return m.surcharges(m.together())
}

// together puts all claims in one group.
func (m *model) together() *group {
	var all blend
	for i := range m.Claims {
		all = all.with(m.blendOf(i))
	}
	return m.newGroup(all)
}

func (m *model) surcharges(g *group) []float64 {
	surcharges := make([]float64, len(m.Claims))
	for _, c := range g.classes {
		// spread is the fraction of the class's containers on each shape.
		spread, all := make([]float64, len(m.Shapes)), 0.0
		for s, shape := range m.Shapes {
			if m.classes[c].fits(s) {
				spread[s] = float64(shape.Count) * g.blend[c].fill(shape.Capacity)
				all += spread[s]
			}
		}
		for i, claim := range m.Claims {
			if m.classOf[i] != c || all == 0 {
				continue
			}
			mean := claim.Mean()
			for s, shape := range m.Shapes {
				surcharges[i] += spread[s] / all * g.blend[c].surcharge(mean, shape.Capacity)
			}
		}
	}
	return surcharges
}

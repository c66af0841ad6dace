package planner

import "fmt"

// choice is the best way to steer, and why better-looking ones were passed over.
type choice struct {
	*proposal
	// entitled has the entitlements and no weights.
	entitled *proposal
	// stock is what the operator's settings would give.
	stock outcome
	notes []string
}

// choose picks the entitlements as they are, or weights. Weights must gain the dead band and the model's error,
// and half the dead band where they are applied already, so that a gain near the margin does not flap.
func (c *cluster) choose(memory Memory) (choice, error) {
	plain, err := c.propose(false)
	if err != nil {
		return choice{}, err
	}
	best := choice{proposal: plain, entitled: plain, stock: plain.outcome}
	if len(plain.Overlay) > 0 {
		if best.stock, err = c.predict(c.base.Tree); err != nil {
			return choice{}, err
		}
	}
	if plain.outcome.lowest > 1-c.opts.DeadBand/2 {
		return best, nil
	}
	if c.riskOfKills() {
		best.notes = append(best.notes, "Preemption is on, so a change of guarantees could kill containers. "+
			"Allow that in fairlead's configuration, or disable preemption for the queues, to let fairlead steer.")
		return best, nil
	}
	if c.snap.Time.Before(memory.BackOffUntil) {
		return best, nil
	}

	margin := max(c.opts.DeadBand, c.estimateModelError())
	if len(c.live.Overlay) > 0 {
		margin = c.opts.DeadBand / 2
	}
	switch weights, err := c.propose(true); {
	case err != nil:
		best.notes = append(best.notes, "Capacities stay as they are: "+err.Error()+".")
	case weights.outcome.halves(plain.outcome):
		best.notes = append(best.notes, "Capacities stay as they are: new ones would cost a queue half of what it is due and has now.")
	case weights.outcome.beats(plain.outcome, margin):
		best.proposal = weights
	}
	return best, nil
}

// estimateModelError is the relative gain that the packing model may predict in error. Its averages hold on many
// nodes, and on few they are off by about one container for each queue.
func (c *cluster) estimateModelError() float64 {
	const manyNodes, maxError = 128, 0.2
	var containers, targets float64
	for l := range c.loads() {
		if l.contends() && len(l.region.nodes) <= manyNodes {
			containers, targets = containers+l.unit, targets+l.target
		}
	}
	return min(maxError, ratio(containers, targets))
}

func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }

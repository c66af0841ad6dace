package planner

import (
	"fmt"
	"time"
)

// urgentShortfall is the part of what it could have below which a waking queue does not wait for the cooldown.
const urgentShortfall = 0.85

// rule says whether the proposal is worth writing now, and why. Repairs pass every guard but a freeze.
func (c *cluster) rule(chosen choice, steady outcome, memory Memory) (verdict Verdict, why string, repairing bool) {
	best := chosen.proposal
	if changes := c.listEntitlementChanges(chosen.entitled, memory); len(changes) > 0 {
		return Steer, "The guarantees must follow the entitlements in fairlead's configuration: " + listSome(changes, "; ") + ".", true
	}
	if repairs := c.repairs(best); len(repairs) > 0 {
		return Steer, "Keep the operator's guarantees and limits whole: " + listSome(repairs, "; ") + ".", true
	}
	if c.snap.Time.Before(memory.BackOffUntil) {
		return BackOff, fmt.Sprintf("A change did harm and was undone. The next try is in %s.", c.until(memory.BackOffUntil)), false
	}

	margin := c.opts.DeadBand
	if memory.Unfinished {
		margin = 0
	}
	// A gain must hold against both the model and the measurement: the model may be too gloomy about what stands,
	// and the measurement may have caught the cluster filling up.
	gains := best.outcome.beats(c.live.outcome, margin) && best.outcome.beats(steady, margin)
	switch {
	case gains:
		why = c.gain(best, steady)
	case len(best.Overlay) == 0 && len(c.live.Overlay) > 0:
		why = "The operator's own settings now do as well, so they are put back."
	case !best.trades && len(c.listGuaranteeChanges(best)) > 0:
		why = "No weights would gain anything, so the guarantees return to the entitlements."
	default:
		return Settled, c.whySettled(best, steady), false
	}

	urgent := memory.Unfinished || c.wokeUp(memory) && c.live.outcome.lowest < urgentShortfall*best.outcome.lowest
	if ready := memory.LastWrite.Add(c.opts.Cooldown); c.opts.Following && !urgent && c.snap.Time.Before(ready) {
		return Cooldown, fmt.Sprintf("A change would help, but the last one needs %s more to settle.", c.until(ready)), false
	}
	return Steer, why, false
}

func (c *cluster) until(t time.Time) time.Duration { return t.Sub(c.snap.Time).Round(time.Second) }

func (c *cluster) gain(best *proposal, steady outcome) string {
	return fmt.Sprintf("New capacities should take the worst-off queue from %s to %s of its %s target.",
		percent(steady.lowest), percent(best.outcome.lowest), c.opts.Policy)
}

func (c *cluster) whySettled(best *proposal, steady outcome) string {
	backlog := false
	for l := range c.loads() {
		backlog = backlog || l.backlogged()
	}
	switch {
	case !backlog:
		return "No queue is waiting for resources, so there is nothing to gain."
	case steady.lowest > 1-c.opts.DeadBand:
		return "Every queue is at or near its target."
	case c.riskOfKills():
		return "Preemption is on, and fairlead may not cause containers to be killed."
	case steady.lowest < best.outcome.lowest*(1-worseBy):
		return fmt.Sprintf("The worst-off queue has %s of its target. The present settings should take it to %s as containers finish.",
			percent(steady.lowest), percent(c.live.outcome.lowest))
	}
	return fmt.Sprintf("The worst-off queue has %s of its target, and no change that is open would gain %s or more.",
		percent(steady.lowest), percent(c.opts.DeadBand))
}

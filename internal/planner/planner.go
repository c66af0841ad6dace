// Package planner decides what to change in a cluster. It is a pure function of a snapshot, the operator's options
// and its own memory, and every command that plans goes through it.
//
// It plans from what it finds and never from what it last did, so an interrupted change needs no special care:
// the next plan carries on, or undoes it.
package planner

import (
	"cmp"
	"fmt"

	"fairlead/internal/snapshot"
	"fairlead/queues"
)

// Make plans one cycle, at the snapshot's time. It does not modify the memory that it is given.
func Make(snap *snapshot.Snapshot, opts Options, memory Memory) (*Plan, Memory, error) {
	c, err := newCluster(snap, opts)
	if err != nil {
		return nil, memory, err
	}
	plan := &Plan{Time: snap.Time, Policy: opts.Policy, Plugin: snap.Plugin, Seen: c.demands()}
	c.expect()
	c.smooth(memory)
	next := memory
	if why := c.recovering(&next.Cluster); why != "" {
		plan.Verdict, plan.Reason, plan.Queues = Recovering, "Waiting: "+why+".", c.queuePlans(c.live)
		c.addRecoveryHints(plan, memory)
		return plan, next, nil
	}
	factors := c.historyFactors(&next)
	if err := c.setTargets(factors); err != nil {
		return nil, memory, err
	}
	c.addHints(plan, factors, &next)
	if next.Steering && queues.Owner(snap.Settings) == "" && !snap.Site.Inferred {
		plan.Alerts = append(plan.Alerts, "fairlead's marks are gone from the scheduler's configuration, as when a cluster "+
			"manager regenerates it. The values now in place are taken as the operator's.")
		next.Steering, next.Trial = false, nil
	}
	decide := c.decide
	if snap.Plugin.IsUsable() {
		decide = c.decideWithPlugin
	}
	blocker := c.findBlocker()
	if blocker != "" {
		plan.Queues = c.queuePlans(c.live)
	} else if err := decide(plan, &next); err != nil {
		return nil, memory, err
	}
	c.orderApps(plan, &next)
	c.reportBlockers(plan, blocker)
	plan.MigratesLabels = c.migration.Pending && len(plan.Steps) > 0
	next.Time, next.Loads = snap.Time, c.rememberLoads(memory.Loads)
	return plan, next, nil
}

// learn holds the model against the measured shares. It returns those, and the last change if that did harm.
func (c *cluster) learn(memory *Memory) (steady outcome, failed *trial, err error) {
	steady = c.steady(memory.Watch)
	if err := c.calibrate(steady); err != nil {
		return steady, nil, err
	}
	if failed = c.madeWorse(memory); failed == nil && c.correct(memory) {
		err = c.calibrate(steady)
	}
	if c.expecting {
		steady = c.live.outcome // no measurement can show how work that has yet to come will fare
	}
	return steady, failed, err
}

// decide finds the best proposal, and lets the guards rule on it.
func (c *cluster) decide(plan *Plan, memory *Memory) error {
	c.observe(memory)
	steady, failed, err := c.learn(memory)
	if err != nil {
		return err
	}
	if c.migration.Pending && c.opts.Freeze == "" {
		return c.migrateLabels(plan)
	}
	best, err := c.choose(*memory)
	if err != nil {
		return err
	}
	verdict, why, repairing := c.rule(best, steady, *memory)
	if failed != nil {
		for l := range c.loads() {
			l.bias = 1
		}
		if best.proposal, err = c.propose(false); err != nil {
			return err
		}
		verdict, why = Revert, fmt.Sprintf("The last change left the worst-off queue at %s of its target, which is worse than before. "+
			"It is undone, and nothing new is tried for %s.", percent(steady.lowest), c.opts.backOff(memory.Reverts))
	}
	if c.opts.Freeze != "" && (verdict == Steer || verdict == Revert) {
		verdict, why = Frozen, "Nothing is written during a freeze: "+c.opts.Freeze+"."
	}

	plan.Verdict, plan.Reason = verdict, why
	result := c.live
	if verdict == Steer || verdict == Revert {
		written := best.proposal
		if c.opts.Following && verdict == Steer && !repairing {
			written = c.paced(best.proposal)
		}
		if plan.Steps, err = c.steps(written, why); err != nil {
			return err
		}
		if result = best.proposal; written.Partial {
			best.notes = append(best.notes, "The step limit spreads this change over several cycles.")
		}
		plan.ifWritten = c.afterWrite(written, verdict, repairing, steady)
	}
	c.concludePlan(plan, memory)
	c.describe(plan, result, best)
	return nil
}

// concludePlan raises the alert of a revert, and settles a plan that turns out to have nothing to write.
func (c *cluster) concludePlan(plan *Plan, memory *Memory) {
	if len(plan.Steps) > 0 {
		if plan.Verdict == Revert {
			plan.Alerts = append(plan.Alerts, plan.Reason)
		}
		return
	}
	if memory.Unfinished = false; plan.Verdict != Frozen {
		memory.Entitlements = c.entitlements
	}
	if plan.Verdict == Revert {
		memory.Trial = nil
		plan.Verdict, plan.Reason = Settled, "The last change has been undone already."
	}
	if plan.Verdict == Steer {
		plan.Verdict, plan.Reason = Settled, "The scheduler already has the best settings that were found."
	}
}

// paced goes as far toward the proposal as one cycle may, unless stopping there would be unsafe.
func (c *cluster) paced(p *proposal) *proposal {
	if part, err := c.realise(p.trades, true); err == nil && part.Partial && len(c.faults(part)) == 0 {
		return part
	}
	return p
}

// afterWrite returns what a write changes in the memory. It holds on to none of the snapshot.
func (c *cluster) afterWrite(written *proposal, verdict Verdict, repairing bool, before outcome) func(Memory) Memory {
	now, opts, targets, entitlements := c.snap.Time, c.opts, c.targets(), c.entitlements
	steering, unfinished, trading := len(written.Overlay) > 0, written.Partial, written.trades
	started := &trial{Scores: before.scores}
	return func(m Memory) Memory {
		switch {
		case verdict == Revert:
			m.Trial, m.BackOffUntil = nil, now.Add(opts.backOff(m.Reverts))
			m.Reverts++
		case !trading:
			m.Trial = nil
		case !repairing:
			// Changes that follow each other before one is judged are judged, and undone, together.
			m.Trial = cmp.Or(m.Trial, started)
		}
		m.LastWrite, m.WrittenFor, m.Steering, m.Unfinished = now, targets, steering, unfinished
		m.Entitlements = entitlements
		m.Watch = watch{Since: now, Targets: targets, Corrections: m.Watch.Corrections}
		return m
	}
}

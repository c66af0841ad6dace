package planner

import (
	"fmt"
	"strings"

	"fairlead/internal/change"
	"fairlead/queues"
)

// steps lists the writes that lead to the proposal, with those of the label migration around them.
func (c *cluster) steps(p *proposal, why string) ([]change.Step, error) {
	settings, err := queues.Reconcile(c.snap.Scheduler, c.snap.Settings, c.migration.Extend(p.Overlay), c.opts.Owner)
	if err != nil {
		return nil, err
	}
	return c.migration.OrderSteps(change.Step{Reason: why, Settings: settings}), nil
}

// migrateLabels plans the next round of the label migration. The capacities that came with the labels give way
// to the entitlements.
func (c *cluster) migrateLabels(plan *Plan) error {
	plain, err := c.propose(false)
	if err != nil {
		return err
	}
	plan.Verdict, plan.Reason = Steer, "Remove the node labels that an earlier version of fairlead made."
	if plan.Steps, err = c.steps(plain, plan.Reason); err != nil {
		return err
	}
	plan.ifWritten = c.afterWrite(plain, Steer, true, plain.outcome)
	c.describe(plan, plain, choice{stock: plain.outcome})
	return nil
}

// listSome joins the first few items and counts the rest.
func listSome(items []string, separator string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:shown], separator), separator, len(items)-shown)
}

package controller

import (
	"context"
	"fmt"
	"time"
)

// FinishMigration repeats the label migration that an applied decision began, until no label of the first version
// is left or drain_timeout has passed. It writes nothing else, and adds its rounds to result.
func (c *Controller) FinishMigration(ctx context.Context, applied Decision, result *Result) error {
	deadline := time.Now().Add(c.config.Load().DrainTimeout)
	result.Draining = applied.Plan.Draining
	for len(result.Draining) > 0 && !applied.frozen && time.Now().Before(deadline) {
		if !sleep(ctx, drainPoll) {
			return fmt.Errorf("the removal of node labels was interrupted: %w", ctx.Err())
		}
		d, err := c.Plan(ctx)
		if err == nil {
			err = d.CheckVerdict()
		}
		if err != nil {
			return err
		}
		if result.Draining = d.Plan.Draining; d.Plan.MigratesLabels {
			round, err := c.Apply(ctx, d)
			if result.add(round); err != nil {
				return err
			}
		}
	}
	return nil
}

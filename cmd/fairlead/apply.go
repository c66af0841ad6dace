package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/controller"
	"fairlead/internal/hints"
	"fairlead/internal/planner"
	"fairlead/internal/report"
)

type applyFlags struct {
	consent
	takeOver bool
	hintsTTL time.Duration
}

// applyResult is the JSON of apply.
type applyResult struct {
	controller.Conclusion
	planResult
	// Change is the journal's id for the plan's steps.
	Change      int       `json:"change,omitempty"`
	HintsExpire time.Time `json:"hints_expire,omitzero"`
}

func (a *app) applyCommand() *cobra.Command {
	var flags applyFlags
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Plan, ask, then make the whole change once",
		Long: `apply makes the change that plan shows. Every write is checked first and read back after.
Nothing follows demand afterwards, so idle queues keep their whole guarantees. With --yes it is fit
for a crontab: it exits with 0 when there is nothing to do, and in a freeze window.

With the plug-in installed, apply sends hints, which last for --hints-ttl.`,
		Example: `  fairlead apply --rm http://localhost:8088
  fairlead apply --yes --config /etc/fairlead/fairlead.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limit := hints.MaxTTLMillis * time.Millisecond; flags.hintsTTL < time.Second || flags.hintsTTL > limit {
				return fmt.Errorf("--hints-ttl is %s; it must be from 1s to %s", flags.hintsTTL, report.FormatDuration(limit))
			}
			return a.withCluster(func(c *cluster) error { return a.apply(cmd, c, flags) })
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().DurationVar(&flags.hintsTTL, "hints-ttl", planner.DefaultHintsTTL, "how long the plug-in follows the hints")
	addTakeOverFlag(cmd, &flags.takeOver)
	return cmd
}

func addTakeOverFlag(cmd *cobra.Command, takeOver *bool) {
	cmd.Flags().BoolVar(takeOver, "take-over", false, "steer even if a fairlead with another state folder was steering")
}

func (a *app) apply(cmd *cobra.Command, c *cluster, flags applyFlags) error {
	c.config.ApplyHintsTTL = flags.hintsTTL
	d, result, err := a.planAndApply(cmd, c, flags)
	document := applyResult{Conclusion: result.Conclude(err), HintsExpire: result.HintsExpire}
	if d.Plan != nil {
		document.planResult = newPlanResult(d)
	}
	if len(result.Changes) > 0 {
		document.Change = result.Changes[0]
	}
	switch {
	case document.Outcome == controller.Failed && d.Plan != nil:
		err = fmt.Errorf("%w\nRun apply again to carry on, or release to go back", err)
	case err == nil && d.Plan.Verdict == planner.Frozen: // The operator asked for this, so it is no error.
		document.Conclusion = controller.Conclusion{Outcome: controller.Blocked, Cause: d.Plan.Reason}
	}
	return a.conclude(cmd, document, err, func(p *console.Printer) {
		if !result.HintsExpire.IsZero() {
			p.Headingf("The hints are in force for %s, until %s. Run apply again to renew them, or release to clear them.",
				report.FormatDuration(d.Plan.Hints.GetTTL()), result.HintsExpire.Format("2006-01-02 15:04:05 MST"))
		}
		if document.Change != 0 {
			p.Headingf("Applied as change %d. fairlead release puts everything back.", document.Change)
		}
	})
}

func (a *app) planAndApply(cmd *cobra.Command, c *cluster, flags applyFlags) (d controller.Decision, result controller.Result, err error) {
	if err := a.prepareModel(c.config); err != nil {
		return d, result, err
	}
	session, err := c.openState()
	if err != nil {
		return d, result, err
	}
	defer a.close(session)
	ctl := a.writer(c, c.authority("apply", session, flags.takeOver))
	if d, err = a.agree(cmd, flags.consent, func() (controller.Decision, error) { return ctl.Plan(cmd.Context()) }); err == nil {
		result, err = ctl.Apply(cmd.Context(), d)
	}
	if err == nil {
		err = ctl.FinishMigration(cmd.Context(), d, &result)
	}
	return d, result, err
}

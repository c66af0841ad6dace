package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"fairlead/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check whether the cluster can be steered, and what wastes its capacity",
		Long: `Reads the cluster and changes nothing. Each finding names the setting to change and, where there is
any, the capacity that it strands now. The exit code is 1 when something keeps fairlead from steering.`,
		Example: `  fairlead doctor --rm http://localhost:8088
  fairlead doctor --hadoop-conf /etc/hadoop/conf --output json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withCluster(func(c *cluster) error {
				report := examine(cmd.Context(), c)
				if err := a.print(cmd, report, report.Print); err != nil || report.CanSteer {
					return err
				}
				return exitFailure
			})
		},
	}
}

func examine(ctx context.Context, c *cluster) doctor.Report {
	snap, err := c.observer.Observe(ctx)
	if err != nil {
		return doctor.Unreadable(err)
	}
	conf, _ := c.RM.Conf(ctx) // Observe has cached it, and has recorded a refusal in the snapshot.
	predictGain := func() string { return doctor.PredictPluginGain(ctx, snap, c.config) }
	report := doctor.Examine(snap, conf, doctor.ExaminePlugin(snap, conf, currentBuild().Version, predictGain))
	for _, cause := range slices.Backward(findBlockers(snap, c.config)) {
		report.CanSteer = false
		report.Findings = slices.Insert(report.Findings, 0, doctor.Finding{Check: "configuration", Severity: doctor.Blocker, Summary: cause})
	}
	return report
}

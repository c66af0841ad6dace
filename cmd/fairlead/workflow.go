package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/deadline"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
	"fairlead/internal/workflow/outlook"
)

func (a *app) workflowCommand() *cobra.Command {
	var saved, chart string
	plan := &cobra.Command{
		Use:   "plan FILE",
		Short: "Predict a workflow's order, queues, finish and slack; changes nothing",
		Long: `plan ranks the jobs of a workflow file, and gives each the queue where it finishes first if the
workflow starts now. Run times are corrected by those of finished applications. A file looks like this:

  name: nightly
  deadline: 2h
  queues: [root.etl, root.spare]
  jobs:
    extract: {runtime: 20m, vcores: 24, memory: 96GiB}
    report:  {after: extract, runtime: 10m}`,
		Example: `  fairlead workflow plan nightly.yaml --rm http://localhost:8088
  fairlead workflow plan nightly.yaml --snapshot cluster.json --html nightly.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.planWorkflow(cmd, args[0], saved, chart) },
	}
	plan.Flags().StringVar(&saved, "snapshot", "", "plan for a saved `FILE` instead of the ResourceManager")
	plan.Flags().StringVar(&chart, "html", "", "also write a Gantt chart to `FILE`")
	cmd := &cobra.Command{
		Use: "workflow", Short: "Plan a DAG of jobs against its deadline", Example: plan.Example,
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(plan)
	return cmd
}

func (a *app) planWorkflow(cmd *cobra.Command, path, saved, chart string) error {
	flow, err := workflow.Load(path)
	if err != nil {
		return err
	}
	cfg, snap, history, err := a.workflowInputs(cmd.Context(), saved)
	if err != nil {
		return err
	}
	opts := cfg.Deadlines.Options()
	opts.Off, opts.Workflows = false, []*workflow.Workflow{flow}
	result, err := outlook.Make(flow, snap, deadline.Learn(history, snap.Finished, opts))
	if err != nil {
		return err
	}
	if chart != "" {
		if err := writeFile(chart, 0o644, result.Gantt, path, saved, a.configFile); err != nil {
			return fmt.Errorf("--html %s: %w", chart, err)
		}
	}
	return a.print(cmd, result, result.Print)
}

// workflowInputs has both what the daemon has learned, and every run that the ResourceManager still remembers.
func (a *app) workflowInputs(ctx context.Context, saved string) (cfg *config.Config, snap *snapshot.Snapshot, history workflow.History, err error) {
	if saved != "" {
		if cfg, err = a.loadConfig(); err == nil {
			snap, err = snapshot.Load(saved)
		}
		return cfg, snap, history, err
	}
	err = a.withCluster(func(c *cluster) (err error) {
		cfg, history = c.config, a.recall(c).Deadlines.History
		if snap, err = c.observer.Observe(ctx); err == nil && snap.Finished == nil {
			snap.Finished, _, err = c.RM.FinishedApps(ctx, snap.Queues, time.Time{})
		}
		return err
	})
	return cfg, snap, history, err
}

package main

import (
	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/explain"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
)

func (a *app) explainCommand() *cobra.Command {
	var saved string
	cmd := &cobra.Command{
		Use:   "explain QUEUE|APPLICATION_ID",
		Short: "Say why a queue gets what it gets, or why an application waits",
		Long: `explain names the resource, limit or guard that binds a queue or an application, and what would change it.
It plans as run would, and writes nothing. A queue's last name will do if no other queue has it.`,
		Example: `  fairlead explain root.etl --rm http://localhost:8088
  fairlead explain application_1800000000000_0042 --rm http://localhost:8088
  fairlead explain etl --snapshot cluster.json --output json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withSnapshot(cmd, saved, func(cfg *config.Config, snap *snapshot.Snapshot, memory planner.Memory) error {
				if err := a.prepareModel(cfg); err != nil {
					return err
				}
				opts := cfg.Options(snap.Time, true)
				plan, _, err := planner.Make(snap, opts, memory)
				if err != nil {
					return err
				}
				cluster, err := explain.New(snap, opts, plan)
				if err != nil {
					return err
				}
				answer, err := cluster.Explain(args[0])
				if err != nil {
					return err
				}
				return a.print(cmd, answer, answer.Print)
			})
		},
	}
	cmd.Flags().StringVar(&saved, "snapshot", "", "explain from a saved `FILE` instead of the ResourceManager")
	return cmd
}

package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/console"
	"fairlead/internal/controller"
	"fairlead/internal/planner"
	"fairlead/internal/report"
	"fairlead/internal/snapshot"
	"fairlead/policy"
)

type planFlags struct {
	snapshot, at                       string
	compare, follow, all, detailedExit bool
}

// planResult is the JSON of plan.
type planResult struct {
	*planner.Plan
	Windows    []string           `json:"windows,omitempty"`
	ReadOnly   string             `json:"read_only,omitempty"`
	Owner      string             `json:"owner,omitempty"`
	Comparison *policy.Comparison `json:"comparison,omitempty"`
}

func newPlanResult(d controller.Decision) planResult {
	return planResult{Plan: d.Plan, Windows: d.Windows, ReadOnly: d.Snapshot.Site.ReadOnly, Owner: d.Snapshot.GetOwner()}
}

func (a *app) planCommand() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "plan [SNAPSHOT]",
		Short: "Show what fairlead would change, and why; writes nothing",
		Long: `plan reads the cluster, or a file saved by fairlead snapshot, and shows each queue's entitlement,
demand, share and target, then the changes that apply would make. It writes nothing anywhere.`,
		Example: `  fairlead plan --rm http://localhost:8088
  fairlead plan --rm http://localhost:8088 --compare
  fairlead plan cluster.json --config fairlead.yaml --at "2027-03-01 23:00"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && flags.snapshot != "" {
				return errors.New("give the snapshot once, as an argument or with --snapshot")
			}
			for _, file := range args {
				flags.snapshot = file
			}
			return a.withSnapshot(cmd, flags.snapshot, func(cfg *config.Config, snap *snapshot.Snapshot, memory planner.Memory) error {
				return a.plan(cmd, flags, cfg, snap, memory)
			})
		},
	}
	cmd.Flags().StringVar(&flags.snapshot, "snapshot", "", "plan for a saved `FILE` instead of the ResourceManager")
	cmd.Flags().StringVar(&flags.at, "at", "", "use the schedule windows in force at `TIME`: 23:00, \"2027-03-01 23:00\" or RFC 3339")
	cmd.Flags().BoolVar(&flags.compare, "compare", false, "also show each queue's target under every policy")
	cmd.Flags().BoolVar(&flags.detailedExit, "detailed-exitcode", false, "exit with 2 if there are changes to make")
	cmd.Flags().BoolVar(&flags.follow, "follow", false, "plan as run would, which may lend the guarantees of idle queues")
	addAllFlag(cmd, &flags.all)
	return cmd
}

func addAllFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "list every queue, setting, mark and node")
}

// withSnapshot reads the saved file if there is one, and otherwise the cluster and what its writer remembers.
func (a *app) withSnapshot(cmd *cobra.Command, saved string, use func(*config.Config, *snapshot.Snapshot, planner.Memory) error) error {
	if saved == "" {
		return a.withCluster(func(c *cluster) error {
			snap, err := c.observer.Observe(cmd.Context())
			if err != nil {
				return err
			}
			return use(c.config, snap, a.recall(c))
		})
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	snap, err := snapshot.Load(saved)
	if err != nil {
		return err
	}
	return use(cfg, snap, planner.Memory{})
}

func (a *app) plan(cmd *cobra.Command, flags planFlags, cfg *config.Config, snap *snapshot.Snapshot, memory planner.Memory) (err error) {
	if err := a.prepareModel(cfg); err != nil {
		return err
	}
	at := snap.Time
	if flags.at != "" {
		if at, err = cfg.ParseTime(flags.at, snap.Time); err != nil {
			return fmt.Errorf("--at: %w", err)
		}
	}
	// Only the schedule moves to the other time: the cluster, and the age of what is remembered, are today's.
	opts := cfg.Options(at, flags.follow)
	plan, _, err := planner.Make(snap, opts, memory)
	if err != nil {
		return err
	}
	decision := controller.Decision{Snapshot: snap, Plan: plan, Windows: cfg.WindowsAt(at)}
	result := newPlanResult(decision)
	if flags.compare {
		if result.Comparison, err = planner.Compare(snap, opts, plan); err != nil {
			return err
		}
	}
	err = a.print(cmd, result, func(p *console.Printer) {
		r := report.Report{Printer: p, All: flags.all}
		r.Plan(plan, result.Windows)
		if result.Comparison != nil {
			r.Headingf("Targets under each policy")
			r.Comparison(result.Comparison)
		} else if flags.compare {
			r.Headingf("No queue is busy, so every policy gives the same.")
		}
		r.NextStep(plan, result.ReadOnly, result.Owner)
	})
	if err == nil && (flags.detailedExit || plan.Verdict == planner.Blocked) {
		err = decision.CheckVerdict()
	}
	if err == nil && flags.detailedExit && plan.HasChanges() {
		return exitPending
	}
	return err
}

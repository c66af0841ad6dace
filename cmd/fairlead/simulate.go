package main

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/simulator/present"
	"fairlead/internal/simulator/study"
	"fairlead/internal/simulator/workload"
	"fairlead/queues"
)

type simulateFlags struct {
	whatIf workload.WhatIf
	warmup time.Duration
	seeds  int
	seed   uint64
	html   string
	csv    bool
	plugin bool
}

const maxSeeds = 1000

func (a *app) simulateCommand() *cobra.Command {
	var flags simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate FILE",
		Short: "Replay a workload on a simulated cluster, stock and steered",
		Long: `simulate runs a workload through a model of YARN's schedulers, steered by the planner that steers real clusters.

FILE is told by its content, and may be gzipped:
  a scenario or a problem file      a snapshot, or a recording from run --record
  an SLS or Rumen trace (JSON)      a SWIM trace, or the pod list of Alibaba's GPU trace

--policy takes a list, in which none is the stock scheduler; the default is none and the configured policy.
--config supplies guards, entitlements and windows. --output can also be csv.

NODES is COUNT (of the commonest shape), COUNT:NAME, or COUNT:vcores=32,memory=128 with memory in GiB.`,
		Example: `  fairlead simulate last-week.rec --plugin --html report.html
  fairlead simulate snapshot.json --add-nodes 10:vcores=32,memory=256 --policy none,drfh,pf
  fairlead simulate pods.csv --nodes nodes.csv --load 3 --seeds 1 --output csv`,
		Args: cobra.ExactArgs(1),
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			if flags.csv = a.output == "csv"; flags.csv {
				a.output = "table"
			}
			return cmd.Root().PersistentPreRunE(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.simulate(cmd, args[0], flags) },
	}
	f, whatIf := cmd.Flags(), &flags.whatIf
	f.StringArrayVar(&whatIf.Nodes, "nodes", nil, "replace the cluster with `NODES`, an SLS topology or Alibaba's node list; can be repeated")
	f.StringArrayVar(&whatIf.AddNodes, "add-nodes", nil, "add `NODES`; can be repeated")
	f.StringArrayVar(&whatIf.RemoveNodes, "remove-nodes", nil, "remove `NODES`; can be repeated")
	f.Float64Var(&whatIf.Load, "load", 1, "multiply the work by `FACTOR`")
	f.StringVar(&whatIf.QueueFile, "queues", "", "use the queues of a capacity-scheduler.xml or an allocation `FILE`")
	f.StringToStringVar(&whatIf.SendTo, "send", nil, "send the jobs of one queue to another: `FROM=TO`")
	f.StringVar(&whatIf.Scheduler, "scheduler", "", "`NAME` of the scheduler where the input has no settings: capacity or fair")
	f.DurationVar(&whatIf.Duration, "duration", 0, "simulated time (default: as the input says, or until all jobs end)")
	f.DurationVar(&flags.warmup, "warmup", 0, "time at the start to leave out of the means (default: as the input says)")
	f.DurationVar(&whatIf.Interval, "interval", 0, "time between the daemon's cycles (default 15s)")
	f.BoolVar(&flags.plugin, "plugin", false, "steer through the plug-in (default: only if a snapshot or recording has it)")
	f.IntVar(&flags.seeds, "seeds", 3, "`NUMBER` of runs of each policy")
	f.Uint64Var(&flags.seed, "seed", 1, "the first run's seed")
	f.StringVar(&flags.html, "html", "", "also write a report with plots to `FILE`")
	completeWith(cmd, "scheduler", "capacity", "fair")
	return cmd
}

func (a *app) simulate(cmd *cobra.Command, path string, flags simulateFlags) error {
	options, err := a.studyOptions(flags)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("warmup") {
		flags.whatIf.Warmup = &flags.warmup
	}
	scenario, err := workload.Load(path, flags.whatIf)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("plugin") {
		if flags.plugin && scenario.Cluster.Scheduler == queues.Fair {
			return errors.New("--plugin needs the Capacity Scheduler, and this cluster has the Fair Scheduler")
		}
		scenario.Cluster.Plugin = flags.plugin
	}
	if err := a.prepareModel(options.Config, append([]string{string(scenario.Policy)}, options.Policies...)...); err != nil {
		return err
	}
	finish := showProgress(cmd.ErrOrStderr(), &options)
	result, err := study.Run(cmd.Context(), scenario, options)
	if finish(); err != nil {
		return err
	}
	if flags.csv {
		err = present.CSV(cmd.OutOrStdout(), result)
	} else {
		err = a.print(cmd, result, func(p *console.Printer) { present.Text(p, result) })
	}
	if err != nil || flags.html == "" {
		return err
	}
	inputs := append([]string{path, a.configFile, flags.whatIf.QueueFile}, flags.whatIf.Nodes...)
	if err := writeFile(flags.html, 0o644, func(w io.Writer) error { return present.HTML(w, result) }, inputs...); err != nil {
		return fmt.Errorf("--html %s: %w", flags.html, err)
	}
	return nil
}

func (a *app) studyOptions(flags simulateFlags) (options study.Options, err error) {
	if flags.seeds < 1 || flags.seeds > maxSeeds {
		return options, fmt.Errorf("--seeds must be from 1 to %d", maxSeeds)
	}
	if flags.whatIf.Load == 0 {
		return options, errors.New("--load must be above 0")
	}
	// Here --policy is a list, which the daemon's configuration cannot hold.
	single := *a
	single.policy = ""
	options = study.Options{Seeds: flags.seeds, FirstSeed: flags.seed}
	if options.Config, err = single.loadConfig(); err != nil {
		return options, err
	}
	if a.policy != "" {
		options.Policies, err = study.ParsePolicies(a.policy)
	}
	return options, err
}

// showProgress draws a bar on a terminal until the function that it returns is called.
func showProgress(w io.Writer, options *study.Options) func() {
	if !console.IsTerminal(w) {
		return func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("simulating"),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	var mu sync.Mutex
	done := 0.0
	options.Progress = func(fraction float64) {
		mu.Lock()
		defer mu.Unlock()
		done += fraction
		_ = bar.Set(min(int(done*steps), steps-1)) // A bar that cannot be drawn is no reason to stop.
	}
	return func() { _ = bar.Finish() }
}

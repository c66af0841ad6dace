package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/folder"
	"fairlead/internal/learn"
	"fairlead/internal/regress"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/state"
)

type learnFlags struct {
	whatIf    workload.WhatIf
	records   int
	regressor string
	backTest  bool
}

func (a *app) learnCommand() *cobra.Command {
	var flags learnFlags
	cmd := &cobra.Command{
		Use:   "learn FILE",
		Short: "Train the model of the adrf policy, and compare it with exact DRF",
		Long: `learn trains six regressors to predict each queue's share under DRF, reports their errors and their time
per decision beside the exact solver, and saves the best to the file that --model names.

FILE is a recording from run --record, or any trace or scenario that simulate reads.

The daemon's demand forecast trains itself and needs no model. --back-test shows how it is doing.`,
		Example: `  fairlead learn last-week.rec
  fairlead learn pods.csv --nodes nodes.csv --regressor polynomial --model alibaba.json
  fairlead learn --back-test --rm http://localhost:8088`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case flags.backTest == (len(args) == 1):
				return errors.New("give either a recording or trace to learn from, or --back-test; see fairlead learn --help")
			case flags.backTest:
				return a.withFolder(func(dir folder.Folder) error { return a.backTest(cmd, dir) })
			}
			return a.learn(cmd, args[0], flags)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&flags.whatIf.Nodes, "nodes", nil, "the cluster, as `NODES` or a file of them, as for simulate; can be repeated")
	f.StringVar(&flags.whatIf.QueueFile, "queues", "", "use the queues of a capacity-scheduler.xml or an allocation `FILE`")
	f.StringToStringVar(&flags.whatIf.SendTo, "send", nil, "send the jobs of one queue to another: `FROM=TO`")
	f.IntVar(&flags.records, "records", learn.DefaultRecords, "about this `NUMBER` of records, each one queue at one moment")
	f.StringVar(&flags.regressor, "regressor", "", "`NAME` of the one to save (default: the lowest validation error)")
	f.BoolVar(&flags.backTest, "back-test", false, "show the forecast's record from the state folder instead")
	var names []string
	for _, kind := range regress.Kinds() {
		names = append(names, string(kind))
	}
	completeWith(cmd, "regressor", names...)
	return cmd
}

// check returns the regressor that was asked for, if any.
func (f learnFlags) check() (regress.Kind, error) {
	if f.records < learn.MinRecords || f.records > learn.MaxRecords {
		return "", fmt.Errorf("--records must be from %d to %d", learn.MinRecords, learn.MaxRecords)
	}
	if f.regressor == "" {
		return "", nil
	}
	return regress.ParseKind(f.regressor)
}

func (a *app) learn(cmd *cobra.Command, input string, flags learnFlags) error {
	wanted, err := flags.check()
	if err != nil {
		return err
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	path := a.modelPath(cfg)
	if err := learn.CheckReplaceable(path); err != nil {
		return err
	}
	scenario, err := workload.Load(input, flags.whatIf)
	if err != nil {
		return err
	}
	split, err := learn.NewSplit(scenario, flags.records)
	if err != nil {
		return err
	}
	report, err := learn.Train(cmd.Context(), split, func(kind regress.Kind) { a.log.Info("training", "regressor", kind) })
	if err != nil {
		return err
	}
	chosen := report.Best()
	if wanted != "" {
		chosen = report.Results[slices.Index(regress.Kinds(), wanted)]
	}
	if err := chosen.Model.Save(path); err != nil {
		return err
	}
	result := struct {
		*learn.Report
		Chosen regress.Kind `json:"chosen"`
		Model  string       `json:"model"`
	}{report, chosen.Regressor, path}
	return a.print(cmd, result, func(p *console.Printer) {
		report.Print(p, chosen)
		p.Headingf("Saved %s as %s.", chosen.Regressor, path)
	})
}

func (a *app) backTest(cmd *cobra.Command, dir folder.Folder) error {
	forecaster, err := state.RecallForecast(dir)
	if err != nil {
		return err
	}
	tests := forecaster.BackTests()
	return a.print(cmd, map[string]any{"queues": tests}, func(p *console.Printer) {
		if len(tests) == 0 {
			p.Linef("%s has no history of demand. fairlead run --apply gathers it.", dir.Location())
			return
		}
		table := console.NewTable("QUEUE", ">DAYS TESTED", ">FORECAST ERROR", ">SAME AS NOW", "FORECAST")
		for _, t := range tests {
			table.Row(t.Queue, fmt.Sprintf("%.1f", t.Days), console.Percent(t.Error), console.Percent(t.NaiveError), t.Status)
		}
		p.Table(table)
	})
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/console"
	"fairlead/internal/planner"
	"fairlead/internal/strict"
)

func (a *app) configCommand() *cobra.Command {
	check := &cobra.Command{
		Use:     "check [FILE]",
		Short:   "Report every fault in a fairlead.yaml, offline",
		Example: "  fairlead config check /etc/fairlead/fairlead.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, file := range args {
				a.configFile = file
			}
			return a.checkConfig(cmd)
		},
	}
	initial := &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a commented fairlead.yaml for a cluster, to a new file or stdout",
		Example: "  fairlead config init fairlead.yaml --rm http://localhost:8088",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withCluster(func(c *cluster) error { return a.initConfig(cmd, c, args) })
		},
	}
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Write or check fairlead.yaml",
		Example: initial.Example + "\n" + check.Example,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(check, initial)
	return cmd
}

type checkResult struct {
	Valid  bool          `json:"valid"`
	Faults strict.Faults `json:"faults,omitempty"`
	// Retired lists the keys that have no effect any more.
	Retired []string `json:"retired_keys,omitempty"`
	// Coming lists the windows of the next week.
	Coming []comingWindow `json:"coming_windows,omitempty"`
}

type comingWindow struct {
	Name   string    `json:"name"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Freeze bool      `json:"freeze,omitempty"`
}

func (a *app) checkConfig(cmd *cobra.Command) error {
	if a.configFile == "" {
		return errors.New("give the file to check, as an argument or with --config")
	}
	cfg, err := a.loadConfig()
	if faults, ok := errors.AsType[strict.Faults](err); ok {
		return errors.Join(err, a.print(cmd, checkResult{Faults: faults}, func(*console.Printer) {}))
	} else if err != nil {
		return err
	}
	if cmd.Flags().Changed("rm") || cmd.Flags().Changed("hadoop-conf") {
		if err := a.withCluster(func(c *cluster) error { return a.checkAgainstCluster(cmd, c) }); err != nil {
			return errors.Join(err, a.print(cmd, checkResult{}, func(*console.Printer) {}))
		}
	}
	result, now := checkResult{Valid: true, Retired: cfg.Retired}, time.Now()
	for _, span := range cfg.Spans(now, now.AddDate(0, 0, 7)) {
		result.Coming = append(result.Coming, comingWindow{span.Window.Name, span.Start, span.End, span.Window.Freeze})
	}
	slices.SortStableFunc(result.Coming, func(a, b comingWindow) int { return a.Start.Compare(b.Start) })
	return a.print(cmd, result, func(p *console.Printer) {
		p.Linef("%s is valid.", a.configFile)
		for _, key := range result.Retired {
			p.Linef("%s has no effect, since fairlead no longer labels nodes. It can be deleted.", key)
		}
		if len(result.Coming) == 0 {
			return
		}
		const layout = "Mon 2006-01-02 15:04 MST"
		table := console.NewTable("WINDOW", "FROM", "TO", "FREEZE")
		for _, w := range result.Coming {
			table.Row(w.Name, w.Start.Format(layout), w.End.Format(layout), strconv.FormatBool(w.Freeze))
		}
		p.Headingf("The next seven days")
		p.Table(table)
	})
}

func (a *app) checkAgainstCluster(cmd *cobra.Command, c *cluster) error {
	snap, err := c.observer.Observe(cmd.Context())
	if err != nil {
		return err
	}
	if causes := findBlockers(snap, c.config); len(causes) > 0 {
		return fmt.Errorf("%s cannot be honoured on this cluster:\n%s", a.configFile, strings.Join(causes, "\n"))
	}
	return nil
}

func (a *app) initConfig(cmd *cobra.Command, c *cluster, args []string) error {
	snap, err := c.observer.Observe(cmd.Context())
	if err != nil {
		return err
	}
	plan, _, err := planner.Make(snap, config.Default().Options(snap.Time, false), planner.Memory{})
	if err != nil {
		return err
	}
	state := c.config.State
	if state != "" && !strings.Contains(state, "://") {
		if state, err = filepath.Abs(state); err != nil {
			return err
		}
	}
	text, err := config.Starter(c.config.Connection, state, plan.Queues)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return a.print(cmd, map[string]string{"yaml": text}, func(p *console.Printer) {
			for line := range strings.Lines(text) {
				p.Linef("%s", strings.TrimSuffix(line, "\n"))
			}
		})
	}
	if _, err := os.Lstat(args[0]); err == nil {
		return fmt.Errorf("%s exists, and init never overwrites a file; give another name", args[0])
	}
	if err := renameio.WriteFile(args[0], []byte(text), 0o644); err != nil {
		return err
	}
	return a.print(cmd, map[string]string{"file": args[0]}, func(p *console.Printer) {
		p.Linef("Wrote %s. Next: fairlead plan --config %[1]s", args[0])
	})
}

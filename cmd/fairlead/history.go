package main

import (
	"strings"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/report"
	"fairlead/internal/state"
)

type historyFlags struct {
	id, limit int
	all       bool
}

func (a *app) historyCommand() *cobra.Command {
	var flags historyFlags
	cmd := &cobra.Command{
		Use:   "history [ID]",
		Short: "List the changes in the journal, or show one",
		Long:  "history reads the state folder only, and is safe beside a running daemon.",
		Example: `  fairlead history --rm http://localhost:8088
  fairlead history 12 --state /var/lib/fairlead`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags.id, err = changeID(args); err != nil {
				return err
			}
			return a.withFolder(func(dir folder.Folder) error { return a.history(cmd, dir, flags) })
		},
	}
	cmd.Flags().IntVar(&flags.limit, "limit", 50, "list the latest `N` changes; 0 lists them all")
	addAllFlag(cmd, &flags.all)
	return cmd
}

// withFolder needs no ResourceManager for a local folder that was named.
func (a *app) withFolder(use func(folder.Folder) error) error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	locate := func(c *cluster) error {
		dir, err := state.Locate(cfg.State, c.Cluster)
		if err != nil {
			return err
		}
		return use(dir)
	}
	if cfg.State != "" && !strings.HasPrefix(cfg.State, "hdfs://") {
		return locate(&cluster{})
	}
	return a.withCluster(locate)
}

func (a *app) history(cmd *cobra.Command, dir folder.Folder, flags historyFlags) error {
	history, err := journal.Read(dir)
	if err != nil {
		return err
	}
	if history.Damaged > 0 {
		a.log.Warn("skipped damaged lines in the journal", "lines", history.Damaged)
	}
	if flags.id != 0 {
		change, err := history.Find(flags.id)
		if err != nil {
			return err
		}
		return a.print(cmd, change, func(p *console.Printer) { report.Report{Printer: p, All: flags.all}.Change(change) })
	}
	if flags.limit > 0 && !flags.all {
		history.Changes = history.Changes[max(0, len(history.Changes)-flags.limit):]
	}
	return a.print(cmd, history, func(p *console.Printer) {
		if len(history.Changes) == 0 {
			p.Linef("No changes are recorded in %s.", dir.Location())
			return
		}
		report.Report{Printer: p}.History(history.Changes)
	})
}

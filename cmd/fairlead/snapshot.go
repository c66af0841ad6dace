package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/snapshot"
)

func (a *app) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot [FILE]",
		Short: "Save the cluster's state for plan and simulate",
		Long: `Reads the queues, applications, nodes and scheduler settings, and writes them as JSON to FILE or
to stdout. A snapshot names users, queues and hosts, and holds no credentials.`,
		Example: `  fairlead snapshot cluster.json --rm http://localhost:8088
  fairlead snapshot --rm http://localhost:8088 | jq .site`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withCluster(func(c *cluster) error {
				snap, err := c.observer.Observe(cmd.Context())
				if err != nil {
					return err
				}
				if len(args) == 0 || args[0] == "-" {
					return snapshot.Save(cmd.OutOrStdout(), snap)
				}
				return a.saveSnapshot(cmd, args[0], snap)
			})
		},
	}
}

func (a *app) saveSnapshot(cmd *cobra.Command, path string, snap *snapshot.Snapshot) error {
	if err := writeFile(path, 0o600, func(w io.Writer) error { return snapshot.Save(w, snap) }, a.configFile); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	summary := map[string]any{"file": path, "nodes": len(snap.Nodes), "queues": len(snap.Queues), "apps": len(snap.Apps)}
	return a.print(cmd, summary, func(p *console.Printer) {
		p.Linef("Saved %s, %s and %s to %s.", console.Count(len(snap.Nodes), "node"),
			console.Count(len(snap.Queues), "queue"), console.Count(len(snap.Apps), "application"), path)
	})
}

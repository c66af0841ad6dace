package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fairlead/internal/report"
	"fairlead/internal/store"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func (a *app) queuesCommand() *cobra.Command {
	var size yarnclient.Resources
	cmd := &cobra.Command{
		Use:   "queues [FILE]",
		Short: "Show the queue tree of a scheduler file or of the cluster",
		Long: `Shows each queue's entitlement: the fraction of the cluster that the operator's settings give it.
FILE is a capacity-scheduler.xml or a Fair Scheduler allocation file. It is read as Hadoop 3.4
reads it, and refused with the cause where Hadoop would refuse it.`,
		Example: `  fairlead queues --rm http://localhost:8088
  fairlead queues /etc/hadoop/conf/capacity-scheduler.xml
  fairlead queues fair-scheduler.xml --memory-mb 4194304 --vcores 1024 --output json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var listing report.QueueListing
			switch given := cmd.Flags().Changed("memory-mb") || cmd.Flags().Changed("vcores"); {
			case given && (len(args) == 0 || size.MemoryMB <= 0 || size.VCores <= 0):
				err = errors.New("--memory-mb and --vcores go together, above zero, and with a FILE")
			case len(args) == 1:
				listing, err = listFile(args[0], size)
			default:
				listing, err = a.listCluster(cmd.Context())
			}
			if err != nil {
				return err
			}
			return a.print(cmd, listing, listing.Print)
		},
	}
	cmd.Flags().Int64Var(&size.MemoryMB, "memory-mb", 0, "the cluster's memory in `MB`, to measure a FILE's absolute amounts against")
	cmd.Flags().Int64Var(&size.VCores, "vcores", 0, "the cluster's `NUMBER` of cores, likewise")
	return cmd
}

func listFile(path string, size yarnclient.Resources) (report.QueueListing, error) {
	scheduler, settings, err := store.ReadFile(path)
	if err != nil {
		return report.QueueListing{}, err
	}
	var cluster queues.Cluster
	if size.MemoryMB > 0 {
		cluster.Partitions = map[string]yarnclient.Resources{yarnclient.DefaultPartition: size}
	}
	listing, err := report.ListQueues(scheduler, settings, cluster)
	if err != nil {
		return listing, fmt.Errorf("%s: %w", path, err)
	}
	return listing, nil
}

func (a *app) listCluster(ctx context.Context) (listing report.QueueListing, err error) {
	err = a.withCluster(func(c *cluster) error {
		snap, err := c.observer.Observe(ctx)
		if err != nil {
			return err
		}
		sizes := map[string]yarnclient.Resources{}
		for _, node := range snap.Nodes {
			if partition := queues.PartitionOf(node.Label); node.State == yarnclient.Running {
				sizes[partition] = sizes[partition].Plus(node.Total)
			}
		}
		listing, err = report.ListQueues(snap.Scheduler, snap.Settings, queues.Cluster{Version: snap.Info.Version, Live: snap.Queues, Partitions: sizes})
		if snap.Site.ReadOnly != "" {
			listing.Notes = append(listing.Notes, "Read-only: "+snap.Site.ReadOnly+".")
		}
		return err
	})
	return listing, err
}

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fairlead/internal/controller"
	"fairlead/internal/folder"
	"fairlead/internal/state"
	"fairlead/queues"
)

const releasedText = "The cluster has the operator's own settings."

// backFlags are those of the commands that take changes back.
type backFlags struct {
	consent
	ignoreFreeze bool
	wait         time.Duration
}

func (f *backFlags) addFlags(cmd *cobra.Command) {
	f.consent.addFlags(cmd)
	cmd.Flags().BoolVar(&f.ignoreFreeze, "ignore-freeze", false, "write even in a freeze window")
	cmd.Flags().DurationVar(&f.wait, "wait", 0, "how long to wait for applications to leave an earlier version's node labels (default: drain_timeout, 1m)")
}

// takeBack returns a controller for release or undo.
func (a *app) takeBack(cmd *cobra.Command, c *cluster, flags backFlags, authority controller.Authority) (*controller.Controller, error) {
	if cmd.Flags().Changed("wait") {
		c.config.DrainTimeout = flags.wait
	}
	ctl := a.writer(c, authority)
	if err := ctl.CheckFreeze(time.Now()); err != nil && !flags.ignoreFreeze {
		return nil, fmt.Errorf("%w; --ignore-freeze overrides it", err)
	}
	return ctl, nil
}

func (a *app) releaseCommand() *cobra.Command {
	var flags backFlags
	var ifAbandoned bool
	var assignments []string
	cmd := &cobra.Command{
		Use:   "release",
		Short: "Return the cluster to the operator's own settings",
		Long: `release clears the hints, and restores every setting and node label that any fairlead changed. The original
values are kept in the scheduler's configuration, so it needs no state folder. Values that someone else has
edited since are kept. If such edits conflict with the original values, nothing is written until --set
says which values should hold.

A label stays until no application needs it. If that takes longer than --wait, release says what
is still draining and exits with 3; run it again to finish.`,
		Example: `  fairlead release --rm http://localhost:8088
  fairlead release --yes --wait 10m --config /etc/fairlead/fairlead.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ifAbandoned {
				return a.withCluster(func(c *cluster) error { return a.releaseAbandoned(cmd, c, flags) })
			}
			resolution, err := parseAssignments(assignments)
			if err != nil {
				return err
			}
			return a.withCluster(func(c *cluster) error {
				c.config.Resolution = resolution
				return a.release(cmd, c, flags)
			})
		},
	}
	flags.addFlags(cmd)
	cmd.Flags().BoolVar(&ifAbandoned, "if-abandoned", false,
		"for a supervisor: without asking, release only what this state folder's daemon left behind")
	cmd.Flags().StringArrayVar(&assignments, "set", nil, "resolve a conflict with `KEY=VALUE`, such as root.etl.capacity=40; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("if-abandoned", "ignore-freeze")
	cmd.MarkFlagsMutuallyExclusive("if-abandoned", "set")
	return cmd
}

func parseAssignments(assignments []string) (map[string]string, error) {
	values := map[string]string{}
	for _, assignment := range assignments {
		key, value, found := strings.Cut(assignment, "=")
		if !found {
			return nil, fmt.Errorf("--set %q is not KEY=VALUE", assignment)
		}
		values[strings.TrimPrefix(key, queues.CapacityPrefix)] = value
	}
	return values, nil
}

// releaseAbandoned does what the daemon would have done, had it been stopped rather than lost.
func (a *app) releaseAbandoned(cmd *cobra.Command, c *cluster, flags backFlags) error {
	session, err := c.openStateWith(state.OpenForRelease)
	if errors.Is(err, folder.ErrLocked) {
		return a.concludeRelease(cmd, controller.Result{}, nil, "The daemon is running, so nothing is released.")
	} else if err != nil {
		return err
	}
	defer a.close(session)
	ctl, err := a.takeBack(cmd, c, flags, c.authority("release", session, false))
	if err != nil {
		return err
	}
	result, err := ctl.Stop(cmd.Context())
	if errors.Is(err, controller.ErrNotOwner) {
		return a.concludeRelease(cmd, result, nil, "Another fairlead is steering this cluster, so nothing is released.")
	}
	return a.concludeRelease(cmd, result, err, releasedText)
}

func (a *app) release(cmd *cobra.Command, c *cluster, flags backFlags) error {
	session, err := c.openStateWith(state.OpenForRelease)
	switch {
	case errors.Is(err, folder.ErrLocked):
		return err
	case err != nil:
		a.log.Warn("releasing without a record in the journal", "error", err)
	default:
		defer a.close(session)
	}
	ctl, err := a.takeBack(cmd, c, flags, c.authority("release", session, false))
	if err != nil {
		return err
	}
	var result controller.Result
	if _, err = a.agree(cmd, flags.consent, func() (controller.Decision, error) { return ctl.PlanRelease(cmd.Context()) }); err == nil {
		result, err = ctl.Release(cmd.Context())
	}
	return a.concludeRelease(cmd, result, err, releasedText)
}

package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"fairlead/internal/controller"
)

func (a *app) undoCommand() *cobra.Command {
	var flags backFlags
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back one change: the latest, or one from history",
		Long: `undo puts back the values from before a change. It refuses if any of them has been edited since.
Undoing a change that involves an earlier version's node labels is a release, since those must drain first.`,
		Example: `  fairlead undo --rm http://localhost:8088
  fairlead undo 12 --yes --rm http://localhost:8088`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := changeID(args)
			if err != nil {
				return err
			}
			return a.withCluster(func(c *cluster) error { return a.undo(cmd, c, flags, id) })
		},
	}
	flags.addFlags(cmd)
	return cmd
}

// changeID is 0 without an argument.
func changeID(args []string) (int, error) {
	if len(args) == 0 {
		return 0, nil
	}
	id, err := strconv.Atoi(args[0])
	if err != nil || id < 1 {
		return 0, fmt.Errorf("%q is not the id of a change; fairlead history lists them", args[0])
	}
	return id, nil
}

func (a *app) undo(cmd *cobra.Command, c *cluster, flags backFlags, id int) error {
	session, err := c.openState()
	if err != nil {
		return err
	}
	defer a.close(session)
	ctl, err := a.takeBack(cmd, c, flags, c.authority("undo", session, false))
	if err != nil {
		return err
	}
	d, err := a.agree(cmd, flags.consent, func() (controller.Decision, error) { return ctl.PlanUndo(cmd.Context(), id) })
	var result controller.Result
	if err == nil {
		result, err = ctl.Undo(cmd.Context(), d)
	}
	return a.concludeRelease(cmd, result, err, "Undone.")
}

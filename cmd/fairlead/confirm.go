package main

import (
	"bufio"
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/controller"
	"fairlead/internal/report"
)

// planLifetime is how long a plan may wait for an answer before it is made again.
const planLifetime = 30 * time.Second

// consent is the flags of a command that asks before it writes.
type consent struct{ yes, all bool }

func (c *consent) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "write without asking")
	addAllFlag(cmd, &c.all)
}

// agree shows a plan and returns it once the operator has accepted it, or at once if it has no steps.
func (a *app) agree(cmd *cobra.Command, flags consent, plan func() (controller.Decision, error)) (controller.Decision, error) {
	answers := bufio.NewReader(cmd.InOrStdin())
	for {
		d, err := plan()
		if err != nil {
			return d, err
		}
		if err := cmp.Or(a.show(cmd, flags, d), d.CheckFeasible()); err != nil || flags.yes || !d.Plan.HasWrites() && len(d.Plan.Draining) == 0 {
			return d, err
		}
		asked := time.Now()
		if err := ask(cmd, answers); err != nil || time.Since(asked) < planLifetime {
			return d, err
		}
		cmd.PrintErrln("\nThat plan is too old to be safe. This one is fresh.")
	}
}

// show keeps stdout for the one JSON document of the result.
func (a *app) show(cmd *cobra.Command, flags consent, d controller.Decision) error {
	out := cmd.OutOrStdout()
	if a.output == "json" {
		if out = cmd.ErrOrStderr(); flags.yes {
			return nil
		}
	}
	p := console.New(out)
	report.Report{Printer: p, All: flags.all}.Plan(d.Plan, d.Windows)
	return p.Flush()
}

func ask(cmd *cobra.Command, answers *bufio.Reader) error {
	cmd.PrintErr("\nMake these changes? [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := answers.ReadString('\n') // no input is no consent
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return nil
		}
	}
	return controller.ErrDeclined
}

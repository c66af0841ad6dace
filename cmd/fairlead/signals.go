package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// orderly lets a command that has something to wind down do so: the first SIGINT or SIGTERM ends its context, and a
// second the process. Any other command ends at the first, however busy it is.
func orderly(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
	return cmd
}

// onSignal calls handle for each such signal until the function it returns is called.
func onSignal(sig os.Signal, handle func()) func() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, sig)
	go func() {
		for range signals {
			handle()
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

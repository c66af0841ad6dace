package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/controller"
	"fairlead/internal/metrics"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/state"
	"fairlead/internal/web"
)

type runFlags struct {
	apply, takeOver bool
	interval        time.Duration
	listen, onStop  string
	record          string
	webConfig       string
}

var errHandover = errors.New("handing over")

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Follow demand as a daemon; a dry run unless given --apply",
		Long: `run plans at every interval and, with --apply, makes the changes.

Signals:
  SIGTERM, SIGINT  release the cluster, then exit; a second one exits at once
  SIGUSR1          exit and leave the steering in place for the next instance
  SIGHUP           read --config again, and keep the old one if the new has a fault

With a state folder on HDFS, a second instance stands by until the first has gone.`,
		Example: `  fairlead run --rm http://localhost:8088 --listen :9464
  fairlead run --apply --config /etc/fairlead/fairlead.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.onStop != "release" && flags.onStop != "handover" {
				return fmt.Errorf("--on-stop is %q; use release or handover", flags.onStop)
			}
			if flags.webConfig != "" && flags.listen == "" {
				return errors.New("--web-config has no effect without --listen")
			}
			if cmd.Flags().Changed("interval") && flags.interval < config.MinInterval {
				return fmt.Errorf("--interval must be at least %s", config.MinInterval)
			}
			return a.withCluster(func(c *cluster) error { return a.run(cmd, c, flags) })
		},
	}
	cmd.Flags().BoolVar(&flags.apply, "apply", false, "make the changes")
	cmd.Flags().DurationVar(&flags.interval, "interval", 0, "time between cycles (default 15s)")
	cmd.Flags().StringVar(&flags.listen, "listen", "", "serve the dashboard, /healthz, /readyz and /metrics at `ADDR`; a bare port is on loopback")
	cmd.Flags().StringVar(&flags.webConfig, "web-config", "", "`FILE` with TLS and users for --listen, in the Prometheus exporter toolkit's format")
	cmd.Flags().StringVar(&flags.onStop, "on-stop", "release", "`ACTION` on SIGTERM and SIGINT: release or handover")
	cmd.Flags().StringVar(&flags.record, "record", "", "append what each cycle sees to `FILE`, for simulate")
	addTakeOverFlag(cmd, &flags.takeOver)
	completeWith(cmd, "on-stop", "release", "handover")
	return cmd
}

func (f runFlags) override(cfg *config.Config) *config.Config {
	if f.interval > 0 {
		cfg.Interval, cfg.Cron = f.interval, config.Cron{}
	}
	return cfg
}

func (a *app) run(cmd *cobra.Command, c *cluster, flags runFlags) error {
	if err := a.prepareModel(c.config); err != nil {
		return err
	}
	deps := controller.Deps{Observer: c.observer, Config: flags.override(c.config), Log: a.log, Metrics: metrics.New()}
	if !flags.apply {
		deps.Memory = a.recall(c)
	}
	if flags.record != "" {
		file, err := recording.Open(flags.record)
		if err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		defer a.close(file)
		deps.Observer = recorder{deps.Observer, file, a.log}
	}
	dashboard := web.New(web.Options{Version: currentBuild().Version, Folder: c.folder, Log: a.log})
	if flags.listen != "" {
		deps.Watch = dashboard.Watch
	}
	ctl := controller.New(deps)
	ctx, stop := context.WithCancelCause(cmd.Context())
	defer stop(nil)
	// Ctrl-C also ends the tee or the like that reads the log, and the next line must not kill a release.
	defer onSignal(syscall.SIGPIPE, func() {})()
	defer onSignal(syscall.SIGUSR1, func() { stop(errHandover) })()
	defer onSignal(syscall.SIGHUP, func() { deps.Metrics.Reloaded(a.reload(ctl, c.config, flags)) })()
	if flags.listen != "" {
		server, err := a.serve(flags.listen, flags.webConfig, dashboard.AddTo(ctl.Routes()))
		if err != nil {
			return err
		}
		defer a.close(server)
	}
	a.log.Info("starting", "version", currentBuild().Version, "policy", c.config.Policy, "dry_run", !flags.apply)
	if !flags.apply {
		return ctl.Run(ctx)
	}
	return a.steer(ctx, cmd, c, ctl, flags)
}

func (a *app) steer(ctx context.Context, cmd *cobra.Command, c *cluster, ctl *controller.Controller, flags runFlags) error {
	open := c.openState
	if strings.HasPrefix(c.config.State, "hdfs://") {
		open = func() (*state.Session, error) { return controller.Standby(ctx, c.openState, a.log) }
	}
	session, err := open()
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer a.close(session)
	a.log.Info("steering", "owner", session.Owner())
	ctl.Steer(c.authority("run", session, flags.takeOver))
	if err := ctl.Run(ctx); err != nil {
		return err
	}
	if flags.onStop == "handover" || errors.Is(context.Cause(ctx), errHandover) {
		a.log.Info("stopped, with the steering left in place")
		return nil
	}

	a.log.Info("stopping; releasing the cluster")
	result, err := ctl.Stop(context.WithoutCancel(ctx))
	switch {
	case errors.Is(err, controller.ErrNotOwner):
		a.log.Warn("stopped without releasing", "reason", err)
		return nil
	case errors.Is(err, controller.ErrFrozen):
		err = fmt.Errorf("stopped with fairlead's changes still in place: %w\nRun fairlead release after the freeze, or now with --ignore-freeze", err)
	case err != nil:
		err = fmt.Errorf("the cluster may still be steered, so run fairlead release: %w", err)
	}
	return a.concludeRelease(cmd, result, err, releasedText)
}

func (a *app) reload(ctl *controller.Controller, first *config.Config, flags runFlags) error {
	cfg, err := a.loadConfig()
	if err == nil && !reflect.DeepEqual(
		[]any{cfg.Connection, cfg.Scheduler, cfg.State, cfg.JournalMiB}, []any{first.Connection, first.Scheduler, first.State, first.JournalMiB}) {
		err = errors.New("a change to connection, scheduler, state or journal_mib needs a restart")
	}
	if err == nil {
		err = a.prepareModel(cfg)
	}
	if err != nil {
		a.log.Error("keeping the old configuration", "error", err)
		return err
	}
	ctl.SetConfig(flags.override(cfg))
	a.log.Info("reloaded the configuration")
	return nil
}

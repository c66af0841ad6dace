package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"fairlead/config"
	"fairlead/internal/connect"
	"fairlead/internal/console"
	"fairlead/internal/controller"
	"fairlead/internal/metrics"
	"fairlead/internal/simulator/demo"
	"fairlead/internal/simulator/present"
	"fairlead/internal/simulator/study"
	"fairlead/internal/snapshot"
	"fairlead/internal/store"
	"fairlead/internal/web"
	"fairlead/policy"
)

func (a *app) demoCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the daemon steer a built-in simulated cluster",
		Long: `demo serves a simulated cluster of unlike nodes over the ResourceManager's REST API, lets the daemon steer it
through the plug-in, and compares its job times with those of a twin that is left alone.
It needs no Hadoop, and touches no real cluster whatever is configured.

With --listen it then goes on in real time until interrupted. That address has the dashboard, the daemon's
/metrics, a /report with plots, and the simulated ResourceManager, for trying plan, queues and snapshot.`,
		Example: `  fairlead demo
  fairlead demo --listen 8088`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.demo(cmd, listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "", "keep running and serve at `ADDR`; a bare port is on loopback")
	return cmd
}

// demoRun is the daemon, wired as run wires it, but to the simulated ResourceManager and its clock.
type demoRun struct {
	*demo.Twins
	config *config.Config
	daemon *controller.Controller
	board  *web.Dashboard
	url    string
	// authority is given to the daemon once it has watched the stock scheduler for a while.
	authority controller.Authority
}

func (a *app) demo(cmd *cobra.Command, listen string) (err error) {
	d := demoRun{config: config.Default()}
	if a.policy != "" {
		if d.config.Policy, err = policy.ParseName(a.policy); err != nil {
			return err
		}
	}
	if d.Twins, err = demo.New(time.Now()); err != nil {
		return err
	}
	if !cmd.Flags().Changed("log-level") {
		a.log.SetLevel(hclog.Warn)
	}
	mux := http.NewServeMux()
	d.RM.Register(mux)
	server, err := a.serve(cmp.Or(listen, "0"), "", mux)
	if err != nil {
		return err
	}
	defer a.close(server)
	d.url = "http://" + server.Addr
	return a.withDemoDaemon(&d, func() error {
		mux.Handle("/", d.board.AddTo(d.daemon.Routes()))
		result, err := d.fastForward(cmd.Context())
		if err == nil {
			err = a.print(cmd, result, func(p *console.Printer) { result.Print(p, d.Scenario) })
		}
		if err != nil || listen == "" {
			return err
		}
		return d.stay(cmd, mux)
	})
}

func (a *app) withDemoDaemon(d *demoRun, use func() error) (err error) {
	if err := a.prepareModel(d.config); err != nil {
		return err
	}
	if d.config.State, err = os.MkdirTemp("", "fairlead-demo-"); err != nil {
		return err
	}
	defer os.RemoveAll(d.config.State)
	clients, err := connect.Open(connect.Options{RM: []string{d.url}})
	if err != nil {
		return err
	}
	defer a.close(clients)
	c := &cluster{Cluster: clients, config: d.config, store: store.New(clients, store.Options{})}
	session, err := c.openState()
	if err != nil {
		return err
	}
	defer a.close(session)
	observer := snapshot.NewObserver(clients.RM, c.store, d.RM.Now)
	d.board = web.New(web.Options{Version: currentBuild().Version, Folder: c.folder, Log: a.log, Simulated: true})
	d.daemon = controller.New(controller.Deps{Observer: observer, Config: d.config, Log: a.log, Metrics: metrics.New(), Watch: d.board.Watch})
	d.authority = c.authority("demo", session, false)
	return use()
}

// fastForward runs the daemon, in a dry run at first, until the measured jobs have finished in both clusters.
func (d *demoRun) fastForward(ctx context.Context) (demo.Result, error) {
	for d.Elapsed() < d.Scenario.Duration {
		if d.Advance(d.config.Interval); d.Elapsed() == demo.DaemonStart {
			d.daemon.Steer(d.authority)
		}
		if err := d.daemon.Cycle(ctx); err != nil {
			return demo.Result{}, fmt.Errorf("the daemon failed after %v: %w", d.Elapsed(), err)
		}
		if result, complete := d.CompareJobTimes(); complete {
			result.Plan = d.daemon.Status().Plan
			return result, nil
		}
	}
	return demo.Result{}, errors.New("the demo's jobs did not finish")
}

func (d *demoRun) stay(cmd *cobra.Command, mux *http.ServeMux) error {
	ctx := cmd.Context()
	scenario := *d.Scenario
	scenario.Duration = demo.MeasurementEnd
	compared, err := study.Run(ctx, &scenario, study.Options{Policies: []string{study.Stock, string(d.config.Policy)}, Seeds: 3, FirstSeed: 1})
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := present.HTML(&page, compared); err != nil {
		return err
	}
	mux.HandleFunc("GET /report", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "report.html", time.Time{}, bytes.NewReader(page.Bytes()))
	})
	cmd.PrintErr(strings.ReplaceAll("\nStill steering; Ctrl-C stops. The dashboard is at URL, beside /report and /metrics.\nOr try: fairlead plan --rm URL\n", "URL", d.url))
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			if d.Advance(time.Second); d.Elapsed()%d.config.Interval == 0 {
				_ = d.daemon.Cycle(ctx) // The daemon logs a failed cycle and tries again.
			}
		}
	}
	return nil
}

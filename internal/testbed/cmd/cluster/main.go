// Command cluster runs a real Hadoop cluster on loopback until it is interrupted:
// the mini cluster, or a scenario's synthetic load on a lone ResourceManager.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"fairlead/internal/testbed"
	"fairlead/internal/testbed/scenario"
)

type flags struct {
	version, scheduler, store, scenario, urlFile string
	duration, every                              time.Duration
}

func main() {
	var f flags
	flag.StringVar(&f.version, "hadoop", testbed.DefaultVersion, "Hadoop `version`")
	flag.StringVar(&f.scheduler, "scheduler", "capacity", "capacity, fair or fifo")
	flag.StringVar(&f.store, "store", "", "file, memory (the default), leveldb, fs or zk")
	flag.StringVar(&f.scenario, "scenario", "", "a problem file, random-SEED, or one of "+strings.Join(scenario.Names(), ", "))
	flag.StringVar(&f.urlFile, "url-file", "", "write the ResourceManager's URL to this `file` once all is up")
	flag.DurationVar(&f.duration, "for", 0, "stop this long after all is up")
	flag.DurationVar(&f.every, "every", 5*time.Second, "how often to print a scenario's shares")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, f)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, f flags) (err error) {
	options := testbed.Mini()
	var s *scenario.Scenario
	if f.scenario != "" {
		if s, err = scenario.Open(f.scenario); err != nil {
			return err
		}
		options = s.Options()
	}
	options.Version, options.Progress = f.version, os.Stderr
	options.Scheduler, options.Store = testbed.Scheduler(f.scheduler), testbed.Store(f.store)
	cluster, err := testbed.Start(ctx, options)
	if err != nil {
		return err
	}
	defer cluster.Close()

	var load *testbed.Load
	if s != nil {
		if load, err = s.Start(ctx, cluster); err != nil {
			return err
		}
	}
	if err := announce(cluster, f.urlFile); err != nil {
		return err
	}
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
	}
	if s != nil {
		return printShares(ctx, s, load, f.every)
	}
	<-ctx.Done()
	return nil
}

func announce(cluster *testbed.Cluster, urlFile string) error {
	fmt.Printf("ResourceManager  %s\nHADOOP_CONF_DIR  %s\nlogs             %s/logs\n", cluster.URL, cluster.ConfDir, cluster.Dir)
	if urlFile == "" {
		return nil
	}
	return os.WriteFile(urlFile, []byte(cluster.URL+"\n"), 0o600)
}

func printShares(ctx context.Context, s *scenario.Scenario, load *testbed.Load, every time.Duration) error {
	for start := time.Now(); ; {
		score, err := s.Measure(ctx, load, every)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Being stopped is how this ends.
		}
		if err != nil {
			return err
		}
		fmt.Printf("%4.0fs  %s\n", time.Since(start).Seconds(), score)
	}
}

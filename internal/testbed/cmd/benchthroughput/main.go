// Command benchthroughput measures how many containers a busy ResourceManager grants each second, stock and with
// the plug-in under "fairlead run --apply".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/study"
	"fairlead/internal/testbed"
	"fairlead/internal/testbed/bench"
)

const warmUpPhase = "warm-up"

func main() {
	var spec bench.ThroughputSpec
	pool := bench.Pool{Parallel: 1, Progress: os.Stderr}
	flag.IntVar(&spec.NodeCount, "nodes", 1000, "the `number` of synthetic nodes")
	flag.Int64Var(&spec.VCores, "vcores", 256, "the `number` on a memory node, where a compute node has twice as many; by default the cluster never fills")
	flag.IntVar(&spec.QueueCount, "queues", 200, "the `number` of backlogged queues")
	flag.IntVar(&spec.Assignments, "assignments", 100, "the `number` of containers that one heartbeat may assign, on both sides; Hadoop's default is 1")
	flag.DurationVar(&spec.TaskDuration, "task", time.Second, "the mean duration of a task")
	flag.DurationVar(&spec.Interval, "interval", config.Default().Interval, "the daemon's interval")
	flag.DurationVar(&spec.WarmUp, "warm-up", 3*time.Second, "the time from when every queue has a task until the window")
	flag.DurationVar(&spec.Window, "window", config.Default().Interval, "the time that is measured in each phase; by default it holds one cycle of the daemon")
	pairCount := flag.Int("pairs", 3, "the `number` of pairs of phases, stock and with the plug-in")
	flag.StringVar(&pool.Hadoop, "hadoop", testbed.DefaultVersion, "Hadoop `version`, 3.3 or later")
	flag.StringVar(&pool.Binary, "fairlead", "", "the `binary` that sends the hints (default: built from this tree)")
	flag.BoolVar(&pool.Async, "async", false, "turn on asynchronous scheduling, on both sides")
	flag.BoolVar(&pool.SkipTurn, "skip-turn", false, "do not wait for other test clusters on this machine")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := measurePairs(ctx, pool, spec, *pairCount)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "benchthroughput:", err)
		os.Exit(1)
	}
}

// planPhases reverses every other pair, so that a drift counts against neither side.
func planPhases(spec bench.ThroughputSpec, pairCount int) []bench.Run {
	short := spec
	short.Window = time.Second
	runs := []bench.Run{short.PlanRun(warmUpPhase, bench.Plugin)}
	variants := []bench.Variant{bench.Capacity, bench.Plugin}
	for i := range pairCount {
		runs = append(runs, spec.PlanRun(fmt.Sprint(i+1), variants[i%2]), spec.PlanRun(fmt.Sprint(i+1), variants[1-i%2]))
	}
	return runs
}

func measurePairs(ctx context.Context, pool bench.Pool, spec bench.ThroughputSpec, pairCount int) error {
	if min(spec.NodeCount, int(spec.VCores), spec.QueueCount, spec.Assignments, pairCount) < 1 || min(spec.TaskDuration, spec.Interval, spec.WarmUp, spec.Window) <= 0 {
		return errors.New("every number and duration must be above zero")
	}
	fmt.Printf("%s is %d on both sides.\n", simulator.OffSwitchKey, spec.Assignments)
	fmt.Println("PAIR     VARIANT   GRANTS/S  PER CPU SECOND  CLUSTER HELD  HEARTBEATS")
	rates := map[bench.Variant][]float64{}
	err := pool.Measure(ctx, planPhases(spec, pairCount), func(r bench.Result) error {
		if r.Workload != warmUpPhase {
			rates[r.Variant] = append(rates[r.Variant], r.Grants.PerSecond)
		}
		_, err := fmt.Printf("%-8s %-9s %8.0f  %14.0f  %11.1f%%  %9.0f%%\n",
			r.Workload, r.Variant, r.Grants.PerSecond, r.Grants.PerCPUSecond, 100*r.Grants.Share, 100*r.Load.HeartbeatsKept)
		return err
	})
	if err != nil {
		return err
	}
	var percentages []float64
	for i, rate := range rates[bench.Plugin] {
		percentages = append(percentages, 100*rate/rates[bench.Capacity][i])
	}
	estimate := study.NewEstimate(percentages)
	fmt.Printf("With the plug-in: %.1f%% of the stock rate", estimate.Mean)
	if pairCount > 1 {
		fmt.Printf(", ± %.1f at 95%% confidence", estimate.Margin)
	}
	fmt.Println()
	return nil
}

// Command benchsteer compares job times and shares under the stock schedulers with those under the plug-in and
// "fairlead run --apply", on real ResourceManagers or in the simulator.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"fairlead/internal/testbed"
	"fairlead/internal/testbed/bench"
	"fairlead/internal/testbed/day"
	"fairlead/internal/testbed/scenario"
)

const usage = `Usage: benchsteer [flags] [SUITE[:WORKLOAD,...]]...

The suites are %v, and the default is days.
A workload of backlogs is a problem file, random-SEED, or one of %v.
A workload of the others is random-SEED, or one of %v with an optional -SEED.

`

func main() {
	b := benchmark{pool: bench.Pool{Progress: os.Stderr, Overrides: testbed.Properties{}}}
	flag.BoolVar(&b.simulate, "simulate", false, "use the simulator instead of real ResourceManagers")
	flag.StringVar(&b.variants, "variants", "", "run only this `list` of capacity, fair, multi-node, one-node, plugin, shortest and plugin-pf")
	flag.IntVar(&b.pool.Parallel, "parallel", 6, "the `number` of ResourceManagers that run side by side")
	flag.StringVar(&b.pool.Hadoop, "hadoop", testbed.DefaultVersion, "Hadoop `version`, 3.3 or later")
	flag.StringVar(&b.pool.Binary, "fairlead", "", "the `binary` that steers a real run (default: built from this tree)")
	flag.BoolVar(&b.pool.Async, "async", false, "turn on asynchronous scheduling in every real run of the Capacity Scheduler")
	flag.BoolVar(&b.multiNode, "multi-node", false, "turn on multi-node placement in the runs with the plug-in")
	flag.Func("set", "set the Hadoop property `NAME=VALUE` in every real run; may be repeated", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("expected NAME=VALUE")
		}
		b.pool.Overrides[name] = value
		return nil
	})
	flag.BoolVar(&b.pool.KeepFiles, "keep", false, "keep each JVM's directory of settings and logs")
	flag.BoolVar(&b.pool.SkipTurn, "skip-turn", false, "do not wait for other test clusters on this machine")
	flag.StringVar(&b.jsonPath, "json", "", "append each result to this `file`, and tabulate the whole file")
	from := flag.String("from", "", "run nothing, and tabulate this `file` from -json")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, usage, bench.Suites(), scenario.Names(), day.Names())
		flag.PrintDefaults()
	}
	flag.Parse()

	var results []bench.Result
	var err error
	if *from != "" {
		results, err = bench.ReadResults(*from)
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		results, err = b.measureAll(ctx, flag.Args())
		stop()
	}
	if err = errors.Join(err, bench.PrintTables(os.Stdout, results)); err != nil {
		fmt.Fprintln(os.Stderr, "benchsteer:", err)
		os.Exit(1)
	}
}

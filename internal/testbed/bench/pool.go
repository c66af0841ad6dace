package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fairlead/internal/testbed"
)

// Pool measures runs on real ResourceManagers, several at a time.
type Pool struct {
	// Hadoop is a version, and Binary the path of fairlead, which is built from the tree if empty.
	Hadoop, Binary string
	// Parallel is the number of JVMs.
	Parallel int
	// Async turns on the Capacity Scheduler's asynchronous scheduling.
	Async bool
	// Overrides are set in both yarn-site.xml and capacity-scheduler.xml.
	Overrides testbed.Properties
	// SkipTurn starts without waiting for other test clusters, and KeepFiles leaves each JVM's settings and logs.
	SkipTurn, KeepFiles bool
	Progress            io.Writer
}

// Measure calls record with one result at a time. A run that fails does not stop the others.
func (p Pool) Measure(ctx context.Context, runs []Run, record func(Result) error) error {
	directory, err := os.MkdirTemp("", "fairlead-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	if p.Binary != "" {
		p.Binary, err = filepath.Abs(p.Binary)
	} else if slices.ContainsFunc(runs, func(r Run) bool { return r.Config.Plugin }) {
		p.Binary, err = testbed.BuildFairlead(directory)
	}
	if err != nil {
		return err
	}
	if !p.SkipTurn {
		endTurn, err := testbed.TakeTurn(ctx, p.Progress)
		if err != nil {
			return err
		}
		defer endTurn()
	}

	queue := make(chan Run, len(runs))
	// Runs with custom resources go first, so that their JVMs are replaced only once.
	countCustom := func(r Run) int { return len(r.Config.Capacity().Other) }
	for _, run := range slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int { return countCustom(b) - countCustom(a) }) {
		queue <- run
	}
	close(queue)
	var (
		running, coldStarts  sync.WaitGroup
		restartLock, outLock sync.Mutex
		failures             []error
	)
	workerCount := min(p.Parallel, len(runs))
	coldStarts.Add(workerCount)
	for range workerCount {
		running.Go(func() {
			// No clock starts while a JVM is still loading Hadoop.
			w := &worker{pool: p, restartLock: &restartLock, waitForPeers: sync.OnceFunc(func() { coldStarts.Done(); coldStarts.Wait() })}
			defer w.waitForPeers()
			defer w.stopJVM()
			for run := range queue {
				result, err := w.measureRun(ctx, run)
				if ctx.Err() != nil {
					return
				}
				outLock.Lock()
				if err == nil {
					err = record(result)
				}
				if err != nil {
					fmt.Fprintf(p.Progress, "%s: %v\n", run.Key, err)
					failures = append(failures, fmt.Errorf("%s failed", run.Key))
				}
				outLock.Unlock()
			}
		})
	}
	running.Wait()
	return errors.Join(append(failures, ctx.Err())...)
}

// describeOptions names the settings of a run that are not the benchmark's defaults.
func (p Pool) describeOptions(run Run) string {
	var options []string
	if p.Async && run.Variant != Fair {
		options = append(options, "asynchronous scheduling")
	}
	if run.Config.Plugin && run.Config.MultiNode {
		options = append(options, "multi-node placement")
	}
	for _, key := range slices.Sorted(maps.Keys(p.Overrides)) {
		options = append(options, key+"="+p.Overrides[key])
	}
	return strings.Join(options, ", ")
}

// worker measures one run after another in the same JVM.
type worker struct {
	pool Pool
	// restartLock keeps the restarts of ResourceManagers, which other workers' runs overlap, to one core.
	restartLock  *sync.Mutex
	waitForPeers func()
	jvm          *testbed.Embedded
	// resourceTypes are fixed for the life of the JVM, since Hadoop's static constants depend on them.
	resourceTypes []string
}

func (w *worker) measureRun(ctx context.Context, run Run) (result Result, err error) {
	if err = w.startRM(ctx, run); err == nil {
		result, err = (&realCluster{ctx: ctx, rm: w.jvm, run: run}).steerAndMeasure(w.pool.Binary, w.waitForPeers)
	}
	if err == nil {
		err = w.jvm.StopRM(ctx)
	}
	if err != nil && w.jvm != nil && ctx.Err() == nil {
		w.jvm.KeepFiles()
		err = fmt.Errorf("%w; the logs are in %s", err, w.jvm.Dir)
		w.stopJVM()
	}
	result.Key, result.Backend, result.Options = run.Key, "Hadoop "+w.pool.Hadoop, w.pool.describeOptions(run)
	return result, err
}

func (w *worker) startRM(ctx context.Context, run Run) (err error) {
	options := run.buildOptions(w.pool)
	if w.jvm != nil {
		w.restartLock.Lock()
		defer w.restartLock.Unlock()
		if !slices.Equal(options.ResourceTypes, w.resourceTypes) {
			w.stopJVM()
		}
	}
	if w.resourceTypes = options.ResourceTypes; w.jvm == nil {
		if w.jvm, err = testbed.StartEmbedded(ctx, w.pool.Hadoop, w.pool.Progress); err != nil {
			return err
		}
	}
	nodes, _ := run.buildNodes()
	return w.jvm.StartRM(ctx, options, nodes)
}

func (w *worker) stopJVM() {
	if w.jvm == nil {
		return
	}
	if w.pool.KeepFiles {
		w.jvm.KeepFiles()
		fmt.Fprintln(w.pool.Progress, "kept", w.jvm.Dir)
	}
	w.jvm.Close()
	w.jvm = nil
}

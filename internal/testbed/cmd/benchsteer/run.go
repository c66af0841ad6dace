package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"fairlead/internal/testbed/bench"
)

// benchmark holds the flags.
type benchmark struct {
	pool                bench.Pool
	variants, jsonPath  string
	simulate, multiNode bool
}

// measureAll returns the results so far along with any error.
func (b benchmark) measureAll(ctx context.Context, arguments []string) ([]bench.Result, error) {
	runs, err := b.planRuns(arguments)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(cmp.Or(b.jsonPath, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	var results []bench.Result
	record := func(r bench.Result) error {
		if results = append(results, r); r.Load != nil {
			fmt.Fprintf(os.Stderr, "%d/%d  %s: %.1f%% of heartbeats, %.2f cores\n", len(results), len(runs), r.Key, 100*r.Load.HeartbeatsKept, r.Load.Cores)
		}
		return json.NewEncoder(file).Encode(r)
	}
	if b.simulate {
		err = simulateRuns(ctx, runs, record)
	} else {
		err = b.pool.Measure(ctx, runs, record)
	}
	if err = errors.Join(err, file.Close()); b.jsonPath == "" {
		return results, err
	}
	results, readErr := bench.ReadResults(b.jsonPath)
	return results, errors.Join(err, readErr)
}

func simulateRuns(ctx context.Context, runs []bench.Run, record func(bench.Result) error) error {
	for _, run := range runs {
		result, err := run.Simulate()
		if err != nil {
			return fmt.Errorf("%s: %w", run.Key, err)
		}
		if err := cmp.Or(record(result), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// planRuns checks every argument first, so that a mistake does not show only after minutes.
func (b benchmark) planRuns(arguments []string) ([]bench.Run, error) {
	if b.pool.Parallel < 1 {
		return nil, fmt.Errorf("-parallel is %d, and must be at least 1", b.pool.Parallel)
	}
	if b.simulate && (b.pool.Async || len(b.pool.Overrides) > 0) {
		return nil, errors.New("-async and -set need a real ResourceManager, and cannot be used with -simulate")
	}
	if len(arguments) == 0 {
		arguments = []string{string(bench.Days)}
	}
	var runs []bench.Run
	for _, argument := range arguments {
		name, list, hasList := strings.Cut(argument, ":")
		suite, workloads := bench.Suite(name), strings.Split(list, ",")
		if !hasList {
			workloads = suite.DefaultWorkloads()
		}
		for _, workload := range workloads {
			planned, err := bench.PlanRuns(suite, workload)
			if err != nil {
				return nil, err
			}
			runs = append(runs, planned...)
		}
	}
	for i := range runs {
		if config := &runs[i].Config; config.Plugin {
			config.MultiNode = b.multiNode
		}
	}
	return b.selectVariants(runs)
}

func (b benchmark) selectVariants(runs []bench.Run) ([]bench.Run, error) {
	if b.variants == "" {
		return runs, nil
	}
	names := strings.Split(b.variants, ",")
	for _, name := range names {
		if !slices.ContainsFunc(runs, func(r bench.Run) bool { return string(r.Variant) == name }) {
			return nil, fmt.Errorf("-variants has %q, which none of the chosen suites has", name)
		}
	}
	return slices.DeleteFunc(runs, func(r bench.Run) bool { return !slices.Contains(names, string(r.Variant)) }), nil
}

// Fidelity compares job times and shares on a real ResourceManager with the simulator's, and prints a Markdown
// table. Its arguments are files from bench-steer -json, whose runs it repeats in the simulator.
package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"fairlead/internal/testbed/bench"
)

const (
	// tolerance is the largest gap that passes, as a fraction of the real figure.
	tolerance = 0.1
	// drawCount is the number of simulated runs, which differ in the order and the drift of heartbeats.
	drawCount = 10
)

func main() {
	if err := compareAll(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "fidelity:", err)
		os.Exit(1)
	}
}

func compareAll(w io.Writer, paths []string) error {
	results, err := bench.ReadResults(paths...)
	if err != nil {
		return err
	}
	results = slices.DeleteFunc(results, func(r bench.Result) bool {
		return r.Backend == bench.Simulator || r.Options != "" || !r.Suite.IsSimulated()
	})
	if len(results) == 0 {
		return fmt.Errorf("%v has no real run that the simulator models; name files from bench-steer -json", paths)
	}
	slices.SortStableFunc(results, func(a, b bench.Result) int { return strings.Compare(a.String(), b.String()) })
	fmt.Fprintln(w, "| Run | Real: mean job time in seconds, or shares in % | Simulated | Largest gap |\n|---|---|---|--:|")
	var missed []string
	for _, result := range results {
		actual := getFigures(result)
		simulated, err := simulateMeans(result.Key, len(actual))
		if err != nil {
			return fmt.Errorf("%s: %w", result.Key, err)
		}
		gap := 0.0
		for i := range actual {
			gap = max(gap, math.Abs(simulated[i]-actual[i])/max(actual[i], 1e-9))
		}
		fmt.Fprintf(w, "| %s | %s | %s | %.1f%% |\n", result.Key, formatFigures(actual), formatFigures(simulated), 100*gap)
		if gap > tolerance {
			missed = append(missed, result.String())
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("the gap is over %.0f%% for %s", 100*tolerance, strings.Join(missed, ", "))
	}
	return nil
}

// getFigures returns a day's mean job time, or a backlog's shares in the order of the queues' paths.
func getFigures(r bench.Result) (figures []float64) {
	if r.Jobs != nil {
		return []float64{r.Jobs.Mean}
	}
	for _, path := range slices.Sorted(maps.Keys(r.Backlog.Optima["drfh"])) {
		figures = append(figures, 100*r.Backlog.Shares[path])
	}
	return figures
}

func formatFigures(figures []float64) string { return strings.Trim(fmt.Sprintf("%.1f", figures), "[]") }

func simulateMeans(key bench.Key, figureCount int) ([]float64, error) {
	runs, err := bench.PlanRuns(key.Suite, key.Workload)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(runs, func(r bench.Run) bool { return r.Key == key })
	if index < 0 {
		return nil, fmt.Errorf("the suite has no variant %q", key.Variant)
	}
	run, means := runs[index], make([]float64, figureCount)
	for range drawCount {
		result, err := run.Simulate()
		if err != nil {
			return nil, err
		}
		figures := getFigures(result)
		if len(figures) != figureCount {
			return nil, fmt.Errorf("the workload has %d queues, and had %d in the real run", len(figures), figureCount)
		}
		for i, figure := range figures {
			means[i] += figure / drawCount
		}
		run.Config.Seed++
	}
	return means, nil
}

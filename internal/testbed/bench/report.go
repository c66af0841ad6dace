package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"fairlead/internal/testbed/scenario"
	"fairlead/policy"
)

// column is one figure of a workload.
type column struct {
	heading    string
	formatCell func(row) string
}

// PrintTables prints a table for each backend and suite. docs/testing.md defines the columns.
func PrintTables(w io.Writer, results []Result) error {
	var backends []string
	for _, r := range results {
		backends = appendUnique(backends, r.Backend)
	}
	for _, backend := range backends {
		for _, suite := range Suites() {
			selected := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Backend != backend || r.Suite != suite })
			if len(selected) == 0 {
				continue
			}
			if err := printSuite(w, selected); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendUnique(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// groupRows orders the suite's default workloads first, since results arrive in the order in which their runs end.
func groupRows(results []Result) (rows []row) {
	workloads := results[0].Suite.DefaultWorkloads()
	for _, r := range results {
		workloads = appendUnique(workloads, r.Workload)
	}
	for _, workload := range workloads {
		next := row{workload, map[Variant]Result{}}
		for _, r := range results {
			if r.Workload == workload {
				next.results[r.Variant] = r
			}
		}
		if len(next.results) > 0 {
			rows = append(rows, next)
		}
	}
	return rows
}

func printSuite(w io.Writer, results []Result) error {
	suite, rows := results[0].Suite, groupRows(results)
	lines := []string{fmt.Sprintf("%s: %s", results[0].Backend, suite)}
	for _, r := range results {
		if r.Options != "" {
			lines = appendUnique(lines, fmt.Sprintf("%s ran with %s", r.Variant, r.Options))
		}
		if r.Jobs != nil && r.Jobs.Unfinished > 0 {
			lines = append(lines, fmt.Sprintf("%s left %d of %d jobs unfinished, so its times are lower bounds", r.Key, r.Jobs.Unfinished, r.Jobs.Count))
		}
	}
	fmt.Fprintln(w, strings.Join(lines, "\n"))
	columns := listColumns(suite)
	if results[0].Backend != Simulator {
		columns = append(columns, listLoadColumns()...)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "WORKLOAD\t")
	for _, c := range columns {
		fmt.Fprint(table, c.heading, "\t")
	}
	for _, r := range rows {
		fmt.Fprint(table, "\n", r.workload, "\t")
		for _, c := range columns {
			fmt.Fprint(table, c.formatCell(r), "\t")
		}
	}
	fmt.Fprintln(table)
	for _, variant := range []Variant{Plugin, Shortest} {
		if mean, ratioOfSums, dayCount := summarizeDelayRatios(rows, variant); dayCount > 0 {
			fmt.Fprintf(table, "Delay ratio of %s, over %d of %d days: geometric mean %.2f, ratio of the sums %.2f\n", variant, dayCount, len(rows), mean, ratioOfSums)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

func formatFigure(format string, figure float64) string {
	switch {
	case math.IsNaN(figure):
		return "-"
	case math.IsInf(figure, 1):
		return "never"
	}
	return fmt.Sprintf(format, figure)
}

// newColumn has one figure for each of the variants, separated by slashes.
func newColumn(heading, format string, compute func(row, Variant) float64, variants ...Variant) column {
	return column{heading, func(r row) string {
		var cells []string
		for _, variant := range variants {
			figure := math.NaN()
			if _, found := r.results[variant]; found {
				figure = compute(r, variant)
			}
			cells = append(cells, formatFigure(format, figure))
		}
		return strings.Join(cells, " / ")
	}}
}

func listColumns(suite Suite) (columns []column) {
	if suite == Backlogs {
		return listBacklogColumns()
	}
	for _, variant := range suite.Variants() {
		columns = append(columns, newColumn(strings.ToUpper(string(variant)), "%.1f", func(r row, v Variant) float64 { return r.getJobs(v).Mean }, variant))
	}
	steered := []Variant{Plugin}
	compared := []Variant{Capacity, Plugin}
	switch suite {
	case Days:
		steered, compared = append(steered, Shortest), append(compared, Shortest)
		columns = append(columns, newColumn("DELAY RATIO", "%.2f", row.computeDelayRatio, steered...),
			newColumn("OVER BEST STOCK", "%.2f", func(r row, v Variant) float64 { return r.getJobs(v).Mean / r.getBestStockMean() }, steered...))
	case Preemption:
		columns = append(columns, newColumn("KILLS", "%.0f", func(r row, v Variant) float64 { return float64(r.getJobs(v).Kills) }, compared...))
	case Locality:
		columns = append(columns, newColumn("NODE-LOCAL", "%.1f%%", func(r row, v Variant) float64 {
			return 100 * float64(r.getJobs(v).NodeLocalTasks) / float64(r.getJobs(v).LocatedTasks)
		}, compared...))
	}
	return append(columns, newColumn("WORST QUEUE", "%.2f", row.computeWorstQueueRatio, steered...),
		newColumn("LONGEST JOB", "%.0f", func(r row, v Variant) float64 { return r.getJobs(v).Longest }, compared...))
}

func listBacklogColumns() (columns []column) {
	for i, name := range []policy.Name{policy.DRFH, policy.PF} {
		steered := []Variant{Plugin, PluginPF}[i]
		columns = append(columns, newColumn("OF "+strings.ToUpper(string(name)), "%.1f%%", func(r row, v Variant) float64 {
			return 100 * scenario.NewScore(r.results[v].Backlog.Shares, r.results[v].Backlog.Optima[name]).Lowest
		}, Capacity, steered), newColumn("WHOLE", "%.1f%%", func(r row, v Variant) float64 {
			if bound := r.results[v].Backlog.WholeBounds[name]; bound > 0 {
				return 100 * bound
			}
			return math.NaN()
		}, steered))
	}
	return append(columns, newColumn("WAKE", "%.1f", func(r row, v Variant) float64 {
		stock, steered := r.results[Capacity].Backlog, r.results[Plugin].Backlog
		if stock == nil || steered == nil {
			return math.NaN()
		}
		return r.results[v].Backlog.computeWakeSeconds(min(stock.Shares[stock.WakingQueue], steered.Shares[stock.WakingQueue]))
	}, Capacity, Plugin), newColumn("WAKE TO OPTIMUM", "%.1f", func(r row, v Variant) float64 {
		b := r.results[v].Backlog
		return b.computeWakeSeconds(b.Optima[policy.DRFH][b.WakingQueue])
	}, Capacity, Plugin))
}

// listLoadColumns shows the worst of a workload's runs.
func listLoadColumns() []column {
	findWorst := func(r row) LoadStats {
		worst := LoadStats{HeartbeatsKept: 1}
		for _, result := range r.results {
			if load := result.Load; load != nil {
				worst.HeartbeatsKept, worst.MaxLagSeconds = min(worst.HeartbeatsKept, load.HeartbeatsKept), max(worst.MaxLagSeconds, load.MaxLagSeconds)
			}
		}
		return worst
	}
	return []column{
		{"HEARTBEATS", func(r row) string { return fmt.Sprintf("%.1f%%", 100*findWorst(r).HeartbeatsKept) }},
		{"LAG", func(r row) string { return fmt.Sprintf("%.2f", findWorst(r).MaxLagSeconds) }},
	}
}

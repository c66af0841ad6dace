package present

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fairlead/internal/console"
	"fairlead/internal/simulator/study"
)

// CSV writes one value a row, which suits pivot tables and data frames. Only the series have a time.
func CSV(w io.Writer, s *study.Study) error {
	rows := [][]string{{"policy", "metric", "subject", "time_seconds", "value", "ci95"}}
	for _, r := range s.Results {
		add := func(metric, subject string, value, margin float64) {
			rows = append(rows, []string{r.Policy, metric, asText(subject), "", number(value), number(margin)})
		}
		overall := map[string]study.Estimate{
			"lowest_share": r.LowestShare, "share_variance": r.ShareVariance, "changes": r.Changes,
			"writes": r.Writes, "simulated_seconds": r.Seconds,
		}
		for _, metric := range slices.Sorted(maps.Keys(overall)) {
			add(metric, "", overall[metric].Mean, overall[metric].Margin)
		}
		for _, resource := range slices.Sorted(maps.Keys(r.Use)) {
			add("use", resource, r.Use[resource].Mean, r.Use[resource].Margin)
		}
		if r.Completion != nil {
			add("completion_mean_seconds", "", r.Completion.Mean, r.Completion.Margin)
		}
		for _, q := range r.Queues {
			add("dominant_share", q.Name, q.DominantShare, q.ShareMargin)
			rows = append(rows, queueRows(r.Policy, q)...)
		}
		rows = slices.Concat(rows, seriesRows(r, "share_over_time", r.Series.Shares), seriesRows(r, "use_over_time", r.Series.Use))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func queueRows(policy string, q study.Queue) (rows [][]string) {
	add := func(metric string, value float64, margin string) {
		rows = append(rows, []string{policy, metric, asText(q.Name), "", number(value), margin})
	}
	addTimes := func(name string, t *study.Times) {
		if t != nil {
			add(name+"_mean_seconds", t.Mean, number(t.Margin))
			add(name+"_p50_seconds", t.P50, "")
			add(name+"_p95_seconds", t.P95, "")
		}
	}
	add("tasks", q.Tasks, "")
	add("jobs", q.Jobs, "")
	add("jobs_finished", q.Finished, "")
	add("jobs_failed", q.Failed, "")
	addTimes("wait", q.Wait)
	addTimes("completion", q.Completion)
	return rows
}

func seriesRows(r study.Result, metric string, series map[string][]float64) (rows [][]string) {
	for _, subject := range slices.Sorted(maps.Keys(series)) {
		for i, value := range series[subject] {
			rows = append(rows, []string{r.Policy, metric, asText(subject), number(float64(i+1) * r.Series.StepSeconds), number(value), ""})
		}
	}
	return rows
}

func number(value float64) string { return strconv.FormatFloat(value, 'g', 9, 64) }

// asText keeps a spreadsheet from running a name as a formula, and a terminal from obeying it.
func asText(name string) string {
	if name = console.Plain(name); strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}

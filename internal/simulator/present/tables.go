// Package present shows a study as text, CSV or a page of HTML.
package present

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/console"
	"fairlead/internal/simulator/study"
)

// table is shown both in the terminal and on the page. A heading that begins with ">" is over numbers.
type table struct {
	Headings []string
	Rows     [][]string
}

func policyName(r study.Result) string {
	if r.Policy == study.Stock {
		return "none (stock)"
	}
	return r.Policy
}

func resourceName(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(name, "yarn.io/"), "-mb")
}

func percent(e study.Estimate) string {
	if e.Margin < 0.0005 {
		return console.Percent(e.Mean)
	}
	return fmt.Sprintf("%s ±%.1f", console.Percent(e.Mean), 100*e.Margin)
}

func count(n float64) string { return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") }

// span writes a time with about three figures.
func span(seconds float64) string {
	unit := unitFor(seconds)
	return count(seconds/unit.length.Seconds()) + unit.symbol
}

type unit struct {
	length       time.Duration
	symbol, name string
}

func unitFor(seconds float64) unit {
	for _, u := range []unit{{24 * time.Hour, "d", "days"}, {time.Hour, "h", "hours"}, {time.Minute, "m", "minutes"}} {
		if seconds >= 3*u.length.Seconds() {
			return u
		}
	}
	return unit{time.Second, "s", "seconds"}
}

func summary(s *study.Study) string {
	nodes := 0
	for _, group := range s.Nodes {
		nodes += group.Count
	}
	text := fmt.Sprintf("%s under the %s scheduler, %s, %s", console.Count(nodes, "node"), s.Scheduler,
		console.Count(len(s.Queues), "queue"), console.Count(s.Seeds, "seed"))
	if s.Plugin {
		text += ", steered through the plug-in"
	}
	if s.WarmupSeconds > 0 {
		text += ", measured after a warm-up of " + span(s.WarmupSeconds)
	}
	return text
}

func policyTable(s *study.Study) table {
	resources := slices.Sorted(maps.Keys(s.Results[0].Use))
	t := table{Headings: []string{"Policy", ">Lowest share", ">Variance"}}
	for _, resource := range resources {
		t.Headings = append(t.Headings, ">"+resourceName(resource)+" use")
	}
	if anyFinished(s) {
		t.Headings = append(t.Headings, ">Completion")
	}
	t.Headings = append(t.Headings, ">Writes", ">Length")
	for _, r := range s.Results {
		row := []string{policyName(r), percent(r.LowestShare), fmt.Sprintf("%.5f", r.ShareVariance.Mean)}
		for _, resource := range resources {
			row = append(row, percent(r.Use[resource]))
		}
		if anyFinished(s) {
			row = append(row, timeCells(r.Completion)[0])
		}
		t.Rows = append(t.Rows, append(row, count(r.Writes.Mean), span(r.Seconds.Mean)))
	}
	return t
}

func anyFinished(s *study.Study) bool {
	return slices.ContainsFunc(s.Results, func(r study.Result) bool { return r.Completion != nil })
}

// queueTable leaves out the times of jobs where none ends, as under a standing backlog.
func queueTable(s *study.Study) table {
	t, timed := table{Headings: []string{"Queue", "Policy", ">Share", ">Tasks"}}, anyFinished(s)
	if timed {
		t.Headings = append(t.Headings, ">Jobs done", ">Wait", ">p50", ">p95", ">Completion", ">p50", ">p95")
	}
	for i := range s.Queues {
		for n, r := range s.Results {
			q := r.Queues[i]
			row := []string{q.Name, policyName(r), percent(study.Estimate{Mean: q.DominantShare, Margin: q.ShareMargin}), fmt.Sprintf("%.1f", q.Tasks)}
			if n > 0 {
				row[0] = ""
			}
			if timed {
				row = slices.Concat(row, []string{count(q.Finished) + "/" + count(q.Jobs)}, timeCells(q.Wait), timeCells(q.Completion))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func timeCells(t *study.Times) []string {
	if t == nil {
		return []string{"-", "-", "-"}
	}
	return []string{span(t.Mean), span(t.P50), span(t.P95)}
}

func failures(s *study.Study) (lines []string) {
	for _, r := range s.Results {
		for _, reason := range slices.Sorted(maps.Keys(r.Failures)) {
			lines = append(lines, fmt.Sprintf("Under %s, %s of the jobs failed: %s.", policyName(r), count(r.Failures[reason]), reason))
		}
	}
	return lines
}

// Text prints a study for the terminal.
func Text(p *console.Printer, s *study.Study) {
	p.Styledf(console.Strong, "%s (%s): %s", s.Input, s.Kind, summary(s))
	for _, t := range []table{policyTable(s), queueTable(s)} {
		for i, heading := range t.Headings {
			t.Headings[i] = strings.ToUpper(heading)
		}
		printed := console.NewTable(t.Headings...)
		for _, row := range t.Rows {
			printed.Row(row...)
		}
		p.Blank()
		p.Table(printed)
	}
	p.Blank()
	p.Styledf(console.Faint, "Shares are dominant shares of the cluster, as means over time. ± is a 95%% confidence interval, in points.")
	for _, line := range failures(s) {
		p.Styledf(console.Warn, "%s", line)
	}
	if len(s.Assumptions) > 0 {
		p.Headingf("Assumed")
	}
	for _, line := range s.Assumptions {
		p.Linef("  %s", line)
	}
}

package main

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"fairlead/internal/simulator/chart"
	"fairlead/internal/simulator/study"
)

const fogRuns = 1000

// fogResults holds every run's figure, by order and then metric.
type fogResults [shortestFirst + 1][len(fogMetrics{})][]float64

func (o order) String() string {
	return [...]string{"the paper's", "FCFS", "FCFS, strict", "Random", "SJF"}[o]
}

func fogFamily(from shapes, family algorithm, runs int) (results fogResults, err error) {
	for seed := range runs {
		c := from.draw(seed)
		for family.order = fairest; family.order <= shortestFirst; family.order++ {
			metrics, err := family.run(c, seed)
			if err != nil {
				return results, err
			}
			for m, value := range metrics {
				results[family.order][m] = append(results[family.order][m], value)
			}
		}
	}
	return results, nil
}

// lead is how much better the paper's algorithm is than another, as a fraction of the other's mean, over paired runs.
func (r *fogResults) lead(over order, metric int) study.Estimate {
	theirs := r[over][metric]
	differences := floats.SubTo(make([]float64, len(theirs)), r[fairest][metric], theirs)
	if metric == completion || metric == variance {
		floats.Scale(-1, differences)
	}
	floats.Scale(1/stat.Mean(theirs, nil), differences)
	return study.NewEstimate(differences)
}

// judgeLead accepts a claim if every lead is above the least, with 95% confidence.
func (s *section) judgeLead(text string, r *fogResults, least float64, over []order, metrics ...int) {
	holds, names := true, [...]string{"use", "completion", "variance", "lowest share"}
	var parts []string
	for _, metric := range metrics {
		var leads []string
		for _, other := range over {
			lead := r.lead(other, metric)
			holds = holds && lead.Mean-lead.Margin > least
			leads = append(leads, fmt.Sprintf("%+.0f%% on %s", 100*lead.Mean, other))
		}
		parts = append(parts, names[metric]+" "+strings.Join(leads, ", "))
	}
	s.judge(text, holds, "%s", strings.Join(parts, "; "))
}

func fogSection(from shapes) (section, error) {
	s := newSection()
	families := []string{"1: unsplittable", "2: splittable", "3: chains"}
	var results [3]fogResults
	s.row("fog", "Algorithm", "Scheduler", "Use", "Completion (steps)", "Share variance", "Lowest share")
	for f, family := range []algorithm{{}, {splittable: true}, {splittable: true, chains: true}} {
		var err error
		if results[f], err = fogFamily(from, family, fogRuns); err != nil {
			return s, err
		}
		for o, samples := range results[f] {
			cells := []string{families[f], order(o).String()}
			for m, format := range []string{"%.3f ±%.3f", "%.1f ±%.1f", "%.4f ±%.4f", "%.3f ±%.3f"} {
				e := study.NewEstimate(samples[m])
				cells = append(cells, fmt.Sprintf(format, e.Mean, e.Margin))
			}
			s.row("fog", cells...)
		}
	}
	for m, title := range []string{"Use of resources", "Completion time in steps", "Variance of shares", "Lowest share"} {
		plot := chart.Chart{Title: title, Groups: families, Percent: m == utilization || m == lowest}
		for o := fairest; o <= shortestFirst; o++ {
			series := chart.Series{Name: o.String(), Colour: int(o)}
			for f := range results {
				e := study.NewEstimate(results[f][o][m])
				series.Y, series.Margins = append(series.Y, e.Mean), append(series.Margins, e.Margin)
			}
			plot.Series = append(plot.Series, series)
		}
		s.Charts["fog-"+strings.ToLower(strings.Fields(title)[0])] = plot
	}
	s.judgeFog(&results[0], &results[1], &results[2])
	return s, nil
}

func (s *section) judgeFog(first, second, third *fogResults) {
	const some, much, alike = 0, 0.1, -0.1
	sjf, naive, all := []order{shortestFirst}, []order{firstCome, atRandom}, []order{firstCome, atRandom, shortestFirst}
	s.judgeLead("Algorithm 1 uses resources slightly better than SJF", first, some, sjf, utilization)
	s.judgeLead("Algorithm 1 completes about as fast as SJF", first, alike, sjf, completion)
	s.judgeLead("Algorithm 1 is far ahead of FCFS and Random in use and completion", first, much, naive, utilization, completion)
	s.judgeLead("Algorithm 1 is fairer than the baselines", first, some, all, variance, lowest)
	s.judgeLead("Algorithm 2 is best in use and completion", second, some, all, utilization, completion)
	s.judgeLead("Algorithm 2 is fairer than the baselines", second, some, all, variance, lowest)
	pair := fogResults{fairest: second[fairest], shortestFirst: first[fairest]}
	spread, low := pair.lead(shortestFirst, variance), pair.lead(shortestFirst, lowest)
	s.judge("Algorithm 2 is fairer than Algorithm 1", spread.Mean > spread.Margin && low.Mean > low.Margin,
		"variance %+.0f%%; lowest share %+.0f%%", 100*spread.Mean, 100*low.Mean)
	s.judgeLead("Algorithm 3 is far ahead of all baselines in use and completion", third, much, all, utilization, completion)
	s.judgeLead("Algorithm 3 has a far lower variance", third, much, all, variance)
	s.judgeLead("Algorithm 3 has the highest lowest share, slightly above SJF's", third, some, all, lowest)
}

package present

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"fairlead/internal/console"
	"fairlead/internal/simulator/chart"
	"fairlead/internal/simulator/study"
)

//go:embed report.html
var pageSource string

type page struct {
	*study.Study
	Summary                string
	Cards                  []card
	Policies, QueueTable   table
	Means, Shares, Usage   []chart.Chart
	Failures               []string
	QueuesShown, QueuesAll int
}

// card holds one policy's headline figures.
type card struct {
	Policy  string
	Figures []figure
}

type figure struct {
	Name, Value, Change string
	Worse               bool
}

// HTML writes a page that needs no other file and runs no script.
func HTML(w io.Writer, s *study.Study) error {
	layout, err := template.New("report").Funcs(template.FuncMap{
		"policyName": policyName,
		"numeric":    func(heading string) bool { return strings.HasPrefix(heading, ">") },
		"heading":    func(heading string) string { return strings.TrimPrefix(heading, ">") },
		"svg": func(c chart.Chart) (template.HTML, error) {
			svg, err := c.SVG()
			return template.HTML(svg), err //nolint:gosec // The chart escapes the names in it.
		},
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	shown := largestQueues(s)
	p := page{
		Study: s, Summary: summary(s), Cards: cards(s), Policies: policyTable(s), QueueTable: queueTable(s),
		Failures: failures(s), QueuesShown: len(shown), QueuesAll: len(s.Queues),
	}
	p.Means = append(p.Means, queueBars(s, shown, chart.Chart{Title: "Mean dominant share", Percent: true},
		func(q study.Queue) (float64, float64) { return q.DominantShare, q.ShareMargin }))
	if anyFinished(s) {
		p.Means = append(p.Means, completionBars(s, shown))
	}
	p.Shares, p.Usage = overTime(s, shown)
	return layout.Execute(w, p)
}

func cards(s *study.Study) (cards []card) {
	first := s.Results[0]
	for i, r := range s.Results {
		c := card{Policy: policyName(r), Figures: []figure{{Name: "Lowest share", Value: console.Percent(r.LowestShare.Mean)}}}
		if i > 0 {
			c.Figures[0].compare(r.LowestShare.Mean, first.LowestShare.Mean, 1)
		}
		if r.Completion != nil {
			c.Figures = append(c.Figures, figure{Name: "Mean completion", Value: span(r.Completion.Mean)})
			if i > 0 && first.Completion != nil {
				c.Figures[1].compare(r.Completion.Mean, first.Completion.Mean, -1)
			}
		}
		cards = append(cards, c)
	}
	return cards
}

// compare sets the change from the first policy. better is the sign of a change for the better.
func (f *figure) compare(value, first, better float64) {
	if change := value/first - 1; first > 0 && math.Abs(change) >= 0.005 {
		f.Change, f.Worse = fmt.Sprintf("%+.0f%%", 100*change), change*better < 0
	}
}

// largestQueues picks, in their own order, as many of the busiest queues as a chart has colours.
func largestQueues(s *study.Study) []int {
	indexes := make([]int, len(s.Queues))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(s.Queues[b].DominantShare, s.Queues[a].DominantShare) })
	return slices.Sorted(slices.Values(indexes[:min(len(indexes), chart.Colours)]))
}

func shortName(q study.Queue) string { return strings.TrimPrefix(q.Name, "root.") }

func queueBars(s *study.Study, shown []int, c chart.Chart, of func(study.Queue) (value, margin float64)) chart.Chart {
	for _, i := range shown {
		c.Groups = append(c.Groups, shortName(s.Queues[i]))
	}
	steered := 0
	for _, r := range s.Results {
		series := chart.Series{Name: policyName(r), Colour: chart.Grey}
		if r.Policy != study.Stock {
			series.Colour, steered = steered, steered+1
		}
		for _, i := range shown {
			value, margin := of(r.Queues[i])
			series.Y, series.Margins = append(series.Y, value), append(series.Margins, margin)
		}
		c.Series = append(c.Series, series)
	}
	return c
}

func completionBars(s *study.Study, shown []int) chart.Chart {
	longest := 0.0
	for _, i := range shown {
		longest = max(longest, cmp.Or(s.Queues[i].Completion, &study.Times{}).Mean)
	}
	unit := unitFor(longest)
	return queueBars(s, shown, chart.Chart{Title: "Mean completion time of a job", YLabel: unit.name}, func(q study.Queue) (float64, float64) {
		times := cmp.Or(q.Completion, &study.Times{})
		return times.Mean / unit.length.Seconds(), times.Margin / unit.length.Seconds()
	})
}

// overTime gives each policy a chart of shares and one of use, all on the same scales.
func overTime(s *study.Study, shown []int) (shares, usage []chart.Chart) {
	unit, top := unitFor(s.Results[0].Seconds.Mean), 0.0
	for _, r := range s.Results {
		share := chart.Chart{Title: policyName(r), XLabel: unit.name, Percent: true}
		for _, values := range r.Series.Use {
			share.X = make([]float64, len(values))
		}
		for i := range share.X {
			share.X[i] = (float64(i) + 0.5) * r.Series.StepSeconds / unit.length.Seconds()
		}
		if len(share.X) < 2 {
			continue
		}
		use := share
		for colour, i := range shown {
			values := r.Series.Shares[s.Queues[i].Name]
			share.Series = append(share.Series, chart.Series{Name: shortName(s.Queues[i]), Y: values, Colour: colour})
			top = max(top, slices.Max(values))
		}
		for colour, resource := range slices.Sorted(maps.Keys(r.Series.Use)) {
			use.Series = append(use.Series, chart.Series{Name: resourceName(resource), Y: r.Series.Use[resource], Colour: colour})
		}
		shares, usage = append(shares, share), append(usage, use)
	}
	for i := range shares {
		shares[i].Top, usage[i].Top = 1.04*top, 1.04
	}
	return shares, usage
}

package outlook

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
)

//go:embed gantt.html
var ganttPage string

// mostTicks is as many labels as the time axis has room for.
const mostTicks = 8

// Gantt writes the outlook as a page that needs no other file, and no script.
func (o *Outlook) Gantt(w io.Writer) error {
	end := max(o.Finish, 1)
	// A far deadline would squeeze the bars into a corner.
	if o.Deadline <= 3*end {
		end = max(end, o.Deadline)
	}
	end *= 1.04
	page, err := template.New("gantt").Funcs(template.FuncMap{
		"at":     func(t Seconds) float64 { return 100 * float64(t/end) },
		"span":   func(from, to Seconds) float64 { return 100 * float64(max(min(to, end)-from, 0)/end) },
		"shown":  func(t Seconds) bool { return t > 0 && t < end },
		"until":  func(job Job) Seconds { return job.Finish + job.Slack },
		"misses": o.misses,
		"ticks":  func() []Seconds { return ticks(end) },
	}).Parse(ganttPage)
	if err != nil {
		return err
	}
	return page.Execute(w, o)
}

func ticks(end Seconds) []Seconds {
	const minute, hour = 60, 3600
	steps := []Seconds{1, 5, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour}
	step := Seconds(24 * hour)
	if i := slices.IndexFunc(steps, func(s Seconds) bool { return end/s <= mostTicks }); i >= 0 {
		step = steps[i]
	}
	for end/step > mostTicks {
		step *= 2
	}
	var list []Seconds
	for t := Seconds(0); t < end; t += step {
		list = append(list, t)
	}
	return list
}

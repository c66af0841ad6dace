package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/console"
	"fairlead/internal/deadline"
	"fairlead/internal/planner"
)

func (r Report) deadlines(plan *planner.Plan) {
	if len(plan.Deadlines) == 0 {
		return
	}
	fromNow := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Sub(plan.Time).Round(time.Second).String()
	}
	styles := map[deadline.Outlook]console.Style{deadline.Late: console.Bad, deadline.AtRisk: console.Warn, deadline.Ignored: console.Faint}
	table := console.NewTable("APPLICATION", "JOB", "QUEUE", ">PRIORITY", ">DUE IN", ">NEEDS", "OUTLOOK")
	for i, app := range plan.Deadlines {
		if i == longList && !r.All {
			table.StyledRow(console.Faint, fmt.Sprintf("... and %d more", len(plan.Deadlines)-i))
			break
		}
		table.StyledRow(styles[app.Outlook], app.App, fmt.Sprintf("%.40s", app.Job), app.Queue, strconv.Itoa(app.Priority),
			fromNow(app.Due), fromNow(app.Finish), because(string(app.Outlook), app.Note))
	}
	r.Headingf("Tagged applications")
	r.Table(table)
}

func (r Report) apps(step change.Step) {
	var lines []string
	for _, t := range step.Transfers {
		lines = append(lines, because(fmt.Sprintf("%s: %s -> %s", t.App, t.From, t.To), t.Reason))
	}
	for _, p := range step.Priorities {
		lines = append(lines, because(fmt.Sprintf("%s: priority %d -> %d", p.App, p.From, p.To), p.Reason))
	}
	for i, line := range lines {
		if i == longList && !r.All {
			r.Styledf(console.Faint, "    ... and %s (--all shows them)", console.Count(len(lines)-i, "more application"))
			return
		}
		r.Styledf(console.Warn, "    ~ %s", line)
	}
}

func because(what, why string) string { return strings.TrimSuffix(what+" ("+why+")", " ()") }

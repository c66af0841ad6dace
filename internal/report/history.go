package report

import (
	"strconv"

	"fairlead/internal/console"
	"fairlead/internal/journal"
)

const timeLayout = "2006-01-02 15:04:05 MST"

// History lists changes, one to a line.
func (r Report) History(changes []journal.Change) {
	table := console.NewTable(">ID", "TIME", "COMMAND", "RESULT", "CHANGE", "REASON")
	for _, c := range changes {
		style := console.Normal
		if c.Result() != journal.Applied {
			style = console.Warn
		}
		table.StyledRow(style, strconv.Itoa(c.ID), c.Plan.Time.Local().Format(timeLayout), command(c), string(c.Result()), Summary(c.Plan.Steps), c.Plan.Reason)
	}
	r.Table(table)
}

// Change shows how one change ended, and the plan as it stood.
func (r Report) Change(c journal.Change) {
	r.Styledf(console.Strong, "Change %d, by %s at %s: %s, %d of %s made", c.ID, command(c), c.Plan.Time.Local().Format(timeLayout),
		c.Result(), len(c.Made()), console.Count(len(c.Plan.Steps), "step"))
	if c.Outcome != nil && c.Outcome.Error != "" {
		r.Styledf(console.Bad, "%s", c.Outcome.Error)
	}
	r.Linef("The cluster had %s and %s.", console.Count(c.Inputs.Nodes, "node"), console.Count(c.Inputs.Apps, "application"))
	r.Blank()
	r.Plan(c.Plan, c.Inputs.Windows)
}

func command(c journal.Change) string {
	if c.Undoes != 0 {
		return c.Command + " " + strconv.Itoa(c.Undoes)
	}
	return c.Command
}

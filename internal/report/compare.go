package report

import (
	"fmt"

	"fairlead/internal/console"
	"fairlead/policy"
)

// Comparison prints every policy's answer side by side.
func (r Report) Comparison(c *policy.Comparison) {
	headings := []string{"DOMINANT SHARE"}
	for _, s := range c.Policies {
		headings = append(headings, ">"+string(s.Policy))
	}
	table := console.NewTable(headings...)
	row := func(label string, cell func(policy.Summary) string) {
		cells := []string{label}
		for _, s := range c.Policies {
			cells = append(cells, cell(s))
		}
		table.Row(cells...)
	}
	for i, q := range c.Policies[0].Queues {
		if !r.All && i == longList {
			table.StyledRow(console.Faint, fmt.Sprintf("... and %d more", len(c.Policies[0].Queues)-i))
			break
		}
		row(q.Name, func(s policy.Summary) string { return Share(s.Queues[i].DominantShare) })
	}
	table.Row()
	for _, name := range c.Resources {
		row(name+" in use", func(s policy.Summary) string { return console.Percent(s.Use[name]) })
	}
	table.Row()
	row("Lowest share", func(s policy.Summary) string { return Share(s.LowestShare) })
	row("Jain's index", func(s policy.Summary) string { return fmt.Sprintf("%.3f", s.Jain) })
	row("Demand met", func(s policy.Summary) string { return console.Percent(s.DemandMet) })
	r.Table(table)
	r.Blank()
	r.Styledf(console.Faint, "drf treats the cluster as one pool, so its shares may not fit on the nodes.")
	r.Styledf(console.Faint, "Lowest share and Jain's index leave out queues that every policy satisfies.")
}

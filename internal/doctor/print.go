package doctor

import (
	"fairlead/internal/amount"
	"fairlead/internal/console"
)

const shownFixes = 5

// Print writes the report for a person: the cluster, each finding with its cost and fix, then the verdict.
func (r Report) Print(p *console.Printer) {
	if c := r.Cluster; c.Scheduler != "" {
		p.Linef("Hadoop %s, %s scheduler, %s store", c.Version, c.Scheduler, c.Store)
		p.Linef("%s (%s), %s, %s", console.Count(c.Nodes, "node"), amount.Describe(c.Capacity),
			console.Count(c.Queues, "leaf queue"), console.Count(c.Apps, "application"))
		p.Blank()
	}
	styles := map[Severity]console.Style{Blocker: console.Bad, Warning: console.Warn}
	for _, finding := range r.Findings {
		p.Styledf(styles[finding.Severity], "%-8s %s: %s", finding.Severity, finding.Check, finding.Summary)
		if !finding.Stranded.IsZero() {
			p.Linef("         stranded now: %s", amount.Describe(finding.Stranded))
		}
		for _, fix := range finding.Fixes[:min(len(finding.Fixes), shownFixes)] {
			p.Linef("         fix: %s", fix)
		}
		if more := len(finding.Fixes) - shownFixes; more > 0 {
			p.Linef("         and %d more; see --output json", more)
		}
		p.Blank()
	}
	if r.CanSteer {
		p.Styledf(console.Good, "fairlead can steer this cluster.")
	} else {
		p.Styledf(console.Bad, "fairlead cannot steer this cluster until the blockers are fixed.")
	}
}

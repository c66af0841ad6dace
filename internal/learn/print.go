package learn

import (
	"fmt"

	"fairlead/internal/console"
	"fairlead/policy"
)

// Print shows the comparison, with the chosen regressor marked, and says whether that one is worth using.
func (r *Report) Print(p *console.Printer, chosen Result) {
	p.Linef("%s: %d decisions, as %d records to train on and %d later ones to test on.", r.Input, r.Problems, r.TrainRecords, r.TestRecords)
	p.Blank()
	table := console.NewTable("METHOD", ">TRAIN", ">VALIDATION", ">TEST", ">ACCEPTED", ">PER DECISION", ">TRAINING", "")
	for _, result := range r.Results {
		style, mark, e := console.Normal, "", result.Errors
		if result.Regressor == chosen.Regressor {
			style, mark = console.Strong, "chosen"
		}
		table.StyledRow(style, string(result.Regressor), fmt.Sprintf("%.3g", e.Train), fmt.Sprintf("%.3g", e.Validation), fmt.Sprintf("%.3g", e.Test),
			console.Percent(result.Accepted), microseconds(result.Seconds), fmt.Sprintf("%.1f s", result.TrainSeconds), mark)
	}
	table.Row("exact DRF", "0", "0", "0", "", microseconds(r.ExactSeconds))
	p.Table(table)
	p.Blank()
	p.Styledf(console.Faint, "Errors are mean squares, in percentage points of dominant share.")
	p.Styledf(console.Faint, "A test decision is accepted if every queue is within %.0f%% of its exact share.", 100*policy.Tolerance)
	p.Blank()
	p.Linef("By itself %s takes %.1f times as long as exact DRF, and is accepted in %s of decisions.",
		chosen.Regressor, chosen.Seconds/r.ExactSeconds, console.Percent(chosen.Accepted))
	p.Linef("--policy adrf also solves exactly, to check it, so --policy drf is always the quicker and never the less accurate.")
}

func microseconds(seconds float64) string { return fmt.Sprintf("%.1f µs", 1e6*seconds) }

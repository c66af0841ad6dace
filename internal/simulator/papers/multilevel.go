package main

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"fairlead/internal/simulator/study"
	"fairlead/internal/workflow/experiment"
)

const multiLevelRuns = 30

// multiLevelSection runs each scheduler on the same draws, so that its lead is a mean over pairs.
func multiLevelSection(runs int) section {
	s := newSection()
	s.row("times", "Scenario", "α", "DCLS", "DMMS", "MLS", "MLS over DCLS", "MLS over DMMS")
	for _, scenario := range []struct {
		experiment.Scenario
		claim string
		least float64
	}{
		{experiment.Loose(), "Loose: MLS is about 46% faster than DCLS and DMMS", 0.3},
		{experiment.Tight(), "Tight: MLS is slightly faster than both", 0},
	} {
		for _, alpha := range []float64{0, 0.5, 1} {
			var times [experiment.MLS + 1][]float64
			for seed := range runs {
				draw := scenario.Draw(random(seed))
				for scheduler := range times {
					times[scheduler] = append(times[scheduler], draw.Run(experiment.Scheduler(scheduler), alpha).Seconds())
				}
			}
			mean := func(scheduler experiment.Scheduler) string {
				return fmt.Sprintf("%.0f", stat.Mean(times[scheduler], nil))
			}
			overList, listText := timeSaved(times[experiment.MLS], times[experiment.DCLS])
			overMinMin, minMinText := timeSaved(times[experiment.MLS], times[experiment.DMMS])
			s.row("times", scenario.Name, fmt.Sprint(alpha), mean(experiment.DCLS), mean(experiment.DMMS), mean(experiment.MLS), listText, minMinText)
			if alpha == 0.5 {
				s.judge(scenario.claim, min(overList, overMinMin) > scenario.least, "%s over DCLS, %s over DMMS", listText, minMinText)
			}
		}
	}
	return s
}

// timeSaved returns the low end of the confidence interval, as a fraction of the other's mean time, and its text.
func timeSaved(ours, theirs []float64) (atLeast float64, text string) {
	saved := floats.SubTo(make([]float64, len(ours)), theirs, ours)
	floats.Scale(1/stat.Mean(theirs, nil), saved)
	e := study.NewEstimate(saved)
	return e.Mean - e.Margin, fmt.Sprintf("%+.1f%% ± %.1f", 100*e.Mean, 100*e.Margin)
}

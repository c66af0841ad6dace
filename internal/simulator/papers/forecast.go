package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"fairlead/config"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/study"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
)

const (
	fullDay = 24 * time.Hour
	// The forecast learns through all nights, and each is new to it when it comes. The first are not measured.
	learningNights, measuredNights = 4, 12
)

// nightlyCase is a queue that wakes each night, beside one that has filled the cluster for an hour.
type nightlyCase struct {
	name string
	// cluster has the nodes, day and night are the queues' container sizes, and length is how long tasks last.
	cluster, day, night, length string
	// The load starts up to jitter after two o'clock, and stays away on every absentEvery'th night.
	jitter      time.Duration
	absentEvery int
}

func nightlyCases() []nightlyCase {
	const families = `[{count: 12, capacity: {vcores: 32, memory: 64}}, {count: 8, capacity: {vcores: 32, memory: 256}}, {count: 4, capacity: {vcores: 32, memory: 128}}]`
	const opposite = `[{count: 10, capacity: {vcores: 8, memory: 48}}, {count: 10, capacity: {vcores: 48, memory: 8}}]`
	const lean, fat = "{vcores: 4, memory: 8}", "{vcores: 2, memory: 16}"
	const minutes = "[1m, 5m]"
	return []nightlyCase{
		{"opposite nodes, punctual", opposite, "{vcores: 5, memory: 1}", "{vcores: 1, memory: 5}", minutes, time.Minute, 0},
		{"three families, punctual", families, lean, fat, minutes, time.Minute, 0},
		{"three families, up to an hour late", families, lean, fat, minutes, time.Hour, 0},
		{"three families, absent every sixth night", families, lean, fat, minutes, time.Minute, 6},
		{"three families, punctual, tasks of 10 to 50 s", families, lean, fat, "[10s, 50s]", time.Minute, 0},
	}
}

func (c nightlyCase) scenario() (*workload.Scenario, error) {
	const nights = learningNights + measuredNights
	var text strings.Builder
	fmt.Fprintf(&text, "nodes: %s\nduration: %v\nwarmup: %v\njobs:\n", c.cluster, nights*fullDay, learningNights*fullDay)
	fmt.Fprintf(&text, "- {queue: adhoc, start: 1h, every: 24h, lifetime: 2h45m, tasks: [{size: %s, duration: %s}]}\n", c.day, c.length)
	draw := random(2)
	for night := range nights {
		start := time.Duration(night)*fullDay + 2*time.Hour + time.Duration(draw.Int64N(int64(c.jitter)))
		for range 20 {
			submit, tasks := start+time.Duration(draw.Int64N(int64(5*time.Minute))), 20+draw.IntN(41)
			if c.absentEvery == 0 || (night+1)%c.absentEvery != 0 {
				fmt.Fprintf(&text, "- {queue: etl, start: %v, tasks: [{size: %s, count: %d, duration: %s}]}\n", submit, c.night, tasks, c.length)
			}
		}
	}
	return workload.Read(c.name, strings.NewReader(text.String()), workload.WhatIf{})
}

// nightlyRun holds each measured night's mean, in seconds, and the other queue's mean share.
type nightlyRun struct {
	waits, completions []float64
	otherShare         float64
}

// nightlyFeatures selects what fairlead uses in a run.
type nightlyFeatures struct{ plugin, forecast bool }

func (c nightlyCase) run(ctx context.Context, features nightlyFeatures) (r nightlyRun, err error) {
	scenario, err := c.scenario()
	if err != nil {
		return r, err
	}
	scenario.Cluster.Plugin = features.plugin
	daemon := config.Default()
	daemon.Forecast.Enabled, daemon.Timezone.Location = features.forecast, time.UTC
	options := study.Options{Policies: []string{string(policy.DRFH)}, Config: daemon, Seeds: 1, FirstSeed: 1, Inspect: r.measure}
	result, err := study.Run(ctx, scenario, options)
	if err != nil {
		return r, err
	}
	for _, q := range result.Queues {
		if q.Name == "root.adhoc" {
			r.otherShare = q.DominantShare
		} else if q.Finished != q.Jobs {
			return r, fmt.Errorf("%s: only %.0f of %.0f nightly jobs finished", c.name, q.Finished, q.Jobs)
		}
	}
	return r, nil
}

func (r *nightlyRun) measure(jobs []simulator.Outcome) {
	var waits, completions [measuredNights][]float64
	for _, job := range jobs {
		if night := job.Submitted/fullDay - learningNights; night >= 0 && job.Queue == "root.etl" {
			waits[night] = append(waits[night], (job.Started - job.Submitted).Seconds())
			completions[night] = append(completions[night], (job.Ended - job.Submitted).Seconds())
		}
	}
	for night := range waits {
		if len(waits[night]) > 0 {
			r.waits, r.completions = append(r.waits, stat.Mean(waits[night], nil)), append(r.completions, stat.Mean(completions[night], nil))
		}
	}
}

// pairedChange compares the same nights without and with the forecast.
func pairedChange(without, with []float64) []string {
	change := study.NewEstimate(floats.SubTo(make([]float64, len(with)), with, without))
	return []string{fmt.Sprintf("%.0f s", stat.Mean(without, nil)), fmt.Sprintf("%+.1f ± %.1f s", change.Mean, change.Margin)}
}

func forecastSection(ctx context.Context) (section, error) {
	s, cases := newSection(), nightlyCases()
	runs := make([][2]nightlyRun, len(cases))
	var group errgroup.Group
	for i, c := range cases {
		group.Go(func() (err error) { runs[i][0], err = c.run(ctx, nightlyFeatures{plugin: true}); return err })
		group.Go(func() (err error) {
			runs[i][1], err = c.run(ctx, nightlyFeatures{plugin: true, forecast: true})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return s, err
	}
	s.row("forecast", "Cluster and load", "Wait", "With the forecast", "Completion", "With the forecast", "The other queue's work")
	for i, c := range cases {
		without, with := runs[i][0], runs[i][1]
		cells := append([]string{c.name}, pairedChange(without.waits, with.waits)...)
		cells = append(cells, pairedChange(without.completions, with.completions)...)
		s.row("forecast", append(cells, fmt.Sprintf("%+.1f%%", 100*(with.otherShare/without.otherShare-1)))...)
	}
	return s, nil
}

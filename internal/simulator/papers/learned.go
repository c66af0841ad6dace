package main

import (
	"container/heap"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"fairlead/internal/amount"
	"fairlead/internal/console"
	"fairlead/internal/learn"
	"fairlead/internal/regress"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
	"fairlead/yarnclient"
)

// ownFeatures is how many of the features describe the request alone, as the paper's do.
const ownFeatures = 2

func learnedSection(ctx context.Context, traces string) (section, error) {
	s := newSection()
	pods := filepath.Join(traces, "alibaba-gpu2023-pods.csv")
	scenario, err := workload.Load(pods, workload.WhatIf{Nodes: []string{filepath.Join(traces, "alibaba-gpu2023-nodes.csv")}})
	if err != nil {
		return s, err
	}
	split, err := learn.NewSplit(scenario, learn.DefaultRecords)
	if err != nil {
		return s, err
	}
	report, err := learn.Train(ctx, split, func(regress.Kind) {})
	if err != nil {
		return s, err
	}
	s.row("product", "Regressor", "Training", "Validation", "Test", "Decisions within 5%", "µs a decision", "Seconds to train")
	for _, r := range report.Results {
		s.row("product", slices.Concat(errorCells(r.Regressor, r.Errors),
			[]string{console.Percent(r.Accepted), micros(r.Seconds), fmt.Sprintf("%.1f", r.TrainSeconds)})...)
	}
	s.row("product", "exact DRF", "0", "0", "0", "100%", micros(report.ExactSeconds), "")
	if err := s.paperErrors(split); err != nil {
		return s, err
	}
	return s, s.decisionTimes(scenario.Config(1), report)
}

func micros(seconds float64) string { return fmt.Sprintf("%.1f", 1e6*seconds) }

func errorCells(kind regress.Kind, e regress.Errors) []string {
	return []string{string(kind), fmt.Sprintf("%.2f", e.Train), fmt.Sprintf("%.2f", e.Validation), fmt.Sprintf("%.2f", e.Test)}
}

func requestsAlone(d regress.Data) (own regress.Data) {
	for i, target := range d.Targets {
		own = own.With(d.Row(i)[:ownFeatures], target)
	}
	return own
}

// paperErrors is the paper's Table I.
func (s *section) paperErrors(split learn.Split) error {
	var train, validation, test, average []float64
	s.row("paper", "Regressor", "Training", "Validation", "Test", "Average")
	for _, kind := range regress.Kinds() {
		_, e, err := regress.Evaluate(kind, requestsAlone(split.Train), requestsAlone(split.Test))
		if err != nil {
			return err
		}
		mean := (e.Train + e.Validation + e.Test) / 3
		train, validation, test, average = append(train, e.Train), append(validation, e.Validation), append(test, e.Test), append(average, mean)
		s.row("paper", append(errorCells(kind, e), fmt.Sprintf("%.2f", mean))...)
	}
	lowest := func(which string, claimed regress.Kind, errs []float64) {
		best := regress.Kinds()[floats.MinIdx(errs)]
		s.judge(fmt.Sprintf("`%s` has the lowest %s error", claimed, which), best == claimed, "`%s` has", best)
	}
	lowest("training", regress.KNN, train)
	lowest("validation", regress.KNN, validation)
	lowest("test", regress.SVR, test)
	lowest("average", regress.Bayesian, average)
	return nil
}

// decisionTimes is the paper's Figure 5.
func (s *section) decisionTimes(setup simulator.Config, report *learn.Report) error {
	type method struct {
		name   string
		model  policy.Estimator
		decide func(policy.Problem) (*policy.Allocation, error)
	}
	methods := []method{{"Algorithm 1", nil, taskByTask}, {"exact DRF", nil, policy.Solve}}
	for _, r := range report.Results {
		methods = append(methods, method{string(r.Regressor), r.Model, policy.Estimate})
	}
	sizes := []int{5, 50, 1000}
	s.row("time", "Method", "5 requests", "50 requests", "1,000 requests")
	times := make([][]float64, len(methods))
	for m, method := range methods {
		cells := []string{method.name}
		for _, size := range sizes {
			seconds, err := learn.TimeDecisions(simultaneous(setup, size), method.model, method.decide)
			if err != nil {
				return err
			}
			times[m], cells = append(times[m], seconds), append(cells, micros(seconds))
		}
		s.row("time", cells...)
	}
	const exactMethods = 2
	for rival := range exactMethods {
		quicker, best := 0, make([]float64, len(sizes))
		for m := exactMethods; m < len(methods); m++ {
			speeds := floats.DivTo(make([]float64, len(sizes)), times[rival], times[m])
			if floats.Min(speeds) > 2 {
				quicker++
			}
			for i, speed := range speeds {
				best[i] = max(best[i], speed)
			}
		}
		s.judge("Most models decide far sooner than "+methods[rival].name, 2*quicker > len(report.Results),
			"%d of the %d do. The quickest is %.1f, %.1f and %.1f times as fast for 5, 50 and 1,000 requests",
			quicker, len(report.Results), best[0], best[1], best[2])
	}
	return nil
}

// simultaneous makes a few problems in which each of so many pods asks for copies of itself without end.
func simultaneous(setup simulator.Config, requests int) (problems []policy.Problem) {
	total := setup.Capacity()
	space := amount.SpaceOf([]yarnclient.Node{{Total: total}}, false)
	for batch := range slices.Chunk(setup.Jobs[:min(len(setup.Jobs), max(requests, 500))], requests) {
		p := policy.Problem{Policy: policy.DRF, Resources: space, Shapes: []policy.Shape{{Count: 1, Capacity: space.Vector(total)}}}
		for i, job := range batch {
			p.Queues = append(p.Queues, policy.Queue{Name: fmt.Sprint("u", i), Weight: 1, Task: space.Vector(job.Tasks[0].Size), MaxTasks: policy.Unbounded})
		}
		problems = append(problems, p)
	}
	return problems
}

// taskByTask is the paper's Algorithm 1: the user with the lowest dominant share gets one more task, until one does
// not fit.
func taskByTask(p policy.Problem) (*policy.Allocation, error) {
	capacity := amount.Vector(p.Shapes[0].Capacity)
	got := &policy.Allocation{Use: make([]float64, len(capacity)), Queues: make([]policy.Share, len(p.Queues))}
	users := make(lowestFirst, len(p.Queues))
	for i := range users {
		users[i].index = i
	}
	for {
		next := &users[0]
		task := amount.Vector(p.Queues[next.index].Task)
		if floats.Add(got.Use, task); task.IsZero() || !amount.Vector(got.Use).FitsIn(capacity) {
			floats.Sub(got.Use, task)
			return got, nil
		}
		got.Queues[next.index].Tasks++
		next.share += task.ShareOf(capacity)
		heap.Fix(&users, 0)
	}
}

// lowestFirst is a heap of users that never grows or shrinks.
type lowestFirst []struct {
	index int
	share float64
}

func (h lowestFirst) Len() int           { return len(h) }
func (h lowestFirst) Less(i, j int) bool { return h[i].share < h[j].share }
func (h lowestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h lowestFirst) Push(any)           {}
func (h lowestFirst) Pop() any           { return nil }

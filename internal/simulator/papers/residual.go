package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/chart"
	"fairlead/policy"
	"fairlead/yarnclient"
)

// capacityPerUser is the ratio in the paper's Table 1 up to 256 users.
const capacityPerUser = 7.5

// exampleDemands are those of the paper's worked example, the only ones that it gives.
func exampleDemands() []float64 { return []float64{10, 9, 15, 14, 3, 4, 5, 6} }

// paperMaxMin hands out equal parts of what is left, round after round, as the paper describes.
func paperMaxMin(demands []float64, capacity float64) []float64 {
	rates, hungry := make([]float64, len(demands)), len(demands)
	for hungry > 0 && capacity > 1e-9 {
		part := capacity / float64(hungry)
		for i, demand := range demands {
			if want := demand - rates[i]; want > part {
				rates[i], capacity = rates[i]+part, capacity-part
			} else if want > 0 {
				rates[i], capacity, hungry = demand, capacity-want, hungry-1
			}
		}
	}
	return rates
}

// paperResidual takes the shortfall equally from all who ask for more than an equal share, with no floor.
func paperResidual(demands []float64, capacity float64) []float64 {
	rates, equal, large := slices.Clone(demands), capacity/float64(len(demands)), 0.0
	for _, demand := range demands {
		if demand > equal {
			large++
		}
	}
	shortfall := max(floats.Sum(demands)-capacity, 0)
	for i, demand := range demands {
		if demand > equal {
			rates[i] -= shortfall / large
		}
	}
	return rates
}

func solveRates(name policy.Name, demands []float64, capacity float64) ([]float64, error) {
	problem := policy.Problem{Policy: name, Resources: []string{"cpu"}, Shapes: []policy.Shape{{Count: 1, Capacity: []float64{capacity}}}}
	for i, demand := range demands {
		problem.Queues = append(problem.Queues, policy.Queue{Name: "u" + strconv.Itoa(i), Weight: 1, Task: []float64{1}, MaxTasks: demand})
	}
	allocation, err := policy.Solve(problem)
	if err != nil {
		return nil, err
	}
	rates := make([]float64, len(demands))
	for i, q := range allocation.Queues {
		rates[i] = q.Tasks
	}
	return rates, nil
}

// demandMet grants the rates on a cluster and returns the fraction of its demand that each user was metered to get.
func demandMet(demands, rates []float64, capacity float64) ([]float64, error) {
	const grain = 1e6
	cluster, paths, err := bareCluster([]simulator.NodeGroup{{Count: 1, Size: yarnclient.Resources{VCores: int64(capacity * grain)}}}, len(demands))
	for i := 0; i < len(rates) && err == nil; i++ {
		_, err = cluster.Grant(paths[i], 0, yarnclient.Resources{VCores: int64(max(rates[i]*grain-1, 0))})
	}
	if err != nil {
		return nil, err
	}
	usage, met := cluster.Measure(time.Second), make([]float64, len(demands))
	for i, path := range paths {
		met[i] = usage.Queues[path].Share * capacity / demands[i]
	}
	return met, nil
}

type rule struct {
	name  string
	rates func(demands []float64, capacity float64) ([]float64, error)
}

func rules() []rule {
	return []rule{
		{"max-min, paper", func(d []float64, c float64) ([]float64, error) { return paperMaxMin(d, c), nil }},
		{"residual, paper", func(d []float64, c float64) ([]float64, error) { return paperResidual(d, c), nil }},
		{"`maxmin`", func(d []float64, c float64) ([]float64, error) { return solveRates(policy.MaxMin, d, c) }},
		{"`residual`", func(d []float64, c float64) ([]float64, error) { return solveRates(policy.Residual, d, c) }},
	}
}

// score is one rule's means over many draws of demands.
type score struct {
	met, metOfLargest, belowEqual float64
	microseconds                  float64
}

func (r rule) score(users int) (s score, err error) {
	const draws = 100
	capacity, example := capacityPerUser*float64(users), exampleDemands()
	var times []float64
	for seed := range draws {
		demands, chance := make([]float64, users), random(seed)
		for i := range demands {
			demands[i] = example[chance.IntN(len(example))]
		}
		rates, err := r.rates(demands, capacity)
		if err != nil {
			return s, err
		}
		met, err := demandMet(demands, rates, capacity)
		if err != nil {
			return s, err
		}
		s.met += stat.Mean(met, nil) / draws
		s.metOfLargest += met[floats.MaxIdx(demands)] / draws
		for i, rate := range rates {
			if rate < min(demands[i], capacityPerUser)-1e-6 {
				s.belowEqual += 1 / float64(draws*users)
			}
		}
		times = append(times, r.time(demands, capacity))
	}
	slices.Sort(times)
	s.microseconds = times[draws/2]
	return s, nil
}

func (r rule) time(demands []float64, capacity float64) (microseconds float64) {
	began, calls := time.Now(), 0.0
	for ; time.Since(began) < 500*time.Microsecond; calls += 10 {
		for range 10 {
			_, _ = r.rates(demands, capacity) // The caller has made this very call.
		}
	}
	return 1e6 * time.Since(began).Seconds() / calls
}

func residualSection() (section, error) {
	s, all := newSection(), rules()
	plot := chart.Chart{Title: "Demand met, mean over users", XLabel: "users", Percent: true, Groups: []string{}}
	s.row("met", "Users", all[0].name, all[1].name, all[2].name, all[3].name)
	s.Tables["time"] = slices.Clone(s.Tables["met"])
	for i, r := range all {
		plot.Series = append(plot.Series, chart.Series{Name: strings.Trim(r.name, "`"), Colour: i})
	}
	scores := make([]score, len(all))
	for users := 8; users <= 1024; users *= 2 {
		met, times := []string{strconv.Itoa(users)}, []string{strconv.Itoa(users)}
		for i, r := range all {
			var err error
			if scores[i], err = r.score(users); err != nil {
				return s, err
			}
			met, times = append(met, fmt.Sprintf("%.1f%%", 100*scores[i].met)), append(times, fmt.Sprintf("%.2f", scores[i].microseconds))
			plot.Series[i].Y = append(plot.Series[i].Y, scores[i].met)
		}
		plot.Groups = append(plot.Groups, met[0])
		s.row("met", met...)
		s.row("time", times...)
	}
	s.Charts["residual"] = plot
	return s, s.judgeResidual(scores)
}

// judgeResidual weighs the claims at 1,024 users.
func (s *section) judgeResidual(scores []score) error {
	maxMin, err := solveRates(policy.MaxMin, exampleDemands(), 60)
	if err != nil {
		return err
	}
	residual, err := solveRates(policy.Residual, exampleDemands(), 60)
	if err != nil {
		return err
	}
	s.judge("In the worked example the four large users get 10, 9, 11.5, 11.5 under max-min and 8.5, 7.5, 13.5, 12.5 under residual",
		floats.EqualApprox(slices.Concat(maxMin[:4], residual[:4]), []float64{10, 9, 11.5, 11.5, 8.5, 7.5, 13.5, 12.5}, 1e-6),
		"%.3g and %.3g", maxMin[:4], residual[:4])
	fair, rest := scores[0], scores[1]
	s.judge("Max-min meets about 94.5% of demand, and residual marginally less", math.Abs(fair.met-0.945) < 0.01 && rest.met < fair.met && fair.met-rest.met < 0.02,
		"%.1f%% and %.1f%%", 100*fair.met, 100*rest.met)
	s.judge("The largest users do better under residual", rest.metOfLargest > fair.metOfLargest,
		"%.0f%% of their demand against %.0f%%", 100*rest.metOfLargest, 100*fair.metOfLargest)
	saving := 1 - rest.microseconds/fair.microseconds
	s.judge("Residual takes 80% less time: 20 s against 100 s for 1,024 users", saving >= 0.75,
		"%.0f%% less: %.1f µs against %.1f µs", 100*saving, rest.microseconds, fair.microseconds)
	s.judge("Residual is fairer than max-min", rest.belowEqual <= fair.belowEqual,
		"The paper defines no measure. Its rule leaves %.1f%% of users below both their demand and an equal share; max-min leaves %.1f%%, and `residual` %.1f%%",
		100*rest.belowEqual, 100*fair.belowEqual, 100*scores[3].belowEqual)
	return nil
}

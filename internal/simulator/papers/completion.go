package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/chart"
	"fairlead/internal/simulator/study"
	"fairlead/policy"
	"fairlead/yarnclient"
)

// Bonald and Roberts: two types of job, whose tasks need (1, 0.1) and (0.1, 1) of the cluster's CPU and RAM.
const (
	minorNeed = 0.1
	// grains is the size of the cluster, fine enough for tasks to be a fluid.
	grains = 1e9
)

// sharing gives the volume of tasks that each type runs, for any numbers of jobs, by fairlead's own policies.
type sharing struct {
	policy policy.Name
	known  map[[2]int][2]float64
}

func newSharing(name policy.Name) *sharing { return &sharing{name, map[[2]int][2]float64{{}: {}}} }

func (s *sharing) volumes(jobs [2]int) ([2]float64, error) {
	if volumes, ok := s.known[jobs]; ok {
		return volumes, nil
	}
	problem := policy.Problem{Policy: s.policy, Resources: []string{"cpu", "ram"}, Shapes: []policy.Shape{{Count: 1, Capacity: []float64{1, 1}}}}
	for k, task := range [][]float64{{1, minorNeed}, {minorNeed, 1}} {
		// A type weighs as much as its jobs together.
		q := policy.Queue{Name: fmt.Sprint("type", k), Task: task, Weight: float64(max(jobs[k], 1))}
		if jobs[k] > 0 {
			q.MaxTasks = policy.Unbounded
		}
		problem.Queues = append(problem.Queues, q)
	}
	allocation, err := policy.Solve(problem)
	if err != nil {
		return [2]float64{}, err
	}
	s.known[jobs] = [2]float64{allocation.Queues[0].Tasks, allocation.Queues[1].Tasks}
	return s.known[jobs], nil
}

// arrivalRates splits the rate that gives a CPU load between the types.
func arrivalRates(firstPart, load float64) [2]float64 {
	total := load / (firstPart + minorNeed*(1-firstPart))
	return [2]float64{total * firstPart, total * (1 - firstPart)}
}

// fluidRun is the scheduler: at each arrival or departure it divides the cluster anew.
type fluidRun struct {
	*simulator.Cluster
	paths      []string
	sharing    *sharing
	jobs       [2]int
	grants     [2]simulator.Grant
	jobSeconds [2]float64
}

// regrant returns the rate at which each type now completes jobs.
func (f *fluidRun) regrant() (rates [2]float64, err error) {
	volumes, err := f.sharing.volumes(f.jobs)
	f.Revoke(&f.grants[0])
	f.Revoke(&f.grants[1])
	for k := 0; k < 2 && err == nil; k++ {
		// Rounding down by a millionth keeps the solver's tolerance from overfilling the node.
		major := math.Floor(volumes[k] * grains * (1 - 1e-6))
		amounts := [2]int64{int64(major), int64(major * minorNeed)}
		f.grants[k], err = f.Grant(f.paths[k], 0, yarnclient.Resources{VCores: amounts[k], MemoryMB: amounts[1-k]})
		rates[k] = major / grains
	}
	return rates, err
}

// simulateCompletion returns each type's completion rate by Little's law, as the paper does.
func simulateCompletion(s *sharing, arrivals [2]float64, length time.Duration, seed int) (rates [2]float64, err error) {
	f, chance := fluidRun{sharing: s}, random(seed)
	if f.Cluster, f.paths, err = bareCluster([]simulator.NodeGroup{{Count: 1, Size: yarnclient.Resources{VCores: grains, MemoryMB: grains}}}, 2); err != nil {
		return rates, err
	}
	var jump func()
	jump = func() {
		var departures [2]float64
		if departures, err = f.regrant(); err != nil {
			return
		}
		total := arrivals[0] + arrivals[1] + departures[0] + departures[1]
		wait, which := chance.ExpFloat64()/total, chance.Float64()*total
		for k := range 2 {
			f.jobSeconds[k] += float64(f.jobs[k]) * wait
		}
		for i, rate := range [4]float64{arrivals[0], arrivals[1], departures[0], departures[1]} {
			if which -= rate; which < 0 {
				f.jobs[i%2] += 1 - i/2*2
				break
			}
		}
		f.At(f.Now()+time.Duration(wait*float64(time.Second)), jump)
	}
	f.At(0, jump)
	f.Advance(length)
	for k := range rates {
		rates[k] = arrivals[k] * length.Seconds() / f.jobSeconds[k]
	}
	return rates, err
}

// solveChain finds the same rates from the stationary distribution of the Markov chain, by Gauss-Seidel sweeps.
// The chain is cut off where the chance of more jobs is about a millionth.
func solveChain(s *sharing, arrivals [2]float64, load float64) (rates [2]float64, err error) {
	size := 5 + int(math.Log(1e-6)/math.Log(load))
	p, departures := make([]float64, size*size), make([][2]float64, size*size)
	for i := range p {
		if departures[i], err = s.volumes([2]int{i / size, i % size}); err != nil {
			return rates, err
		}
		p[i] = math.Pow(load, float64(i/size+i%size))
	}
	for previous := [2]float64{1, 1}; math.Abs(rates[0]-previous[0])+math.Abs(rates[1]-previous[1]) > 1e-9; {
		var sum float64
		var mean [2]float64
		for i := range p {
			in, out := 0.0, departures[i][0]+departures[i][1]
			for k, step := range [2]int{size, 1} {
				count := i / step % size
				if count > 0 {
					in += p[i-step] * arrivals[k]
				}
				if count < size-1 {
					in, out = in+p[i+step]*departures[i+step][k], out+arrivals[k]
				}
			}
			p[i] = 0.1*p[i] + 0.9*in/out // A little damping keeps the sweeps from oscillating.
			sum, mean[0], mean[1] = sum+p[i], mean[0]+p[i]*float64(i/size), mean[1]+p[i]*float64(i%size)
		}
		previous, rates = rates, [2]float64{arrivals[0] * sum / mean[0], arrivals[1] * sum / mean[1]}
	}
	return rates, nil
}

// point is one policy at one load.
type point struct {
	simulated [2]study.Estimate
	exact     [2]float64
}

// measurePoint simulates about the paper's ten million jumps, in ten runs.
func measurePoint(s *sharing, firstPart, load float64) (p point, err error) {
	const runs, jumps = 10, 1e6
	arrivals := arrivalRates(firstPart, load)
	var samples [2][]float64
	for seed := range runs {
		rates, err := simulateCompletion(s, arrivals, time.Duration(jumps/2/(arrivals[0]+arrivals[1]))*time.Second, seed)
		if err != nil {
			return p, err
		}
		samples[0], samples[1] = append(samples[0], rates[0]), append(samples[1], rates[1])
	}
	p.simulated = [2]study.Estimate{study.NewEstimate(samples[0]), study.NewEstimate(samples[1])}
	p.exact, err = solveChain(s, arrivals, load)
	return p, err
}

func completionSection() (section, error) {
	s, loads := newSection(), []float64{0.1, 0.3, 0.5, 0.7, 0.9}
	policies := []*sharing{newSharing(policy.DRF), newSharing(policy.PF)}
	s.row("rates", "Mix", "CPU load", "Policy", "Type 1", "Chain", "Type 2", "Chain", "Largest gap")
	var gains [2][]float64 // Of type 2, by mix and load.
	for m, mix := range []struct {
		name, file string
		firstPart  float64
	}{{"1:1", "rates-balanced", 0.5}, {"3:1", "rates-unbalanced", 0.75}} {
		plot := chart.Chart{Title: "Completion rate, mix " + mix.name, XLabel: "CPU load", X: loads}
		for i := range 4 {
			plot.Series = append(plot.Series, chart.Series{Name: fmt.Sprintf("%s, type %d", policies[i/2].policy, i%2+1), Colour: i / 2, Dashed: i%2 == 1})
		}
		for l, load := range loads {
			for i, shared := range policies {
				p, err := measurePoint(shared, mix.firstPart, load)
				if err != nil {
					return s, err
				}
				for k := range 2 {
					plot.Series[2*i+k].Y = append(plot.Series[2*i+k].Y, p.simulated[k].Mean)
				}
				if load >= 0.5 {
					s.row("rates", append([]string{mix.name, fmt.Sprint(load), string(shared.policy)}, p.cells()...)...)
				}
			}
			gains[m] = append(gains[m], 100*(plot.Series[3].Y[l]/plot.Series[1].Y[l]-1))
		}
		s.Charts[mix.file] = plot
	}
	const result = "%+.0f%% at load 0.5, %+.0f%% at 0.7 and %+.0f%% at 0.9"
	even, skewed := gains[0][2:], gains[1][2:]
	s.judge("With balanced traffic, PF completes jobs slightly faster than DRF", slices.Min(even) > 0, result, even[0], even[1], even[2])
	s.judge("With a 3:1 mix, PF is significantly better for type 2, especially at high load",
		skewed[0] > even[0] && slices.IsSorted(skewed), result, skewed[0], skewed[1], skewed[2])
	return s, nil
}

func (p point) cells() (cells []string) {
	gap := 0.0
	for k, e := range p.simulated {
		cells = append(cells, fmt.Sprintf("%.4f ±%.4f", e.Mean, e.Margin), fmt.Sprintf("%.4f", p.exact[k]))
		gap = max(gap, math.Abs(e.Mean/p.exact[k]-1))
	}
	return append(cells, fmt.Sprintf("%.1f%%", 100*gap))
}

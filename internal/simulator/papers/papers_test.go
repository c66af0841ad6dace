package main

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"fairlead/policy"
)

// The expected rates are from an independent solution of the Markov chain.
func TestCompletionRates(t *testing.T) {
	for _, c := range []struct {
		policy          policy.Name
		firstPart, load float64
		want            [2]float64
	}{
		{policy.DRF, 0.5, 0.5, [2]float64{.4288, .4288}},
		{policy.DRF, 0.5, 0.7, [2]float64{.2051, .2051}},
		{policy.PF, 0.5, 0.5, [2]float64{.5, .5}},
		{policy.PF, 0.5, 0.7, [2]float64{.2997, .2997}},
		{policy.DRF, 0.75, 0.5, [2]float64{.4958, .6202}},
		{policy.DRF, 0.75, 0.7, [2]float64{.2966, .3749}},
		{policy.PF, 0.75, 0.5, [2]float64{.4997, .7915}},
		{policy.PF, 0.75, 0.7, [2]float64{.2997, .7064}},
	} {
		shared, arrivals := newSharing(c.policy), arrivalRates(c.firstPart, c.load)
		exact, err := solveChain(shared, arrivals, c.load)
		if err != nil || !floats.EqualApprox(exact[:], c.want[:], 1e-4) {
			t.Errorf("%+v: the chain gives %v, %v", c, exact, err)
		}
		// A busier system forgets its past more slowly, so it has to be watched for longer.
		length := time.Duration(20_000/math.Pow(1-c.load, 3.5)) * time.Second
		if testing.Short() && c.load > 0.5 {
			continue
		}
		simulated, err := simulateCompletion(shared, arrivals, length, 1)
		if err != nil || math.Abs(simulated[0]/c.want[0]-1) > 0.03 || math.Abs(simulated[1]/c.want[1]-1) > 0.03 {
			t.Errorf("%+v: the simulation gives %v, %v", c, simulated, err)
		}
	}
}

func TestWorkedExampleOfResidualSharing(t *testing.T) {
	want := [][]float64{{10, 9, 11.5, 11.5, 3, 4, 5, 6}, {8.5, 7.5, 13.5, 12.5, 3, 4, 5, 6}}
	for i, r := range rules() {
		if got, err := r.rates(exampleDemands(), 60); err != nil || !floats.EqualApprox(got, want[i%2], 1e-6) {
			t.Errorf("%s: %v, %v", r.name, got, err)
		}
	}
}

func TestFogSchedulers(t *testing.T) {
	task := func(size int64, steps int) fogTask { return fogTask{need{size, size}, steps} }
	oneServer := []need{{10, 10}, {}, {}}
	// The paper's example: starting with the largest task gives both users half of the server.
	four := fogArrival{tasks: []fogTask{task(1, 1), task(1, 1), task(1, 1), task(4, 1)}}
	alone := []fogArrival{{tasks: []fogTask{task(2, 10), task(1, 10)}}}
	for name, c := range map[string]struct {
		algorithm algorithm
		users     []fogArrival
		metric    int
		want      float64
	}{
		"largest first evens shares": {algorithm{}, []fogArrival{four, four}, variance, 0},
		"first come does not":        {algorithm{order: firstCome}, []fogArrival{four, four}, variance, 0.02},
		"unsplittable":               {algorithm{}, alone, completion, 10},
		"five and ten times as fast": {algorithm{splittable: true}, alone, completion, 3},
		"a chain holds its largest":  {algorithm{splittable: true, chains: true}, alone, utilization, 1},
	} {
		got, err := c.algorithm.run(fogCase{oneServer, c.users}, 1)
		if err != nil || math.Abs(got[c.metric]-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v: %v", name, got[c.metric], c.want, err)
		}
	}
}

func TestBestFitMatchesTasksToServers(t *testing.T) {
	// Each user's tasks fit their own kind of server ten times, and the other kind five times.
	c := fogCase{servers: []need{{10, 22}, {22, 10}, {}}, users: make([]fogArrival, 2)}
	for range 10 {
		c.users[0].tasks = append(c.users[0].tasks, fogTask{need{2, 1}, 1})
		c.users[1].tasks = append(c.users[1].tasks, fogTask{need{1, 2}, 1})
	}
	if got, err := (algorithm{}).run(c, 1); err != nil || got[lowest] != 10.0/16 || got[completion] != 1 {
		t.Errorf("%v, %v", got, err)
	}
}

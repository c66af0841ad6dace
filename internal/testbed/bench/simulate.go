package bench

import (
	"fmt"
	"time"

	"fairlead/config"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/study"
	"fairlead/internal/testbed"
)

// IsSimulated reports whether the simulator models the suite's setting.
func (s Suite) IsSimulated() bool { return s == Days || s == MemoryOnly || s == Backlogs }

// Simulate measures the run in the simulator, under the daemon's own planner.
func (r Run) Simulate() (Result, error) {
	if !r.Suite.IsSimulated() {
		return Result{}, fmt.Errorf("the simulator does not model the suite %s", r.Suite)
	}
	engine, err := simulator.New(r.Config)
	if err != nil {
		return Result{}, err
	}
	c := &simulatedCluster{engine: engine, getDaemonStatus: func() (int, error) { return 0, nil }}
	if r.Config.Plugin {
		daemon, err := config.Parse("fairlead.yaml", []byte(r.daemonConfig))
		if err != nil {
			return Result{}, err
		}
		c.getDaemonStatus = study.Steer(engine, daemon)
	}
	result, err := r.measure(c)
	result.Key, result.Backend = r.Key, Simulator
	return result, err
}

type simulatedCluster struct {
	engine          *simulator.Cluster
	getDaemonStatus func() (writes int, err error)
}

func (c *simulatedCluster) advanceTo(now time.Duration) (sample, error) {
	s := sample{elapsed: now, shares: map[string]float64{}}
	for path, queue := range c.engine.Measure(now - c.engine.Now()).Queues {
		s.shares[path] = queue.Share
	}
	for _, outcome := range c.engine.Outcomes() {
		var state testbed.JobState
		switch outcome.State {
		case simulator.Failed:
			return s, fmt.Errorf("a job in %s failed: %s", outcome.Queue, outcome.Failure)
		case simulator.Finished:
			state.Ended = outcome.Ended
		}
		s.jobs = append(s.jobs, state)
	}
	_, err := c.getDaemonStatus()
	return s, err
}

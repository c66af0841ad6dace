package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
)

const (
	pollPeriod = 250 * time.Millisecond
	// warmUpTimeout allows for many JVMs that start at once.
	warmUpTimeout = 3 * time.Minute

	warmUpJobCount     = 8
	warmUpTaskCount    = 30
	warmUpTaskDuration = 200 * time.Millisecond
)

// realCluster is one run on an embedded ResourceManager that has started.
type realCluster struct {
	ctx context.Context
	rm  *testbed.Embedded
	run Run

	startTime   time.Time
	first, last testbed.Reading
}

// steerAndMeasure runs the daemon, if the variant has one, from before the warm-up to the end of the measurement.
func (c *realCluster) steerAndMeasure(binary string, waitForPeers func()) (result Result, err error) {
	measure := func() error {
		if err := c.warmUp(); err != nil {
			return fmt.Errorf("warm-up: %w", err)
		}
		waitForPeers()
		result, err = c.measure()
		return err
	}
	if !c.run.Config.Plugin {
		err = measure()
		return result, err
	}
	directory, err := os.MkdirTemp(c.rm.Dir, "daemon-")
	if err != nil {
		return result, err
	}
	configPath := filepath.Join(directory, "fairlead.yaml")
	if err := os.WriteFile(configPath, []byte(c.run.daemonConfig), 0o600); err != nil {
		return result, err
	}
	err = c.rm.Steer(binary, []string{"--rm", c.rm.URL, "--config", configPath, "--state", directory}, measure)
	return result, err
}

// warmUp waits for the hints, and runs short copies of the first jobs so that their code is loaded and compiled.
func (c *realCluster) warmUp() error {
	for deadline := time.Now().Add(warmUpTimeout); ; time.Sleep(pollPeriod) {
		_, err := c.getPluginStatus()
		if err == nil {
			break
		}
		if c.ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
	jobs := slices.Clone(c.run.Config.Jobs[:min(warmUpJobCount, len(c.run.Config.Jobs))])
	for i := range jobs {
		size := jobs[i].Tasks[0].Size
		jobs[i].Submit, jobs[i].Tasks = 0, []simulator.Tasks{{Size: size, Count: warmUpTaskCount, Durations: []time.Duration{warmUpTaskDuration}}}
	}
	if err := c.submitJobs(jobs); err != nil {
		return err
	}
	for now := pollPeriod; now < warmUpTimeout; now += pollPeriod {
		if s, err := c.advanceTo(now); err != nil || !slices.ContainsFunc(s.jobs, isUnfinished) {
			return err
		}
	}
	return errors.New("the jobs did not end")
}

// getPluginStatus fails if the run has the plug-in and its hints are not in force, or if it has caught an exception.
func (c *realCluster) getPluginStatus() (status hints.Status, err error) {
	if !c.run.Config.Plugin {
		return status, nil
	}
	if err := c.rm.Get(c.ctx, strings.TrimPrefix(hints.Path, "/ws/v1/cluster"), &status); err != nil {
		return status, err
	}
	if status.State != hints.Active || status.Errors > 0 {
		return status, fmt.Errorf("the plug-in has state %q (%s) and %d errors", status.State, status.Cause, status.Errors)
	}
	return status, nil
}

func (c *realCluster) measure() (Result, error) {
	before, err := c.getPluginStatus()
	if err != nil {
		return Result{}, err
	}
	if err := c.submitJobs(c.run.Config.Jobs); err != nil {
		return Result{}, err
	}
	result, err := c.run.measure(c)
	if err != nil {
		return result, err
	}
	_, nodeCount := c.run.buildNodes()
	elapsed := float64(c.last.Elapsed - c.first.Elapsed)
	result.Load = &LoadStats{
		HeartbeatsKept: float64(c.last.NodeUpdates-c.first.NodeUpdates) / (float64(nodeCount) * elapsed / float64(c.run.Config.Heartbeat)),
		MaxLagSeconds:  c.last.MaxLag.Seconds(), Cores: float64(c.last.CPUTime-c.first.CPUTime) / elapsed,
	}
	after, err := c.getPluginStatus()
	result.Decisions = after.Decisions
	for reason, count := range before.Decisions {
		if result.Decisions[reason] > 0 {
			result.Decisions[reason] -= count
		}
	}
	return result, err
}

func (c *realCluster) submitJobs(jobs []simulator.Job) error {
	converted, err := c.run.buildJobs(jobs)
	if err != nil {
		return err
	}
	if err := c.rm.SubmitJobs(c.ctx, converted); err != nil {
		return err
	}
	c.first, err = c.rm.TakeReading(c.ctx)
	c.startTime, c.last = time.Now().Add(-c.first.Elapsed), c.first
	return err
}

func (c *realCluster) advanceTo(now time.Duration) (sample, error) {
	select {
	case <-c.ctx.Done(): // TakeReading reports it.
	case <-time.After(time.Until(c.startTime.Add(now))):
	}
	reading, err := c.rm.TakeReading(c.ctx)
	if err != nil {
		return sample{}, err
	}
	nodes, _ := c.run.buildNodes()
	s := sample{elapsed: reading.Elapsed, cpuTime: reading.CPUTime, shares: map[string]float64{}, jobs: reading.Jobs}
	for queue, amounts := range reading.ResourceSeconds {
		mean := testbed.Held{Resources: map[string]float64{}}
		for resource, amount := range amounts {
			mean.Resources[resource] = (amount - c.last.ResourceSeconds[queue][resource]) / (reading.Elapsed - c.last.Elapsed).Seconds()
		}
		s.shares[queue] = mean.DominantShare(nodes...)
	}
	c.last = reading
	return s, nil
}

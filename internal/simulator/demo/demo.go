// Package demo runs two copies of a built-in cluster side by side: one left alone, and one that has the plug-in and is
// served over the ResourceManager's REST API for a daemon to steer.
package demo

import (
	"bytes"
	_ "embed"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/restapi"
	"fairlead/internal/simulator/workload"
)

// The jobs that are submitted from DaemonStart to MeasurementEnd are timed.
const (
	DaemonStart    = 5 * time.Minute
	MeasurementEnd = DaemonStart + time.Hour
)

//go:embed cluster.yaml
var clusterFile []byte

// Twins is the two clusters, which have the same nodes, queues and jobs.
type Twins struct {
	Scenario *workload.Scenario
	// RM serves the cluster that is to be steered.
	RM    *restapi.Server
	stock *simulator.Cluster
}

// New builds the clusters so that their clocks will read end at MeasurementEnd.
func New(end time.Time) (*Twins, error) {
	scenario, err := workload.Read("the demo cluster", bytes.NewReader(clusterFile), workload.WhatIf{})
	if err != nil {
		return nil, err
	}
	scenario.Cluster.Start = end.Add(-MeasurementEnd)
	stock, err := simulator.New(scenario.Config(1))
	if err != nil {
		return nil, err
	}
	scenario.Cluster.Plugin = true
	steered, err := simulator.New(scenario.Config(1))
	return &Twins{Scenario: scenario, RM: restapi.New(steered), stock: stock}, err
}

// Elapsed is the simulated time so far.
func (t *Twins) Elapsed() time.Duration { return t.stock.Now() }

// Advance runs both clusters for a time.
func (t *Twins) Advance(d time.Duration) {
	t.stock.Advance(d)
	t.RM.With(func(c *simulator.Cluster) { c.Advance(d) })
}

// CompareJobTimes returns the times of the measured jobs. It reports false until they have all finished in both clusters.
func (t *Twins) CompareJobTimes() (result Result, complete bool) {
	if t.Elapsed() < MeasurementEnd {
		return result, false
	}
	stock, stockComplete := summariseJobs(t.stock.Outcomes())
	t.RM.With(func(c *simulator.Cluster) { result.Steered, complete = summariseJobs(c.Outcomes()) })
	result.Stock = stock
	return result, complete && stockComplete
}

package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fairlead/config"
	"fairlead/internal/console"
	"fairlead/internal/simulator/study"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/yarnclient"
)

const (
	predictionTimeout = 10 * time.Second
	simulateAdvice    = "fairlead simulate --plugin predicts job times from a recording"
)

// PredictPluginGain simulates the present demand twice, with the same settings and seed: stock, and with the plug-in.
func PredictPluginGain(ctx context.Context, snap *snapshot.Snapshot, cfg *config.Config) string {
	if !slices.ContainsFunc(snap.Apps, func(app yarnclient.App) bool { return len(app.Requests) > 0 }) {
		return "No request is waiting, so it would gain nothing at this moment; " + simulateAdvice
	}
	ctx, cancel := context.WithTimeout(ctx, predictionTimeout)
	defer cancel()
	results, err := simulateWithPlugin(ctx, snap, cfg)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("Its gain could not be simulated within %s; %s", predictionTimeout, simulateAdvice)
	} else if err != nil {
		return "Its gain could not be simulated: " + err.Error()
	}
	stock, hinted := results[0], results[1]
	describe := func(name string, before, after study.Estimate) string {
		return fmt.Sprintf("%s %s without it and %s with it", name, console.Percent(before.Mean), console.Percent(after.Mean))
	}
	figures := []string{describe("lowest queue share", stock.LowestShare, hinted.LowestShare)}
	for _, resource := range slices.Sorted(maps.Keys(stock.Use)) {
		figures = append(figures, describe(strings.TrimSuffix(resource, "-mb")+" in use", stock.Use[resource], hinted.Use[resource]))
	}
	return "Predicted by simulation, if the present demand lasted: " + strings.Join(figures, "; ")
}

func simulateWithPlugin(ctx context.Context, snap *snapshot.Snapshot, cfg *config.Config) ([]study.Result, error) {
	var saved bytes.Buffer
	if err := snapshot.Save(&saved, snap); err != nil {
		return nil, err
	}
	scenario, err := workload.Read("the cluster", &saved, workload.WhatIf{})
	if err != nil {
		return nil, err
	}
	scenario.Cluster.Plugin = true
	extension := 2 * scenario.Warmup // It lets the daemon tell the demand from a burst.
	scenario.Warmup, scenario.Duration = scenario.Warmup+extension, scenario.Duration+extension
	// Entitlements and windows are left out, so that the two runs differ in the plug-in alone.
	daemon := config.Default()
	if cfg.Policy != policy.ADRF { // It needs a model, and only estimates drfh.
		daemon.Policy, daemon.Resource = cfg.Policy, cfg.Resource
	}
	outcome, err := study.Run(ctx, scenario, study.Options{Config: daemon, Seeds: 1, FirstSeed: 1})
	if err != nil {
		return nil, err
	}
	return outcome.Results, nil
}

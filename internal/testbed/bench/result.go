package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"fairlead/policy"
)

// Simulator is the Backend of a simulated run.
const Simulator = "Simulator"

// Result is one run's line in the JSON of bench-steer.
type Result struct {
	Key
	// Backend is Simulator or a Hadoop version, and Options names any settings that are not the benchmark's defaults.
	Backend string `json:"backend"`
	Options string `json:"options,omitempty"`

	// The suite decides which one of these is set.
	Jobs    *JobStats     `json:"jobs,omitempty"`
	Backlog *BacklogStats `json:"backlog,omitempty"`
	Grants  *GrantStats   `json:"grants,omitempty"`

	// Load is set for a real run.
	Load *LoadStats `json:"load,omitempty"`
	// Decisions counts the plug-in's answers during a real run, by reason.
	Decisions map[string]int64 `json:"decisions,omitempty"`
}

// JobStats describes job times in seconds, from submission to end.
type JobStats struct {
	Count int `json:"count"`
	// Unfinished jobs count with their age at the timeout.
	Unfinished     int                `json:"unfinished"`
	Mean           float64            `json:"mean"`
	Longest        float64            `json:"longest"`
	QueueMeans     map[string]float64 `json:"queue_means"`
	Kills          int                `json:"kills"`
	LocatedTasks   int                `json:"located_tasks,omitempty"`
	NodeLocalTasks int                `json:"node_local_tasks,omitempty"`
}

// BacklogStats holds dominant shares by queue.
type BacklogStats struct {
	Shares map[string]float64                 `json:"shares"`
	Optima map[policy.Name]map[string]float64 `json:"optima"`
	// WholeBounds is the most of its optimum that the worst-off queue can have with whole containers, or zero if unknown.
	WholeBounds map[policy.Name]float64 `json:"whole_container_bounds"`
	WakingQueue string                  `json:"waking_queue"`
	// WakeShares holds pairs of the seconds since that queue's jobs arrived, and its share.
	WakeShares [][2]float64 `json:"wake_shares"`
}

// LoadStats shows whether the machine kept up with a real run.
type LoadStats struct {
	// HeartbeatsKept is the fraction of the due node heartbeats that reached the scheduler.
	HeartbeatsKept float64 `json:"heartbeats_kept"`
	MaxLagSeconds  float64 `json:"max_lag_seconds"`
	// Cores is the JVM's processor time over the elapsed time.
	Cores float64 `json:"cores"`
}

// ReadResults reads files with one result a line. A later result replaces an earlier one with the same key and backend.
func ReadResults(paths ...string) ([]Result, error) {
	var results []Result
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
			var r Result
			if err := decoder.Decode(&r); err != nil {
				return nil, fmt.Errorf("%s is not from bench-steer -json: %w", path, err)
			}
			if !slices.Contains(Suites(), r.Suite) || r.Suite == Backlogs && r.Backlog == nil || r.Suite != Backlogs && r.Jobs == nil {
				return nil, fmt.Errorf("%s is not from bench-steer -json: a line has no figures for suite %q", path, r.Suite)
			}
			if i := slices.IndexFunc(results, func(old Result) bool { return old.Key == r.Key && old.Backend == r.Backend }); i >= 0 {
				results[i] = r
			} else {
				results = append(results, r)
			}
		}
	}
	return results, nil
}

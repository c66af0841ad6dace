package planner

import (
	"time"

	"fairlead/internal/deadline"
	"fairlead/policy"
)

// Options is the operator's wish at one moment, with any schedule window already applied.
type Options struct {
	Policy policy.Name
	// Resource is what the maxmin policy shares; empty means the scarcest.
	Resource string
	// Estimator is the model of the adrf policy.
	Estimator policy.Estimator
	// Expected is the demand that a forecast says will soon reach the default partition, by leaf.
	Expected map[string]Expectation
	// Queues is keyed by full path.
	Queues map[string]QueueOptions
	// Owner is recorded in the scheduler's configuration with the first change.
	Owner string
	// Freeze, when not empty, is the reason why nothing may be written.
	Freeze string

	// Following is true when another cycle will run within Interval and may write.
	Following bool
	Interval  time.Duration
	// Smoothing is the half-life with which demand that has gone is forgotten.
	Smoothing time.Duration
	// Cooldown is the least time between changes that are not urgent.
	Cooldown time.Duration
	// DeadBand is the least relative gain that is worth a write.
	DeadBand float64
	// MaxStep is the most that one cycle of the daemon moves a capacity, as a fraction of its parent.
	MaxStep float64
	// AllowPreemption permits changes that can lead the scheduler to kill containers.
	AllowPreemption bool

	// HintsTTL is how long the hints stay in force.
	HintsTTL time.Duration
	// JobOrder applies to every queue that does not set its own.
	JobOrder  JobOrder
	Deadlines deadline.Options

	// HistoryHalfLife turns usage history on; HistoryBound limits the factor it applies to a weight.
	HistoryHalfLife time.Duration
	HistoryBound    float64
}

// QueueOptions overrides what the scheduler's configuration says of one queue.
type QueueOptions struct {
	// Entitlement is a fraction of the parent; siblings without one share the rest in their usual ratio.
	Entitlement *float64
	// Minimum is a dominant share of the partition that is met before any sharing.
	Minimum float64
	// Policy governs the queue's subtree.
	Policy policy.Name
	// Exclude keeps the guarantees and placement of the queue and its subtree as the operator set them.
	Exclude bool
	// JobOrder governs the queue's subtree.
	JobOrder JobOrder
}

// DefaultInterval is the time between the daemon's cycles.
const DefaultInterval = 15 * time.Second

const (
	// DefaultHintsTTL is for a one-shot run. It covers a daily crontab entry.
	DefaultHintsTTL = 25 * time.Hour
	// HintsTTLIntervals lets a daemon's hints outlast three failed cycles.
	HintsTTLIntervals = 4
)

// Defaults returns the options for a cycle that repeats at the given interval.
func Defaults(interval time.Duration) Options {
	return Options{
		Policy:       policy.DRFH,
		Interval:     interval,
		Smoothing:    2 * interval,
		Cooldown:     3 * interval,
		HintsTTL:     DefaultHintsTTL,
		DeadBand:     0.03,
		MaxStep:      0.2,
		HistoryBound: 2,
	}
}

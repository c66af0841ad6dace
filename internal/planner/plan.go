package planner

import (
	"encoding/json"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/deadline"
	"fairlead/internal/hints"
	"fairlead/policy"
)

// Plan is one decision: what each queue should get, the writes that bring it about, and why.
type Plan struct {
	Time    time.Time   `json:"time"`
	Policy  policy.Name `json:"policy,omitempty"`
	Verdict Verdict     `json:"verdict"`
	// Reason explains the verdict in a sentence.
	Reason string `json:"reason"`
	// Attainment is the worst-off queue's share as a fraction of its target.
	Attainment Attainment  `json:"attainment"`
	Queues     []QueuePlan `json:"queues"`
	Retired
	// Deadlines lists the tagged applications, those in most trouble first.
	Deadlines []deadline.Status `json:"deadlines,omitempty"`
	// Steps are to be made in order, stopping at the first failure.
	Steps []change.Step `json:"steps"`
	// Plugin is the plug-in's status, if one is installed. Where it is usable, the policy acts through Hints.
	Plugin *hints.Status `json:"plugin,omitempty"`
	// Hints are to be sent before the steps. ClearsHints asks for those in force to be removed.
	Hints       *hints.Hints `json:"hints,omitempty"`
	ClearsHints bool         `json:"clears_hints,omitempty"`
	// Notes give the reason for each thing that the plan leaves undone.
	Notes []string `json:"notes,omitempty"`
	// Alerts need an operator's attention.
	Alerts []string `json:"alerts,omitempty"`
	// Draining lists what still uses a node label of an earlier version. Planning again later finishes the job.
	Draining []string `json:"draining,omitempty"`
	// MigratesLabels is true if the steps are a round in the removal of those labels.
	MigratesLabels bool `json:"-"`
	// Seen is each busy leaf's demand on the default partition, with no smoothing and no forecast.
	Seen map[string]Demand `json:"-"`

	ifWritten func(Memory) Memory
}

// HasPrediction reports whether the Predicted figures are set. The model of the scheduler does not cover the plug-in.
func (p *Plan) HasPrediction() bool { return !p.Plugin.IsUsable() }

// HasWrites reports whether carrying the plan out sends anything to the cluster.
func (p *Plan) HasWrites() bool { return len(p.Steps) > 0 || p.Hints != nil || p.ClearsHints }

// HasChanges is HasWrites without the renewal of hints that are in force.
func (p *Plan) HasChanges() bool {
	return len(p.Steps) > 0 || p.Hints != nil && !p.Plugin.IsActive() || p.ClearsHints
}

// Retired preserves the node placement in plans that an earlier version journalled. New plans leave it empty.
type Retired struct {
	Pools  json.RawMessage `json:"pools,omitempty"`
	Mixes  json.RawMessage `json:"mixes,omitempty"`
	Advice json.RawMessage `json:"advice,omitempty"`
}

// Verdict says in a word why a plan does or does not write.
type Verdict string

// Only Steer, Revert, Releasing and Reorder come with steps. Reorder changes applications alone.
const (
	Steer      Verdict = "steer"
	Revert     Verdict = "revert"
	Releasing  Verdict = "release"
	Reorder    Verdict = "reorder"
	Hinting    Verdict = "hints"
	Blocked    Verdict = "blocked"
	Settled    Verdict = "settled"
	Cooldown   Verdict = "cooldown"
	BackOff    Verdict = "back-off"
	Frozen     Verdict = "frozen"
	Recovering Verdict = "recovering"
)

// Attainment compares the lowest ratio of share to target in three states of the cluster.
type Attainment struct {
	// Now is measured. Stock, for the operator's own settings, and Predicted, for the plan, are modelled.
	Now       float64 `json:"now"`
	Stock     float64 `json:"stock"`
	Predicted float64 `json:"predicted"`
}

// QueuePlan is one leaf queue in one of the operator's partitions.
// Every figure is a dominant share of that partition.
type QueuePlan struct {
	Name        string  `json:"name"`
	Partition   string  `json:"partition,omitempty"`
	Entitlement float64 `json:"entitlement"`
	Demand      float64 `json:"demand"`
	Share       float64 `json:"share"`
	Target      float64 `json:"target"`
	Predicted   float64 `json:"predicted"`
	// Pool is set only in plans that an earlier version journalled.
	Pool string `json:"pool,omitempty"`
	// Limit names what sets the target, in plain words.
	Limit string `json:"limit,omitempty"`
}

// What can set a target. LimitFairShare is followed by the name of a resource.
const (
	LimitIdle      = "it is idle"
	LimitDemand    = "its own demand"
	LimitForecast  = "its forecast demand"
	LimitMasters   = "its limit on masters"
	LimitApps      = "its limit on running applications"
	LimitUsers     = "its user limit"
	LimitCeiling   = "its maximum capacity"
	LimitFairShare = "its fair share, measured in "
)

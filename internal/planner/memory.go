package planner

import (
	"time"

	"fairlead/internal/deadline"

	"fairlead/policy"
)

// Memory is what one cycle hands to the next. The zero value is a first cycle, and losing it is always safe.
type Memory struct {
	// Time is that of the last cycle.
	Time    time.Time             `json:"time,omitzero"`
	Cluster seenCluster           `json:"cluster,omitzero"`
	Loads   map[string]recentLoad `json:"loads,omitempty"`
	History policy.History        `json:"history,omitzero"`

	LastWrite time.Time `json:"last_write,omitzero"`
	// WrittenFor holds the targets at the last write.
	WrittenFor map[string]float64 `json:"written_for,omitempty"`
	// Entitlements holds the configured ones that the scheduler has.
	Entitlements map[string]float64 `json:"entitlements,omitempty"`
	// Steering is true while fairlead's values should be in the scheduler's configuration.
	Steering bool `json:"steering,omitempty"`
	// Unfinished is true where a step limit cut the last change short.
	Unfinished bool `json:"unfinished,omitempty"`

	Watch watch `json:"watch,omitzero"`
	// Trial is the last change, until it is known whether it helped.
	Trial *trial `json:"trial,omitempty"`
	// Reverts counts changes undone in a row. Each doubles the time until the next try.
	Reverts      int       `json:"reverts,omitempty"`
	BackOffUntil time.Time `json:"back_off_until,omitzero"`

	// Hints is keyed by partition.
	Hints     map[string]hintsMemory `json:"hints,omitempty"`
	Deadlines deadline.Memory        `json:"deadlines,omitzero"`
}

// Wrote returns the memory after the plan's steps were made.
func (m Memory) Wrote(plan *Plan) Memory {
	if plan.ifWritten == nil {
		// A release leaves nothing to follow up.
		m.Steering, m.Unfinished, m.Trial, m.Watch = false, false, nil, watch{}
		return m
	}
	return plan.ifWritten(m)
}

// Package journal records each change before it is made, and its outcome after, as JSON lines.
package journal

import (
	"time"

	"fairlead/internal/change"
	"fairlead/internal/planner"
)

// Change is a plan that fairlead set out to make.
type Change struct {
	ID int `json:"id"`
	Intent
	// Outcome is nil while the change is being made, and after a crash until the next writer starts.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Intent is what was about to be written, and on what grounds.
type Intent struct {
	// Command is what the operator ran: run, apply, release or undo.
	Command string `json:"command"`
	// Undoes is the change that an undo reverts.
	Undoes int           `json:"undoes,omitempty"`
	Inputs Inputs        `json:"inputs"`
	Plan   *planner.Plan `json:"plan"`
}

// Inputs describes the cluster that was planned for. Each queue's entitlement, demand and share is in the plan.
type Inputs struct {
	ClusterID int64    `json:"cluster_id"`
	Nodes     int      `json:"nodes"`
	Apps      int      `json:"apps"`
	Windows   []string `json:"windows,omitempty"`
}

// Outcome is how a change ended.
type Outcome struct {
	Time   time.Time `json:"time"`
	Result Result    `json:"result"`
	// Steps counts the steps that were made and read back.
	Steps int    `json:"steps"`
	Error string `json:"error,omitempty"`
}

// Result is an outcome in a word.
type Result string

// A change is Interrupted when fairlead was stopped or killed in the middle of it.
const (
	Applied     Result = "applied"
	Failed      Result = "failed"
	Interrupted Result = "interrupted"
	Unfinished  Result = "unfinished"
)

// Result is Unfinished for a change without an outcome.
func (c Change) Result() Result {
	if c.Outcome == nil {
		return Unfinished
	}
	return c.Outcome.Result
}

// Made returns the steps that are known to have been made.
func (c Change) Made() []change.Step {
	if c.Outcome == nil {
		return nil
	}
	return c.Plan.Steps[:c.Outcome.Steps]
}

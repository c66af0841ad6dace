package controller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"fairlead/internal/folder"
	"fairlead/internal/planner"
	"fairlead/internal/store"
)

// Outcome is how a command that may write ended.
type Outcome string

// A command is Blocked when something that the operator can change forbids a write, and Failed when a write went wrong.
const (
	Applied     Outcome = "applied"
	NothingToDo Outcome = "nothing-to-do"
	Blocked     Outcome = "blocked"
	Failed      Outcome = "failed"
)

var (
	// ErrBlocked means that the planner could not do what the configuration asks.
	ErrBlocked = errors.New("blocked")
	// ErrDeclined means that the operator did not confirm a plan.
	ErrDeclined = errors.New("nothing was written; answer yes, or give --yes")
)

var blockingErrors = []error{
	ErrBlocked, ErrDeclined, ErrFrozen, ErrNotOwner, ErrReadOnly, ErrNotAdministrator, store.ErrReadOnly, store.ErrConflict, folder.ErrLocked,
}

// Result is what apply, release, undo and a daemon's stop did.
type Result struct {
	// Changes are the journal's ids, and Steps counts the writes in them.
	Changes []int `json:"changes,omitempty"`
	Steps   int   `json:"steps"`
	// HintsExpire is set if hints were sent.
	HintsExpire  time.Time `json:"hints_expire,omitzero"`
	HintsCleared bool      `json:"hints_cleared,omitempty"`
	// SettingsUnread is true if a release could not read the scheduler's settings.
	SettingsUnread bool `json:"settings_unread,omitempty"`
	// Draining says what still keeps one of fairlead's labels in use. It is empty when the release is complete.
	Draining []string `json:"draining,omitempty"`
}

// Conclusion is the Outcome of a Result, with the cause if that is Blocked or Failed.
type Conclusion struct {
	Outcome Outcome `json:"outcome"`
	Cause   string  `json:"cause,omitempty"`
}

// Conclude classifies a result and the error that came with it.
func (r Result) Conclude(err error) Conclusion {
	switch {
	case slices.ContainsFunc(blockingErrors, func(target error) bool { return errors.Is(err, target) }):
		return Conclusion{Blocked, err.Error()}
	case err != nil:
		return Conclusion{Failed, err.Error()}
	case len(r.Draining) > 0:
		return Conclusion{Blocked, r.Draining[0]}
	case r.Steps > 0 || r.HintsCleared || !r.HintsExpire.IsZero():
		return Conclusion{Outcome: Applied}
	}
	return Conclusion{Outcome: NothingToDo}
}

func (r *Result) add(round Result) {
	r.Changes, r.Steps = append(r.Changes, round.Changes...), r.Steps+round.Steps
	r.HintsCleared = r.HintsCleared || round.HintsCleared
}

// CheckVerdict fails with ErrBlocked if the plan does not do what the configuration asks, or decides nothing.
func (d Decision) CheckVerdict() error {
	if d.Plan.Verdict == planner.Blocked || d.Plan.Verdict == planner.Recovering {
		return fmt.Errorf("%w: %s", ErrBlocked, d.Plan.Reason)
	}
	return nil
}

// CheckFeasible fails if the plan cannot be carried out. A release still clears the hints, whatever stops the rest.
func (d Decision) CheckFeasible() error {
	if d.release && d.Plan.ClearsHints {
		return nil
	}
	return cmp.Or(d.CheckVerdict(), d.Writable())
}

package change

import (
	"fmt"
	"maps"
	"slices"
)

// Priority reorders one application inside its queue.
type Priority struct {
	App    string `json:"app"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Reason string `json:"reason,omitempty"`
}

// Transfer moves a waiting application to another queue, provided that its submitter may use that queue.
type Transfer struct {
	App    string `json:"app"`
	User   string `json:"user"`
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason,omitempty"`
}

// OnApps reports whether the step changes applications, and so leaves queues and nodes as they are.
func (s Step) OnApps() bool { return len(s.Priorities) > 0 || len(s.Transfers) > 0 }

// Refusals is the error of a step that was made for all but some applications. It gives the cause for each id.
type Refusals map[string]string //nolint:errname // The memory takes it as data too.

func (r Refusals) Error() string {
	first := slices.Min(slices.Collect(maps.Keys(r)))
	if len(r) == 1 {
		return fmt.Sprintf("%s: %s", first, r[first])
	}
	return fmt.Sprintf("%s and %d more: %s", first, len(r)-1, r[first])
}

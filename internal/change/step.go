// Package change describes writes to a cluster, for the code that plans, makes and records them.
package change

import (
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Step is one write, of exactly one kind. A cluster is safe to leave after any step of a plan.
type Step struct {
	Reason       string             `json:"reason"`
	AddLabels    []yarnclient.Label `json:"add_labels,omitempty"`
	Settings     []queues.Change    `json:"settings,omitempty"`
	Moves        []Move             `json:"moves,omitempty"`
	RemoveLabels []yarnclient.Label `json:"remove_labels,omitempty"`
	Priorities   []Priority         `json:"priorities,omitempty"`
	Transfers    []Transfer         `json:"transfers,omitempty"`
}

// Move gives a node another label. The empty label is the default partition.
type Move struct {
	Node string `json:"node"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

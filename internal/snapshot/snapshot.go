// Package snapshot holds everything that one decision needs to know about a cluster.
package snapshot

import (
	"time"

	"fairlead/internal/hints"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Snapshot is a cluster at one moment.
type Snapshot struct {
	Time      time.Time        `json:"time"`
	Info      yarnclient.Info  `json:"info"`
	Scheduler queues.Scheduler `json:"scheduler"`
	Site      Site             `json:"site"`
	// Settings is the scheduler's configuration as it stands, fairlead's own values and marks included.
	Settings queues.Settings `json:"settings"`
	// Queues lists parents before their children, root first.
	Queues []yarnclient.Queue `json:"queues"`
	Apps   []yarnclient.App   `json:"apps"`
	// Finished lists the tagged applications that have succeeded since the observer last looked.
	Finished []yarnclient.FinishedApp `json:"finished,omitempty"`
	// Nodes lists every node that is registered or carries a label, whatever its state.
	Nodes  []yarnclient.Node  `json:"nodes"`
	Labels []yarnclient.Label `json:"labels,omitempty"`
	// Plugin is nil if the ResourceManager has no fairlead plug-in.
	Plugin *hints.Status `json:"plugin,omitempty"`
}

// Site is what the ResourceManager's own configuration means for steering.
type Site struct {
	// Store is where scheduler settings live: file, memory, leveldb, fs or zk.
	Store string `json:"store"`
	// ReadOnly says why the settings cannot be changed from here, and what would fix that.
	ReadOnly string `json:"read_only,omitempty"`
	// AllowsRelease is true when ReadOnly does not apply to a release.
	AllowsRelease bool `json:"allows_release,omitempty"`
	// Inferred is true when the settings were reconstructed from the running queues, and so lack fairlead's marks.
	Inferred bool `json:"inferred,omitempty"`
	// NoLabels is set only in snapshots that an earlier version saved.
	NoLabels string `json:"no_labels,omitempty"`
	// HighAvailability is true when a standby ResourceManager can take over.
	HighAvailability bool `json:"high_availability,omitempty"`
	// MemoryOnly is true when the scheduler counts memory alone.
	MemoryOnly bool `json:"memory_only,omitempty"`
	// Preemption is true when the scheduler kills containers to restore guarantees.
	Preemption    bool                 `json:"preemption,omitempty"`
	MinAllocation yarnclient.Resources `json:"min_allocation"`
	// QueueACLsDisabled is true when the scheduler enforces no submit or priority ACL.
	QueueACLsDisabled bool `json:"queue_acls_disabled,omitempty"`
	// MaxPriority is the highest priority that an application can have.
	MaxPriority int `json:"max_priority,omitempty"`
}

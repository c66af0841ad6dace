package hints

// State says whether the plug-in influences the scheduler.
type State string

// The plug-in accepts every node in all states but Active.
const (
	Active  State = "active"
	NoHints State = "no-hints"
	Expired State = "expired"
	// Disabled follows repeated exceptions.
	Disabled State = "disabled"
	// Misconfigured means that the REST resource is loaded but the scheduler will not call the allocator.
	Misconfigured State = "misconfigured"
)

// Status is the plug-in's reply to GET, PUT and DELETE.
type Status struct {
	// Version is the hints format that the plug-in reads, and Build is the fairlead version of its jar.
	Version int    `json:"version"`
	Build   string `json:"build,omitempty"`
	State   State  `json:"state"`
	// Cause explains Disabled and Misconfigured.
	Cause string `json:"cause,omitempty"`
	// Owner and ExpiresInMillis describe the hints in force.
	Owner           string `json:"owner,omitempty"`
	ExpiresInMillis int64  `json:"expires_in_ms,omitempty"`
	// Decisions counts the plug-in's answers since the ResourceManager process started, by reason.
	Decisions map[string]int64 `json:"decisions,omitempty"`
	// Errors counts exceptions that the plug-in caught.
	Errors int64 `json:"errors"`
}

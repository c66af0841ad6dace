// Package hints defines what the daemon and the ResourceManager plug-in exchange.
package hints

// Version is the version of the hints format. The plug-in refuses any other.
const Version = 1

// Path is the plug-in's REST resource. GET returns a Status, PUT takes Hints, and DELETE clears them.
const Path = "/ws/v1/cluster/fairlead"

// Limits that the daemon and the plug-in both enforce.
const (
	MaxBytes        = 4 << 20
	MaxQueues       = 20_000
	MaxApplications = 10_000
	// MaxTTLMillis is 35 days, which covers a monthly cron schedule.
	MaxTTLMillis = 35 * 24 * 60 * 60 * 1000
)

// Hints is all the policy that the plug-in follows.
type Hints struct {
	Version int `json:"version"`
	// Owner identifies the writer. The plug-in refuses another owner's hints until these expire or are cleared.
	Owner string `json:"owner"`
	// TTLMillis counts from receipt, so the clocks of the daemon and the ResourceManager need not agree.
	TTLMillis  int64       `json:"ttl_ms"`
	Parameters Parameters  `json:"parameters"`
	Partitions []Partition `json:"partitions"`
	// Applications lists ids that go before the other applications of their leaf queue, most urgent first.
	Applications []string `json:"applications,omitempty"`
}

// Partition holds the hints for one node partition. The plug-in accepts every node of a partition that is not listed.
type Partition struct {
	// Name is empty for the default partition.
	Name string `json:"name"`
	// Prices gives the scarcity of each resource, by its YARN name, from 0 to 1. An absent resource has price 1.
	Prices map[string]float64 `json:"prices,omitempty"`
	// Backlogged is true while demand has exceeded the partition for long enough that shares matter more than packing.
	Backlogged bool `json:"backlogged,omitempty"`
	// Queues lists leaf queues, idle ones included, so that the hints stay valid when demand changes.
	Queues []Queue `json:"queues"`
}

// Queue holds the hints for one leaf queue in one partition.
type Queue struct {
	Path string `json:"path"`
	// Target is the dominant share of the partition that the queue is due whenever it asks for that much.
	// Only the ratios between targets matter.
	Target float64 `json:"target"`
	// ShortestFirst orders the queue's applications by their remaining resources.
	ShortestFirst bool `json:"shortest_first,omitempty"`
}

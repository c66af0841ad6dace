package hints

// Parameters are the weights, margins and timeouts of the placement rule, which package bestfit describes. Costs and
// margins are in radians, and waits in NodeManager heartbeats. A turnover is the time in which the scheduler allocates
// as much as the partition holds, which makes the slow mechanisms independent of how long containers run.
type Parameters struct {
	// ShareWeight and BacklogShareWeight convert the logarithm of a queue's relative share into a cost.
	ShareWeight        float64 `json:"share_weight"`
	BacklogShareWeight float64 `json:"backlog_share_weight"`
	// SizeWeight converts the logarithm of a container's size into a discount, since a large one has fewer chances to fit.
	SizeWeight float64 `json:"size_weight"`
	// OrderWeight is the cost of each application that comes earlier in an order that the hints set.
	OrderWeight float64 `json:"order_weight"`
	// BiasGain is the change in a queue's bias for each turnover and unit of share error. MaxBias bounds the bias.
	BiasGain float64 `json:"bias_gain"`
	MaxBias  float64 `json:"max_bias"`

	// RequestMargin is how much cheaper another request must be, and RequestWait is how long a node is kept for it.
	RequestMargin float64 `json:"request_margin"`
	RequestWait   float64 `json:"request_wait"`
	// NodeMargin is how much smaller the angle on other nodes must be, and NodeWait is how long a request waits for them.
	NodeMargin float64 `json:"node_margin"`
	NodeWait   float64 `json:"node_wait"`

	// ReserveCost is the fixed cost of a reservation, and ShortfallWeight is that of reserving with nothing available.
	ReserveCost     float64 `json:"reserve_cost"`
	ShortfallWeight float64 `json:"shortfall_weight"`
	// MaxWait bounds the time for which the first request of a queue is refused. Waiting that long also takes 1 off
	// the cost of a reservation.
	MaxWait float64 `json:"max_wait"`
	// MaxDeferral is the number of turnovers after which an application that the hints' order holds back goes first.
	MaxDeferral float64 `json:"max_deferral"`

	// IdleShare and IdleWait suspend the rule where the rate of allocations is the limit: that share of the nodes has
	// stayed available for that long, although requests were pending.
	IdleShare float64 `json:"idle_share"`
	IdleWait  float64 `json:"idle_wait"`
}

// DefaultParameters returns the values that the daemon sends.
func DefaultParameters() Parameters {
	return Parameters{
		ShareWeight: 0.6, BacklogShareWeight: 1.5, SizeWeight: 0.25, OrderWeight: 0.5, BiasGain: 8, MaxBias: 1,
		RequestMargin: 0.1, RequestWait: 3, NodeMargin: 0.3, NodeWait: 3,
		ReserveCost: 0.2, ShortfallWeight: 1, MaxWait: 100, MaxDeferral: 10,
		IdleShare: 0.25, IdleWait: 5,
	}
}

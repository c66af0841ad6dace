// Package bestfit is the placement rule of the ResourceManager plug-in, for the simulator. The plug-in's Rule class is
// the same rule in Java, and both are tested against deploy/plugin's decision cases.
//
// The scheduler offers a node to one request after another, and the rule can only refuse. It gives each request a cost:
//
//	angle + share cost + order cost - size discount
//
// The angle is that between the request's size and the node's available resources, which is the best-fit step of DRFH
// (Wang, Li and Liang, INFOCOM 2014). A request is refused when a cheaper one is pending, so the cheapest gets the node.
package bestfit

import (
	"math"

	"fairlead/internal/hints"
)

// Decision is the rule's answer, named by its reason.
type Decision string

// The first three accept the node.
const (
	Accept        Decision = "accepted"
	Reserve       Decision = "accepted-reservation"
	Timeout       Decision = "accepted-timeout"
	NoReservation Decision = "refused-reservation"
	BetterNode    Decision = "refused-better-node"
	BetterRequest Decision = "refused-better-request"
)

// Accepts reports whether the scheduler may allocate on, or reserve, the node.
func (d Decision) Accepts() bool { return d == Accept || d == Reserve || d == Timeout }

// Request is an application's first pending request.
type Request struct {
	Size Vector `json:"size"`
	// Pending counts the containers asked for, and Reserved those that hold a reservation.
	Pending  int `json:"pending"`
	Reserved int `json:"reserved"`
	// Wait is the number of heartbeats since the first refusal after the application's last allocation.
	Wait float64 `json:"wait"`
	// RelativeShare is 1 if the queue is as near its target as the waiting queues are together, and 0 if it holds nothing.
	RelativeShare float64 `json:"relative_share"`
	// Bias is the queue's accumulated share error: see UpdateBias.
	Bias float64 `json:"bias"`
	// Position counts the applications of the queue that come earlier in an order that the hints set.
	Position int `json:"position"`
	// First is true for the request that the scheduler, or the hints' order, would serve first in its queue.
	First bool `json:"first"`
}

// Node is the node on offer.
type Node struct {
	Available Vector `json:"available"`
	Total     Vector `json:"total"`
	// Wait is the number of heartbeats for which the node has been kept for a cheaper request that has not taken it.
	Wait float64 `json:"wait"`
}

// Alternatives gives bounded samples of a partition. The rule asks for them only when it needs them.
type Alternatives interface {
	// Requests lists pending requests that no limit holds back.
	Requests() []Request
	// AvailableResources lists what is available on nodes that have no reservation.
	AvailableResources() []Vector
}

// Rule decides for one partition.
type Rule struct {
	Parameters hints.Parameters `json:"parameters"`
	// Total is the size of the partition, and Shapes lists the distinct sizes of its nodes.
	Total      Vector   `json:"total"`
	Shapes     []Vector `json:"shapes"`
	Prices     Vector   `json:"prices"`
	Backlogged bool     `json:"backlogged"`
}

// laterWaitFactor times MaxWait bounds the refusals of a request that is not the first of its queue. It is large,
// because such a request normally waits its turn, but the first may need nodes that never become available.
const laterWaitFactor = 10

// Decide says whether request may have node.
func (r *Rule) Decide(request *Request, node *Node, alternatives Alternatives) Decision {
	switch {
	case request.First && request.Wait > r.Parameters.MaxWait,
		request.Reserved == 0 && request.Wait > laterWaitFactor*r.Parameters.MaxWait:
		return Timeout
	case !request.Size.fitsIn(node.Available):
		if r.computeReservationCost(request, node) < 0 {
			return Reserve
		}
		return NoReservation
	case request.Wait <= r.Parameters.NodeWait && r.hasBetterNodes(request, node, alternatives.AvailableResources()):
		return BetterNode
	case node.Wait > r.Parameters.RequestWait:
		return Timeout
	case r.hasBetterRequest(request, node, alternatives.Requests()):
		return BetterRequest
	}
	return Accept
}

// hasBetterNodes reports whether nodes that suit the request better can hold all its pending containers.
func (r *Rule) hasBetterNodes(request *Request, node *Node, others []Vector) bool {
	maxAngle, containerCount := r.computeAngle(request.Size, node.Available)-r.Parameters.NodeMargin, 0.0
	if maxAngle <= 0 {
		return false
	}
	for _, available := range others {
		if request.Size.fitsIn(available) && r.computeAngle(request.Size, available) < maxAngle {
			containerCount += request.Size.countIn(available)
		}
	}
	return containerCount >= float64(request.Pending)
}

func (r *Rule) hasBetterRequest(request *Request, node *Node, others []Request) bool {
	maxCost := r.computeCost(request, node) - r.Parameters.RequestMargin
	maxReservationCost := min(0, r.computeQueueCost(request))
	for i := range others {
		if other := &others[i]; other.Size.fitsIn(node.Available) {
			if r.computeCost(other, node) < maxCost {
				return true
			}
		} else if r.computeReservationCost(other, node) < maxReservationCost {
			return true
		}
	}
	return false
}

func (r *Rule) computeCost(request *Request, node *Node) float64 {
	return r.computeAngle(request.Size, node.Available) + r.computeQueueCost(request) +
		r.Parameters.OrderWeight*math.Log1p(float64(request.Position)) -
		r.Parameters.SizeWeight*math.Log(request.Size.DominantShare(r.Total))
}

// shareOffset keeps the cost of a queue that holds nothing finite.
const shareOffset = 0.1

// computeQueueCost is negative for a queue that is behind the others.
func (r *Rule) computeQueueCost(request *Request) float64 {
	weight, bias := r.Parameters.ShareWeight, 0.0
	if r.Backlogged {
		weight, bias = r.Parameters.BacklogShareWeight, request.Bias
	}
	return weight*math.Log((request.RelativeShare+shareOffset)/(1+shareOffset)) + bias
}

// computeReservationCost is negative when a reservation is worth the resources that it idles: the queue is behind or the
// request has waited long, the container nearly fits, and the node's shape suits it.
func (r *Rule) computeReservationCost(request *Request, node *Node) float64 {
	if !request.First || request.Reserved >= request.Pending || !request.Size.fitsIn(node.Total) {
		return math.Inf(1)
	}
	angle := r.computeAngle(request.Size, node.Total)
	bestAngle := angle
	for _, shape := range r.Shapes {
		if request.Size.fitsIn(shape) {
			bestAngle = min(bestAngle, r.computeAngle(request.Size, shape))
		}
	}
	shortfall := 1 - request.Size.fractionIn(node.Available)
	return r.Parameters.ReserveCost + r.computeQueueCost(request) + r.Parameters.ShortfallWeight*shortfall +
		angle - bestAngle - request.Wait/r.Parameters.MaxWait
}

// computeAngle measures each resource as a share of the partition times its price.
func (r *Rule) computeAngle(a, b Vector) float64 {
	var product, squareA, squareB float64
	for i, total := range r.Total {
		if total > 0 {
			x, y := a[i]*r.Prices[i]/total, b[i]*r.Prices[i]/total
			product, squareA, squareB = product+x*y, squareA+x*x, squareB+y*y
		}
	}
	if squareA == 0 || squareB == 0 {
		return 0
	}
	return math.Acos(min(1, product/math.Sqrt(squareA*squareB)))
}

// maxShareError keeps a queue that is still growing into its share from winding its bias up.
const maxShareError = 0.3

// UpdateBias integrates a waiting queue's share error over a fraction of a turnover. Without it, a queue whose
// containers pack badly would settle below its target, by as much as it takes to outweigh its angle.
func (r *Rule) UpdateBias(bias, relativeShare, turnovers float64) float64 {
	shareError := max(-maxShareError, min(maxShareError, relativeShare-1))
	return max(-r.Parameters.MaxBias, min(r.Parameters.MaxBias, bias+r.Parameters.BiasGain*shareError*turnovers))
}

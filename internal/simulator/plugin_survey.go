package simulator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"fairlead/internal/bestfit"
	"fairlead/internal/hints"
)

// The sizes of the samples, as in the plug-in's Survey class.
const (
	maxSampledRequests  = 24
	maxRequestsPerQueue = 4
	maxSampledNodes     = 32
	maxRelativeShare    = 20
)

// survey is the plug-in's summary of one partition, which it renews every heartbeat.
type survey struct {
	rule      bestfit.Rule
	partition *partition
	queues    map[*queue]*surveyedQueue
	expiry    time.Duration

	// level is the share of the waiting queues over their targets.
	level    float64
	requests []*ask
	nodes    []*node
	// allocated sums the containers since the last survey.
	allocated vector
	// idleCount counts the surveys in a row that found requests pending beside idle nodes.
	idleCount int
	count     int
}

type surveyedQueue struct {
	hints.Queue
	bias float64
	// demand is the share that the queue holds or could be given now. It is infinite unless the partition is backlogged.
	demand float64
	// requests are in the order of service. held is true if limits hold all of them back.
	requests []*ask
	held     bool
	// ordered is true if the hints set that order.
	ordered bool
}

func (s *capacityScheduler) toFloats(dst bestfit.Vector, v *vector) bestfit.Vector {
	for _, amount := range v[:s.calc] {
		dst = append(dst, float64(amount))
	}
	return dst
}

// adoptHints starts a survey under new hints. It keeps the biases of the previous one.
func (s *capacityScheduler) adoptHints(v *survey, h *hints.Partition) {
	v.rule = bestfit.Rule{Parameters: s.plugin.hints.Parameters, Backlogged: h.Backlogged}
	for _, name := range s.names[:s.calc] {
		price, listed := h.Prices[name]
		if !listed {
			price = 1
		}
		v.rule.Prices = append(v.rule.Prices, price)
	}
	previous := v.queues
	v.queues, v.expiry = map[*queue]*surveyedQueue{}, 0
	for _, hint := range h.Queues {
		if q := s.queueByPath[hint.Path]; q != nil {
			v.queues[q] = &surveyedQueue{Queue: hint}
			if old := previous[q]; old != nil {
				v.queues[q].bias = old.bias
			}
		}
	}
}

func (s *capacityScheduler) renewSurvey(v *survey) {
	p := v.partition
	v.expiry, v.count = s.now+s.config.Heartbeat, v.count+1
	v.rule.Total = s.toFloats(v.rule.Total[:0], &p.total)
	turnovers := s.calc.share(&v.allocated, &p.total)
	v.allocated = vector{}

	var waiting, held []*queue
	for _, q := range s.queues {
		if surveyed := v.queues[q]; surveyed != nil {
			if s.orderRequests(v, q, turnovers); !surveyed.held {
				waiting = append(waiting, q)
				continue
			}
			if surveyed.bias *= math.Exp(-turnovers); len(surveyed.requests) > 0 {
				held = append(held, q)
			}
		}
	}
	v.level = s.computeLevel(v, waiting)
	for _, q := range waiting {
		if surveyed := v.queues[q]; v.rule.Backlogged {
			surveyed.bias = v.rule.UpdateBias(surveyed.bias, v.getRelativeShare(q, s.getAllocatedShare(q, p)), turnovers)
		} else {
			surveyed.bias = 0
		}
	}
	getShare := func(q *queue) float64 { return v.getRelativeShare(q, s.getAllocatedShare(q, p)) }
	slices.SortStableFunc(waiting, func(a, b *queue) int { return cmp.Compare(getShare(a), getShare(b)) })
	v.sampleRequests(append(waiting, held...))
	if idleShare := s.sampleNodes(v); idleShare > v.rule.Parameters.IdleShare {
		v.idleCount++
	} else {
		v.idleCount = 0
	}
}

// computeLevel leaves out the queues whose demand is below their due at the previous level. They would lower the level,
// and then every other queue would seem ahead.
func (s *capacityScheduler) computeLevel(v *survey, waiting []*queue) float64 {
	var shares, targets float64
	for _, q := range waiting {
		if surveyed := v.queues[q]; surveyed.demand >= v.level*surveyed.Target {
			shares, targets = shares+s.getAllocatedShare(q, v.partition), targets+surveyed.Target
		}
	}
	return shares / max(targets, math.SmallestNonzeroFloat32)
}

// getAllocatedShare leaves reservations out.
func (s *capacityScheduler) getAllocatedShare(q *queue, p *partition) float64 {
	used := q.parts[p.index].used
	used.sub(&q.parts[p.index].reserved)
	return s.calc.share(&used, &p.total)
}

func (v *survey) getRelativeShare(q *queue, share float64) float64 {
	due := min(v.level*v.queues[q].Target, v.queues[q].demand)
	switch {
	case v.level == 0:
		return 1
	case share >= maxRelativeShare*due:
		return maxRelativeShare
	}
	return share / due
}

// orderRequests lists a queue's requests in the scheduler's order, and then applies that of the hints.
func (s *capacityScheduler) orderRequests(v *survey, q *queue, turnovers float64) {
	surveyed := v.queues[q]
	surveyed.requests, surveyed.held, surveyed.demand = surveyed.requests[:0], true, math.Inf(1)
	ordered, demand := surveyed.ShortestFirst, q.parts[v.partition.index].used
	for _, a := range s.inOrder(q) {
		if k := a.getFirstRequest(v.partition); k != nil && !k.master() {
			count, state := s.countServable(k), &a.placement
			demand.addTimes(&k.size, count)
			state.servable, state.first, state.position = count > 0, count > 0 && surveyed.held, len(surveyed.requests)
			surveyed.requests, surveyed.held = append(surveyed.requests, k), surveyed.held && count == 0
			ordered = ordered || s.plugin.getRank(a) != math.MaxInt
		}
	}
	if v.rule.Backlogged && !surveyed.held {
		surveyed.demand = s.calc.share(&demand, &v.partition.total)
	}
	if surveyed.ordered = ordered; ordered && len(surveyed.requests) > 0 {
		s.applyHintedOrder(v, surveyed, turnovers)
	}
}

func (s *capacityScheduler) applyHintedOrder(v *survey, surveyed *surveyedQueue, turnovers float64) {
	list := surveyed.requests
	getKey := func(k *ask) (rank int, remaining float64) {
		if k.app.placement.deferral > v.rule.Parameters.MaxDeferral {
			return -1, 0
		}
		if surveyed.ShortestFirst {
			work := k.app.used
			for _, other := range k.app.asks {
				work.addTimes(&other.size, other.pending)
			}
			remaining = s.calc.share(&work, &v.partition.total)
		}
		return s.plugin.getRank(k.app), remaining
	}
	slices.SortStableFunc(list, func(a, b *ask) int {
		rankA, remainingA := getKey(a)
		rankB, remainingB := getKey(b)
		return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(remainingA, remainingB))
	})
	head := max(0, slices.IndexFunc(list, func(k *ask) bool { return k.app.placement.servable }))
	headPosition, servableIndex := list[head].app.placement.position, 0
	for i, k := range list {
		state := &k.app.placement
		if state.position < headPosition {
			state.deferral += turnovers
		}
		// Applications at a limit keep their order among themselves, and add nothing to the others' cost.
		if state.position = i; state.servable {
			state.position, state.first = servableIndex, state.first || servableIndex == 0
			servableIndex++
		}
	}
}

// sampleRequests takes the first request of each queue in turn, and then those with its next container sizes. A request
// at a limit is taken too, since it is next when one of its queue's or user's containers finishes.
func (v *survey) sampleRequests(waiting []*queue) {
	distinct := make([][]*ask, min(len(waiting), maxSampledRequests))
	for i := range distinct {
		for _, k := range v.queues[waiting[i]].requests {
			isAlike := func(other *ask) bool {
				return other.size == k.size && other.app.placement.servable == k.app.placement.servable
			}
			if len(distinct[i]) < maxRequestsPerQueue && !slices.ContainsFunc(distinct[i], isAlike) {
				distinct[i] = append(distinct[i], k)
			}
		}
	}
	v.requests = v.requests[:0]
	for round := range maxRequestsPerQueue {
		for _, list := range distinct {
			if round < len(list) && len(v.requests) < maxSampledRequests {
				v.requests = append(v.requests, list[round])
			}
		}
	}
}

// sampleNodes takes evenly spaced nodes, from an offset that rotates. It returns the mean share of a node that is
// available in every resource, although a pending request fits there.
func (s *capacityScheduler) sampleNodes(v *survey) (idleShare float64) {
	stride := (len(s.nodes) + maxSampledNodes - 1) / maxSampledNodes
	v.nodes = v.nodes[:0]
	for i := v.count % stride; i < len(s.nodes); i += stride {
		if n := s.nodes[i]; n.partition == v.partition {
			v.nodes = append(v.nodes, n)
			if slices.ContainsFunc(v.requests, func(k *ask) bool { return k.app.placement.servable && s.calc.fits(&k.size, &n.free) }) {
				used := n.total
				used.sub(&n.free)
				idleShare += 1 - s.calc.share(&used, &n.total)
			}
		}
	}
	if v.rule.Shapes == nil {
		for i := range s.shapes {
			v.rule.Shapes = append(v.rule.Shapes, s.toFloats(nil, &s.shapes[i]))
		}
	}
	return idleShare / float64(max(len(v.nodes), 1))
}

package simulator

import (
	"math"
	"time"

	"fairlead/internal/bestfit"
)

// appPlacement is what the plug-in remembers of an application.
type appPlacement struct {
	refusal stopwatch
	// servable is false if a limit held the request back at the last survey.
	servable bool
	first    bool
	position int
	// deferral counts the turnovers in which the hints' order put a later application first.
	deferral float64
}

// stopwatch measures the time since the first of a series of refusals.
type stopwatch struct {
	running bool
	start   time.Duration
}

func (w *stopwatch) startAt(now time.Duration) {
	if !w.running {
		*w = stopwatch{true, now}
	}
}

func (c *Cluster) countHeartbeats(w stopwatch) float64 {
	if !w.running {
		return 0
	}
	return float64(c.now-w.start) / float64(c.config.Heartbeat)
}

// precheckNode reports whether the plug-in lets a request have a node.
func (s *capacityScheduler) precheckNode(k *ask, n *node) bool {
	if s.plugin.hints == nil || s.now >= s.plugin.expiry || k.master() {
		return true
	}
	v := s.getSurvey(n.partition)
	if v == nil || v.queues[k.app.leaf] == nil || float64(v.idleCount) > v.rule.Parameters.IdleWait {
		return true
	}
	// The scheduler then stops the queue until the request has headroom. A refusal would hand that to smaller requests.
	if s.countWithinMaximum(k) == 0 {
		return true
	}
	// After a timeout the node is open for as long as it was kept.
	if s.countHeartbeats(n.refusal) > 2*v.rule.Parameters.RequestWait {
		n.refusal = stopwatch{}
	}
	offer := &s.plugin.offer
	offer.scheduler, offer.survey, offer.floats = s, v, offer.floats[:0]
	request := offer.describe(k)
	offered := bestfit.Node{Available: offer.convert(&n.free), Total: offer.convert(&n.total), Wait: s.countHeartbeats(n.refusal)}
	decision := v.rule.Decide(&request, &offered, offer)
	s.plugin.decisions[string(decision)]++
	if decision.Accepts() {
		return true
	}
	k.app.placement.refusal.startAt(s.now)
	if decision == bestfit.BetterRequest {
		n.refusal.startAt(s.now)
	}
	s.stir() // The answer changes with time.
	return false
}

// getSurvey returns nil for a partition that has no hints.
func (s *capacityScheduler) getSurvey(p *partition) *survey {
	if s.plugin.changed {
		previous := s.plugin.surveys
		s.plugin.surveys, s.plugin.changed = map[*partition]*survey{}, false
		for i := range s.plugin.hints.Partitions {
			h := &s.plugin.hints.Partitions[i]
			if hinted := s.partition(h.Name); hinted != nil {
				v := previous[hinted]
				if v == nil {
					v = &survey{partition: hinted}
				}
				s.adoptHints(v, h)
				s.plugin.surveys[hinted] = v
			}
		}
	}
	v := s.plugin.surveys[p]
	if v != nil && s.now >= v.expiry {
		if s.now >= v.expiry+s.config.Heartbeat {
			v.idleCount = 0 // The surveys in between would have found no request.
		}
		s.renewSurvey(v)
	}
	return v
}

// recordAllocation tells the plug-in of a new container.
func (c *Cluster) recordAllocation(k *ask, n *node) {
	if v := c.plugin.surveys[n.partition]; v != nil {
		v.allocated.add(&k.size)
		k.app.placement.refusal = stopwatch{}
		if c.countHeartbeats(n.refusal) <= v.rule.Parameters.RequestWait {
			n.refusal = stopwatch{}
		}
	}
}

func (a *app) getFirstRequest(p *partition) *ask {
	for _, k := range a.asks {
		if k.pending > 0 && k.partition == p {
			return k
		}
	}
	return nil
}

// countServable is the number of pending containers that the user limit and every maximum capacity allow.
func (s *capacityScheduler) countServable(k *ask) int {
	limit, total := s.userLimit(k.app.leaf), &k.partition.total
	userHeadroom := s.calc.share(&limit, total) - s.calc.share(&k.app.user.used[s.at], total)
	// A user who is at the limit still gets one container.
	return max(0, min(s.countWithinMaximum(k), int(math.Floor(userHeadroom/s.calc.share(&k.size, total)))+1))
}

func (s *capacityScheduler) countWithinMaximum(k *ask) int {
	count := int64(k.pending)
	for q := k.app.leaf; q.parent != nil; q = q.parent {
		for i, amount := range k.size[:s.calc] {
			if part := &q.parts[s.at]; amount > 0 {
				count = min(count, (part.ceiling[i]-part.used[i])/amount)
			}
		}
	}
	return int(max(count, 0))
}

// offer gives the rule the present state of a survey's samples. Its buffers are reused from call to call.
type offer struct {
	scheduler *capacityScheduler
	survey    *survey
	floats    bestfit.Vector
	requests  []bestfit.Request
	available []bestfit.Vector
}

func (o *offer) convert(v *vector) bestfit.Vector {
	start := len(o.floats)
	o.floats = o.scheduler.toFloats(o.floats, v)
	return o.floats[start:]
}

func (o *offer) describe(k *ask) bestfit.Request {
	s, q, state := o.scheduler, k.app.leaf, &k.app.placement
	surveyed := o.survey.queues[q]
	request := bestfit.Request{
		Size: o.convert(&k.size), Pending: k.pending, Reserved: len(k.reservations), Wait: s.countHeartbeats(state.refusal),
		RelativeShare: o.survey.getRelativeShare(q, s.calc.share(&q.parts[s.at].used, &k.partition.total)),
		Bias:          surveyed.bias, First: state.first,
	}
	if surveyed.ordered {
		request.Position = state.position
	}
	return request
}

func (o *offer) Requests() []bestfit.Request {
	o.requests = o.requests[:0]
	for _, k := range o.survey.requests {
		if o.scheduler.countServable(k) > 0 {
			o.requests = append(o.requests, o.describe(k))
		}
	}
	return o.requests
}

func (o *offer) AvailableResources() []bestfit.Vector {
	o.available = o.available[:0]
	for _, n := range o.survey.nodes {
		if n.reserved == nil {
			o.available = append(o.available, o.convert(&n.free))
		}
	}
	return o.available
}

package simulator

import "slices"

// capacityScheduler follows Hadoop's CapacityScheduler with synchronous scheduling, its default through 3.4.
type capacityScheduler struct {
	*Cluster
	// perHeartbeat is the most containers that one heartbeat hands out.
	perHeartbeat int

	// The offer being made: a node, its partition and whether it is lent to unlabelled requests.
	node    *node
	at      int
	lending bool

	// candidates are the nodes that a request may choose from: the one that reported, or all under multi-node placement.
	candidates []*node
	sorted     sortedNodes
}

// result is how a queue, an application or a request answers an offer.
type result int

const (
	skipped result = iota
	// atLimit means that the request is larger than its queue's headroom, which is then kept from its siblings.
	atLimit
	allocated
	// halted ends the heartbeat: the node was reserved, or the proposal failed the final check of the limits.
	halted
)

func (s *capacityScheduler) offer(n *node) {
	if s.config.MultiNode {
		s.candidates = s.listByUsage(n.partition)
	} else if s.candidates = append(s.candidates[:0], n); n.reserved != nil {
		s.serveReservation(n)
		return
	}
	root, p := s.queues[0], n.partition
	lends := p.index != 0 && !p.exclusive
	for range s.perHeartbeat {
		if s.config.MultiNode {
			s.serveReservations()
		} else if !s.calc.fits(&s.minAllocation, &n.free) {
			return
		}
		s.node, s.at, s.lending = n, p.index, false
		answer := skipped
		var blocked vector
		if s.wants(root) {
			answer = s.offerToParent(root, &p.total, &blocked)
		}
		if s.lending = lends; answer < allocated && lends && s.wants(root) {
			answer = s.offerToParent(root, &p.total, &blocked)
		}
		if answer != allocated {
			return
		}
	}
}

func (s *capacityScheduler) serveReservation(n *node) {
	switch k := n.reserved; {
	case k.pending == 0:
		s.unreserve(n)
	case s.calc.fits(&k.size, &n.free):
		s.unreserve(n)
		s.start(k, n)
	default:
		k.reReservations++
	}
}

func (s *capacityScheduler) wants(q *queue) bool {
	if s.lending {
		return q.parts[0].pending > 0
	}
	return q.parts[s.at].pending > 0 && q.parts[s.at].accessible
}

// limitOf is the most that a queue may hold in this offer, given what its parent leaves it.
func (s *capacityScheduler) limitOf(q *queue, inherited *vector) *vector {
	if s.lending {
		return &s.node.partition.total
	}
	return s.calc.lesser(&q.parts[s.at].ceiling, inherited, &s.total)
}

// below reports whether a queue is under its limit, or would be without the reservations that it could give up.
func (s *capacityScheduler) below(q *queue, limit, reserved *vector) bool {
	used := q.parts[s.at].used
	used.sub(reserved)
	return s.calc.compare(&used, limit, &s.total) < 0
}

// offerToParent tries the children in order. It adds to blocked the headroom of those that are at their limit.
func (s *capacityScheduler) offerToParent(q *queue, inherited, blocked *vector) result {
	part, limit := &q.parts[s.at], s.limitOf(q, inherited)
	if !s.below(q, limit, &q.parts[0].reserved) {
		return skipped
	}
	answer, spare := skipped, *limit
	spare.sub(&part.used)
	for i := range part.order {
		child := part.order[i].queue
		if !s.wants(child) {
			continue
		}
		childLimit := spare
		childLimit.add(&child.parts[s.at].used)
		childLimit.roundDown(&s.minAllocation)
		var kept, none vector
		var reply result
		if child.leaf {
			reply = s.offerToLeaf(child, &childLimit, &kept)
		} else {
			reply = s.offerToParent(child, &childLimit, &kept)
		}
		if reply >= allocated {
			return reply
		}
		if reply == atLimit {
			answer = atLimit
			if s.calc.compare(&kept, &none, &s.total) > 0 {
				spare.sub(&kept)
				blocked.add(&kept)
			}
		}
	}
	return answer
}

func (s *capacityScheduler) offerToLeaf(leaf *queue, inherited, headroom *vector) result {
	limit := s.limitOf(leaf, inherited)
	*headroom = *limit
	headroom.sub(&leaf.parts[s.at].used)
	var full *user
	for _, a := range s.inOrder(leaf) {
		reserved := a.reservedIn(s.partitions[0])
		if !s.below(leaf, limit, &reserved) {
			return skipped
		}
		if a.user == full && reserved == (vector{}) {
			continue
		}
		excess, allowed := s.userExcess(a, &reserved)
		if !allowed {
			if full = a.user; leaf.activeUsers == 1 && leaf.parts[0].reserved == (vector{}) {
				return skipped
			}
			continue
		}
		if reply := s.offerToApp(a, headroom, &excess); reply != skipped {
			return reply
		}
	}
	return skipped
}

func (a *app) reservedIn(p *partition) (reserved vector) {
	if a.leaf.parts[p.index].reserved == reserved {
		return reserved
	}
	for _, k := range a.asks {
		for _, n := range k.reservations {
			if n.partition == p {
				reserved.add(&k.size)
			}
		}
	}
	return reserved
}

// offerToApp offers the candidates to the application's first request for this partition, and to no other.
func (s *capacityScheduler) offerToApp(a *app, headroom, excess *vector) result {
	wanted := s.node.partition
	if s.lending {
		wanted = s.partitions[0]
	}
	for _, k := range a.asks {
		if k.pending == 0 || k.partition != wanted {
			continue
		}
		if s.lending && k.master() {
			return skipped
		}
		answer := skipped
		for i, n := range s.candidates {
			if n.reserved != nil {
				continue
			}
			s.node = n
			if answer = s.offerToRequest(k, headroom, excess, i == len(s.candidates)-1); answer >= allocated {
				break
			}
		}
		return answer
	}
	return skipped
}

func (s *capacityScheduler) offerToRequest(k *ask, headroom, excess *vector, mayReserve bool) result {
	if !s.lending && !s.precheckNode(k, s.node) {
		return skipped
	}
	if !s.calc.fits(&k.size, headroom) {
		room := k.app.reservedIn(s.node.partition)
		if room.add(headroom); !s.calc.fits(&k.size, &room) {
			return atLimit
		}
	}
	if k.partition.index == 0 {
		k.missed++
	}
	if s.lending && k.missed < len(s.nodes) {
		s.stir()
		return skipped
	}
	if !mayReserve && !s.calc.fits(&k.size, &s.node.free) {
		return skipped
	}
	return s.place(k, headroom, excess)
}

// place allocates on the node or reserves it. A request that is over a limit can only trade in a reservation.
func (s *capacityScheduler) place(k *ask, headroom, excess *vector) result {
	n := s.node
	if !s.calc.fits(&k.size, &n.total) {
		return skipped
	}
	short := k.size
	short.sub(headroom)
	if s.calc.anyPositive(excess) && s.calc.compare(excess, &short, &s.total) > 0 {
		short = *excess
	}
	mustTrade, mayAdd := s.calc.anyPositive(&short), s.mayAddContainer(k)
	fits := s.calc.fits(&k.size, &n.free)
	var traded *node
	switch {
	case !fits && mustTrade:
		return skipped
	case !fits && !mayAdd:
		s.stir() // Its reservations grow staler with each heartbeat, which will entitle it to another.
		return skipped
	case fits && (mustTrade || !mayAdd):
		if len(k.reservations) == 0 || mustTrade && !s.calc.fits(&short, &k.size) {
			return skipped
		}
		traded = k.reservations[0]
	}
	if traded == nil && !s.withinCeilings(k, excess) {
		return halted
	}
	if n.partition.index == 0 {
		k.missed = 0
	}
	if !fits {
		s.reserve(k, n)
		return halted
	}
	if traded != nil {
		s.unreserve(traded)
	}
	s.start(k, n)
	return allocated
}

// mayAddContainer lets a request hold more reservations than it has containers pending, once they have gone stale.
func (s *capacityScheduler) mayAddContainer(k *ask) bool {
	reserved := len(k.reservations)
	if k.pending > reserved {
		return true
	}
	nodeFactor := min(s.calc.share(&k.size, &s.maxAllocation), 1-s.calc.share(&s.minAllocation, &s.maxAllocation))
	starvation := int(float64(k.reReservations) / float64(reserved) * (1 - nodeFactor))
	return starvation+k.pending > reserved
}

// withinCeilings is the check made when a proposal is committed. Unlike the earlier ones it looks at every resource.
func (s *capacityScheduler) withinCeilings(k *ask, excess *vector) bool {
	for q := k.app.leaf; q != nil; q = q.parent {
		part := &q.parts[s.at]
		after, ceiling := part.used, &part.ceiling
		if s.lending {
			ceiling = &s.node.partition.total
		}
		if after.add(&k.size); !s.calc.fits(&after, ceiling) {
			return false
		}
	}
	return !s.calc.anyPositive(excess)
}

func (s *capacityScheduler) charged(leaf *queue, p *partition) {
	for q := leaf; q.parent != nil; q = q.parent {
		q.reseat(p.index, s.load(&q.parts[p.index], p))
	}
}

// load is used over guaranteed.
func (s *capacityScheduler) load(part *queuePart, p *partition) float64 {
	return s.calc.share(&part.used, &p.total) * part.perLoad
}

// configured seats queues with access to a partition first, and then those with a guarantee in it.
func (s *capacityScheduler) configured() {
	s.perHeartbeat = s.offSwitchLimit()
	for _, p := range s.partitions {
		for _, q := range slices.Backward(s.queues) {
			part := &q.parts[p.index]
			part.perLoad, part.seat.class = 1, 1
			if part.capacity > 0 {
				part.perLoad, part.seat.class = 1/max(s.calc.share(s.guaranteeOrMinimum(part, p), &p.total), 1e-12), 0
			}
			if !part.accessible {
				part.seat.class += 2
			}
			part.userCap, part.seat.load = s.userCap(q, p), s.load(part, p)
			q.seatChildren(p.index)
		}
	}
}

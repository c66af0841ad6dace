package simulator

import (
	"math"
	"slices"
)

// The Fair Scheduler's defaults: an application reserves at most this fraction of the nodes, and only for
// containers of at least this many allocation increments.
const (
	reservableNodes      = 0.05
	reservableIncrements = 2
)

// mostStarting is the number of a leaf's masters that are offered a node. Hadoop tries them all, oldest first,
// which takes time in proportion to the backlog and hardly ever finds another answer.
const mostStarting = 8

// mostRefused keeps the search for a refused node shorter than the walk that it spares.
const mostRefused = 16

// fairScheduler follows Hadoop's FairScheduler without preemption. It knows nothing of labels.
type fairScheduler struct {
	*Cluster
	// stale is true when the set of applications or the settings have changed since shares were computed.
	stale bool
	// reservable is the smallest container for which a node is reserved.
	reservable vector
}

func (s *fairScheduler) offer(n *node) {
	if k := n.reserved; k != nil {
		if s.eligible(k, n) {
			if s.calc.fits(&k.size, &n.free) {
				s.unreserve(n)
				s.launch(k, n)
			}
			return
		}
		s.unreserve(n)
	}
	root := s.queues[0]
	if root.parts[0].pending == 0 || s.refusedAlready(n) {
		return
	}
	floor := n.free.scaled(1 - s.config.FairFill)
	for {
		reply := s.offerTo(root, n)
		if reply == skipped && len(s.refused) < mostRefused {
			s.refused = append(s.refused, n)
		}
		if reply != allocated || !s.calc.fits(&floor, &n.free) {
			return
		}
	}
}

// refusedAlready spares a walk over every application: what none wants on one node, none wants on a fuller one like it.
func (s *fairScheduler) refusedAlready(n *node) bool {
	for _, other := range s.refused {
		if s.calc.fits(&n.free, &other.free) && n.total == other.total {
			return true
		}
	}
	return false
}

func (s *fairScheduler) offerTo(q *queue, n *node) result {
	part := &q.parts[0]
	if part.pending == 0 || !s.calc.fits(&part.used, &part.ceiling) {
		return skipped
	}
	for i := range part.order {
		if reply := s.offerTo(part.order[i].queue, n); reply != skipped {
			return reply
		}
	}
	for _, a := range s.inOrder(q) {
		if reply := s.offerToApp(a, n); reply != skipped {
			return reply
		}
	}
	return skipped
}

func (s *fairScheduler) offerToApp(a *app, n *node) result {
	for _, k := range a.asks {
		if !s.eligible(k, n) {
			continue
		}
		if s.calc.fits(&k.size, &n.free) {
			s.launch(k, n)
			return allocated
		}
		if s.mayReserve(k) {
			s.reserve(k, n)
			return halted
		}
		break
	}
	return skipped
}

func (s *fairScheduler) launch(k *ask, n *node) {
	s.start(k, n)
	if k.master() {
		k.app.countMaster(1)
		s.admitUnder(k.app.leaf)
	}
}

func (s *fairScheduler) eligible(k *ask, n *node) bool {
	if k.pending == 0 || !s.calc.fits(&k.size, &n.total) {
		return false
	}
	for q := k.app.leaf; q.parent != nil; q = q.parent {
		after := q.parts[0].used
		if after.add(&k.size); !s.calc.fits(&after, &q.parts[0].ceiling) {
			return false
		}
	}
	return !k.master() || !s.masterLimited(k.app)
}

func (s *fairScheduler) masterLimited(a *app) bool {
	part := &a.leaf.parts[0]
	if !a.admitted || math.IsInf(part.masterShare, 1) {
		return false
	}
	after, limit := part.masters, s.masterLimit(a.leaf, s.partitions[0])
	after.add(&a.master.size)
	return !s.calc.fits(&after, &limit)
}

// masterLimit is a share of the queue's fair share, or of the free room in a resource of which it has no share.
func (s *fairScheduler) masterLimit(leaf *queue, _ *partition) vector {
	s.share()
	part, limit := &leaf.parts[0], leaf.fairShare
	for i, amount := range limit {
		if amount == 0 {
			amount = min(s.total[i]-s.queues[0].parts[0].used[i], part.ceiling[i])
		}
		limit[i] = int64(math.Ceil(float64(amount) * min(part.masterShare, 1)))
	}
	return limit
}

// mayReserve is true for a large container of an application that is below its fair share.
func (s *fairScheduler) mayReserve(k *ask) bool {
	if float64(len(k.reservations)) >= math.Ceil(reservableNodes*float64(len(s.nodes))) {
		return false
	}
	s.share()
	leaf := k.app.leaf
	calc := s.calculatorFor(leaf)
	return calc.compare(&k.size, &s.reservable, &s.total) >= 0 &&
		calc.share(&k.app.used, &s.total) < calc.share(&leaf.fairShare, &s.total)/float64(leaf.admitted)
}

// admit starts applications while every queue above them is under its limit on running ones. The limit of a
// parent is shared, so an application that leaves can make room in another leaf.
func (s *fairScheduler) admit(leaf *queue) {
	s.stale = true
	scope := leaf
	for q := leaf; q != nil; q = q.parent {
		if q.rules.maxRunning < math.MaxInt32 {
			scope = q
		}
	}
	s.admitUnder(scope)
}

func (s *fairScheduler) admitUnder(q *queue) {
	for _, child := range q.children {
		s.admitUnder(child)
	}
	for i := 0; q.admitted < len(q.apps) && i < len(q.apps) && q.starting < mostStarting && hasRoomToRun(q); i++ {
		if !q.apps[i].admitted {
			s.Cluster.admit(q.apps[i])
		}
	}
}

func hasRoomToRun(q *queue) bool {
	return q == nil || (q.rules.maxRunning >= math.MaxInt32 || q.running() < q.rules.maxRunning) && hasRoomToRun(q.parent)
}

func (q *queue) running() int {
	count := q.admitted
	for _, child := range q.children {
		count += child.running()
	}
	return count
}

func (s *fairScheduler) charged(leaf *queue, _ *partition) {
	for q := leaf; q.parent != nil; q = q.parent {
		q.reseat(0, s.load(q))
	}
}

// load is use over weight. It is negative for a queue below its minimum, which therefore comes first.
func (s *fairScheduler) load(q *queue) float64 {
	part, calc := &q.parts[0], s.calculatorFor(q.parent)
	share := calc.share(&part.used, &s.total)
	if least := calc.share(&part.minimum, &s.total); share < least {
		return share/least - 1
	}
	return share / max(q.rules.weight, 1e-12)
}

func (s *fairScheduler) configured() {
	s.stale = true
	for _, q := range slices.Backward(s.queues) {
		if q.parent != nil {
			q.parts[0].seat.load = s.load(q)
		}
		q.seatChildren(0)
	}
}

// share brings the instantaneous fair shares up to date.
func (s *fairScheduler) share() {
	if !s.stale {
		return
	}
	s.stale = false
	s.queues[0].fairShare = s.total
	for _, q := range s.queues {
		var active []*queue
		for _, child := range q.children {
			if child.fairShare = (vector{}); child.running() > 0 {
				active = append(active, child)
			}
		}
		for resource := range int(s.calculatorFor(q)) {
			divide(q.fairShare[resource], resource, active)
		}
	}
}

// divide finds the amount per unit of weight at which the queues, held between minimum and ceiling, take it all.
func divide(amount int64, resource int, among []*queue) {
	lightest := math.Inf(1)
	for _, q := range among {
		if q.rules.weight > 0 {
			lightest = min(lightest, q.rules.weight)
		}
	}
	shareOut := func(perWeight float64) (sum int64) {
		for _, q := range among {
			part := &q.parts[0]
			q.fairShare[resource] = min(max(int64(perWeight*q.rules.weight), part.minimum[resource]), part.ceiling[resource])
			sum += q.fairShare[resource]
		}
		return sum
	}
	low, high := 0.0, float64(amount+1)/lightest
	for range 40 {
		if middle := (low + high) / 2; shareOut(middle) < amount {
			low = middle
		} else {
			high = middle
		}
	}
	shareOut(high)
}

package simulator

import (
	"math"
	"strconv"
	"strings"
)

func (s *capacityScheduler) offSwitchLimit() int {
	if strings.EqualFold(s.settings["per-node-heartbeat.multiple-assignments-enabled"], "false") {
		return 1
	}
	limit, _ := strconv.Atoi(s.settings[OffSwitchKey])
	limit = max(limit, 1)
	if all, err := strconv.Atoi(s.settings["per-node-heartbeat.maximum-container-assignments"]); err != nil {
		limit = min(limit, 100)
	} else if all > 0 {
		limit = min(limit, all)
	}
	return limit
}

func (s *capacityScheduler) guaranteeOrMinimum(part *queuePart, p *partition) *vector {
	if s.calc.compare(&part.guaranteed, &s.minAllocation, &p.total) >= 0 {
		return &part.guaranteed
	}
	return &s.minAllocation
}

func (s *capacityScheduler) userCap(q *queue, p *partition) vector {
	part := &q.parts[p.index]
	limit := part.ceiling
	if !math.IsInf(q.rules.userFactor, 1) && part.guaranteed != (vector{}) {
		limit = s.guaranteeOrMinimum(part, p).scaled(q.rules.userFactor)
	}
	limit.roundUp(&s.minAllocation)
	return limit
}

// userExcess reports whether an application's user may have another container. A user who is over the limit only
// by reservations may, by giving up the excess.
func (s *capacityScheduler) userExcess(a *app, reserved *vector) (excess vector, allowed bool) {
	limit, used := s.userLimit(a.leaf), &a.user.used[s.at]
	if s.calc.fits(used, &limit) || s.calc.compare(used, &limit, &s.total) <= 0 {
		return excess, true
	}
	// Hadoop looks at the default partition here, whichever is on offer.
	unreserved := a.user.used[0]
	unreserved.sub(reserved)
	excess = *used
	excess.sub(&limit)
	return excess, s.calc.compare(&unreserved, &limit, &s.total) <= 0
}

func (s *capacityScheduler) userLimit(leaf *queue) vector {
	p, part := s.node.partition, &leaf.parts[s.at]
	most := &part.userCap
	if s.lending {
		most = &p.total
	}
	if leaf.rules.minUserShare >= 1 || leaf.activeUsers == 1 {
		return *most
	}
	current := part.used
	current.add(&s.minAllocation)
	if floor := s.guaranteeOrMinimum(part, p); s.calc.compare(&part.used, floor, &p.total) < 0 {
		current = *floor
	}
	even := s.minAllocation
	for _, u := range leaf.users {
		if u.asking > 0 {
			even.add(&u.used[s.at])
		}
	}
	even = even.scaled(1 / float64(leaf.activeUsers))
	if least := current.scaled(leaf.rules.minUserShare); s.calc.compare(&least, &even, &p.total) > 0 {
		even = least
	}
	even.roundUp(&s.minAllocation)
	return *s.calc.lesser(&even, most, &p.total)
}

// admit activates applications in order of age while their masters fit the limits. The first always starts.
func (s *capacityScheduler) admit(leaf *queue) {
	for i := 0; leaf.admitted < len(leaf.apps) && i < len(leaf.apps); i++ {
		a := leaf.apps[i]
		if a.admitted || a.master != nil && !s.masterFits(a) {
			continue
		}
		if a.master != nil {
			a.countMaster(1)
		}
		s.Cluster.admit(a)
	}
}

func (s *capacityScheduler) masterFits(a *app) bool {
	leaf, p := a.leaf, a.masterLabel
	part := &leaf.parts[p.index]
	if part.masters == (vector{}) {
		return true
	}
	inQueue, ofUser := part.masters, a.user.masters[p.index]
	inQueue.add(&a.master.size)
	ofUser.add(&a.master.size)
	limit := s.masterLimit(leaf, p)
	if !s.calc.fits(&inQueue, &limit) {
		return false
	}
	factor := 1.0
	if !math.IsInf(leaf.rules.userFactor, 1) {
		factor = leaf.rules.userFactor * math.Min(1, max(leaf.rules.minUserShare, 1/float64(max(leaf.activeUsers, 1))))
	}
	userLimit := part.guaranteed.scaled(part.masterShare * factor)
	userLimit.roundUp(&s.minAllocation)
	return s.calc.fits(&ofUser, s.calc.lesser(&userLimit, &limit, &s.total))
}

// masterLimit is a share of the guarantee or, in the default partition, of what the queue could reach now.
func (s *capacityScheduler) masterLimit(leaf *queue, p *partition) vector {
	part := &leaf.parts[p.index]
	base := part.guaranteed
	if reach := s.reach(leaf); p.index == 0 && s.calc.fits(&base, &reach) {
		base = reach
	}
	limit := base.scaled(part.masterShare)
	limit.roundUp(&s.minAllocation)
	return limit
}

func (s *capacityScheduler) reach(q *queue) vector {
	if q.parent == nil {
		return q.parts[0].ceiling
	}
	reach := s.reach(q.parent)
	reach.sub(&q.parent.parts[0].used)
	reach.add(&q.parts[0].used)
	return *s.calc.lesser(&q.parts[0].ceiling, &reach, &s.total)
}

func (s *capacityScheduler) masterLimited(a *app) bool { return !a.admitted }

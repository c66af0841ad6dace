package simulator

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// mostDrift is the longest that a call takes, as a fraction of the time between calls.
const mostDrift = 0.05

type app struct {
	job     *Job
	outcome *Outcome
	// number counts submissions, so it orders applications by age.
	number int
	// id is made for the first snapshot that has the application.
	id     string
	leaf   *queue
	user   *user
	random *rand.Rand
	// period is the time between its heartbeats. A master sleeps between calls, so it drifts against the others.
	period time.Duration

	// master is nil for an unmanaged application. masterCharge is the partition whose master limit it counts towards.
	master       *ask
	masterLabel  *partition
	masterCharge *partition
	masterNode   *node
	counted      bool
	// asks is the current stage's requests, highest priority first.
	asks  []*ask
	stage int

	admitted, asking, gone bool
	pending                int
	used                   vector
	share                  float64
	placement              appPlacement
}

// countMaster adds the master to what counts against the master limits, or with a negative sign takes it off.
func (a *app) countMaster(sign int) {
	a.counted = sign > 0
	for q := a.leaf; q != nil; q = q.parent {
		q.parts[a.masterCharge.index].masters.addTimes(&a.master.size, sign)
	}
	a.user.masters[a.masterCharge.index].addTimes(&a.master.size, sign)
}

func (c *Cluster) submit(index int) {
	job, outcome := &c.config.Jobs[index], &c.outcomes[index]
	leaf := c.queueByPath[job.Queue]
	a := &app{
		job: job, outcome: outcome, number: c.arrived, leaf: leaf, stage: math.MinInt,
		user: leaf.user(cmp.Or(job.User, "user")), random: c.random(index + 1),
	}
	if outcome.Failure = c.refusal(a); outcome.Failure != "" {
		outcome.State, outcome.Ended = Failed, c.now
		return
	}
	outcome.State, a.period = Waiting, time.Duration(float64(c.config.Heartbeat)*(1+mostDrift*a.random.Float64()))
	leaf.apps = append(leaf.apps, a)
	a.user.apps++
	c.liveApps++
	c.lastBusy = max(c.lastBusy, c.now)
	if job.Stop > 0 {
		c.At(job.Stop, func() { c.leave(a, Stopped) })
	}
	if job.Master.MemoryMB > 0 {
		a.master = c.newAsk(a, nil)
		a.masterLabel = c.partition(a.label())
		a.masterCharge, a.asks = a.masterLabel, []*ask{a.master}
		c.setPending(a.master, a.masterLabel, 1)
	}
	c.scheduler.admit(leaf)
}

// refusal is the reason, if any, for which the ResourceManager would turn an application away.
func (c *Cluster) refusal(a *app) string {
	if a.leaf.rules.stopped {
		return "the queue is stopped"
	}
	if len(a.leaf.apps) >= a.leaf.rules.maxApps || a.user.apps >= a.leaf.rules.maxUserApps {
		return "the queue accepts no more applications"
	}
	if !c.fitsANode(a.job.Master) || slices.ContainsFunc(a.job.Tasks, func(t Tasks) bool { return !c.fitsANode(t.Size) }) {
		return "a container is larger than any node"
	}
	_, refusal := c.partitionFor(a)
	return refusal
}

func (a *app) label() string {
	if a.job.Label != nil {
		return *a.job.Label
	}
	return a.leaf.rules.defaultLabel
}

// partitionFor is where a request that is sent now will wait.
func (c *Cluster) partitionFor(a *app) (p *partition, refusal string) {
	p = c.partition(a.label())
	switch {
	case p == nil:
		return nil, fmt.Sprintf("the label %q does not exist", a.label())
	case !a.leaf.parts[p.index].accessible:
		return nil, fmt.Sprintf("the queue has no access to the label %q", p.name)
	}
	return p, ""
}

// admit lets an application be scheduled.
func (c *Cluster) admit(a *app) {
	a.admitted = true
	a.leaf.admitted++
	a.leaf.setAsking(a, a.pending > 0)
	c.stir()
	if a.master == nil {
		// Deferred, because an application with nothing to do leaves at once, and the caller is walking the list.
		c.At(c.now, func() { c.nextStage(a) })
	} else {
		a.leaf.starting++
	}
}

// nextStage asks for the tasks of the lowest stage not yet run, or ends the application.
func (c *Cluster) nextStage(a *app) {
	if a.gone {
		return
	}
	next := math.MaxInt
	for _, tasks := range a.job.Tasks {
		if tasks.Stage > a.stage && tasks.Count != 0 {
			next = min(next, tasks.Stage)
		}
	}
	if next == math.MaxInt {
		c.leave(a, Finished)
		return
	}
	c.dropReservations(a)
	a.stage, a.asks = next, nil
	for i := range a.job.Tasks {
		if tasks := &a.job.Tasks[i]; tasks.Stage == next && tasks.Count != 0 {
			a.asks = append(a.asks, c.newAsk(a, tasks))
		}
	}
	for _, k := range a.asks {
		if k.tasks.Delay > 0 {
			c.lastBusy = max(c.lastBusy, c.now+k.tasks.Delay)
			c.At(c.now+k.tasks.Delay, func() { c.resend(k) })
		} else {
			c.resend(k)
		}
	}
}

// granted tells an application of its new container.
func (c *Cluster) granted(k *ask, n *node) {
	a := k.app
	k.started++
	k.running++
	k.startSum += c.now.Seconds()
	if k.master() {
		a.masterNode = n
		a.leaf.starting--
		c.setPending(k, k.partition, 0)
		c.At(c.now+c.config.Heartbeat, func() { c.nextStage(a) })
		return
	}
	if a.outcome.State == Waiting {
		a.outcome.State, a.outcome.Started = Running, c.now
		a.outcome.Ran = true
	}
	c.resend(k)
}

func (c *Cluster) taskFinished(k *ask) {
	a := k.app
	if a.gone {
		return
	}
	if k.wanted() != k.pending {
		c.resend(k)
	}
	if k.complete() && !slices.ContainsFunc(a.asks, func(other *ask) bool { return !other.complete() }) && slices.Contains(a.asks, k) {
		c.nextStage(a)
	}
}

func (c *Cluster) dropReservations(a *app) {
	for _, k := range a.asks {
		for len(k.reservations) > 0 {
			c.unreserve(k.reservations[0])
		}
	}
}

// leave ends an application and frees all that it holds.
func (c *Cluster) leave(a *app, state State) {
	if a.gone {
		return
	}
	a.gone, a.outcome.State, a.outcome.Ended = true, state, c.now
	c.dropReservations(a)
	for _, k := range a.asks {
		c.setPending(k, k.partition, 0)
	}
	if a.masterNode != nil {
		c.evict(a, a.masterNode)
	}
	for i := 0; a.used != (vector{}); i++ {
		c.evict(a, c.nodes[i])
	}
	if a.counted {
		a.countMaster(-1)
	}
	if a.admitted {
		if a.leaf.admitted--; a.master != nil && a.masterNode == nil {
			a.leaf.starting--
		}
	}
	i := slices.Index(a.leaf.apps, a)
	a.leaf.apps = slices.Delete(a.leaf.apps, i, i+1)
	a.user.apps--
	c.liveApps--
	c.scheduler.admit(a.leaf)
}

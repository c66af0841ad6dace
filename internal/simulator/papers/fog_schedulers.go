package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

type order int

const (
	fairest order = iota
	firstCome
	// strictFirstCome lets nothing overtake work that does not fit.
	strictFirstCome
	atRandom
	shortestFirst
)

// algorithm is a scheduler. With the order fairest it is one of the paper's three.
type algorithm struct {
	order              order
	splittable, chains bool
}

// unit is what is placed on one server: a task, or a user's whole chain.
type unit struct {
	user  int
	tasks []fogTask
	// size is the most that any of the tasks needs of each resource.
	size need
	// server is negative until the unit starts. It holds times its size there, and done is its first task's progress.
	server, times, done int
	grant               simulator.Grant
}

func (u *unit) steps() (sum, longest int) {
	for _, task := range u.tasks {
		sum, longest = sum+task.steps, max(longest, task.steps)
	}
	return sum, longest
}

// fogMetrics are the paper's four: use of resources, completion time, variance of shares, and lowest share.
type fogMetrics [4]float64

const (
	utilization = iota
	completion
	variance
	lowest
)

type fogRun struct {
	*simulator.Cluster
	algorithm
	chance *rand.Rand
	paths  []string
	total  need
	units  []*unit
	held   [fogUsers]need
	err    error
}

// run plays a case, one second to a time step.
func (a algorithm) run(c fogCase, seed int) (m fogMetrics, err error) {
	r := fogRun{algorithm: a, chance: random(-seed)}
	if r.Cluster, r.paths, err = bareCluster(c.nodes(), len(c.users)); err != nil {
		return m, err
	}
	for _, server := range c.servers {
		r.total = need{r.total[0] + server[0], r.total[1] + server[1]}
	}
	start, busySteps := r.Mark(), 0.0
	for step := 0; r.err == nil && (len(r.units) > 0 || step <= c.users[len(c.users)-1].step); step++ {
		for user, arrival := range c.users {
			if arrival.step == step {
				r.arrive(user, arrival.tasks)
			}
		}
		r.schedule()
		if shares := r.shares(); len(shares) > 0 {
			busySteps++
			m[completion] += float64(len(shares)) / float64(len(c.users))
			m[variance] += stat.PopVariance(shares, nil)
			m[lowest] += slices.Min(shares)
		}
		r.Advance(time.Second)
		r.units = slices.DeleteFunc(r.units, r.work)
	}
	use := r.Since(start).Resources
	m[utilization], m[variance], m[lowest] = (use[yarnclient.VCores]+use[yarnclient.Memory])/2, m[variance]/busySteps, m[lowest]/busySteps
	return m, r.err
}

func (r *fogRun) arrive(user int, tasks []fogTask) {
	length := 1
	if r.chains {
		length = len(tasks)
	}
	for chain := range slices.Chunk(tasks, length) {
		u := &unit{user: user, tasks: chain, server: -1}
		for _, task := range chain {
			u.size = need{max(u.size[0], task.need[0]), max(u.size[1], task.need[1])}
		}
		r.units = append(r.units, u)
	}
}

// work runs a unit for one step and reports whether it has finished. n times a task's need makes it n times as fast.
func (r *fogRun) work(u *unit) bool {
	if u.server < 0 {
		return false
	}
	if u.done += u.tasks[0].need.into(need{u.size[0] * int64(u.times), u.size[1] * int64(u.times)}); u.done >= u.tasks[0].steps {
		u.tasks, u.done = u.tasks[1:], 0
	}
	if len(u.tasks) == 0 {
		r.hold(u, 0)
	}
	return len(u.tasks) == 0
}

func (r *fogRun) hold(u *unit, times int) {
	r.Revoke(&u.grant)
	for i := range u.size {
		r.held[u.user][i] += u.size[i] * int64(times-u.times)
	}
	if u.times = times; times > 0 && r.err == nil {
		u.grant, r.err = r.Grant(r.paths[u.user], u.server, u.size.resources(times))
	}
}

func (r *fogRun) fractions(n need) (cpu, memory float64) {
	return float64(n[0]) / float64(r.total[0]), float64(n[1]) / float64(r.total[1])
}

func (r *fogRun) share(user int) float64 {
	cpu, memory := r.fractions(r.held[user])
	return max(cpu, memory)
}

// shares lists the global dominant share of each user who has work left. A user's units lie together.
func (r *fogRun) shares() (shares []float64) {
	for i, u := range r.units {
		if i == 0 || r.units[i-1].user != u.user {
			shares = append(shares, r.share(u.user))
		}
	}
	return shares
}

func (r *fogRun) free(server int) need {
	free := r.Free(server)
	return need{free.VCores, free.MemoryMB}
}

// schedule is one time step. Algorithm 3 alone shrinks what is running and sizes it again.
func (r *fogRun) schedule() {
	resizes := r.chains && r.order == fairest
	available := slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool { return u.server >= 0 && !resizes })
	for _, u := range available {
		r.hold(u, min(u.times, 1))
	}
	for len(available) > 0 {
		i := r.next(available)
		u := available[i]
		available = slices.Delete(available, i, i+1)
		if u.server < 0 {
			u.server = r.pickServer(u.size)
		}
		if u.server >= 0 {
			r.hold(u, r.pickMultiple(u))
		} else if r.order == strictFirstCome {
			return
		}
	}
}

func (r *fogRun) next(available []*unit) int {
	demand := func(u *unit) float64 { cpu, memory := r.fractions(u.size); return cpu + memory }
	length := func(u *unit) int { sum, _ := u.steps(); return sum }
	switch r.order {
	case atRandom:
		return r.chance.IntN(len(available))
	case shortestFirst:
		return slices.Index(available, slices.MinFunc(available, func(a, b *unit) int { return length(a) - length(b) }))
	case fairest:
		return slices.Index(available, slices.MinFunc(available, func(a, b *unit) int {
			return cmp.Or(cmp.Compare(r.share(a.user), r.share(b.user)), cmp.Compare(demand(b), demand(a)))
		}))
	default:
		return 0
	}
}

// pickServer returns -1 if none has room. The best fit is the server whose free room is most like the size in shape.
func (r *fogRun) pickServer(size need) int {
	var fitting []int
	for server := range fogServers {
		if size.into(r.free(server)) > 0 {
			fitting = append(fitting, server)
		}
	}
	shape := func(n need) float64 { cpu, memory := r.fractions(n); return memory / cpu }
	misfit := func(server int) float64 { return math.Abs(shape(size) - shape(r.free(server))) }
	switch {
	case len(fitting) == 0:
		return -1
	case r.chains || r.order == fairest || r.order == shortestFirst:
		return slices.MinFunc(fitting, func(a, b int) int { return cmp.Compare(misfit(a), misfit(b)) })
	case r.order == atRandom:
		return fitting[r.chance.IntN(len(fitting))]
	}
	return fitting[0]
}

// pickMultiple is random for the baselines. The paper's algorithms take the one that evens out the shares most.
func (r *fogRun) pickMultiple(u *unit) int {
	if !r.splittable {
		return 1
	}
	_, longest := u.steps()
	most := min(longest, u.times+u.size.into(r.free(u.server)))
	if r.order != fairest {
		return 1 + r.chance.IntN(most)
	}
	best, least := 1, math.Inf(1)
	for times := 1; times <= most; times++ {
		r.hold(u, times)
		if spread := stat.PopVariance(r.shares(), nil); spread <= least {
			best, least = times, spread
		}
	}
	return best
}

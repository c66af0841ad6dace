package simulator

import (
	"cmp"
	"slices"
)

type queue struct {
	path          string
	index         int
	leaf, dynamic bool
	parent        *queue
	children      []*queue
	rules         rules
	// parts is indexed like the cluster's partitions.
	parts []queuePart

	// apps lists a leaf's applications by age, and asking those of them that are admitted and have requests.
	apps   []*app
	asking []*app
	// starting counts the admitted ones whose master has no container yet.
	admitted, starting int
	users              map[string]*user
	// activeUsers counts the users who have an application in asking.
	activeUsers int
	meter       meter

	// fairShare is the Fair Scheduler's share among the queues that have applications.
	fairShare vector
}

// rules is what the settings say of a queue, whatever the partition.
type rules struct {
	stopped      bool
	defaultLabel string
	listed       []string
	// maxApps and maxUserApps reject submissions; maxRunning makes them wait.
	maxApps, maxUserApps, maxRunning int
	// userFactor is infinite where a user may take the whole queue. minUserShare is a fraction.
	userFactor, minUserShare float64
	weight                   float64
	ordering                 ordering
}

// ordering is how a queue ranks its applications or, under the Fair Scheduler, its children.
type ordering int

const (
	byAge ordering = iota
	byMemory
	byDominantShare
)

// queuePart is a queue's rights and holdings in one partition.
type queuePart struct {
	// pending counts containers asked for, in the whole subtree.
	pending    int
	accessible bool
	used       vector
	reserved   vector
	masters    vector

	capacity    float64
	guaranteed  vector
	ceiling     vector
	minimum     vector
	masterShare float64
	// userCap is the most that one user may hold; perLoad turns a dominant share into a load.
	userCap vector
	perLoad float64

	// order lists the children from first served to last, and seat is the queue's own entry in its parent's.
	order []seat
	seat  seat
}

type user struct {
	name string
	// used and masters are indexed by partition.
	used, masters []vector
	apps, asking  int
}

func byNumber(a, b *app) int { return cmp.Compare(a.number, b.number) }

func (q *queue) user(name string) *user {
	u := q.users[name]
	if u == nil {
		u = &user{name: name, used: make([]vector, len(q.parts)), masters: make([]vector, len(q.parts))}
		q.users[name] = u
	}
	return u
}

// addPartition makes room for one more partition.
func (q *queue) addPartition() {
	q.parts = append(q.parts, queuePart{})
	for _, u := range q.users {
		u.used, u.masters = append(u.used, vector{}), append(u.masters, vector{})
	}
}

func (c *Cluster) charge(a *app, p *partition, size *vector) {
	a.user.used[p.index].add(size)
	for q := a.leaf; q != nil; q = q.parent {
		q.parts[p.index].used.add(size)
	}
	c.scheduler.charged(a.leaf, p)
	c.stir()
}

func (c *Cluster) refund(a *app, p *partition, size *vector) {
	a.user.used[p.index].sub(size)
	for q := a.leaf; q != nil; q = q.parent {
		q.parts[p.index].used.sub(size)
	}
	c.scheduler.charged(a.leaf, p)
	c.stir()
}

// setAsking keeps a leaf's list of applications with requests up to date.
func (q *queue) setAsking(a *app, asking bool) {
	if a.asking == asking {
		return
	}
	a.asking = asking
	if !asking {
		a.placement = appPlacement{}
		i := slices.Index(q.asking, a)
		q.asking = slices.Delete(q.asking, i, i+1)
		if a.user.asking--; a.user.asking == 0 {
			q.activeUsers--
		}
		return
	}
	i := len(q.asking)
	if q.rules.ordering == byAge {
		i, _ = slices.BinarySearchFunc(q.asking, a, byNumber)
	}
	q.asking = slices.Insert(q.asking, i, a)
	if a.user.asking++; a.user.asking == 1 {
		q.activeUsers++
	}
}

// inOrder returns a leaf's asking applications, first served first. The list is nearly sorted already.
func (c *Cluster) inOrder(leaf *queue) []*app {
	apps := leaf.asking
	if leaf.rules.ordering == byAge {
		return apps
	}
	calc := c.calculatorFor(leaf)
	for i, a := range apps {
		a.share = calc.share(&a.used, &c.total)
		for ; i > 0 && (a.share < apps[i-1].share || a.share == apps[i-1].share && a.number < apps[i-1].number); i-- {
			apps[i] = apps[i-1]
		}
		apps[i] = a
	}
	return apps
}

func (c *Cluster) calculatorFor(q *queue) calculator {
	if q.rules.ordering == byDominantShare {
		return c.calc
	}
	return 1
}

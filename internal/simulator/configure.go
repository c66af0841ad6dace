package simulator

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// configure works out every queue's rights from the settings and the present sizes of the partitions.
func (c *Cluster) configure(settings queues.Settings) error {
	tree, err := c.readTree(settings)
	if err == nil {
		c.adopt(tree)
	}
	return err
}

func (c *Cluster) readTree(settings queues.Settings) (*queues.Tree, error) {
	sizes := map[string]yarnclient.Resources{}
	for _, p := range c.partitions {
		sizes[p.name] = c.names.resources(&p.total)
	}
	cluster := queues.Cluster{Version: c.config.Version, Live: c.config.Dynamic, Partitions: sizes}
	tree, err := queues.NewTree(c.config.Scheduler, settings, cluster)
	if err != nil {
		return nil, err
	}
	for _, q := range c.queues {
		if declared := tree.Get(q.path); declared == nil || declared.Leaf != q.leaf {
			return nil, fmt.Errorf("queue %s cannot be removed or change its kind while the simulation runs", q.path)
		}
	}
	return tree, nil
}

func (c *Cluster) adopt(tree *queues.Tree) {
	for _, declared := range tree.All() {
		q := c.queueByPath[declared.Path]
		if q == nil {
			q = c.addQueue(declared)
		}
		q.rules = c.rulesOf(declared)
		slices.SortFunc(q.asking, byNumber)
		for _, p := range c.partitions {
			c.allot(&q.parts[p.index], declared, p)
		}
	}
	c.scheduler.configured()
	for _, q := range c.queues {
		if q.admitted < len(q.apps) {
			c.scheduler.admit(q)
		}
	}
	c.stir()
}

func (c *Cluster) addQueue(declared *queues.Queue) *queue {
	q := &queue{
		path: declared.Path, index: len(c.queues), leaf: declared.Leaf, dynamic: declared.Dynamic,
		parts: make([]queuePart, len(c.partitions)), users: map[string]*user{},
	}
	if declared.Parent != nil {
		q.parent = c.queueByPath[declared.Parent.Path]
		q.parent.children = append(q.parent.children, q)
	}
	c.queues, c.queueByPath[q.path] = append(c.queues, q), q
	return q
}

func (c *Cluster) rulesOf(q *queues.Queue) rules {
	limits := q.Limits(yarnclient.DefaultPartition)
	r := rules{
		maxApps: math.MaxInt32, maxUserApps: math.MaxInt32, maxRunning: math.MaxInt32,
		userFactor: limits.UserLimitFactor, minUserShare: limits.MinUserFraction,
	}
	if c.config.Scheduler == queues.Fair {
		r.maxRunning, r.weight = limits.MaxApplications, q.Weight()
		r.ordering = map[string]ordering{"fifo": byAge, "fair": byMemory, "drf": byDominantShare}[q.Policy()]
		if !q.Leaf {
			// Only leaves take the default, and only leaves can be first in, first out.
			r.maxRunning, r.ordering = int(number(q.Value("maxRunningApps"), math.MaxInt32)), max(r.ordering, byMemory)
		}
		return r
	}
	r.stopped = q.Stopped()
	r.defaultLabel, r.listed = q.DefaultLabel(), q.AccessibleLabels()
	r.maxApps = limits.MaxApplications
	r.maxUserApps = int(float64(r.maxApps) * min(1, r.minUserShare*r.userFactor))
	if strings.EqualFold(q.Value("ordering-policy"), "fair") {
		r.ordering = byMemory
	}
	return r
}

func number(text string, absent float64) float64 {
	if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && value >= 0 {
		return min(value, math.MaxFloat32)
	}
	return absent
}

func (c *Cluster) allot(part *queuePart, q *queues.Queue, p *partition) {
	labels := q.AccessibleLabels()
	part.accessible = p.index == 0 || slices.Contains(labels, "*") || slices.Contains(labels, p.name)
	part.capacity, part.masterShare = q.Guarantee(p.name), q.Limits(p.name).AMFraction
	part.minimum = p.total.scaled(q.Minimum())
	// Hadoop rounds down, and the margin keeps a third of three from becoming nothing.
	const margin = 1e-6
	for r, name := range c.names {
		part.guaranteed[r] = int64(float64(p.total[r])*q.GuaranteeOf(p.name, name) + margin)
		part.ceiling[r] = int64(float64(p.total[r])*q.CeilingOf(p.name, name) + margin)
	}
}

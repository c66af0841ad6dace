package queues

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

const (
	// PropChildResources is the maximum that a Fair Scheduler parent gives the queues created under it.
	PropChildResources = "maxChildResources"
	// KeyMatchesDeclared is "true" if a placement rule of the allocation file accepts only declared queues.
	KeyMatchesDeclared = "placementMatchesDeclared"
)

func (t *Tree) readFair() error {
	for _, key := range slices.Sorted(maps.Keys(t.settings)) {
		path := ParentPath(key)
		if err := CheckFairValue(strings.TrimPrefix(key[len(path):], "."), t.settings[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		if strings.HasPrefix(key, RootPath+".") {
			if _, err := t.declareFair(path); err != nil {
				return err
			}
		}
	}
	if _, err := t.declareFair(RootPath); err != nil {
		return err
	}
	for _, q := range t.all {
		if err := cmp.Or(q.checkFair(), q.readFair()); err != nil {
			return err
		}
	}
	t.dropUncreatable(t.Root)
	return t.addLive((*Queue).readFair)
}

// dropUncreatable leaves out the queues whose policy Hadoop only logs an error about, unless they run.
func (t *Tree) dropUncreatable(parent *Queue) {
	parent.Children = slices.DeleteFunc(parent.Children, func(q *Queue) bool {
		var why string
		if q.Policy() == "fifo" && !q.Leaf {
			why = "a parent cannot use the fifo policy"
		} else if q.Policy() == "drf" && parent.Policy() == "fair" {
			why = "it uses the drf policy under a parent that uses fair"
		}
		if why == "" || slices.ContainsFunc(t.cluster.Live, func(live yarnclient.Queue) bool { return live.Path == q.Path }) {
			t.dropUncreatable(q)
			return false
		}
		t.ignored = append(t.ignored, "the Fair Scheduler does not create "+q.Path+", because "+why)
		for _, lost := range q.appendSubtree(nil) {
			delete(t.byPath, lost.Path)
		}
		return true
	})
}

// Policy is how the Fair Scheduler orders what is in the queue: fair, drf, fifo or a class name.
func (q *Queue) Policy() string {
	policy := cmp.Or(q.Value("schedulingPolicy"), q.tree.settings["defaultQueueSchedulingPolicy"], "fair")
	if strings.Contains(policy, "DominantResourceFairness") {
		return "drf"
	}
	return strings.ToLower(policy)
}

func (t *Tree) declareFair(path string) (q *Queue, err error) {
	if q = t.Get(path); q != nil {
		return q, nil
	}
	var parent *Queue
	if path != RootPath {
		if parent, err = t.declareFair(ParentPath(path)); err != nil {
			return nil, err
		}
	}
	if q, err = t.add(parent, path); err == nil {
		q.Leaf = parent != nil && q.Value(PropType) != "parent"
	}
	return q, err
}

func (q *Queue) checkFair() error {
	if len(q.Children) == 0 && q.Value(PropType) != "parent" {
		return nil
	}
	for _, property := range []string{PropAMShare, "reservation"} {
		if q.Value(property) != "" {
			return q.faultf("a parent queue cannot have <%s>", property)
		}
	}
	return nil
}

func (q *Queue) readFair() (err error) {
	weight := q.number(1, q.Value(PropWeight))
	if math.IsNaN(weight) {
		weight = 0
	}
	a := q.partitions[""]
	a.capacity = uniform(min(max(weight, 0), math.MaxFloat32), Weight)
	if q.Parent == nil {
		return nil
	}
	if q.Parent.Value("reservation") != "" {
		q.fixed = "the reservation system sets its weight"
	}
	if q.Dynamic && q.tree.settings[KeyMatchesDeclared] != "" {
		q.fixed = "giving it a weight would declare it, and a placement rule that creates no queues could then match it"
	}
	if text := cmp.Or(q.Value(PropMaxResources), q.inheritedMaximum(), q.tree.settings["queueMaxResourcesDefault"]); text != "" {
		if a.maximum, err = parseFairResources(text); err != nil {
			return err
		}
	}
	// Hadoop parses a minimum in percent, and then has no use for it.
	if text := q.Value(PropMinResources); text != "" && !strings.Contains(text, "%") {
		q.minimum, err = parseFairResources(text)
	}
	return err
}

// inheritedMaximum is the cap that a Fair Scheduler queue has only as long as it is undeclared.
func (q *Queue) inheritedMaximum() string {
	if !q.Dynamic {
		return ""
	}
	return cmp.Or(q.Parent.Value(PropChildResources), q.Parent.inheritedMaximum())
}

// SharesMemoryOnly reports whether the queue compares its children, or its applications, by memory alone.
func (q *Queue) SharesMemoryOnly() bool {
	if q.tree.Scheduler == Capacity {
		return q.tree.memoryOnly
	}
	return q.Policy() != "drf"
}

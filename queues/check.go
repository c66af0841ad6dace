package queues

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

// percentSlack is how far from 100 Hadoop lets sibling percentages add up.
const percentSlack = 0.05

// check applies the Capacity Scheduler's rules to one declared queue and its children.
func (q *Queue) check() error {
	if q.Parent == nil && q.Leaf {
		return q.faultf("%s%s.%s names no queue", CapacityPrefix, RootPath, PropQueues)
	}
	if !q.Leaf && isTrue(q.Value("reservable")) {
		return q.faultf("only a leaf can be reservable")
	}
	return cmp.Or(q.checkState(), q.checkLabels(), q.checkLimits(), q.checkMaximums(), q.checkChildren())
}

// Stopped reports whether the settings stop the queue, or one above it, from taking applications.
func (q *Queue) Stopped() bool {
	return q.state() == "STOPPED" || q.Parent != nil && q.Parent.Stopped()
}

func (q *Queue) state() string {
	if own := q.Value("state"); own != "" {
		return strings.ToUpper(own)
	}
	if q.Parent == nil {
		return "RUNNING"
	}
	return q.Parent.state()
}

func (q *Queue) checkState() error {
	state := q.state()
	if state != "RUNNING" && state != "STOPPED" {
		return q.faultf("state is %q, not RUNNING or STOPPED", q.Value("state"))
	}
	// A running scheduler lets a parent be stopped over such a child; a starting one does not.
	if state == "RUNNING" && q.Parent != nil && q.Parent.state() == "STOPPED" && len(q.tree.cluster.Live) == 0 {
		return q.faultf("it is RUNNING under a STOPPED parent")
	}
	return nil
}

func (q *Queue) mayUse(labels []string) bool {
	return slices.Contains(q.accessible, anyLabel) || containsAll(q.accessible, labels)
}

func (q *Queue) checkLabels() error {
	if q.Parent != nil && !q.Parent.mayUse(q.accessible) {
		return q.faultf("%s is %q, but its parent may use only %q", PropLabels,
			strings.Join(q.accessible, ","), strings.Join(q.Parent.accessible, ","))
	}
	if q.Leaf && !q.mayUse(splitList(strings.ReplaceAll(q.defaultLabel, "&&", ","))) {
		return q.faultf("its default label %q is not among its %s", q.defaultLabel, PropLabels)
	}
	return nil
}

func (q *Queue) checkLimits() error {
	numbers := []string{PropAMPercent}
	if q.Leaf {
		numbers = append(numbers, PropUserFactor, PropUserPercent)
		if _, err := parseInt(q.Value(PropMaxApps)); err != nil && !errors.Is(err, errBlank) {
			return q.faultf("%s: %v", PropMaxApps, err)
		}
	}
	for _, property := range numbers {
		if _, err := parseFloat(q.Value(property)); err != nil && !errors.Is(err, errBlank) {
			return q.faultf("%s: %v", property, err)
		}
	}
	return nil
}

// absoluteMaximum is the queue's own maximum in resources or, for a queue in absolute mode, its parent's.
func (q *Queue) absoluteMaximum(partition string) amount {
	a := q.in(partition)
	switch {
	case a.maximum.isResources():
		return a.maximum
	case q.Parent != nil && a.capacity.isResources():
		return q.Parent.absoluteMaximum(partition)
	}
	return amount{}
}

func (a amount) isResources() bool {
	return a.mode() == Absolute && a.of(yarnclient.Memory).value > 0
}

func (q *Queue) checkMaximums() error {
	if q.Parent == nil {
		return nil
	}
	t := q.tree
	for _, p := range q.Partitions() {
		a, limit := q.in(p), q.absoluteMaximum(p)
		if above := q.Parent.absoluteMaximum(p); exceeds(a.maximum, above, t.memoryOnly) {
			return q.faultf("%s %v is above its parent's %v", InPartition(p, PropMaxCapacity), a.maximum, above)
		}
		if a.capacity.mode() == Percent && a.maximum.mode() == Percent && t.before34 && a.capacity.all.value > a.maximum.all.value {
			return q.faultf("%s %v is above its maximum %v", InPartition(p, PropCapacity), a.capacity, a.maximum)
		}
		if exceeds(a.capacity, limit, t.memoryOnly) {
			return q.faultf("%s %v is above its maximum %v", InPartition(p, PropCapacity), a.capacity, limit)
		}
		if t.legacy && (a.capacity.mode() == Absolute) != (q.in("").capacity.mode() == Absolute) {
			return q.faultf("it has absolute resources in some partitions but not in others (see label %q)", p)
		}
	}
	return nil
}

// exceeds compares resources as a starting scheduler does: larger in some resource and smaller in none.
func exceeds(a, limit amount, memoryOnly bool) bool {
	if !a.isResources() || !limit.isResources() {
		return false
	}
	memory := a.of(yarnclient.Memory).value - limit.of(yarnclient.Memory).value
	if memoryOnly {
		return memory > 0
	}
	cores := a.of(yarnclient.VCores).value - limit.of(yarnclient.VCores).value
	return min(memory, cores) >= 0 && max(memory, cores) > 0
}

// modesOf lists the modes in which queues hold something in the partitions of q.
func (q *Queue) modesOf(queues ...*Queue) []Mode {
	var modes []Mode
	for _, other := range queues {
		for p, a := range other.partitions {
			mode := a.capacity.mode()
			holds := mode == Weight || a.capacity.of(yarnclient.Memory).value > 0
			if holds && q.partitions[p] != nil && !slices.Contains(modes, mode) {
				modes = append(modes, mode)
			}
		}
	}
	slices.Sort(modes)
	return modes
}

func (q *Queue) checkChildren() error {
	if len(q.Children) == 0 || !q.tree.legacy {
		return nil
	}
	modes, own := q.modesOf(q.Children...), q.modesOf(q)
	isAbsolute := slices.Contains(modes, Absolute)
	// Hadoop overlooks percentages that come before the last sibling in absolute mode.
	last := q.Children[len(q.Children)-1].in("").capacity
	if isAbsolute && len(modes) == 2 && modes[1] == Percent && (q.tree.before34 || last.isResources()) {
		modes = modes[:1]
	}
	if len(modes) > 1 {
		return q.faultf("its children mix %s and %s capacities, which needs legacy-queue-mode.enabled=false", modes[0], modes[1])
	}
	if q.Parent != nil && isAbsolute != slices.Contains(own, Absolute) {
		return q.faultf("it and its children must all use absolute resources, or none of them")
	}
	for _, p := range q.Partitions() {
		var err error
		if isAbsolute {
			err = q.checkFit(p)
		} else if !slices.Contains(modes, Weight) {
			err = q.checkSum(p, !slices.Contains(own, Weight))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) capacitiesOfChildren(partition string) []amount {
	amounts := make([]amount, len(q.Children))
	for i, child := range q.Children {
		amounts[i] = child.in(partition).capacity
	}
	return amounts
}

// total adds up the absolute terms of some amounts.
func total(amounts []amount) amount {
	all := amount{by: map[string]term{}}
	for _, a := range amounts {
		for name, t := range a.by {
			if t.unit == Absolute {
				all.by[name] = term{all.by[name].value + t.value, Absolute}
			}
		}
	}
	return all
}

func (q *Queue) checkFit(partition string) error {
	children, own := total(q.capacitiesOfChildren(partition)), q.in(partition).capacity
	if exceeds(children, own, q.tree.memoryOnly) {
		return q.faultf("its children's %s adds up to %v, above its own %v", InPartition(partition, PropCapacity), children, own)
	}
	return nil
}

func (q *Queue) checkSum(partition string, isPercent bool) error {
	var children float32 // Hadoop's precision decides at the edge of the slack.
	var hint string
	for _, child := range q.Children {
		children += float32(1+child.repeats) * float32(child.in(partition).capacity.all.value) / 100
		if text := child.Value(InPartition(partition, PropCapacity)); strings.Contains(text, "[") {
			hint = fmt.Sprintf(" (%q counts as 0: a vector needs legacy-queue-mode.enabled=false, and resources no space around them)", text)
		}
	}
	own := q.in(partition).capacity.all.value
	whole := math.Abs(float64(1-children)) <= float64(float32(percentSlack/100))
	strict := isPercent && (q.tree.before34 || !isTrue(q.Value("allow-zero-capacity-sum")))
	switch property := InPartition(partition, PropCapacity); {
	case !whole && (children > percentSlack/100 || strict && own > percentSlack):
		return q.faultf("its children's %s adds up to %s, not 100%s", property, formatNumber(roundTo(float64(children)*100, 3)), hint)
	case whole && strict && own <= 0 && (q.Parent != nil || partition != ""):
		return q.faultf("its %s is 0, so its children's must be 0 too", property)
	}
	return nil
}

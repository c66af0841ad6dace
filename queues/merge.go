package queues

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Merge returns the operator's settings, as a three-way merge of the values from before fairlead, those that it
// wrote and the live ones. A property that still has fairlead's value returns to its own, and an edited one stays.
// Where that conflicts under the rules of the Hadoop version, the settings are those that the conflict proposes.
func Merge(scheduler Scheduler, live Settings, version string) (Settings, *ConflictError, error) {
	u, err := undo(scheduler, live, Cluster{Version: version})
	if err != nil {
		return nil, nil, err
	}
	return u.original, u.conflict, nil
}

// Original is Merge for a caller that only reads.
func Original(scheduler Scheduler, live Settings) (Settings, error) {
	settings, _, err := Merge(scheduler, live, "")
	return settings, err
}

// Steered returns fairlead's values that still stand: those in which the live settings differ from Original.
func Steered(live Settings) Overlay {
	scheduler, o := Fair, Overlay{}
	if live[RootPath+"."+PropQueues] != "" || live[RootPath+"."+flexibleEnabled] != "" {
		scheduler = Capacity
	}
	if u, err := undo(scheduler, live, Cluster{}); err == nil {
		for _, c := range u.changes() {
			o.Set(c.Queue, c.Property, c.Old)
		}
	}
	return o
}

// undoing takes fairlead's values out of the live settings.
type undoing struct {
	live, original Settings
	marks          map[string]mark
	restored       Overlay
	conflict       *ConflictError
}

func undo(scheduler Scheduler, live Settings, rules Cluster) (*undoing, error) {
	marks, err := readMarks(live)
	if err != nil {
		return nil, err
	}
	u := &undoing{live: live, original: live.With(nil), marks: marks, restored: Overlay{}}
	for queue, m := range marks {
		delete(u.original, queue+"."+PropMark)
		for property, e := range m.entries {
			if u.stands(queue, property) && e.was != e.wrote {
				u.restore(queue, property, e.was)
			}
		}
	}
	if scheduler == Capacity {
		u.dropPools()
		if len(marks) > 0 {
			u.mergeSums(RootPath, 0)
			u.checkValid(rules)
		}
	}
	return u, nil
}

// stands reports whether a property still has the value that fairlead gave it.
func (u *undoing) stands(queue, property string) bool {
	e, marked := u.marks[queue].entries[property]
	live := u.live[queue+"."+property]
	if strings.HasPrefix(e.wrote, limitSign) {
		return trim(live) == e.wrote
	}
	return marked && SameValue(live, e.wrote)
}

func (u *undoing) restore(queue, property, value string) {
	u.original.set(queue+"."+property, value)
	u.restored.Set(queue, property, value)
}

func (u *undoing) changes() []Change { return u.restored.changesFrom(u.live) }

// dropPools removes every mention of fairlead's labels, even one that somebody edited or copied to a new
// queue: the labels go away on release, and a queue that still pointed at one would hang.
func (u *undoing) dropPools() {
	for key, value := range u.original {
		if at := strings.Index(key, "."+PropLabels+"."+PoolPrefix); at > 0 {
			u.restore(key[:at], key[at+1:], "")
		} else if queue, ok := strings.CutSuffix(key, "."+PropDefaultLabel); ok && IsPool(value) {
			u.restore(queue, PropDefaultLabel, u.marks[queue].entries[PropDefaultLabel].was)
		} else if queue, ok := strings.CutSuffix(key, "."+PropLabels); ok && slices.ContainsFunc(splitList(value), IsPool) {
			// A blank list means no labels, where an absent one would inherit the parent's.
			u.restore(queue, PropLabels, cmp.Or(strings.Join(slices.DeleteFunc(splitList(value), IsPool), ","), " "))
		}
	}
}

// mergeSums makes each set of sibling percentages add up after an edit, from the top down.
func (u *undoing) mergeSums(parent string, depth int) {
	if depth >= MaxDepth {
		return
	}
	children := childPaths(u.original, parent)
	properties := map[string]bool{}
	for _, child := range children {
		for property := range u.marks[child].entries {
			if maximumOf(property) != "" && !strings.HasPrefix(property, PropLabels+"."+PoolPrefix) {
				properties[property] = true
			}
		}
	}
	for _, property := range slices.Sorted(maps.Keys(properties)) {
		u.mergePercents(children, property)
	}
	for _, child := range slices.Compact(slices.Sorted(slices.Values(children))) {
		u.mergeSums(child, depth+1)
	}
}

// percentOf is a capacity's percentage: 0 if it is absent, and NaN if it is in another mode.
func percentOf(text string) float64 {
	if a, err := parseAmount(text); err == nil && (a.mode() == Percent || a.mode() == "") {
		return a.all.value
	}
	return math.NaN()
}

// mergePercents handles an edit that was made against fairlead's values, and so does not add up with the restored
// ones. If one sibling was edited, the remainder is the only value that it can have. Between several, the
// operator must decide.
func (u *undoing) mergePercents(siblings []string, property string) {
	// An edit back to the original value counts towards a conflict, but only the other edits are adjustable.
	var edited, adjustable []string
	var ratios []float64
	var liveSum, mergedSum float64
	for _, queue := range siblings {
		merged := percentOf(u.original.get(queue + "." + property))
		liveSum, mergedSum = liveSum+percentOf(u.live.get(queue+"."+property)), mergedSum+merged
		if e, marked := u.marks[queue].entries[property]; marked && !u.stands(queue, property) {
			edited = append(edited, queue)
			if merged != percentOf(u.original.expand(e.was)) {
				adjustable, ratios = append(adjustable, queue), append(ratios, merged)
			}
		}
	}
	isWhole := func(percent float64) bool { return math.Abs(percent-100) <= percentSlack }
	remainder := 100 - mergedSum + sum(ratios)
	if !isWhole(liveSum) || isWhole(mergedSum) || !(remainder > 0) || !(sum(ratios) > 0) {
		return // checkValid reports a sum that Hadoop would refuse.
	}
	if len(edited) > 1 {
		u.reportConflict(fmt.Sprintf("%s was edited on %s, and with the other queues' own values the children of %s add up to %s, not 100",
			property, strings.Join(edited, " and "), ParentPath(edited[0]), formatNumber(roundTo(mergedSum, 3))))
	}
	for i, queue := range adjustable {
		value := formatNumber(roundTo(remainder*ratios[i]/sum(ratios), 4))
		if len(edited) > 1 {
			u.propose(queue, property, value)
		} else {
			u.restore(queue, property, value)
		}
	}
}

package queues

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

// ConflictError means that the operator's edits and the values from before fairlead make no valid configuration together.
type ConflictError struct {
	Reason string
	// Proposal holds values, by key, that would resolve the conflict.
	Proposal map[string]string
}

var shellSafePattern = regexp.MustCompile(`^[\w.=+-]*$`)

func (c *ConflictError) Error() string {
	var command strings.Builder
	for _, key := range slices.Sorted(maps.Keys(c.Proposal)) {
		argument := key + "=" + c.Proposal[key]
		if !shellSafePattern.MatchString(argument) {
			argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
		command.WriteString(" --set " + argument)
	}
	return fmt.Sprintf("an edit conflicts with the values that fairlead has to restore: %s. "+
		"Give the values that should hold, for example: fairlead release%s", c.Reason, &command)
}

// Resolve returns the changes of marks after which the given values, by key, are the operator's own.
func Resolve(live Settings, values map[string]string) ([]Change, error) {
	marks, err := readMarks(live)
	if err != nil {
		return nil, err
	}
	updated := Overlay{}
	for key, value := range values {
		queue := ParentPath(key)
		if at := strings.Index(key, "."+PropLabels+"."); at > 0 {
			queue = key[:at]
		}
		m, property := marks[queue], strings.TrimPrefix(key, queue+".")
		_, marked := m.entries[property]
		switch {
		case !marked && SameValue(live[key], value):
			continue
		case !strings.HasPrefix(key, RootPath+".") || IsMark(property) || !marked && live[key] == "":
			return nil, fmt.Errorf("the scheduler has no queue setting %q; give a full key such as root.etl.capacity", key)
		case m.entries == nil:
			m.entries = map[string]entry{}
		}
		m.entries[property] = entry{was: value, wrote: live[key]}
		marks[queue] = m
		updated.Set(queue, PropMark, m.String())
	}
	return updated.changesFrom(live), nil
}

// reportConflict keeps the first reason.
func (u *undoing) reportConflict(reason string) {
	u.conflict = cmp.Or(u.conflict, &ConflictError{Reason: reason, Proposal: map[string]string{}})
}

func (u *undoing) propose(queue, property, value string) {
	if key := queue + "." + property; u.original[key] != value {
		u.conflict.Proposal[key] = value
		u.restore(queue, property, value)
	}
}

// checkValid reports a conflict if Hadoop accepts the live settings and would refuse the merged ones.
func (u *undoing) checkValid(rules Cluster) {
	if _, err := NewTree(Capacity, u.original, rules); err == nil {
		return
	}
	if _, err := NewTree(Capacity, u.live, rules); err != nil {
		// A running scheduler is spared some rules of start-up.
		rules.Live = []yarnclient.Queue{{Path: RootPath}}
		if _, err := NewTree(Capacity, u.live, rules); err != nil {
			return
		}
	}
	_, err := NewTree(Capacity, u.original, rules)
	tries := map[string]int{}
	for fault := (*Error)(nil); errors.As(err, &fault) && tries[fault.Queue] <= 2*MaxDepth; {
		u.reportConflict(fault.Error())
		if !u.proposeMaximum(fault.Queue) {
			u.proposeLiveValues(fault.Queue, tries[fault.Queue])
			tries[fault.Queue]++
		}
		_, err = NewTree(Capacity, u.original, rules)
	}
}

// proposeMaximum raises the queue's maximum capacity to its capacity, and reports whether it was below that.
func (u *undoing) proposeMaximum(queue string) bool {
	capacity, maximum := u.original.of(queue, PropCapacity), u.original.of(queue, PropMaxCapacity)
	isBelow := maximum != "" && percentOf(maximum) >= 0 && percentOf(maximum) < percentOf(capacity)
	if isBelow {
		u.propose(queue, PropMaxCapacity, trim(capacity))
	}
	return isBelow
}

// proposeLiveValues keeps the live capacities of the queue's children; with more reach, of all below it or an ancestor.
func (u *undoing) proposeLiveValues(queue string, reach int) {
	for range reach - 1 {
		queue = cmp.Or(ParentPath(queue), RootPath)
	}
	for _, other := range slices.Sorted(maps.Keys(u.restored)) {
		if ParentPath(other) != queue && (reach == 0 || !strings.HasPrefix(other, queue+".")) {
			continue
		}
		for property := range u.restored[other] {
			if strings.HasSuffix(property, PropCapacity) && !strings.Contains(property, PoolPrefix) {
				u.propose(other, property, u.live[other+"."+property])
			}
		}
	}
}

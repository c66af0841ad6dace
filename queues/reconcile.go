package queues

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Reconcile lists the fewest changes that turn the live settings into the operator's, with an overlay and
// its marks on top. An empty overlay releases everything. An empty owner keeps the present one.
// The error is a *ConflictError if the operator has to decide what those settings are.
func Reconcile(scheduler Scheduler, live Settings, o Overlay, owner string) ([]Change, error) {
	u, err := undo(scheduler, live, Cluster{})
	if err != nil {
		return nil, err
	}
	if u.conflict != nil {
		return nil, u.conflict
	}
	want := Overlay{}
	for _, c := range u.changes() {
		want.Set(c.Queue, c.Property, c.New)
	}
	for queue := range u.marks {
		want.Set(queue, PropMark, "")
	}
	marks := map[string]mark{}
	for queue, values := range o {
		if _, ok := values[PropMark]; ok {
			return nil, fmt.Errorf("an overlay cannot set %s.%s", queue, PropMark)
		}
		if m := u.steer(queue, values, want); len(m.entries) > 0 {
			marks[queue] = m
		}
	}
	if len(marks) > 0 {
		marks[RootPath] = mark{owner: cmp.Or(owner, Owner(live)), entries: marks[RootPath].entries}
	}
	for queue, m := range marks {
		want.Set(queue, PropMark, m.String())
	}
	return want.changesFrom(live), nil
}

// steer adds one queue's values to what is wanted, and returns the mark that records them.
func (u *undoing) steer(queue string, values map[string]string, want Overlay) mark {
	m := mark{entries: map[string]entry{}}
	for property, value := range values {
		key := queue + "." + property
		was := u.original[key]
		if SameValue(u.original.expand(was), value) {
			continue
		}
		if earlier := u.marks[queue].entries[property].wrote; SameValue(earlier, value) {
			value = earlier
		}
		m.entries[property] = entry{was, value}
		if SameValue(u.live[key], value) && !strings.HasPrefix(value, limitSign) {
			value = u.live[key]
		}
		want.Set(queue, property, value)
	}
	return m
}

// maximumOf names the maximum-capacity that bounds a capacity property. It is empty for other properties.
func maximumOf(property string) string {
	if property == PropCapacity || strings.HasSuffix(property, "."+PropCapacity) {
		return strings.TrimSuffix(property, PropCapacity) + PropMaxCapacity
	}
	return ""
}

func (o Overlay) changesFrom(live Settings) []Change {
	var changes []Change
	for queue, values := range o {
		for property, value := range values {
			if old := live[queue+"."+property]; old != value {
				changes = append(changes, Change{Queue: queue, Property: property, Old: old, New: value})
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Queue, b.Queue), strings.Compare(a.Property, b.Property))
	})
	return changes
}

// Invert returns the changes that take some changes back.
func Invert(changes []Change) []Change {
	inverse := slices.Clone(changes)
	for i, c := range inverse {
		inverse[i].Old, inverse[i].New = c.New, c.Old
	}
	return inverse
}

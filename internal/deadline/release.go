package deadline

import (
	"slices"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
)

// Release plans the way back to how each application was submitted. One that has started in another queue stays
// there, since moving it would move its containers too.
func Release(snap *snapshot.Snapshot, memory Memory) []change.Step {
	memory = memory.observe(snap)
	var transfers []change.Transfer
	for i := 0; i < len(snap.Apps) && len(memory.Apps) > 0; i++ {
		app := &snap.Apps[i]
		if r := memory.Apps[app.ID]; app.Waiting && app.Queue == r.Away {
			transfers = append(transfers, change.Transfer{App: app.ID, User: app.User, From: r.Away, To: r.Home})
		}
	}
	return append(memory.restorePriorities(snap, func(string) bool { return true }), moveBack(transfers)...)
}

// Undo plans to take back the steps of one change, for the applications that are still as it left them.
func Undo(snap *snapshot.Snapshot, memory Memory, made []change.Step) []change.Step {
	prioritised, moves := map[string]bool{}, map[string]change.Transfer{}
	for _, step := range made {
		for _, p := range step.Priorities {
			prioritised[p.App] = true
		}
		for _, t := range step.Transfers {
			moves[t.App] = t
		}
	}
	var transfers []change.Transfer
	for i := range snap.Apps {
		app := &snap.Apps[i]
		if t := moves[app.ID]; app.Waiting && app.Queue == t.To {
			transfers = append(transfers, change.Transfer{App: app.ID, User: app.User, From: t.To, To: t.From})
		}
	}
	return append(memory.observe(snap).restorePriorities(snap, func(id string) bool { return prioritised[id] }), moveBack(transfers)...)
}

func moveBack(transfers []change.Transfer) []change.Step {
	return nonEmpty(change.Step{Reason: "Return waiting applications to their own queues.", Transfers: transfers})
}

// restorePriorities takes back the priorities that an earlier version of fairlead set, for the selected ids.
//
// CapacityScheduler.updateApplicationPriority compares a new priority with the submitted one, and on a match changes
// only what it reports. The priority in force therefore goes to one below the submitted one where an older
// application must go first, and otherwise to one above. Under preemption it is neither raised nor taken below the
// submitted one, since either could kill containers.
func (m Memory) restorePriorities(snap *snapshot.Snapshot, selected func(id string) bool) []change.Step {
	type level struct {
		queue    string
		priority int
	}
	var nearest, reported []change.Priority
	hasOlder := map[level]bool{}
	for i := 0; i < len(snap.Apps) && len(m.Apps) > 0; i++ {
		app := &snap.Apps[i]
		r, known := m.Apps[app.ID]
		if !known || r.Foreign || app.Priority == r.Original {
			hasOlder[level{app.Queue, app.Priority}] = true
			continue
		}
		if !selected(app.ID) {
			continue
		}
		effective := r.Original + 1
		switch exceedsMaximum := effective > snap.Site.MaxPriority; {
		case snap.Site.Preemption && (effective > app.Priority || exceedsMaximum):
			effective = app.Priority
		case !snap.Site.Preemption && (hasOlder[level{app.Queue, r.Original}] || exceedsMaximum):
			effective = r.Original - 1
		}
		if app.Priority != effective {
			nearest = append(nearest, change.Priority{App: app.ID, From: app.Priority, To: effective})
		}
		reported = append(reported, change.Priority{App: app.ID, From: effective, To: r.Original})
	}
	return nonEmpty(
		change.Step{Reason: "Take back priorities that an earlier fairlead set, to the nearest value that the scheduler acts on.", Priorities: nearest},
		change.Step{Reason: "Have the applications report their submitted priorities. " +
			"The restore is inexact: the scheduler ignores this step, and keeps the previous priority until the application ends.", Priorities: reported},
	)
}

func nonEmpty(steps ...change.Step) []change.Step {
	if steps = slices.DeleteFunc(steps, func(s change.Step) bool { return !s.OnApps() }); len(steps) == 0 {
		return nil
	}
	return steps
}

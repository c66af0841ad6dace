// Package deadline turns the tags of live applications into an order for the plug-in, and into moves. Like the
// planner that calls it, it is a pure function of a snapshot, options and a memory.
//
// It raises no priority: the Capacity Scheduler cannot return one to its submitted value, and one that outlives the
// daemon starves other applications. Hints expire, and the plug-in bounds each refusal.
package deadline

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// maxTransfers bounds a cycle's moves: each takes the scheduler's lock and goes to the state store.
const maxTransfers = 10

// Options is the operator's wish. The zero value lets everyone's deadline tags count.
type Options struct {
	Off bool
	// Users limits whose tags count. Empty means everyone's.
	Users []string
	// Groups lists the members of groups that priority ACLs name, which the ResourceManager does not reveal.
	Groups    map[string][]string
	Workflows []*workflow.Workflow
}

// Cycle is what the planner knows of this cycle.
type Cycle struct {
	Snapshot *snapshot.Snapshot
	Tree     *queues.Tree
	Interval time.Duration
}

// Result is the applications' part of a plan.
type Result struct {
	Steps []change.Step
	// Order is the value of hints.Hints.Applications.
	Order []string
	// Apps lists the tagged applications, those in most trouble first.
	Apps  []Status
	Notes []string
}

type planning struct {
	Cycle
	Options
	memory   Memory
	analyses map[*workflow.Workflow]workflow.Analysis
	notes    []string
}

// entry is a live application in a queue that has tagged ones.
type entry struct {
	*yarnclient.App
	// order is its index by submission.
	order int
	// claim is nil for an application without tags that count.
	*claim
	// note says what keeps its tags from having their full effect.
	note string
}

// Make plans one cycle. It does not modify the memory that it is given.
func Make(cycle Cycle, opts Options, memory Memory) (Result, Memory) {
	p := &planning{Cycle: cycle, Options: opts, analyses: map[*workflow.Workflow]workflow.Analysis{}}
	p.memory = memory.observe(cycle.Snapshot)
	p.memory.History = Learn(memory.History, cycle.Snapshot.Finished, opts)

	byQueue := p.entries()
	var tagged, ordered []*entry
	for _, path := range slices.Sorted(maps.Keys(byQueue)) {
		ordered = append(ordered, p.selectOrdered(path, byQueue[path])...)
		for _, e := range byQueue[path] {
			if e.Tagged != nil {
				tagged = append(tagged, e)
			}
		}
	}
	steps := p.memory.restorePriorities(cycle.Snapshot, p.mayTry)
	if opts.Off {
		return Result{Steps: steps}, p.memory
	}
	moves := nonEmpty(change.Step{Reason: "Move waiting applications to the queue where they finish first.", Transfers: p.transfers(tagged)})
	result := Result{Steps: append(steps, moves...), Order: p.rankIDs(ordered), Apps: p.statuses(tagged)}
	result.Notes = p.notes
	return result, p.memory
}

// entries lists, in order of submission, the applications of each queue that has a tagged one.
func (p *planning) entries() map[string][]*entry {
	apps, byQueue := p.Snapshot.Apps, map[string][]*entry{}
	for i := range apps {
		if apps[i].Tagged != nil && p.Tree.Get(apps[i].Queue) != nil {
			byQueue[apps[i].Queue] = nil
		}
	}
	for i := 0; i < len(apps) && len(byQueue) > 0; i++ {
		if list, wanted := byQueue[apps[i].Queue]; wanted {
			byQueue[apps[i].Queue] = append(list, p.entry(&apps[i], i))
		}
	}
	return byQueue
}

func (p *planning) entry(app *yarnclient.App, order int) *entry {
	e := &entry{App: app, order: order}
	if app.Tagged == nil {
		return e
	}
	var err error
	if e.claim, err = p.claimOf(app); err != nil {
		e.note = err.Error()
	} else if refusal := p.memory.Apps[app.ID].Refusal; refusal != "" {
		e.note = "the last change was refused: " + refusal
	}
	return e
}

func (p *planning) mayTry(id string) bool { return !p.Snapshot.Time.Before(p.memory.Apps[id].RetryAt) }

func (p *planning) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (e *entry) pending() bool { return e.Waiting || len(e.Requests) > 0 }

// working reports whether the application holds more than its master.
func (e *entry) working() bool { return e.Containers > 1 || e.Unmanaged && e.Containers > 0 }

package deadline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/workflow"
	"fairlead/queues"
)

const maxParallelApps = "max-parallel-apps"

// transfers lets waiting jobs, in order of rank, each take the queue where it finishes first. A job moves once.
func (p *planning) transfers(tagged []*entry) []change.Transfer {
	var waiting []*entry
	var paths []string
	for _, e := range tagged {
		// Every application waits a moment for its master.
		if e.claim != nil && e.flow != nil && e.Waiting && p.Snapshot.Time.Sub(e.Started) >= p.Interval &&
			!p.memory.Apps[e.ID].Moved && p.mayTry(e.ID) && len(e.flow.Jobs[e.job].Options) > 1 {
			waiting = append(waiting, e)
			for _, option := range e.flow.Jobs[e.job].Options {
				paths = append(paths, option.Queue)
			}
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	slices.Sort(paths)
	slices.SortFunc(waiting, compareClaims)
	tables := workflow.NewTimetables(workflow.Survey(p.Snapshot, p.Tree, slices.Compact(paths)))
	var transfers []change.Transfer
	for _, e := range waiting {
		if transfer, worthIt := p.place(e, tables); worthIt {
			if transfers = append(transfers, transfer); len(transfers) == maxTransfers {
				break
			}
		}
	}
	return transfers
}

// place books the job in another queue, if it can start there now and would finish clearly sooner.
func (p *planning) place(e *entry, tables workflow.Timetables) (change.Transfer, bool) {
	estimate := p.memory.History.Estimator(e.flow)
	choose := func(keep func(queue string) bool) (workflow.Slot, bool) {
		job := e.flow.Jobs[e.job]
		job.Options = slices.DeleteFunc(slices.Clone(job.Options), func(o workflow.Option) bool { return !keep(o.Queue) })
		return tables.Choose(&job, 0, func(queue string) time.Duration { return estimate(e.job, queue) })
	}
	staying, canStay := choose(func(queue string) bool { return queue == e.Queue })
	best, found := choose(func(queue string) bool {
		return queue != e.Queue && tables[queue] != nil && p.admits(p.Tree.Get(queue), e)
	})
	gain := staying.Finish - best.Finish
	if !found || best.Start > 0 || canStay && gain < 2*p.Interval {
		return change.Transfer{}, false
	}
	tables[best.Queue].Book(best)
	reason := "its queue cannot run it"
	if canStay {
		reason = fmt.Sprintf("%s finishes about %s sooner there", e.key, gain.Round(time.Second))
	}
	return change.Transfer{App: e.ID, User: e.User, From: e.Queue, To: best.Queue, Reason: reason}, true
}

// admits reports whether the application, as it now is, may be moved to a queue.
func (p *planning) admits(q *queues.Queue, e *entry) bool {
	if why := p.findMoveObstacle(q, e); why != "" {
		e.note = fmt.Sprintf("it is not moved to %s: %s", q.Path, why)
		return false
	}
	labels := q.AccessibleLabels()
	reaches := func(label string) bool {
		return label == "" || slices.Contains(labels, label) || slices.Contains(labels, "*")
	}
	return reaches(e.MasterLabel) && (e.Label == nil || reaches(*e.Label))
}

func (p *planning) findMoveObstacle(target *queues.Queue, e *entry) string {
	site := p.Snapshot.Site
	switch {
	case site.Preemption:
		return "preemption is on, so its demand there could get containers killed"
	case !site.QueueACLsDisabled && (e.Priority > getHighestPriority(target, e.User, p.Groups) || !mightSubmit(target, e.User)):
		return "that queue's ACLs do not admit it"
	case p.Snapshot.Scheduler == queues.Capacity && p.hasParallelLimit(e.User, p.Tree.Get(e.Queue), target):
		// CapacityScheduler.moveApplication neither checks this limit nor updates the counts behind it.
		return "a move would bypass " + maxParallelApps + " and corrupt its counts"
	}
	return ""
}

// hasParallelLimit reports whether max-parallel-apps is set for the user, the queues or their ancestors.
func (p *planning) hasParallelLimit(user string, leaves ...*queues.Queue) bool {
	isLimit := func(value string) bool {
		value = strings.TrimSpace(value)
		return value != "" && value != strconv.Itoa(math.MaxInt32)
	}
	settings := p.Snapshot.Settings
	for _, q := range leaves {
		for ; q != nil; q = q.Parent {
			if isLimit(cmp.Or(q.Value(maxParallelApps), settings[maxParallelApps])) {
				return true
			}
		}
	}
	return isLimit(cmp.Or(settings["user."+user+"."+maxParallelApps], settings["user."+maxParallelApps]))
}

package deadline

import (
	"math"
	"slices"

	"fairlead/internal/hints"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Obstacle says why applications cannot be ordered by deadline, as "cause; fix", or is empty. With a nil queue it
// checks only the cluster.
func Obstacle(snap *snapshot.Snapshot, q *queues.Queue) string {
	switch {
	case snap.Scheduler == queues.Fair:
		return "the Fair Scheduler does not call fairlead's plug-in; only the Capacity Scheduler can order applications by deadline"
	case snap.Plugin == nil:
		return "the ResourceManager does not run fairlead's plug-in; install it with the settings from fairlead plugin-config"
	case !snap.Plugin.IsUsable():
		return "the state of fairlead's plug-in is " + string(snap.Plugin.State) + "; fairlead doctor gives the cause"
	case q != nil && slices.ContainsFunc(snap.Queues, func(live yarnclient.Queue) bool { return live.IntraQueuePreemption && live.Path == q.Path }):
		// Preemption follows the scheduler's own order, and would kill the containers that the hints granted.
		return q.Path + " has intra-queue preemption, which would kill containers granted out of order; " +
			"set its intra-queue-preemption.disable_preemption to true"
	}
	return ""
}

// selectOrdered returns those entries of one queue that may go before its other applications.
func (p *planning) selectOrdered(path string, entries []*entry) []*entry {
	claimed, highest := []*entry{}, math.MinInt
	for _, e := range entries {
		if e.claim != nil {
			claimed = append(claimed, e)
		} else if e.pending() {
			highest = max(highest, e.Priority)
		}
	}
	if len(claimed) == 0 {
		return nil
	}
	if why := Obstacle(p.Snapshot, p.Tree.Get(path)); why != "" {
		p.notef("Tags cannot reorder applications: %s.", why)
		return nil
	}
	// Anyone can set a tag, whereas a priority is subject to ACLs.
	return slices.DeleteFunc(claimed, func(e *entry) bool {
		if e.Priority < highest {
			e.note = "an application with a higher priority has pending requests in its queue"
		}
		return e.Priority < highest
	})
}

// rankIDs lists the entries' ids, most urgent first, within the limit of the hints format.
func (p *planning) rankIDs(entries []*entry) []string {
	slices.SortFunc(entries, compareClaims)
	if len(entries) > hints.MaxApplications {
		p.notef("Of %d tagged applications, the %d most urgent are ordered.", len(entries), hints.MaxApplications)
		entries = entries[:hints.MaxApplications]
	}
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

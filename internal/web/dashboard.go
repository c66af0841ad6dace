// Package web serves the read-only dashboard and its JSON API.
//
// Each cycle adds one small sample to a timeline. Everything else is worked out from the daemon's latest decision
// when it is first asked for, and forgotten at the next cycle.
package web

import (
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"fairlead/internal/controller"
	"fairlead/internal/explain"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/planner"
	"fairlead/policy"
)

// journalBytes is how much of the journal's end is shown.
const journalBytes = 4 << 20

// Options describes the daemon that a Dashboard shows.
type Options struct {
	Version string
	// Folder finds the state folder, which has the journal.
	Folder func() (folder.Folder, error)
	Log    hclog.Logger
	// Simulated makes the page say that the cluster is not a real one.
	Simulated bool
}

// Dashboard shows what Watch is told.
type Dashboard struct {
	opts   Options
	latest atomic.Pointer[cycle]
}

// cycle is all that requests read. Its functions do their work once, and only if called.
type cycle struct {
	controller.Status
	number   int
	timeline timeline

	cluster  func() (*explain.Cluster, error)
	nodes    func() nodeMap
	policies func() (*policy.Comparison, error)
	history  func() (journal.History, error)
}

// New returns a Dashboard that has seen no cycle.
func New(opts Options) *Dashboard {
	d := &Dashboard{opts: opts}
	d.latest.Store(&cycle{})
	return d
}

// Watch takes in a cycle. Only one goroutine may call it.
func (d *Dashboard) Watch(status controller.Status) {
	last := d.latest.Load()
	next := &cycle{Status: status, number: last.number + 1, timeline: last.timeline}
	if status.Plan != last.Plan {
		next.timeline = last.timeline.with(status)
	}
	snap, plan := status.Snapshot, status.Plan
	options := func() planner.Options { return status.Config.Options(snap.Time, true) }
	next.cluster = sync.OnceValues(func() (*explain.Cluster, error) { return explain.New(snap, options(), plan) })
	next.nodes = sync.OnceValue(func() nodeMap { return mapNodes(snap) })
	next.policies = sync.OnceValues(func() (*policy.Comparison, error) { return planner.Compare(snap, options(), plan) })
	next.history = sync.OnceValues(d.readJournal)
	d.latest.Store(next)
}

func (d *Dashboard) readJournal() (journal.History, error) {
	dir, err := d.opts.Folder()
	if err != nil {
		return journal.History{}, err
	}
	return journal.Recent(dir, journalBytes)
}

// Package doctor says whether a cluster can be steered, and finds the settings that strand its capacity.
package doctor

import (
	"cmp"
	"slices"

	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Severity says how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	// Blocker keeps fairlead from steering.
	Blocker Severity = "blocker"
	// Warning costs capacity now, or could lose settings or work.
	Warning Severity = "warning"
	// Note is worth knowing and costs nothing now.
	Note Severity = "note"
)

// Finding is the result of one check.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	// Stranded is the capacity that the cause keeps from useful work at this moment.
	Stranded yarnclient.Resources `json:"stranded,omitzero"`
	Fixes    []string             `json:"fixes,omitempty"`
}

// Report is everything that the checks found.
type Report struct {
	CanSteer bool      `json:"can_steer"`
	Cluster  Cluster   `json:"cluster,omitzero"`
	Findings []Finding `json:"findings"`
}

// Cluster describes what was examined.
type Cluster struct {
	Version   string               `json:"version"`
	Scheduler queues.Scheduler     `json:"scheduler"`
	Store     string               `json:"store"`
	Nodes     int                  `json:"nodes"`
	Queues    int                  `json:"queues"`
	Apps      int                  `json:"apps"`
	Capacity  yarnclient.Resources `json:"capacity"`
}

// Unreadable is the report on a cluster that could not be observed.
func Unreadable(cause error) Report {
	return Report{Findings: []Finding{{Check: "connection", Severity: Blocker, Summary: cause.Error()}}}
}

type examination struct {
	*snapshot.Snapshot
	conf map[string]string
	// tree is nil if the settings could not be understood.
	tree *queues.Tree
	// idle is shared by the checks, so that no capacity is counted as stranded twice.
	idle     *idleRoom
	appsIn   map[string][]*yarnclient.App
	findings []Finding
}

// Examine runs every check. conf is the ResourceManager's configuration, or nil where it is not readable.
// The report also takes in the extra findings of checks that need more than those.
func Examine(snap *snapshot.Snapshot, conf map[string]string, extra ...Finding) Report {
	e := &examination{Snapshot: snap, conf: conf, idle: newIdleRoom(snap), appsIn: map[string][]*yarnclient.App{}, findings: append([]Finding{}, extra...)}
	for i := range snap.Apps {
		e.appsIn[snap.Apps[i].Queue] = append(e.appsIn[snap.Apps[i].Queue], &snap.Apps[i])
	}
	for _, check := range []func(){
		e.checkSettings, e.checkNodes, e.checkStore, e.checkSite, e.checkPriorities,
		e.checkOversized, e.checkMasterLimits, e.checkUserLimits, e.checkCalculator,
	} {
		check()
	}
	order := []Severity{Blocker, Warning, Note}
	slices.SortStableFunc(e.findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), cmp.Compare(b.Stranded.MemoryMB, a.Stranded.MemoryMB))
	})
	return Report{
		CanSteer: len(e.findings) == 0 || e.findings[0].Severity != Blocker,
		Cluster:  e.describe(),
		Findings: e.findings,
	}
}

func (e *examination) report(finding Finding) { e.findings = append(e.findings, finding) }

func (e *examination) describe() Cluster {
	cluster := Cluster{Version: e.Info.Version, Scheduler: e.Scheduler, Store: e.Site.Store, Apps: len(e.Apps)}
	for _, node := range e.Nodes {
		if node.State == yarnclient.Running {
			cluster.Nodes++
			cluster.Capacity = cluster.Capacity.Plus(node.Total)
		}
	}
	for _, queue := range e.Queues {
		if queue.Leaf {
			cluster.Queues++
		}
	}
	return cluster
}

package deadline

import (
	"cmp"
	"maps"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
)

// maxDoublings bounds the pause after refusals, which starts at two intervals.
const maxDoublings = 6

// Memory is what one cycle hands to the next. It must be saved, after Intending, before any step is made.
type Memory struct {
	// Apps holds, by id, the live applications that fairlead has set out to change.
	Apps    map[string]record `json:"apps,omitempty"`
	History workflow.History  `json:"history,omitzero"`
}

type record struct {
	// Original is the submitted priority. Only an earlier version of fairlead changed it.
	Original int `json:"original"`
	// Low and High span the priority last seen and those asked for since. Any other is someone else's.
	Low     int  `json:"low"`
	High    int  `json:"high"`
	Foreign bool `json:"foreign,omitempty"`

	// Home is the queue of submission and Away the one asked for. Moved is true once it was seen outside Home.
	Home  string `json:"home,omitempty"`
	Away  string `json:"away,omitempty"`
	Moved bool   `json:"moved,omitempty"`

	Refusal  string    `json:"refusal,omitempty"`
	Refusals int       `json:"refusals,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

func (m Memory) clone() Memory {
	apps := make(map[string]record, len(m.Apps))
	maps.Copy(apps, m.Apps)
	m.Apps = apps
	return m
}

// observe forgets the applications that have ended, and notices who changed the others.
func (m Memory) observe(snap *snapshot.Snapshot) Memory {
	next := Memory{Apps: map[string]record{}, History: m.History}
	for i := 0; i < len(snap.Apps) && len(m.Apps) > 0; i++ {
		app := &snap.Apps[i]
		if r, known := m.Apps[app.ID]; known {
			if r.Low != r.High && app.Priority != r.Original || app.Queue == r.Away {
				r.Refusal = ""
			}
			r.Foreign = r.Foreign || app.Priority < r.Low || app.Priority > r.High
			r.Low, r.High = app.Priority, app.Priority
			r.Moved = r.Moved || r.Home != "" && app.Queue != r.Home
			next.Apps[app.ID] = r
		}
	}
	return next
}

// Intending returns the memory from which the steps can be taken back, whether or not they are then made.
func (m Memory) Intending(snap *snapshot.Snapshot, steps []change.Step) Memory {
	m = m.clone()
	priorities := map[string]int{}
	for i := range snap.Apps {
		if app := &snap.Apps[i]; app.Tagged != nil {
			priorities[app.ID] = app.Priority
		}
	}
	recordOf := func(id string) record {
		if r, known := m.Apps[id]; known {
			return r
		}
		return record{Original: priorities[id], Low: priorities[id], High: priorities[id]}
	}
	for _, step := range steps {
		for _, p := range step.Priorities {
			r := recordOf(p.App)
			r.Low, r.High = min(r.Low, p.To), max(r.High, p.To)
			m.Apps[p.App] = r
		}
		for _, t := range step.Transfers {
			if r := recordOf(t.App); t.To != r.Home {
				r.Home, r.Away = cmp.Or(r.Home, t.From), t.To
				m.Apps[t.App] = r
			}
		}
	}
	return m
}

// Refused returns a memory that leaves the applications alone for a while, and longer after each refusal.
func (m Memory) Refused(refusals change.Refusals, now time.Time, interval time.Duration) Memory {
	m = m.clone()
	for id, cause := range refusals {
		if r, known := m.Apps[id]; known {
			r.Refusal, r.Refusals = cause, r.Refusals+1
			r.RetryAt = now.Add(interval << min(r.Refusals, maxDoublings))
			m.Apps[id] = r
		}
	}
	return m
}

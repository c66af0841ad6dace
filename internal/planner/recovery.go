package planner

import (
	"fmt"
	"time"
)

// seenCluster is the last complete view of the ResourceManager.
type seenCluster struct {
	ID    int64 `json:"id"`
	Nodes int   `json:"nodes"`
	// Returned is the most nodes seen since the id changed, and LastReturn when that number last rose.
	Returned   int       `json:"returned,omitempty"`
	LastReturn time.Time `json:"last_return,omitzero"`
}

const (
	// nodePatience is how long missing nodes are awaited after the last one came back. NodeManagers retry every
	// 30 s, and take longer to find the other RM of a pair.
	nodePatience = 90 * time.Second
	// appPatience is how long YARN itself waits for a master, by default, before it starts another.
	appPatience = 10 * time.Minute
)

// recovering says why the RM's view cannot be trusted yet, or is empty. A new active RM reports an empty
// cluster, and then a partial one, with no sign that anything is missing.
func (c *cluster) recovering(seen *seenCluster) string {
	nodes := 0
	for _, r := range c.regions {
		nodes += len(r.nodes)
	}
	if nodes == 0 {
		return "no node is taking containers"
	}
	if seen.ID != 0 && seen.ID != c.snap.Info.ID && nodes < seen.Nodes {
		if nodes > seen.Returned {
			seen.Returned, seen.LastReturn = nodes, c.snap.Time
		}
		if c.snap.Time.Sub(seen.LastReturn) < nodePatience {
			return fmt.Sprintf("the ResourceManager has restarted, and %d of %d nodes are back", nodes, seen.Nodes)
		}
	}
	if absent := c.absentApps(); absent > 0 && c.snap.Time.Sub(c.snap.Info.StartedOn) < appPatience {
		return fmt.Sprintf("the ResourceManager has restarted, and applications have yet to report back (%d)", absent)
	}
	*seen = seenCluster{ID: c.snap.Info.ID, Nodes: nodes}
	return ""
}

// absentApps counts applications from before the RM started that neither run nor ask for a master.
func (c *cluster) absentApps() int {
	absent := 0
	for i := range c.snap.Apps {
		if app := &c.snap.Apps[i]; app.Waiting && len(app.Requests) == 0 && app.Started.Before(c.snap.Info.StartedOn) {
			absent++
		}
	}
	return absent
}

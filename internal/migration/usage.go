package migration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// stallAge is the container age from which a request is not left to wait for one of them to finish.
const stallAge = time.Minute

// labelUsage is what still names one label.
type labelUsage struct {
	label string
	// leaves maps each leaf queue that needs the label to the reason.
	leaves map[string]string
	// hasRequests is true if requests are pending, or may have been sent since the snapshot.
	hasRequests bool
	// sizes lists the containers that must fit one of the label's nodes.
	sizes []amount.Vector
	// stalled lists pending containers of applications whose running ones are at least stallAge old.
	stalled []amount.Vector
}

func findUsage(snap *snapshot.Snapshot, space amount.Space, live *queues.Tree, label string) *labelUsage {
	usage := &labelUsage{label: label, leaves: map[string]string{}}
	amCounts, anyHidden := map[string]float64{}, false
	for i := range snap.Apps {
		app := &snap.Apps[i]
		anyHidden = anyHidden || app.Hidden
		if app.MasterLabel == label && !app.Unmanaged {
			amCounts[app.Queue]++
		}
		if app.Label != nil && *app.Label == label {
			usage.addRequests(live, app.Queue, "requests")
		}
		usage.addSizes(snap.Time, space, app)
	}
	for _, q := range snap.Queues {
		leaf := live.Get(q.Path)
		if leaf == nil || !leaf.Leaf {
			continue
		}
		var inLabel yarnclient.QueueUsage
		if i := slices.IndexFunc(q.Partitions, func(u yarnclient.QueueUsage) bool { return u.Partition == label }); i >= 0 {
			inLabel = q.Partitions[i]
		}
		// Access control lists hide an AM's label, and not the queue's sum of AMs.
		if amUsed := space.Vector(inLabel.AMUsed); amCounts[q.Path] > 0 || anyHidden && !amUsed.IsZero() && !queues.IsMix(label) {
			usage.leaves[q.Path] = "ApplicationMasters"
			usage.sizes = appendUnique(usage.sizes, amUsed.Times(1/max(amCounts[q.Path], 1)))
		}
		if !space.Vector(inLabel.Pending).IsZero() {
			usage.addRequests(live, q.Path, "requests")
		} else if leaf.DefaultLabel() == label {
			usage.addRequests(live, q.Path, "new requests")
		}
	}
	return usage
}

func (u *labelUsage) addRequests(live *queues.Tree, path, reason string) {
	if live.Get(path) != nil {
		u.leaves[path], u.hasRequests = reason, true
	}
}

func (u *labelUsage) addSizes(now time.Time, space amount.Space, app *yarnclient.App) {
	for _, request := range app.Requests {
		if request.Partition != u.label || request.Count == 0 {
			continue
		}
		size := space.Vector(request.Size)
		u.sizes = appendUnique(u.sizes, size)
		if !app.MasterLimited && cmp.Or(app.ContainerAge, now.Sub(app.Started)) >= stallAge {
			u.stalled = appendUnique(u.stalled, size)
		}
	}
}

func appendUnique(sizes []amount.Vector, size amount.Vector) []amount.Vector {
	if slices.ContainsFunc(sizes, func(other amount.Vector) bool { return slices.Equal(size, other) }) {
		return sizes
	}
	return append(sizes, size)
}

func (u *labelUsage) describe(nodeCount int) string {
	const shown = 3
	var users []string
	for _, path := range slices.Sorted(maps.Keys(u.leaves)) {
		users = append(users, u.leaves[path]+" in "+path)
	}
	if len(users) > shown {
		users = append(users[:shown:shown], fmt.Sprintf("and %d more", len(users)-shown))
	}
	return fmt.Sprintf("%s keeps %d of its nodes for %s", u.label, nodeCount, strings.Join(users, ", "))
}

package doctor

import (
	"fmt"

	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// idleRoom is the free space on running nodes, into which waiting containers are packed to see what could run.
type idleRoom struct {
	memoryOnly bool
	exclusive  map[string]bool
	nodes      []yarnclient.Node
	// Space only shrinks, so the search for one kind of request resumes where it last stopped.
	resume   map[string]int
	feasible map[string]bool
}

func newIdleRoom(snap *snapshot.Snapshot) *idleRoom {
	room := &idleRoom{
		// The Fair Scheduler checks every resource on a node, whatever its policy shares.
		memoryOnly: snap.Site.MemoryOnly && snap.Scheduler == queues.Capacity,
		exclusive:  map[string]bool{}, resume: map[string]int{}, feasible: map[string]bool{},
	}
	for _, label := range snap.Labels {
		room.exclusive[label.Name] = label.Exclusive
	}
	for _, node := range snap.Nodes {
		if node.State == yarnclient.Running {
			room.nodes = append(room.nodes, node)
		}
	}
	return room
}

func (r *idleRoom) fits(size, space yarnclient.Resources) bool {
	return size.MemoryMB <= space.MemoryMB && (r.memoryOnly || size.Fits(space))
}

func (r *idleRoom) serves(node *yarnclient.Node, request yarnclient.Request) bool {
	return node.Label == request.Partition || (request.Partition == yarnclient.DefaultPartition && !r.exclusive[node.Label])
}

func kind(request yarnclient.Request) string { return fmt.Sprint(request.Size, request.Partition) }

// couldRun reports whether a request fits some node when that is empty.
func (r *idleRoom) couldRun(request yarnclient.Request) bool {
	key := kind(request)
	feasible, known := r.feasible[key]
	for i := 0; !known && !feasible && i < len(r.nodes); i++ {
		feasible = r.serves(&r.nodes[i], request) && r.fits(request.Size, r.nodes[i].Total)
	}
	r.feasible[key] = feasible
	return feasible
}

// take packs as many of a request's containers as the idle room and a limit hold, and returns their total.
func (r *idleRoom) take(request yarnclient.Request, limit yarnclient.Resources) (taken yarnclient.Resources) {
	key := kind(request)
	next := r.resume[key]
	for left := request.Count; left > 0 && next < len(r.nodes) && request.Size.MemoryMB > 0 && r.fits(taken.Plus(request.Size), limit); {
		if node := &r.nodes[next]; r.serves(node, request) && r.fits(request.Size, node.Total.Minus(node.Used)) {
			node.Used, taken = node.Used.Plus(request.Size), taken.Plus(request.Size)
			left--
		} else {
			next++
		}
	}
	r.resume[key] = next
	return taken
}

// takeFor packs the requests that some applications have in one partition, up to their queue's ceiling.
func (r *idleRoom) takeFor(apps []*yarnclient.App, usage yarnclient.QueueUsage) (taken yarnclient.Resources) {
	for _, app := range apps {
		for _, request := range app.Requests {
			if request.Partition == usage.Partition {
				taken = taken.Plus(r.take(request, usage.Ceiling.Minus(usage.Used).Minus(taken)))
			}
		}
	}
	return taken
}

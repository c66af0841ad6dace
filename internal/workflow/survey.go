package workflow

import (
	"cmp"
	"time"

	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// assumedTurnover is how long containers are taken to last in a queue where none was sampled.
const assumedTurnover = 5 * time.Minute

// Room is what a queue offers a new job.
type Room struct {
	Queue string
	// Capacity is what the queue can hold without taking from another: its guarantee and a part of what is idle.
	Capacity yarnclient.Resources
	// Used and Pending are the work already there, which is gone after Clear.
	Used, Pending yarnclient.Resources
	Clear         time.Duration
	// Full is true when a new job must wait for that work.
	Full bool
}

// Survey measures those of the given leaf queues that can take work. Each is taken to run on the partition that
// its operator made its default, with the first version's labels counted as unlabelled nodes.
func Survey(snap *snapshot.Snapshot, tree *queues.Tree, paths []string) []Room {
	live, turnover, noMasters := map[string]*yarnclient.Queue{}, map[string]time.Duration{}, map[string]bool{}
	for i := range snap.Queues {
		live[snap.Queues[i].Path] = &snap.Queues[i]
	}
	for i := range snap.Apps {
		app := &snap.Apps[i]
		// The median container is half way through its life.
		turnover[app.Queue] = max(turnover[app.Queue], 2*app.ContainerAge)
		noMasters[app.Queue] = noMasters[app.Queue] || app.MasterLimited
	}
	idle, sharers := map[string]yarnclient.Resources{}, map[string]float64{}
	for _, node := range snap.Nodes {
		if node.State == yarnclient.Running {
			idle[queues.PartitionOf(node.Label)] = idle[queues.PartitionOf(node.Label)].Plus(node.Total.Minus(node.Used))
		}
	}
	var usages []yarnclient.QueueUsage
	var open []*yarnclient.Queue
	for _, path := range paths {
		if queue, q := live[path], tree.Get(path); queue != nil && q != nil && queue.Leaf && !queue.Stopped {
			u := usageIn(queue, queues.PartitionOf(q.DefaultLabel()))
			idle[u.Partition] = idle[u.Partition].Minus(u.Guaranteed.Minus(u.Used))
			sharers[u.Partition]++
			open, usages = append(open, queue), append(usages, u)
		}
	}
	var rooms []Room
	for i, u := range usages {
		path := open[i].Path
		room := Room{Queue: path, Used: u.Used, Pending: u.Pending, Full: noMasters[path] || !u.Pending.IsZero()}
		room.Capacity = capacity(open[i], u, idle[u.Partition].Times(1/sharers[u.Partition]), snap.Site.MemoryOnly)
		if room.Capacity.MemoryMB == 0 {
			continue
		}
		if room.Full || !room.Used.IsZero() {
			room.Clear = scale(cmp.Or(turnover[path], assumedTurnover), 1+NewTimetable(room.Capacity).Fraction(u.Pending))
		}
		rooms = append(rooms, room)
	}
	return rooms
}

func capacity(queue *yarnclient.Queue, u yarnclient.QueueUsage, idle yarnclient.Resources, memoryOnly bool) yarnclient.Resources {
	most := u.Guaranteed.Plus(u.Used.Minus(u.Guaranteed)).Plus(idle)
	if !u.Ceiling.IsZero() {
		most = most.Min(u.Ceiling)
	}
	if queue.UserLimitFactor > 0 && !u.Guaranteed.IsZero() {
		most = most.Min(u.Used.Plus(u.Guaranteed.Times(queue.UserLimitFactor)))
	}
	if memoryOnly {
		most.VCores = 0
	}
	return yarnclient.Resources{MemoryMB: most.MemoryMB, VCores: most.VCores}
}

func usageIn(queue *yarnclient.Queue, partition string) yarnclient.QueueUsage {
	sum := yarnclient.QueueUsage{Partition: partition}
	for _, u := range queue.Partitions {
		if queues.PartitionOf(u.Partition) == partition {
			sum.Used, sum.Pending = sum.Used.Plus(u.Used), sum.Pending.Plus(u.Pending)
			sum.Guaranteed, sum.Ceiling = sum.Guaranteed.Plus(u.Guaranteed), sum.Ceiling.Plus(u.Ceiling)
		}
	}
	return sum
}

// NewTimetables books the work that each queue already has.
func NewTimetables(rooms []Room) Timetables {
	tables := Timetables{}
	for _, room := range rooms {
		taken := room.Used.Min(room.Capacity)
		if room.Full {
			taken = room.Capacity
		}
		tables[room.Queue] = NewTimetable(room.Capacity)
		tables[room.Queue].Book(Slot{Finish: room.Clear, Size: taken})
	}
	return tables
}

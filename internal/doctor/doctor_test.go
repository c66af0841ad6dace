package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/amount"
	"fairlead/internal/console"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func size(gib, vcores int64) yarnclient.Resources {
	return yarnclient.Resources{MemoryMB: gib << 10, VCores: vcores}
}

// healthy has two nodes of 10 GiB. alice holds the guarantee of root.a, 5 GiB, and wants 100 containers of 2 GiB.
func healthy() *snapshot.Snapshot {
	leaf := func(path string, guaranteed, used int64) yarnclient.Queue {
		return yarnclient.Queue{Path: path, Leaf: true, UserLimitFactor: 4, Partitions: []yarnclient.QueueUsage{{
			Used: size(used, used), Guaranteed: size(guaranteed, guaranteed), Ceiling: size(20, 20), AMUsed: size(1, 1), AMLimit: size(2, 2),
		}}}
	}
	return &snapshot.Snapshot{
		Info: yarnclient.Info{Version: "3.4.2"}, Scheduler: queues.Capacity,
		Site:     snapshot.Site{Store: "fs", MinAllocation: size(1, 1), MaxPriority: 10},
		Settings: queues.Settings{"root.queues": "a,b", "root.a.capacity": "25", "root.b.capacity": "75"},
		Queues:   []yarnclient.Queue{{Path: "root"}, leaf("root.a", 5, 5), leaf("root.b", 15, 0)},
		Apps: []yarnclient.App{{
			ID: "app1", User: "alice", Queue: "root.a", Used: size(5, 5), Requests: []yarnclient.Request{{Size: size(2, 1), Count: 100}},
		}},
		Nodes: []yarnclient.Node{
			{ID: "n1", State: yarnclient.Running, Total: size(10, 10), Used: size(5, 5)},
			{ID: "n2", State: yarnclient.Running, Total: size(10, 10)},
		},
	}
}

func heldMaster(gib int64) yarnclient.App {
	return yarnclient.App{Queue: "root.a", Waiting: true, MasterLimited: true, Requests: []yarnclient.Request{{Size: size(gib, 1), Count: 1}}}
}

func TestFindings(t *testing.T) {
	type conf = map[string]string
	for name, test := range map[string]struct {
		spoil func(*snapshot.Snapshot)
		conf  conf
		// want is the severity, check, stranded amount and first fix of the only finding.
		want string
	}{
		"healthy": {},
		"user limit, in whole containers": {
			spoil: func(s *snapshot.Snapshot) { s.Queues[1].UserLimitFactor = 1 },
			want:  "warning user-limit 14 GiB, 7 vcores: set yarn.scheduler.capacity.root.a.user-limit-factor to 4",
		},
		"user limit, up to the ceiling": {
			spoil: func(s *snapshot.Snapshot) {
				s.Queues[1].UserLimitFactor, s.Queues[1].Partitions[0].Ceiling = 1, size(10, 10)
			},
			want: "warning user-limit 4 GiB, 2 vcores: set yarn.scheduler.capacity.root.a.user-limit-factor to 2",
		},
		"user limit that binds nobody": {
			spoil: func(s *snapshot.Snapshot) { s.Queues[2].UserLimitFactor = 1 },
			want:  "note user-limit 0 GiB: set yarn.scheduler.capacity.root.b.user-limit-factor to 2",
		},
		"no user limit": {spoil: func(s *snapshot.Snapshot) { s.Queues[1].UserLimitFactor = -1 }},
		"queue's master limit": {
			spoil: func(s *snapshot.Snapshot) { s.Apps = append(s.Apps, heldMaster(1), heldMaster(2)) },
			want:  "warning master-limit 3 GiB, 2 vcores: set yarn.scheduler.capacity.root.a.maximum-am-resource-percent to 0.8",
		},
		"master limit that an idle cluster has swollen": {
			spoil: func(s *snapshot.Snapshot) {
				s.Apps, s.Queues[1].Partitions[0].AMLimit = append(s.Apps, heldMaster(1), heldMaster(2)), size(3, 3)
			},
			want: "warning master-limit 3 GiB, 2 vcores: set yarn.scheduler.capacity.root.a.maximum-am-resource-percent to 0.8",
		},
		"user's master limit": {
			spoil: func(s *snapshot.Snapshot) { s.Apps = append(s.Apps, heldMaster(1)) },
			want:  "warning master-limit 1 GiB, 1 vcore: set yarn.scheduler.capacity.root.a.user-limit-factor to 4",
		},
		"container with too many vcores": {
			spoil: func(s *snapshot.Snapshot) { s.Apps[0].Requests[0].Size = size(2, 11) },
			want:  "warning oversized-containers 5 GiB, 5 vcores: resubmit app1 in root.a with containers below 2 GiB, 11 vcores, or add a node that large",
		},
		"label without nodes": {
			spoil: func(s *snapshot.Snapshot) { s.Apps[0].Requests[0].Partition = "gpu" },
			want:  "warning oversized-containers 5 GiB, 5 vcores: resubmit app1 in root.a with containers below 2 GiB, 1 vcore, or add a node labelled gpu",
		},
		"memory only": {
			spoil: func(s *snapshot.Snapshot) { s.Site.MemoryOnly, s.Nodes[0].Used = true, size(10, 3) },
			want:  "warning memory-only 7 vcores: set yarn.scheduler.capacity.resource-calculator",
		},
		"unhealthy node": {
			spoil: func(s *snapshot.Snapshot) { s.Nodes[1].State = "UNHEALTHY" },
			want:  "warning unhealthy-nodes 10 GiB, 10 vcores: see the health report in yarn node -status n2",
		},
		"store that a failover loses": {
			spoil: func(s *snapshot.Snapshot) { s.Site.Store, s.Site.HighAvailability = "leveldb", true },
			conf:  conf{storeKey: "leveldb", "yarn.resourcemanager.ha.enabled": "true"},
			want:  "warning store 0 GiB: set " + storeKey + " to zk",
		},
		"zk's log": {
			spoil: func(s *snapshot.Snapshot) { s.Site.Store = "zk" }, conf: conf{storeKey: "zk", maxLogsKey: "1000"},
			want: "warning store-log 0 GiB: set " + maxLogsKey + " to 10",
		},
		"hidden":           {spoil: func(s *snapshot.Snapshot) { s.Apps[0].Hidden = true }, want: "warning hidden-apps"},
		"read-only":        {spoil: func(s *snapshot.Snapshot) { s.Site.ReadOnly = "cause; cure" }, want: "blocker read-only 0 GiB: cure"},
		"tag, no plug-in":  {spoil: func(s *snapshot.Snapshot) { s.Apps[0].Tagged = &yarnclient.Tagged{} }, want: "warning priorities 0 GiB: install it"},
		"filtered apps":    {conf: conf{"yarn.acl.enable": "true", "yarn.webapp.filter-entity-list-by-user": "true"}, want: "note app-filter"},
		"no nodes":         {spoil: func(s *snapshot.Snapshot) { s.Nodes = nil }, want: "blocker no-nodes"},
		"invalid settings": {spoil: func(s *snapshot.Snapshot) { s.Settings["root.a.capacity"] = "50" }, want: "blocker settings"},
	} {
		t.Run(name, func(t *testing.T) {
			snap := healthy()
			if test.spoil != nil {
				test.spoil(snap)
			}
			report := Examine(snap, test.conf)
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s %s %s: %s", f.Severity, f.Check, amount.Describe(f.Stranded), strings.Join(f.Fixes, "|")))
			}
			if len(got) != min(len(test.want), 1) || !strings.HasPrefix(strings.Join(got, ""), test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if report.CanSteer == strings.HasPrefix(test.want, "blocker") {
				t.Errorf("can steer: %v", report.CanSteer)
			}
		})
	}
}

func TestPrintCountsIdleRoomOnce(t *testing.T) {
	snap := healthy()
	snap.Queues[1].UserLimitFactor = 1
	snap.Apps = append(snap.Apps, heldMaster(5))
	var text strings.Builder
	p := console.New(&text)
	Examine(snap, nil).Print(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	const want = `Hadoop 3.4.2, capacity scheduler, fs store
2 nodes (20 GiB, 20 vcores), 2 leaf queues, 2 applications

warning  user-limit: user-limit-factor keeps users of 1 queue waiting beside idle nodes
         stranded now: 10 GiB, 5 vcores
         fix: set yarn.scheduler.capacity.root.a.user-limit-factor to 4

warning  master-limit: limits on application masters hold 1 application in ACCEPTED
         stranded now: 5 GiB, 1 vcore
         fix: set yarn.scheduler.capacity.root.a.maximum-am-resource-percent to 1, and raise the queue's capacity

fairlead can steer this cluster.
`
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}

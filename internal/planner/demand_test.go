package planner

import (
	"math"
	"testing"

	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// waitingFor is ten nodes of 10 vcores and 100 GiB, where root.q0 has one application per request.
func waitingFor(requests ...yarnclient.Request) *snapshot.Snapshot {
	snap := &snapshot.Snapshot{
		Scheduler: queues.Capacity, Info: yarnclient.Info{Version: "3.4.2"}, Site: snapshot.Site{MinAllocation: size(1, 1)},
		Settings: simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.q0", Weight: 1}, simulator.Weighted{Path: "root.q1", Weight: 3}),
	}
	for n := range 10 {
		snap.Nodes = append(snap.Nodes, yarnclient.Node{ID: string(rune('a' + n)), State: yarnclient.Running, Total: size(10, 100)})
	}
	pending := yarnclient.Resources{Other: map[string]int64{}}
	for i, request := range requests {
		snap.Apps = append(snap.Apps, yarnclient.App{User: string(rune('u' + i)), Queue: "root.q0", Requests: []yarnclient.Request{request}})
		pending.MemoryMB += int64(request.Count) * request.Size.MemoryMB
		pending.VCores += int64(request.Count) * request.Size.VCores
		for name, each := range request.Size.Other {
			pending.Other[name] += int64(request.Count) * each
		}
	}
	snap.Queues = []yarnclient.Queue{
		{Path: "root"}, {Path: "root.q0", Leaf: true, Partitions: []yarnclient.QueueUsage{{Pending: pending}}}, {Path: "root.q1", Leaf: true},
	}
	return snap
}

func zeroGuarantee(version string) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Info.Version = version
		s.Settings["root.q0.capacity"], s.Settings["root.q1.capacity"], s.Settings["root.q0.user-limit-factor"] = "0", "100", "2"
	}
}

func TestDemand(t *testing.T) {
	tasks := yarnclient.Request{Size: size(2, 4), Count: 20}
	gpus := yarnclient.Request{Size: size(1, 1), Count: 3}
	gpus.Size.Other = map[string]int64{"yarn.io/gpu": 1}
	for name, test := range map[string]struct {
		requests []yarnclient.Request
		alter    func(*snapshot.Snapshot)
		want     float64
	}{
		"is the dominant share":   {want: 0.4},
		"is memory alone":         {alter: func(s *snapshot.Snapshot) { s.Site.MemoryOnly = true }, want: 0.08},
		"stops at the ceiling":    {alter: func(s *snapshot.Snapshot) { s.Settings["root.q0.maximum-capacity"] = "30" }, want: 0.3},
		"stops at a user's cap":   {alter: func(s *snapshot.Snapshot) { s.Settings["root.q0.user-limit-factor"] = "1" }, want: 0.25},
		"skips what fits no node": {requests: []yarnclient.Request{{Size: size(11, 1), Count: 4}}, want: 0.4},
		"skips absent resources":  {requests: []yarnclient.Request{gpus}, want: 0.4},
		"caps each user": {
			requests: []yarnclient.Request{{Size: size(2, 4), Count: 5}}, want: 0.35,
			alter: func(s *snapshot.Snapshot) { s.Settings["root.q0.user-limit-factor"] = "1" },
		},
		"counts GPUs": {
			requests: []yarnclient.Request{gpus}, want: 0.75,
			alter: func(s *snapshot.Snapshot) { s.Nodes[0].Total.Other = map[string]int64{"yarn.io/gpu": 4} },
		},
		"ignores unfit nodes": {
			alter: func(s *snapshot.Snapshot) { s.Nodes[0].State, s.Nodes[1].State = "UNHEALTHY", "DECOMMISSIONING" }, want: 0.5,
		},
		"counts a waiting master": {
			requests: []yarnclient.Request{{Size: size(1, 2), Count: 1}}, want: 0.41,
			alter: func(s *snapshot.Snapshot) { s.Apps[1].Waiting = true },
		},
		"skips an application held by max-parallel-apps": {
			requests: []yarnclient.Request{{Size: size(1, 2), Count: 1}}, want: 0.4,
			alter: func(s *snapshot.Snapshot) { s.Apps[1].Waiting, s.Settings["root.max-parallel-apps"] = true, "1" },
		},
		"skips an application held by its user's limit": {
			requests: []yarnclient.Request{{Size: size(1, 2), Count: 1}}, want: 0.4,
			alter: func(s *snapshot.Snapshot) { s.Apps[1].User, s.Settings["user.max-parallel-apps"] = s.Apps[0].User, "1" },
		},
		"skips an application that the scheduler reports as held": {
			requests: []yarnclient.Request{{Size: size(1, 2), Count: 1}}, want: 0.4,
			alter: func(s *snapshot.Snapshot) { s.Apps[1].Waiting, s.Apps[1].RunningLimited = true, true },
		},
		"is not capped at a zero guarantee":                            {alter: zeroGuarantee("3.4.2"), want: 0.4},
		"is the factor times one container at a zero guarantee on 3.3": {alter: zeroGuarantee("3.3.6"), want: 0.02},
		"skips a master held by its limit": {
			requests: []yarnclient.Request{{Size: size(1, 2), Count: 1}}, want: 0.4,
			alter: func(s *snapshot.Snapshot) { s.Apps[1].Waiting, s.Apps[1].MasterLimited = true, true },
		},
	} {
		snap := waitingFor(append([]yarnclient.Request{tasks}, test.requests...)...)
		if test.alter != nil {
			test.alter(snap)
		}
		plan, _, err := Make(snap, Defaults(DefaultInterval), Memory{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := plan.Queues[0].Demand; math.Abs(got-test.want) > 1e-6 {
			t.Errorf("demand %s: got %.4f, want %.4f", name, got, test.want)
		}
	}
}

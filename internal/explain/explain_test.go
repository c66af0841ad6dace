package explain

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"fairlead/internal/console"
	"fairlead/internal/planner"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

var size = simulator.Size

// scene is ten like nodes, on which root.data.etl has a backlog and root.data.idle and root.web are idle.
type scene struct {
	simulator.Config
	opts   planner.Options
	tamper func(*snapshot.Snapshot)
}

func (s *scene) busy(queue string, container yarnclient.Resources) {
	s.Jobs = append(s.Jobs, simulator.Backlog(queue, container, 0, 0))
}

func (s *scene) set(settings queues.Settings) { maps.Copy(s.Settings, settings) }

func (s *scene) unlikeNodes() {
	s.Nodes = []simulator.NodeGroup{{Count: 10, Size: size(8, 48)}, {Count: 10, Size: size(48, 8)}}
	s.Jobs = nil
	s.busy("root.data.etl", size(1, 5))
	s.busy("root.web", size(5, 1))
}

// needsWeights has like nodes on which proportional fairness gives root.data.etl more than the scheduler does.
func (s *scene) needsWeights() {
	s.Nodes, s.Jobs, s.opts.Policy = []simulator.NodeGroup{{Count: 20, Size: size(44, 88)}}, nil, policy.PF
	s.busy("root.data.etl", size(1, 10))
	s.busy("root.data.idle", size(5, 1))
	s.busy("root.web", size(5, 1))
}

func look(t *testing.T, arrange func(*scene)) *Cluster {
	t.Helper()
	s := &scene{opts: planner.Defaults(planner.DefaultInterval), tamper: func(*snapshot.Snapshot) {}}
	s.opts.Following = true
	s.Seed, s.Nodes = 1, []simulator.NodeGroup{{Count: 10, Size: size(32, 128)}}
	s.Settings = simulator.Elastic(queues.Capacity,
		simulator.Weighted{Path: "root.data.etl", Weight: 1}, simulator.Weighted{Path: "root.data.idle", Weight: 1}, simulator.Weighted{Path: "root.web", Weight: 1})
	s.busy("root.data.etl", size(1, 8))
	s.Jobs[0].Tasks[0].Shortest, s.Jobs[0].Tasks[0].Longest = time.Hour, time.Hour
	arrange(s)
	sim, err := simulator.New(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	sim.Advance(time.Minute)
	snap := sim.Snapshot()
	s.tamper(snap)
	plan, _, err := planner.Make(snap, s.opts, planner.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	c, err := New(snap, s.opts, plan)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func printed(t *testing.T, answer *Answer) string {
	t.Helper()
	var text strings.Builder
	p := console.New(&text)
	if answer.Print(p); p.Flush() != nil {
		t.Fatal("printing failed")
	}
	return text.String()
}

func TestNamesWhatBindsAndWhatWouldChangeIt(t *testing.T) {
	for name, test := range map[string]struct {
		arrange    func(*scene)
		queue, app Binding
		says       string
	}{
		"contention": {func(s *scene) { s.busy("root.web", size(1, 8)) }, FairShare, FairShare, "Trimming the memory"},
		"own ceiling": {func(s *scene) { s.set(queues.Settings{"root.data.etl.maximum-capacity": "60"}) },
			Ceiling, Ceiling, "Raise yarn.scheduler.capacity.root.data.etl.maximum-capacity"},
		"parent's ceiling": {func(s *scene) { s.set(queues.Settings{"root.data.maximum-capacity": "70"}) },
			Ceiling, Ceiling, "Raise yarn.scheduler.capacity.root.data.maximum-capacity"},
		"user limit": {func(s *scene) { s.set(queues.Settings{"root.data.etl.user-limit-factor": "1"}) },
			UserLimit, UserLimit, "Set yarn.scheduler.capacity.root.data.etl.user-limit-factor to"},
		"master limit": {func(s *scene) {
			s.set(queues.Settings{"root.data.etl.maximum-am-resource-percent": "0.01"})
			s.Jobs[0].Master, s.Jobs[0].Tasks[0].Parallel = size(1, 8), 2
			s.Jobs = append(s.Jobs, s.Jobs[0], s.Jobs[0])
		}, MasterLimit, MasterLimit, "root.data.etl.maximum-am-resource-percent to"},
		"oversized": {func(s *scene) {
			s.Jobs[0].Submit = time.Minute - time.Millisecond
			s.tamper = func(snap *snapshot.Snapshot) {
				snap.Apps[0].Requests[0].Size = size(1, 200)
			}
		}, NodeSize, NodeSize, "add a node that large"},
		"Fair Scheduler": {func(s *scene) {
			s.Scheduler = queues.Fair
			s.Settings = simulator.Elastic(queues.Fair, simulator.Weighted{Path: "root.data.etl", Weight: 1}, simulator.Weighted{Path: "root.web", Weight: 1})
			s.set(queues.Settings{"root.data.etl.maxResources": "40%"})
		}, Ceiling, Ceiling, "Raise maxResources of root.data.etl"},
		"operator's partition": {func(s *scene) {
			s.Nodes = append(s.Nodes, simulator.NodeGroup{Count: 2, Size: size(32, 128), Label: "ssd"})
			s.Labels, s.Jobs[0].Label = []yarnclient.Label{{Name: "ssd", Exclusive: true}}, new("ssd")
			for _, path := range []string{"root", "root.data", "root.data.etl"} {
				s.set(queues.Settings{path + ".accessible-node-labels.ssd.capacity": "100"})
			}
		}, FairShare, FairShare, "holds 100.0% of partition ssd: the nodes hold no more"},
		"satisfied":    {func(s *scene) { s.Jobs[0].Tasks[0].Parallel = 4 }, Demand, Demand, "all that it asks for"},
		"unlike nodes": {(*scene).unlikeNodes, Scheduler, Scheduler, "divide the nodes more evenly"},
		"weights":      {(*scene).needsWeights, Scheduler, Scheduler, "The plan should take it to"},
		"freeze":       {func(s *scene) { s.needsWeights(); s.opts.Freeze = "upkeep" }, Guard, Guard, "freeze: upkeep"},
		"strict locality": {func(s *scene) { s.tamper = func(snap *snapshot.Snapshot) { snap.Apps[0].Requests[0].Strict = true } },
			FairShare, Locality, "relax locality"},
		"hidden": {func(s *scene) {
			s.tamper = func(snap *snapshot.Snapshot) { snap.Apps[0].Hidden, snap.Apps[0].Requests = true, nil }
		}, FairShare, Unknown, "access control"},
	} {
		t.Run(name, func(t *testing.T) {
			c := look(t, test.arrange)
			var app, text string
			for _, a := range c.snap.Apps {
				if a.Queue == "root.data.etl" {
					app = a.ID
				}
			}
			for subject, want := range map[string]Binding{"etl": test.queue, app: test.app} {
				answer, err := c.Explain(subject)
				if err != nil {
					t.Fatal(err)
				}
				if text += printed(t, answer); answer.Parts[0].Binding != want {
					t.Errorf("%s is bound by %s, want %s", subject, answer.Parts[0].Binding, want)
				}
			}
			if !strings.Contains(text, test.says) {
				t.Errorf("%q is missing from:\n%s", test.says, text)
			}
		})
	}
}

func TestAParentsShareIsNotTheSumOfUnlikeShares(t *testing.T) {
	c := look(t, func(s *scene) {
		s.busy("root.web", size(8, 1))
		s.Jobs[0].Tasks[0].Parallel, s.Jobs[1].Tasks[0].Parallel = 80, 20
		s.Jobs[1].Tasks[0].Shortest, s.Jobs[1].Tasks[0].Longest = time.Hour, time.Hour
	})
	// Each leaf holds half of one resource. Together they hold 240 of the 320 vcores.
	if root := c.Rows[0]; root.Name != "root" || root.Share != 0.75 || root.Entitlement < 0.999 {
		t.Errorf("%+v", root)
	}
}

func TestFindsWhatWasMeant(t *testing.T) {
	c := look(t, func(*scene) {})
	app := c.snap.Apps[0].ID
	for typed, want := range map[string]string{
		"root": "root", "data": "root.data", "data.etl": "root.data.etl", "IDLE": "root.data.idle",
		strings.ToUpper(app) + "\n": app, strings.Replace(app, "application", "job", 1): app,
	} {
		if answer, err := c.Explain(typed); err != nil || answer.Subject != want {
			t.Errorf("%q: %+v, %v", typed, answer, err)
		}
	}
	for _, typed := range []string{"", "tl", "application_1_2"} {
		if _, err := c.Explain(typed); !errors.Is(err, ErrNotFound) {
			t.Errorf("%q: %v", typed, err)
		}
	}
}

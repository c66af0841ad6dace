package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/snapshot"
	"fairlead/internal/testbed"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// TestLabelMigration replays, under running applications, the settings, labels, state and fairlead.yaml that the
// first version left.
func TestLabelMigration(t *testing.T) {
	st := newStage(t, 400*time.Millisecond, testbed.Options{Queues: threeQueues()})
	st.addNodes(t, append(oppositeNodes(4), testbed.Nodes{Count: 3, Size: gib(8, 8)})...)
	release := func(s *scene) { s.fairlead("release", "--yes").exits(0, "operator's own settings") }
	apply := func(s *scene) { s.fairlead("apply", "--yes").exits(0, "Applied") }
	run := func(s *scene) {
		d := s.daemon()
		until(s.t, "the labels are gone", func() bool { return !strings.Contains(s.labels(), queues.PoolPrefix) })
		d.stop(syscall.SIGUSR1)
	}
	undo := func(s *scene) {
		s.fairlead("history", "1").exits(0, "+ label fairlead-")
		s.fairlead("undo", "--yes").exits(0, "Undone")
	}
	killRelease := func(s *scene) {
		if kills := s.killReleaseAtEachWrite(); kills < 3 {
			s.t.Errorf("the migration took only %d writes", kills)
		}
	}
	for name, command := range map[string]func(*scene){
		"pools/release": release, "pools/apply": apply, "pools/undo": undo,
		"exclusive/run": run, "exclusive/killed at each write": killRelease, "affinity/apply": apply,
	} {
		st.play(t, name, func(s *scene) {
			fixture, _, _ := strings.Cut(name, "/")
			original := s.conf()
			s.replayFixture(fixture)
			s.start("a", testbed.Tasks{Size: gib(1, 5)})
			s.start("b", testbed.Tasks{Size: gib(5, 1)})
			s.checkProgress()
			storedCount := len(s.history())

			command(s)
			if labels := s.labels(); strings.Contains(labels, queues.PoolPrefix) {
				s.t.Errorf("labels remain: %s", labels)
			}
			s.checkProgress()
			s.checkNoNodeWasLabelled(storedCount)
			release(s)
			s.checkReleased()
			s.replaceQueueSettings(original)
			s.operators = original
		})
	}
}

// replayFixture makes the cluster and the state directory what the first version left. Nodes are matched in order.
func (s *scene) replayFixture(name string) {
	t, directory := s.t, filepath.Join("../migration/testdata", name)
	s.check(os.CopyFS(s.state, os.DirFS(directory)))
	s.configure(string(sure(os.ReadFile("../../config/testdata/init-v1.yaml"))(t)))
	snap := sure(snapshot.Load(filepath.Join(directory, "snapshot.json")))(t)
	var operators queues.Settings
	s.check(json.Unmarshal(sure(os.ReadFile(filepath.Join(directory, "operator-settings.json")))(t), &operators))
	s.replaceQueueSettings(addCapacityPrefix(operators))
	s.operators = s.conf()

	labels := map[string]string{}
	for i, id := range s.listNodeIDs() {
		if i < len(snap.Nodes) && snap.Nodes[i].Label != "" {
			labels[id] = snap.Nodes[i].Label
		}
	}
	s.check(s.clients.RM.AddLabels(t.Context(), snap.Labels))
	s.check(s.clients.RM.MoveNodes(t.Context(), labels))
	s.replaceQueueSettings(addCapacityPrefix(snap.Settings))
}

func (s *scene) listNodeIDs() []string {
	return slices.Sorted(maps.Keys(sure(s.NodeLabels(s.t.Context()))(s.t)))
}

func addCapacityPrefix(settings queues.Settings) testbed.Properties {
	properties := testbed.Properties{}
	for key, value := range settings {
		properties[testbed.CapacityPrefix+key] = value
	}
	return properties
}

// replaceQueueSettings makes every key from root down what conf has.
func (s *scene) replaceQueueSettings(conf testbed.Properties) {
	live, values := s.conf(), map[string]string{}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(live)), slices.Collect(maps.Keys(conf))) {
		if short := strings.TrimPrefix(key, testbed.CapacityPrefix); strings.HasPrefix(short, "root.") && live[key] != conf[key] {
			values[short] = conf[key]
		}
	}
	s.edit(values)
}

// checkNoNodeWasLabelled reads the journal from the given index on.
func (s *scene) checkNoNodeWasLabelled(firstIndex int) {
	for _, c := range s.history()[firstIndex:] {
		for _, step := range c.Plan.Steps {
			for _, move := range step.Moves {
				if move.To != "" {
					s.t.Errorf("change %d labels a node: %+v", c.ID, move)
				}
			}
		}
	}
}

// amKeepsItsLabel is a scene on real NodeManagers, two of which get a label.
func amKeepsItsLabel(s *scene) {
	const label = queues.PoolPrefix + "x1"
	nodes := s.listNodeIDs()
	s.check(s.clients.RM.AddLabels(s.t.Context(), []yarnclient.Label{{Name: label, Exclusive: true}}))
	s.check(s.clients.RM.MoveNodes(s.t.Context(), map[string]string{nodes[0]: label, nodes[1]: label}))
	s.edit(map[string]string{
		"root.accessible-node-labels." + label + ".capacity": "100", "root.a.accessible-node-labels." + label + ".capacity": "100",
		"root.a.default-node-label-expression": label,
	})
	_, finish := s.startGatedJob("a")
	s.fairlead("release", "--yes", "--wait", "2s").exits(3, label+" keeps 1 of its nodes for ApplicationMasters in root.a")
	s.awaitJob(sure(s.SubmitJob(s.t.Context(), testbed.Job{Queue: "a"}))(s.t))
	finish()
}

package migration_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/queues"
)

// forEachFixture runs a test on what the first version stored while it steered a real ResourceManager.
func forEachFixture(t *testing.T, test func(t *testing.T, directory string)) {
	for _, name := range []string{"pools", "exclusive", "affinity"} {
		t.Run(name, func(t *testing.T) { test(t, filepath.Join("testdata", name)) })
	}
}

func decodeJSON[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestVersion1JournalsOpenWhole(t *testing.T) {
	forEachFixture(t, func(t *testing.T, directory string) {
		var stored, opened []any
		for line := range bytes.Lines(must.Get(os.ReadFile(filepath.Join(directory, "journal.jsonl")))) {
			if plan := decodeJSON[struct{ Intent struct{ Plan any } }](t, line).Intent.Plan; plan != nil {
				stored = append(stored, plan)
			}
		}
		for _, change := range must.Get(journal.Read(must.Get(folder.Local(directory)))).Changes {
			opened = append(opened, decodeJSON[any](t, must.Get(json.Marshal(change.Plan))))
		}
		if diff := cmp.Diff(stored, opened); diff != "" || len(stored) == 0 {
			t.Errorf("%d plans: %s", len(stored), diff)
		}
	})
}

func TestVersion1RecordingsOpen(t *testing.T) {
	forEachFixture(t, func(t *testing.T, directory string) {
		data, frameCount := must.Get(os.ReadFile(filepath.Join(directory, "recording.jsonl"))), 0
		err := recording.Read(bytes.NewReader(data), func(recording.Frame) error { frameCount++; return nil })
		if err != nil || frameCount != bytes.Count(data, []byte("\n")) {
			t.Errorf("%d frames, %v", frameCount, err)
		}
	})
}

func TestFirstRoundRestoresTheQueuesAndLabelsNoNode(t *testing.T) {
	forEachFixture(t, func(t *testing.T, directory string) {
		snap := must.Get(snapshot.Load(filepath.Join(directory, "snapshot.json")))
		memory := must.Get(state.Recall(must.Get(folder.Local(directory))))
		plan, _, err := planner.Make(snap, planner.Defaults(planner.DefaultInterval), memory)
		if err != nil || !memory.Steering || len(memory.Loads) != 2 || !plan.MigratesLabels {
			t.Fatalf("memory %+v gave %+v, %v", memory, plan, err)
		}
		settings, labelCount := snap.Settings, len(snap.Labels)
		for _, step := range plan.Steps {
			settings, labelCount = settings.With(step.Settings), labelCount+len(step.AddLabels)-len(step.RemoveLabels)
			for _, move := range step.Moves {
				if move.To != "" {
					t.Errorf("got %+v", move)
				}
			}
		}
		expected := decodeJSON[queues.Settings](t, must.Get(os.ReadFile(filepath.Join(directory, "operator-settings.json"))))
		if diff := cmp.Diff(expected, must.Get(queues.Original(snap.Scheduler, settings))); diff != "" {
			t.Error(diff)
		}
		for key, value := range expected {
			if settings[key] != value && key != "root.a."+queues.PropLabels {
				t.Errorf("%s is %q, expected %q", key, settings[key], value)
			}
		}
		// No request names a label of one node, so those go at once.
		if isAffinity := filepath.Base(directory) == "affinity"; labelCount != len(plan.Draining) || isAffinity != (labelCount == 0) {
			t.Errorf("%d labels stay, for %q", labelCount, plan.Draining)
		}
	})
}

package compatibility

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/state"
)

// forEachStateDirectory runs a test on a copy of each state directory that the first release wrote on a real cluster.
func forEachStateDirectory(t *testing.T, test func(t *testing.T, directory folder.Folder)) {
	for _, name := range []string{"pools", "exclusive", "affinity"} {
		t.Run(name, func(t *testing.T) {
			path := t.TempDir()
			if err := os.CopyFS(path, os.DirFS(filepath.Join("..", "migration", "testdata", name))); err != nil {
				t.Fatal(err)
			}
			test(t, must.Get(folder.Local(path)))
		})
	}
}

// removeRetiredFields deletes the fields of a state file that were retired with pools and affinity.
func removeRetiredFields(t *testing.T, data []byte) []byte {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var file map[string]any
	if err := decoder.Decode(&file); err != nil {
		t.Fatal(err)
	}
	memory, _ := file["memory"].(map[string]any)
	for _, field := range []string{"affinity", "comings", "pooled_at"} {
		delete(memory, field)
	}
	// trial.before was the pool layout to revert to.
	trial, _ := memory["trial"].(map[string]any)
	delete(trial, "before")
	return must.Get(json.Marshal(file))
}

func TestState(t *testing.T) {
	forEachStateDirectory(t, func(t *testing.T, directory folder.Folder) {
		stored := removeRetiredFields(t, must.Get(directory.Read("state.json")))
		session := must.Get(state.Open(directory, 1<<20))
		t.Cleanup(func() { _ = session.Close() })
		if err := session.Save(session.Memory()); err != nil {
			t.Fatal(err)
		}
		checkWhole(t, stored, json.RawMessage(must.Get(directory.Read("state.json"))))
	})
}

func TestJournal(t *testing.T) {
	forEachStateDirectory(t, func(t *testing.T, directory folder.Folder) {
		history := must.Get(journal.Read(directory))
		if history.Damaged > 0 || len(history.Changes) == 0 {
			t.Fatalf("%d changes, %d damaged lines", len(history.Changes), history.Damaged)
		}
		for line := range bytes.Lines(must.Get(directory.Read("journal.jsonl"))) {
			var header struct{ ID int }
			if err := json.Unmarshal(line, &header); err != nil {
				t.Fatal(err)
			}
			loaded := must.Get(history.Find(header.ID))
			checkWhole(t, line, map[string]any{"version": 1, "id": loaded.ID, "intent": loaded.Intent, "outcome": loaded.Outcome})
		}
	})
}

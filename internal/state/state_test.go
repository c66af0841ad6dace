package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fairlead/internal/change"
	"fairlead/internal/connect"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/queues"
)

func local(t *testing.T, path string) folder.Folder {
	t.Helper()
	dir, err := folder.Local(path)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func open(t *testing.T, path string) *Session {
	t.Helper()
	s, err := Open(local(t, path), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestVersion1Sample(t *testing.T) {
	memory, err := Recall(local(t, "testdata"))
	if err != nil || !memory.Steering || memory.LastWrite.Hour() != 10 || memory.WrittenFor["root.a"] != 0.7 {
		t.Errorf("got %+v, %v", memory, err)
	}
}

func TestRecallCreatesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent")
	if _, err := Recall(local(t, path)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder exists: %v", err)
	}
}

func TestMemoryAndOwnershipSurviveAMove(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from"), filepath.Join(t.TempDir(), "to")
	first := open(t, from)
	if err := errors.Join(first.Save(planner.Memory{Reverts: 2}), first.Close(), os.Rename(from, to)); err != nil {
		t.Fatal(err)
	}
	if moved := open(t, to); moved.Memory().Reverts != 2 || !moved.Is(first.Owner()) {
		t.Errorf("the moved folder is %s, with %+v", moved.Owner(), moved.Memory())
	}
	if !open(t, from).Is(first.Owner()) || open(t, t.TempDir()).Is(first.Owner()) {
		t.Error("an emptied folder must still be the owner, and another folder must not")
	}
}

func TestOneWriterEvenAfterTheFolderIsDeleted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	first := open(t, path)
	for range 2 {
		if _, err := Open(local(t, path), 1<<20); !errors.Is(err, folder.ErrLocked) {
			t.Fatalf("a second writer got %v", err)
		}
		if err := errors.Join(os.RemoveAll(path), first.Held()); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
	open(t, path)
	if err := first.Held(); !errors.Is(err, folder.ErrLost) {
		t.Errorf("the replaced writer got %v", err)
	}
}

func TestAnUnreadableStateSaysWhatToDo(t *testing.T) {
	for content, want := range map[string]string{`{"version":1,"id":"x","mem`: "delete it", `{"version":2,"memory":[]}`: "upgrade"} {
		dir := local(t, t.TempDir())
		if err := dir.Replace(fileName, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir, 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestEachClusterHasItsOwnDefaultFolder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	locate := func(rms ...string) string {
		cluster, err := connect.Open(connect.Options{RM: rms})
		if err != nil {
			t.Fatal(err)
		}
		dir, err := Locate("", cluster)
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Base(dir.Location())
	}
	a, same, other := locate("localhost:8088", "localhost:8089"), locate("localhost:8089", "http://LOCALHOST:8088/"), locate("localhost:9088")
	if a != "localhost_8088" || same != a || other == a {
		t.Errorf("got %s, %s and %s", a, same, other)
	}
}

func TestAnEmptyOrDamagedStateFile(t *testing.T) {
	for content, stopsApply := range map[string]bool{"": false, "\x00\x00\x00": false, `{"version":1,"id":"x","mem`: true} {
		dir := local(t, t.TempDir())
		requireNoError(t, dir.Replace(fileName, []byte(content)))
		s, err := Open(dir, 1<<20)
		if (err != nil) != stopsApply {
			t.Fatalf("%q: Open gave %v", content, err)
		}
		if err == nil {
			requireNoError(t, s.Close())
		}
		s = must.Get(OpenForRelease(dir, 1<<20))
		if s.StartSteering(); s.WroteNoSettings() {
			t.Errorf("%q: a lost state vouches for what was written", content)
		}
		if requireNoError(t, s.Close()); stopsApply && string(must.Get(dir.Read(fileName+".damaged"))) != content {
			t.Error("the damaged file was not kept")
		}
	}
}

func TestWroteNoSettingsEndsBeforeTheFirstSettingsStep(t *testing.T) {
	path := t.TempDir()
	s := open(t, path)
	if s.WroteNoSettings() {
		t.Error("a directory that never steered vouches for what was written")
	}
	s.StartSteering()
	for _, step := range []change.Step{{Transfers: []change.Transfer{{}}}, {Settings: []queues.Change{{}}}} {
		requireNoError(t, s.Save(planner.Memory{}))
		must.Get(s.Begin(journal.Intent{Plan: &planner.Plan{Steps: []change.Step{step}}}))
		requireNoError(t, s.Close())
		s = open(t, path)
		if s.StartSteering(); s.WroteNoSettings() != (step.Settings == nil) {
			t.Errorf("after %+v: %v", step, s.WroteNoSettings())
		}
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

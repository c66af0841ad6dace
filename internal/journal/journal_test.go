package journal

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/folder"
	"fairlead/internal/must"
	"fairlead/internal/planner"
	"fairlead/queues"
)

func intent() Intent {
	settings := []queues.Change{{Queue: "root.a", Property: "capacity", Old: "50", New: "70"}}
	return Intent{Command: "apply", Plan: &planner.Plan{Verdict: planner.Steer, Reason: "two\nlines", Steps: []change.Step{{Settings: settings}}}}
}

func record(t *testing.T, j *Journal) int {
	t.Helper()
	id := must.Get(j.Begin(intent()))
	if err := j.End(Outcome{Result: Applied, Steps: 1}); err != nil {
		t.Fatal(err)
	}
	return id
}

func TestVersion1Sample(t *testing.T) {
	history := must.Get(Read(must.Get(folder.Local("testdata"))))
	if len(history.Changes) != 2 || history.Damaged != 0 || history.Changes[1].Result() != Unfinished || history.Changes[1].Undoes != 1 {
		t.Fatalf("got %+v", history)
	}
	if diff := cmp.Diff(intent().Plan.Steps, history.Changes[0].Made()); diff != "" {
		t.Error(diff)
	}
}

func TestACrashAtAnyByteLosesOnlyItsLine(t *testing.T) {
	sample := must.Get(os.ReadFile("testdata/" + currentFile))
	for size := 0; size <= len(sample); size += 7 {
		dir := must.Get(folder.Local(t.TempDir()))
		if err := dir.Append(currentFile, sample[:size]); err != nil {
			t.Fatal(err)
		}
		before := len(must.Get(Read(dir)).Changes)
		id := record(t, must.Get(Open(dir, 1<<20)))
		after := must.Get(Read(dir))
		if id != before+1 || len(after.Changes) != id || after.Changes[before].Result() != Applied || after.Damaged > 1 {
			t.Fatalf("cut at %d: id %d, history %+v", size, id, after)
		}
	}
}

// filling is a disk that takes half of each write while it is full.
type filling struct {
	folder.Folder
	full bool
}

func (f *filling) Append(name string, data []byte) error {
	if f.full {
		_ = f.Folder.Append(name, data[:len(data)/2])
		return syscall.ENOSPC
	}
	return f.Folder.Append(name, data)
}

func TestRecordingResumesAfterAFullDisk(t *testing.T) {
	disk := &filling{Folder: must.Get(folder.Local(t.TempDir())), full: true}
	j := must.Get(Open(disk, 1<<20))
	if _, err := j.Begin(intent()); err == nil {
		t.Fatal("a full disk went unnoticed")
	}
	disk.full = false
	record(t, j)
	if history := must.Get(Read(disk)); len(history.Changes) != 1 || history.Changes[0].Result() != Applied {
		t.Errorf("got %+v", history)
	}
}

func TestSizeIsBoundedAndIDsCarryOn(t *testing.T) {
	const limit = 8 << 10
	path := t.TempDir()
	dir := must.Get(folder.Local(path))
	for want := 1; want <= 100; want++ {
		if id := record(t, must.Get(Open(dir, limit))); id != want {
			t.Fatalf("got id %d, want %d", id, want)
		}
	}
	var size int64
	for _, name := range must.Get(filepath.Glob(path + "/*")) {
		size += must.Get(os.Stat(name)).Size()
	}
	history := must.Get(Read(dir))
	if size > limit*11/10 || size < limit/3 || history.Damaged != 0 {
		t.Errorf("%d bytes hold %d changes and %d damaged lines", size, len(history.Changes), history.Damaged)
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	if err := new(History).parse([]byte(`{"version":2,"id":"x"}`)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must.Get(os.ReadFile("testdata/" + currentFile)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var history History
		_ = history.parse(data)
		for _, c := range history.Changes {
			if len(c.Made()) > len(c.Plan.Steps) {
				t.Errorf("change %d made more steps than it has", c.ID)
			}
		}
	})
}

package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fairlead/internal/must"
	"fairlead/internal/snapshot"
)

func TestWriterStopsAtTheSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	w := must.Get(Open(path))
	defer w.Close()
	w.maxSize = 1
	if err := w.Add(&snapshot.Snapshot{}); err != nil {
		t.Fatal(err)
	}
	size := must.Get(os.Stat(path)).Size()
	if err := w.Add(&snapshot.Snapshot{}); err == nil || !strings.Contains(err.Error(), "has reached the limit") {
		t.Errorf("got %v, expected an error that names the limit", err)
	}
	if got := must.Get(os.Stat(path)).Size(); got != size {
		t.Errorf("the file has %d bytes, expected %d", got, size)
	}
}

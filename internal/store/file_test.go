package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fairlead/internal/store"
	"fairlead/queues"
)

const (
	halvesXML = `<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>50</value></property>
</configuration>
`
	evenAllocations = "<allocations>\n  <queue name=\"a\"/>\n  <queue name=\"b\"/>\n</allocations>\n"
)

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// follow makes the fake run whatever a file holds.
func (f *fakeRM) follow(path string) {
	if _, settings, err := store.ReadFile(path); err == nil {
		f.running = settings
	}
}

func TestFileStoreKeepsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	file, link, loaded := writeFile(t, dir, "real.xml", halvesXML), filepath.Join(dir, "link.xml"), filepath.Join(dir, "loaded; $(x).xml")
	if err := errors.Join(os.Symlink(file, link), os.Chmod(file, 0o664)); err != nil {
		t.Fatal(err)
	}
	rm := newFakeRM(t, "file", halves())
	rm.onLook = func() { rm.follow(loaded) }
	s := rm.open(store.Options{File: link, RefreshCommand: []string{"cp", file, loaded}})
	wantError(t, s.Write(t.Context(), seventyThirty(t)), "")
	if !strings.Contains(readFile(t, loaded), "<value>70</value>") {
		t.Errorf("the refresh saw\n%s", readFile(t, loaded))
	}
	wantError(t, s.Write(t.Context(), queues.Invert(seventyThirty(t))), "")
	target, _ := os.Readlink(link)
	if info, _ := os.Stat(file); target != file || info.Mode().Perm() != 0o664 || readFile(t, file) != halvesXML {
		t.Errorf("the link points at %q, and the file has mode %v and holds\n%s", target, info.Mode(), readFile(t, file))
	}
}

func TestFailedRefreshRestoresTheFile(t *testing.T) {
	for command, want := range map[string]string{"false": "exit status 1", "true": "did not read back", "no-such-command": "cannot run"} {
		path := writeFile(t, t.TempDir(), "capacity-scheduler.xml", halvesXML)
		err := newFakeRM(t, "file", halves()).open(store.Options{File: path, RefreshCommand: []string{command}}).Write(t.Context(), seventyThirty(t))
		wantError(t, err, want)
		if entries, _ := os.ReadDir(filepath.Dir(path)); errors.Is(err, store.ErrUnsettled) || len(entries) != 1 || readFile(t, path) != halvesXML {
			t.Errorf("%s: %v left %v holding\n%s", command, err, entries, readFile(t, path))
		}
	}
}

func TestRestoringSparesAnEditMadeMeanwhile(t *testing.T) {
	dir := t.TempDir()
	path := writeFile(t, dir, "capacity-scheduler.xml", halvesXML)
	rm := newFakeRM(t, "file", halves())
	rm.onLook = func() {
		if text := readFile(t, path); strings.Contains(text, "70") {
			writeFile(t, dir, "capacity-scheduler.xml", text+"<!-- mine -->")
		}
	}
	wantError(t, rm.open(store.Options{File: path, RefreshCommand: []string{"true"}}).Write(t.Context(), seventyThirty(t)), "as they were")
	if got := readFile(t, path); got != halvesXML+"<!-- mine -->" {
		t.Errorf("the file holds\n%s", got)
	}
}

func TestAFileThatIsNotInForceIsLeftAlone(t *testing.T) {
	path := writeFile(t, t.TempDir(), "capacity-scheduler.xml", halvesXML)
	s := newFakeRM(t, "file", queues.Settings{"root.queues": "a,b", "root.a.capacity": "90", "root.b.capacity": "10"}).
		open(store.Options{File: path, RefreshCommand: []string{"true"}})
	settings, err := s.Read(t.Context())
	if err != nil || settings["root.a.capacity"] != "90" || !strings.Contains(s.ReadOnly(t.Context()), "is not in force") {
		t.Errorf("read %v, %v; read-only because %q", settings, err, s.ReadOnly(t.Context()))
	}
	if err := s.Write(t.Context(), seventyThirty(t)); !errors.Is(err, store.ErrReadOnly) || readFile(t, path) != halvesXML {
		t.Errorf("a write gave %v", err)
	}
}

func TestFairWriteWaitsForTheReload(t *testing.T) {
	for name, loadsAt := range map[string]time.Duration{"loaded": 24 * time.Second, "never loaded": time.Hour} {
		t.Run(name, func(t *testing.T) {
			path, clock := writeFile(t, t.TempDir(), "fair.xml", evenAllocations), &hurriedClock{}
			rm := newFakeRM(t, "file", nil)
			rm.scheduler, rm.conf = queues.Fair, map[string]string{"yarn.scheduler.fair.allocation.file": "file://" + path}
			rm.follow(path)
			changes := reconcile(t, queues.Fair, rm.running, queues.Overlay{"root.a": {"weight": "3"}})
			var writtenAt time.Duration
			rm.onLook = func() {
				if writtenAt == 0 && readFile(t, path) != evenAllocations {
					writtenAt = clock.waited()
				}
				if clock.waited() >= loadsAt {
					rm.follow(path)
				}
			}
			err := rm.open(store.Options{Clock: clock}).Write(t.Context(), changes)
			if writtenAt < 14*time.Second {
				t.Errorf("wrote %v after the file last changed", writtenAt)
			}
			if loadsAt == time.Hour {
				wantError(t, err, "did not load")
				if got := readFile(t, path); got != evenAllocations {
					t.Errorf("the file holds\n%s", got)
				}
			} else if waited := clock.waited(); err != nil || waited < loadsAt || waited > loadsAt+time.Second {
				t.Errorf("returned %v after %v", err, waited)
			}
		})
	}
}

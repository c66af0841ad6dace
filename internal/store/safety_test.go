package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fairlead/internal/store"
	"fairlead/queues"
)

func formatSite(name, value string) string {
	return "<configuration><property><name>" + name + "</name><value>" + value + "</value></property></configuration>"
}

func TestAWriteActivatesNoEditOfYarnSite(t *testing.T) {
	const key = "yarn.scheduler.maximum-allocation-mb"
	for name, test := range map[string]struct {
		text, expectedError string
		age                 time.Duration
		reload              bool
	}{
		"an edit":                     {text: formatSite(key, "16384"), expectedError: "has changed " + key},
		"a refreshed memory value":    {text: formatSite(key, "12288")},
		"a refreshed vcores value":    {text: formatSite("yarn.scheduler.maximum-allocation-vcores", "6")},
		"an unfinished edit":          {text: "<configuration><prop", expectedError: "malformed"},
		"the loaded value":            {text: formatSite(key, " 8192 ")},
		"a key that is not reloaded":  {text: formatSite("yarn.nodemanager.resource.memory-mb", "1")},
		"a copy older than the start": {text: formatSite(key, "16384"), age: 2 * time.Hour},
		"reload_yarn_site":            {text: formatSite(key, "16384"), reload: true},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			wantError(t, os.Chtimes(writeFile(t, directory, "yarn-site.xml", test.text), time.Time{}, time.Now().Add(-test.age)), "")
			rm := newFakeRM(t, "memory", halves())
			rm.conf[key] = "8192"
			s := rm.open(store.Options{File: filepath.Join(directory, "capacity-scheduler.xml"), ReloadYarnSite: test.reload})
			err := s.Write(t.Context(), seventyThirty(t))
			wantError(t, err, test.expectedError)
			if blocked := err != nil; blocked != errors.Is(err, store.ErrReadOnly) || blocked != (len(rm.puts) == 0) || blocked != (s.ReadOnly(t.Context()) != "") {
				t.Errorf("%v after %d updates; read-only because %q", err, len(rm.puts), s.ReadOnly(t.Context()))
			}
		})
	}
}

func TestOnlyPreemptionOrAMalformedYarnSiteBlocksARelease(t *testing.T) {
	const monitorKey, prefix = "yarn.resourcemanager.scheduler.monitor.enable", "yarn.resourcemanager.monitor.capacity.preemption."
	for name, test := range map[string]struct{ text, loadedMonitor, expectedError string }{
		"maximum allocation":      {formatSite("yarn.scheduler.maximum-allocation-mb", "16384"), "true", ""},
		"preemption tuning":       {formatSite(prefix+"max_wait_before_kill", "1"), "true", ""},
		"monitor disabled":        {formatSite(monitorKey, "false"), "true", ""},
		"switch without monitor":  {formatSite(prefix+"intra-queue-preemption.enabled", "true"), "false", ""},
		"monitor enabled":         {formatSite(monitorKey, "true"), "false", "has changed"},
		"intra-queue preemption":  {formatSite(prefix+"intra-queue-preemption.enabled", "true"), "true", "has changed"},
		"observe_only":            {formatSite(prefix+"observe_only", "false"), "true", "has changed"},
		"preemption of one queue": {formatSite(queues.CapacityPrefix+"root.a.disable_preemption", "false"), "true", "has changed"},
		"malformed":               {"<configuration><prop", "false", "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			writeFile(t, directory, "yarn-site.xml", test.text)
			rm := newFakeRM(t, "memory", halves())
			rm.conf[monitorKey] = test.loadedMonitor
			s := rm.open(store.Options{File: filepath.Join(directory, "capacity-scheduler.xml")})
			if err := s.Write(t.Context(), seventyThirty(t)); !errors.Is(err, store.ErrReadOnly) {
				t.Errorf("a write that is no release: %v", err)
			}
			wantError(t, s.Write(store.WithRelease(t.Context()), seventyThirty(t)), test.expectedError)
			if allowed := test.expectedError == ""; s.ReadOnly(t.Context()) == "" || s.AllowsRelease() != allowed || (len(rm.puts) > 0) != allowed {
				t.Errorf("AllowsRelease is %v, after %d updates", s.AllowsRelease(), len(rm.puts))
			}
		})
	}
}

func TestTheProvidersDirectoryFollowsTheDefaultFileSystem(t *testing.T) {
	rm := newFakeRM(t, "file", halves())
	rm.conf["yarn.resourcemanager.configuration.provider-class"] = "org.apache.hadoop.yarn.FileSystemBasedConfigurationProvider"
	rm.conf["fs.defaultFS"] = "viewfs://main"
	if why := rm.open(store.Options{}).ReadOnly(t.Context()); !strings.Contains(why, "viewfs://main/yarn/conf/capacity-scheduler.xml") {
		t.Errorf("read-only because %q", why)
	}
}

// encodeACL returns Linux's form of rw for the owner and for one more user.
func encodeACL(uid uint32) []byte {
	const undefinedID = 1<<32 - 1
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][3]uint32{{0x01, 6, undefinedID}, {0x02, 6, uid}, {0x04, 0, undefinedID}, {0x10, 6, undefinedID}, {0x20, 0, undefinedID}} {
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, entry[0]|entry[1]<<16), entry[2])
	}
	return acl
}

func TestAnEditKeepsThePOSIXACL(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux keeps ACLs in extended attributes")
	}
	const name = "system.posix_acl_access"
	for _, expected := range [][]byte{encodeACL(1234), nil} {
		directory := t.TempDir()
		path := writeFile(t, directory, "capacity-scheduler.xml", halvesXML)
		wantError(t, unix.Setxattr(directory, "system.posix_acl_default", encodeACL(999), 0), "")
		if expected != nil {
			wantError(t, unix.Setxattr(path, name, expected, 0), "")
		}
		rm := newFakeRM(t, "file", halves())
		rm.onLook = func() { rm.follow(path) }
		wantError(t, rm.open(store.Options{File: path, RefreshCommand: []string{"true"}}).Write(t.Context(), seventyThirty(t)), "")
		got := make([]byte, 256)
		if size, _ := unix.Getxattr(path, name, got); !bytes.Equal(got[:max(size, 0)], expected) {
			t.Errorf("the ACL is %x, not %x", got[:max(size, 0)], expected)
		}
	}
}

func TestOneOfSeveralConcurrentFileWritesSucceeds(t *testing.T) {
	path := writeFile(t, t.TempDir(), "capacity-scheduler.xml", halvesXML)
	rm := newFakeRM(t, "file", halves())
	rm.onLook = func() { rm.follow(path) }
	var writers sync.WaitGroup
	results := make([]error, 8)
	for i := range results {
		s := rm.open(store.Options{File: path, RefreshCommand: []string{"true"}})
		changes, err := queues.Reconcile(queues.Capacity, halves(), queues.Overlay{"root.a": {"capacity": "70"}, "root.b": {"capacity": "30"}}, string(rune('a'+i)))
		wantError(t, err, "")
		writers.Go(func() { results[i] = s.Write(t.Context(), changes) })
	}
	writers.Wait()
	conflictCount := 0
	for _, err := range results {
		if errors.Is(err, store.ErrConflict) {
			conflictCount++
		} else {
			wantError(t, err, "")
		}
	}
	if conflictCount != len(results)-1 {
		t.Errorf("results: %v", results)
	}
}

package recording_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fairlead/internal/simulator/recording"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func add(t *testing.T, path string, seconds ...int64) {
	t.Helper()
	w, err := recording.Open(path)
	check(t, err)
	for _, second := range seconds {
		check(t, w.Add(&snapshot.Snapshot{Time: time.Unix(second, 0), Apps: []yarnclient.App{{ID: "one"}}}))
	}
	check(t, w.Close())
}

func times(t *testing.T, path string) (seconds []int64) {
	t.Helper()
	text, err := gzip.NewReader(bytes.NewReader(contents(t, path)))
	check(t, err)
	check(t, recording.Read(text, func(frame recording.Frame) error {
		seconds = append(seconds, frame.Time.Unix())
		return nil
	}))
	return seconds
}

func TestACrashAtAnyByteLosesOnlyTheLastFrame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	add(t, path, 1, 2)
	sound := len(contents(t, path))
	add(t, path, 3)
	whole := contents(t, path)
	for length := sound; length < len(whole); length++ {
		check(t, os.WriteFile(path, whole[:length], 0o600))
		if got := times(t, path); len(got) < 2 {
			t.Fatalf("cut at %d, the frames are %v", length, got)
		}
		if add(t, path, 4); !slices.Equal(times(t, path), []int64{1, 2, 4}) {
			t.Fatalf("cut at %d and continued, the frames are %v", length, times(t, path))
		}
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	_, err := packer.Write([]byte("an old log, which matters to someone"))
	check(t, err)
	check(t, packer.Close())
	for _, data := range []string{"x", "notes that matter to someone\n", archive.String()} {
		path := filepath.Join(t.TempDir(), "other")
		check(t, os.WriteFile(path, []byte(data), 0o600))
		if _, err := recording.Open(path); err == nil || string(contents(t, path)) != data {
			t.Errorf("%q: error %v, and the file is now %q", data, err, contents(t, path))
		}
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	first, err := recording.Open(path)
	check(t, err)
	if _, err := recording.Open(path); err == nil || !strings.Contains(err.Error(), "another fairlead") {
		t.Errorf("a second writer got %v", err)
	}
	check(t, first.Close())
}

func TestOnlyKnownSettingsAreRecorded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "recording")
	w, err := recording.Open(path)
	check(t, err)
	check(t, w.Add(&snapshot.Snapshot{Settings: map[string]string{"root.queues": "a", "mapper.pwd": "hunter2"}}))
	check(t, w.Close())
	text, err := gzip.NewReader(bytes.NewReader(contents(t, path)))
	check(t, err)
	check(t, recording.Read(text, func(frame recording.Frame) error {
		if settings := frame.Cluster.Settings; len(settings) != 1 || settings["root.queues"] != "a" {
			t.Errorf("got %v, expected root.queues alone", settings)
		}
		return nil
	}))
}

func TestVersions(t *testing.T) {
	var frames []recording.Frame
	keep := func(frame recording.Frame) error { frames = append(frames, frame); return nil }
	sample := string(contents(t, "testdata/version1.jsonl"))
	check(t, recording.Read(strings.NewReader(sample), keep))
	if len(frames) != 2 || frames[0].Cluster.Nodes[0].Total.VCores != 8 || frames[1].Apps[0].Requests[0].Count != 5 {
		t.Errorf("%+v", frames)
	}
	err := recording.Read(strings.NewReader(strings.Replace(sample, `"recording":1`, `"recording":2`, 1)), keep)
	if err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("version 2 gave %v", err)
	}
}

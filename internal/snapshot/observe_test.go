package snapshot

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"fairlead/queues"
	"fairlead/yarnclient"
)

const sample = "testdata/version-1.json"

func smallCluster() *fakeRM {
	return &fakeRM{replies: map[string][]byte{
		"conf": []byte(`{"properties":[{"key":"yarn.node-labels.enabled","value":"true"},{"key":"ssl.password","value":"hunter2"},
			{"key":"yarn.scheduler.configuration.store.class","value":"memory"},{"key":"yarn.scheduler.minimum-allocation-mb","value":" 512"}]}`),
		"scheduler": []byte(`{"scheduler":{"schedulerInfo":{"type":"capacityScheduler","queues":{"queue":[{"type":"capacitySchedulerLeafQueueInfo",
			"queueName":"etl","absoluteCapacity":100,"absoluteMaxCapacity":100,"resourcesUsed":{"memory":2048,"vCores":2}}]}}}}`),
		"apps": []byte(`{"apps":{"app":[{"id":"application_1_0001","user":"alice","queue":"etl","state":"RUNNING","startedTime":2000,
			"allocatedMB":2048,"allocatedVCores":2,"runningContainers":2,"appNodeLabelExpression":"",
			"resourceRequests":[{"resourceName":"*","capability":{"memory":1024,"vCores":1},"numContainers":3,"relaxLocality":true}]}]}}`),
		"nodes": []byte(`{"nodes":{"node":[{"id":"a:1","rack":"/r","state":"RUNNING","usedMemoryMB":2048,"availMemoryMB":2048,
			"usedVirtualCores":2,"availableVirtualCores":2}]}}`),
		"get-node-labels":    []byte(`{"nodeLabelInfo":{"name":"gpu","exclusivity":"true"}}`),
		"get-node-to-labels": []byte(`{"nodeToLabels":{"entry":{"key":"gone:1","value":{"nodeLabelInfo":{"name":"gpu"}}}}}`),
		"appattempts":        []byte(`{"appAttempts":{"appAttempt":[{"id":1,"containerId":"master"}]}}`),
		"containers":         []byte(`{"container":[{"containerId":"master","elapsedTime":90000},{"containerId":"task","elapsedTime":60000}]}`),
	}}
}

func observe(t *testing.T, observer *Observer) *Snapshot {
	t.Helper()
	snap, err := observer.Observe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func TestObservedAndSavedMatchesTheVersion1Sample(t *testing.T) {
	var saved bytes.Buffer
	if err := Save(&saved, observe(t, smallCluster().observer(t, func() time.Time { return time.Unix(100, 0) }))); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(saved.String(), "hunter2") {
		t.Error("a password was saved")
	}
	got, err := Read(&saved)
	if err != nil {
		t.Fatal(err)
	}
	want, err := Load(sample)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARestartDuringARead(t *testing.T) {
	rm := smallCluster()
	rm.restarts = 1
	if snap := observe(t, rm.observer(t, time.Now)); snap.Info.ID != 2 || rm.requests["scheduler"] != 2 {
		t.Errorf("got cluster %d after %v", snap.Info.ID, rm.requests)
	}
	rm.restarts = 100
	if _, err := rm.observer(t, time.Now).Observe(t.Context()); err == nil {
		t.Error("mixed the replies of two ResourceManagers")
	}
}

func TestOnlyConfAndAgesMayBeMissing(t *testing.T) {
	for name := range smallCluster().replies {
		rm := smallCluster()
		delete(rm.replies, name)
		_, err := rm.observer(t, time.Now).Observe(t.Context())
		if optional := name == "conf" || name == "appattempts" || name == "containers"; optional != (err == nil) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestAnAgeIsKeptForAsLongAsItIs(t *testing.T) {
	rm, now := smallCluster(), time.Unix(0, 0)
	observer := rm.observer(t, func() time.Time { return now })
	for _, want := range []int{1, 1, 1, 2} {
		if age := observe(t, observer).Apps[0].ContainerAge; age != time.Minute || rm.requests["containers"] != want {
			t.Errorf("at %d s: age %v after %d requests, want %d", now.Unix(), age, rm.requests["containers"], want)
		}
		now = now.Add(25 * time.Second)
	}
}

func TestHugeApplicationsAreSampledLast(t *testing.T) {
	var got []int
	for _, app := range largest([]yarnclient.App{{Containers: 9000}, {Containers: 1}, {Containers: 5}, {Containers: 2000}, {Containers: 40}}) {
		got = append(got, app.Containers)
	}
	if diff := cmp.Diff([]int{40, 5, 2000}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFairSite(t *testing.T) {
	snap := Snapshot{Scheduler: queues.Fair, Queues: []yarnclient.Queue{{Leaf: true, Preemptable: true}}}
	snap.describeSite(siteConf{"yarn.resourcemanager.scheduler.class": "x.FairScheduler", "yarn.scheduler.configuration.store.class": "zk"}, "fair")
	if site := snap.Site; site.Store != "file" || !site.MemoryOnly || site.Preemption || snap.Queues[0].Preemptable {
		t.Errorf("got %+v with %+v", site, snap.Queues)
	}
}

func readSample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReadAcceptsWhatPowerShellSaves(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(readSample(t))
	if snap, err := Read(strings.NewReader(text)); err != nil || snap.Apps[0].User != "alice" {
		t.Errorf("got %v", err)
	}
}

func TestReadRefusals(t *testing.T) {
	good := readSample(t)
	for want, text := range map[string]string{
		"unexpected EOF":   good[:len(good)/2],
		"unknown field":    strings.Replace(good, "memory_mb", "memory", 1),
		"is missing":       `{"nodes":[]}`,
		"upgrade fairlead": `{"fairlead_snapshot":2,"queues":"new"}`,
		"more follows":     good + good,
		"capacity or fair": strings.Replace(good, `"capacity"`, `"fifo"`, 1),
		"after its parent": strings.Replace(good, `"path": "root.etl"`, `"path": "root.a.etl"`, 1),
		"not a leaf":       strings.Replace(good, `"queue": "root.etl"`, `"queue": "root"`, 1),
		"listed twice":     strings.Replace(good, "gone:1", "a:1", 1),
		"nested deeper":    strings.Repeat("[", 100_000),
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(readSample(f))
	f.Fuzz(func(t *testing.T, text string) {
		snap, err := Read(strings.NewReader(text))
		var saved bytes.Buffer
		if err != nil || Save(&saved, snap) != nil {
			return
		}
		if _, err := Read(&saved); err != nil {
			t.Errorf("cannot read what was saved: %v", err)
		}
	})
}

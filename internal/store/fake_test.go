package store_test

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"fairlead/internal/connect"
	"fairlead/internal/store"
	"fairlead/queues"
)

// fakeRM has two stores of settings, as a ResourceManager has: those saved, and those that its queues run.
// Tests give it the faults that a real one shows too rarely.
type fakeRM struct {
	t         *testing.T
	scheduler queues.Scheduler
	version   string
	conf      map[string]string

	mu              sync.Mutex
	stored, running queues.Settings
	// puts holds the number of keys in each update.
	puts []int
	// onPut replaces the handling of the first update; apply is the normal effect.
	onPut func(w http.ResponseWriter, apply func())
	// onLook runs before each reply about the queues.
	onLook func()
	// persisted is the store's version, which stays as it is while losesWrites is set.
	persisted   int
	losesWrites bool
	denied      bool
}

func newFakeRM(t *testing.T, kind string, settings queues.Settings) *fakeRM {
	return &fakeRM{
		t: t, scheduler: queues.Capacity, version: "3.4.2", stored: maps.Clone(settings), running: maps.Clone(settings),
		conf: map[string]string{"yarn.scheduler.configuration.store.class": kind},
	}
}

type object = map[string]any

func (f *fakeRM) open(options store.Options) *store.Store {
	mux := http.NewServeMux()
	handle := func(pattern string, handler func(http.ResponseWriter, *http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if f.denied && strings.Contains(pattern, "scheduler-conf") {
				http.Error(w, "not an administrator", http.StatusForbidden)
			} else if reply := handler(w, r); reply != nil {
				_ = json.NewEncoder(w).Encode(reply)
			}
		})
	}
	handle("GET /ws/v1/cluster/info", func(http.ResponseWriter, *http.Request) any {
		return object{"clusterInfo": object{"id": 1, "startedOn": time.Now().Add(-time.Hour).UnixMilli(), "resourceManagerVersion": f.version}}
	})
	handle("GET /conf", func(http.ResponseWriter, *http.Request) any { return object{"properties": pairs("key", "", f.conf)} })
	handle("GET /ws/v1/cluster/scheduler", f.look)
	handle("GET /ws/v1/cluster/scheduler-conf", func(http.ResponseWriter, *http.Request) any {
		return object{"property": pairs("name", queues.CapacityPrefix, f.stored)}
	})
	handle("GET /ws/v1/cluster/scheduler-conf/version", func(http.ResponseWriter, *http.Request) any { return object{"versionID": f.persisted} })
	handle("POST /", func(_ http.ResponseWriter, r *http.Request) any {
		f.t.Errorf("unexpected POST %s", r.URL.Path)
		return nil
	})
	handle("PUT /ws/v1/cluster/scheduler-conf", f.put)
	server := httptest.NewServer(mux)
	f.t.Cleanup(server.Close)
	cluster, err := connect.Open(connect.Options{RM: []string{server.URL}})
	if err != nil {
		f.t.Fatal(err)
	}
	return store.New(cluster, options)
}

func pairs(field, prefix string, values map[string]string) (list []object) {
	for key, value := range values {
		list = append(list, object{field: prefix + key, "value": value})
	}
	return list
}

func (f *fakeRM) put(w http.ResponseWriter, r *http.Request) any {
	var update struct {
		Queues []struct {
			Name    string `xml:"queue-name"`
			Entries []struct {
				Key   string `xml:"key"`
				Value string `xml:"value"`
			} `xml:"params>entry"`
		} `xml:"update-queue"`
	}
	if err := xml.NewDecoder(r.Body).Decode(&update); err != nil {
		f.t.Error(err)
	}
	var changes []queues.Change
	for _, q := range update.Queues {
		for _, e := range q.Entries {
			changes = append(changes, queues.Change{Queue: q.Name, Property: e.Key, New: e.Value})
		}
	}
	apply := func() { f.stored = f.stored.With(changes); f.running = f.stored; f.persist() }
	if f.puts = append(f.puts, len(changes)); len(f.puts) == 1 && f.onPut != nil {
		f.onPut(w, apply)
	} else {
		apply()
	}
	return nil
}

func (f *fakeRM) persist() {
	if !f.losesWrites {
		f.persisted++
	}
}

func (f *fakeRM) look(http.ResponseWriter, *http.Request) any {
	if f.onLook != nil {
		f.onLook()
	}
	tree, err := queues.NewTree(f.scheduler, f.running, queues.Cluster{})
	if err != nil {
		f.t.Error(err)
		return nil
	}
	info := object{"type": "fairScheduler", "rootQueue": f.describe(tree.Root)}
	if f.scheduler == queues.Capacity {
		info = f.describe(tree.Root)
		info["type"], info["maximumAllocation"] = "capacityScheduler", object{"memory": 12288, "vCores": 6}
	}
	return object{"scheduler": object{"schedulerInfo": info}}
}

// describe gives the fields of both schedulers' replies at once.
func (f *fakeRM) describe(q *queues.Queue) object {
	const memory = 100000
	children := []object{}
	for _, child := range q.Children {
		children = append(children, f.describe(child))
	}
	reply := object{
		"queueName": q.Path, "capacity": 100, "maxCapacity": 100, "nodeLabels": []string{"*"},
		"userLimitFactor": min(q.Limits("").UserLimitFactor, 1000), "userLimit": 100, "maxApps": q.Limits("").MaxApplications,
		"queues": object{"queue": children}, "steadyFairResources": object{"memory": int(memory * q.Guarantee(""))},
		"maxResources": object{"memory": memory}, "clusterResources": object{"memory": memory},
	}
	if q.Parent != nil {
		reply["capacity"] = 100 * q.Guarantee("") / q.Parent.Guarantee("")
	}
	if q.Leaf {
		reply["type"] = string(f.scheduler) + "SchedulerLeafQueueInfo"
	}
	if f.scheduler == queues.Fair {
		reply["childQueues"] = reply["queues"]
		delete(reply, "queues")
	}
	return reply
}

// hurriedClock skips every wait, and adds up how long they would have taken.
type hurriedClock struct {
	mu      sync.Mutex
	skipped time.Duration
}

func (c *hurriedClock) waited() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.skipped
}

func (c *hurriedClock) Now() time.Time { return time.Now().Add(c.waited()) }

func (c *hurriedClock) After(d time.Duration) <-chan time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += d
	return time.After(0)
}

func halves() queues.Settings {
	return queues.Settings{"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50"}
}

func reconcile(t interface{ Fatal(...any) }, scheduler queues.Scheduler, live queues.Settings, o queues.Overlay) []queues.Change {
	changes, err := queues.Reconcile(scheduler, live, o, "me")
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func seventyThirty(t *testing.T) []queues.Change {
	return reconcile(t, queues.Capacity, halves(), queues.Overlay{"root.a": {"capacity": "70"}, "root.b": {"capacity": "30"}})
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if text == "" && err != nil || text != "" && (err == nil || !strings.Contains(err.Error(), text)) {
		t.Fatalf("got the error %v, want %q", err, text)
	}
}

package snapshot

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"fairlead/queues"
	"fairlead/yarnclient"
)

type fixedSettings queues.Settings

func (f fixedSettings) Read(context.Context) (queues.Settings, error) { return queues.Settings(f), nil }

func (fixedSettings) IsInferred() bool { return false }

func (fixedSettings) AllowsRelease() bool { return false }

func (fixedSettings) ReadOnly(context.Context) string { return "" }

// fakeRM serves fixed replies by the last part of a path, and counts the requests for each.
type fakeRM struct {
	replies map[string][]byte
	// failures holds the HTTP status that replaces a reply.
	failures map[string]int
	// restarts is the number of times that the cluster id changes, once at each listing of nodes.
	restarts int

	mu       sync.Mutex
	requests map[string]int
}

func (f *fakeRM) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]
	f.mu.Lock()
	f.requests[name]++
	id := 1 + min(f.requests["nodes"], f.restarts)
	f.mu.Unlock()
	reply, ok := f.replies[name]
	switch {
	case name == "info":
		fmt.Fprintf(w, `{"clusterInfo":{"id":%d,"startedOn":1000,"haState":"ACTIVE","resourceManagerVersion":"3.4.2"}}`, id)
	case f.failures[name] != 0:
		w.WriteHeader(f.failures[name])
	case ok:
		_, _ = w.Write(reply)
	default:
		http.NotFound(w, r)
	}
}

func (f *fakeRM) observer(t testing.TB, now func() time.Time) *Observer {
	t.Helper()
	f.requests = map[string]int{}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	rm, err := yarnclient.New(yarnclient.Options{Endpoints: []string{server.URL}})
	if err != nil {
		t.Fatal(err)
	}
	return NewObserver(rm, fixedSettings{"root.queues": "etl", "root.etl.capacity": "100", "ldap.bind.password": "hunter2"}, now)
}

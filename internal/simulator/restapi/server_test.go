package restapi_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"fairlead/internal/connect"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/restapi"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/snapshot"
	"fairlead/internal/store"
	"fairlead/yarnclient"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func busyCluster(t testing.TB) (*restapi.Server, http.Handler) {
	t.Helper()
	scenario, err := workload.Load("../workload/testdata/scenario.yaml", workload.WhatIf{})
	check(t, err)
	cluster, err := simulator.New(scenario.Config(1))
	check(t, err)
	cluster.Advance(5*time.Minute + 10*time.Second)
	server, mux := restapi.New(cluster), http.NewServeMux()
	server.Register(mux)
	return server, mux
}

func TestTheRealClientSeesWhatTheEngineHolds(t *testing.T) {
	server, handler := busyCluster(t)
	listener := httptest.NewServer(handler)
	defer listener.Close()
	clients, err := connect.Open(connect.Options{RM: []string{listener.URL}})
	check(t, err)
	ctx, rm := t.Context(), clients.RM
	check(t, rm.AddLabels(ctx, []yarnclient.Label{{Name: "kept", Exclusive: true}, {Name: "gone"}}))
	check(t, rm.MoveNodes(ctx, map[string]string{"wide-1:8041": "kept", "wide-2:8041": "gone"}))
	check(t, rm.RemoveLabels(ctx, []string{"gone"}))
	check(t, rm.UpdateSchedulerConf(ctx, yarnclient.ConfUpdate{Queues: map[string]map[string]string{"root.day": {"maximum-capacity": ""}}}))
	if err := rm.UpdateSchedulerConf(ctx, yarnclient.ConfUpdate{Queues: map[string]map[string]string{"root.day": {"capacity": "1"}}}); err == nil {
		t.Error("capacities that do not add up were accepted")
	}

	got, err := snapshot.NewObserver(rm, store.New(clients, store.Options{}), server.Now).Observe(ctx)
	check(t, err)
	var want *snapshot.Snapshot
	server.With(func(c *simulator.Cluster) { want = c.Snapshot() })
	slices.SortFunc(want.Nodes, func(a, b yarnclient.Node) int { return strings.Compare(a.ID, b.ID) })
	slices.SortFunc(want.Apps, func(a, b yarnclient.App) int { return strings.Compare(a.ID, b.ID) })
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(yarnclient.App{}, "ContainerAge")); diff != "" {
		t.Error(diff)
	}
	if len(got.Labels) != 1 || got.Nodes[3].Label != "kept" || got.Settings["root.day.maximum-capacity"] != "" {
		t.Errorf("the writes did not take: %+v", got)
	}
}

func FuzzWrites(f *testing.F) {
	f.Add(`<sched-conf><update-queue><queue-name>root.day</queue-name><params><entry><key>state</key><value>STOPPED</value></entry></params></update-queue></sched-conf>`)
	f.Add(`{"nodeLabelInfo":[{"name":"x"}],"nodeToLabels":[{"nodeId":"wide-1:8041","labels":["x"]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		server, handler := busyCluster(t)
		for _, call := range [][2]string{{"PUT", "scheduler-conf"}, {"POST", "add-node-labels"}, {"POST", "replace-node-to-labels"}, {"GET", "scheduler"}} {
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), call[0], "/ws/v1/cluster/"+call[1], strings.NewReader(body)))
			if reply.Code != http.StatusOK && (reply.Code != http.StatusBadRequest || call[0] == "GET") {
				t.Errorf("%v: %d %s", call, reply.Code, reply.Body)
			}
			server.With(func(c *simulator.Cluster) { c.Advance(time.Minute) })
		}
	})
}

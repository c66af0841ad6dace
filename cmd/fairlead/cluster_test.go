package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"fairlead/internal/must"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/restapi"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/snapshot"
)

// simulatedRM returns the URL of a busy cluster.
func simulatedRM(t *testing.T) string { return serveHandler(t, newSimulatedRM(t, false, nil)) }

// newSimulatedRM serves a cluster of unlike nodes under a backlog. amend, if not nil, edits what it shows.
func newSimulatedRM(t *testing.T, hasPlugin bool, amend func(*snapshot.Snapshot)) http.Handler {
	t.Helper()
	scenario := must.Get(workload.Load("testdata/backlog.yaml", workload.WhatIf{}))
	scenario.Cluster.Plugin = hasPlugin
	cluster := must.Get(simulator.New(scenario.Config(1)))
	cluster.Advance(2 * time.Minute)
	rm, mux := restapi.New(cluster), http.NewServeMux()
	rm.Amend = amend
	rm.Register(mux)
	return mux
}

func serveHandler(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestSecretsInAddressesAreNeverShown(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", "")
	rm := simulatedRM(t)
	withPassword := func(password string) string { return strings.Replace(rm, "://", "://me:"+password+"@", 1) }
	for _, test := range []struct {
		args []string
		want string
	}{
		{[]string{"plan", "--rm", withPassword("hush,hush")}, "must not hold a user or password"},
		{[]string{"plan", "--rm", withPassword(`hush"hush`)}, "must not hold a user or password"},
		{[]string{"plan", withPassword("hush")}, "with --rm"},
		{[]string{"plan", "--rm", rm, "--state", "s3a://key:hush@bucket"}, "s3a:// is neither"},
		{[]string{"config", "init", "--rm", rm + "/cluster?token=hush"}, "- " + rm + "/cluster\n"},
	} {
		stdout, stderr, _ := fairlead(t, test.args...)
		if all := stdout + stderr; strings.Contains(all, "hush") || !strings.Contains(all, test.want) {
			t.Errorf("%q gave:\n%s", test.args, all)
		}
	}
}

func TestResourceManagersMayBeListedWithCommas(t *testing.T) {
	if got := splitAddresses([]string{"a,b,", "c"}); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/testbed"
)

// pluginResource calls the plug-in's REST resource directly, as a user under simple authentication.
type pluginResource struct {
	url string
	// user is empty for anonymous requests.
	user string
}

// sendRequest checks the reply's status code and returns its body. query is empty or ends in "&".
func (r pluginResource) sendRequest(t *testing.T, method, query string, body io.Reader, expectedCode int) hints.Status {
	t.Helper()
	if r.user != "" {
		query += "user.name=" + r.user
	}
	request := sure(http.NewRequestWithContext(t.Context(), method, r.url+hints.Path+"?"+query, body))(t)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	noError(t, err)
	defer response.Body.Close()
	text := sure(io.ReadAll(response.Body))(t)
	var status hints.Status
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&status); err != nil || response.StatusCode != expectedCode || status.Version != hints.Version {
		t.Fatalf("%s %s: %s, expected %d; decoding: %v\n%.2000s", method, request.URL, response.Status, expectedCode, err, text)
	}
	return status
}

func (r pluginResource) getStatus(t *testing.T) hints.Status {
	t.Helper()
	return r.sendRequest(t, http.MethodGet, "", nil, http.StatusOK)
}

func (r pluginResource) putHints(t *testing.T, owner string, expectedCode int) hints.Status {
	t.Helper()
	return r.sendRequest(t, http.MethodPut, "", encodeHints(t, owner, time.Hour), expectedCode)
}

func (r pluginResource) countDecisions(t *testing.T) (count int64) {
	t.Helper()
	for _, reasonCount := range r.getStatus(t).Decisions {
		count += reasonCount
	}
	return count
}

// waitForDecisions returns once the scheduler has consulted the rule again, and checks that the rule did not throw.
func (r pluginResource) waitForDecisions(t *testing.T) {
	t.Helper()
	initialCount := r.countDecisions(t)
	until(t, "the decision counters increase", func() bool { return r.countDecisions(t) > initialCount })
	if status := r.getStatus(t); status.Errors != 0 {
		t.Fatalf("the plug-in caught exceptions: %+v", status)
	}
}

func encodeHints(t *testing.T, owner string, ttl time.Duration) io.Reader {
	t.Helper()
	return bytes.NewReader(sure(json.Marshal(hints.Hints{
		Version: hints.Version, Owner: owner, TTLMillis: ttl.Milliseconds(), Parameters: hints.DefaultParameters(),
		Partitions: []hints.Partition{{
			Prices: map[string]float64{testbed.VCores: 0.5}, Backlogged: true,
			Queues: []hints.Queue{{Path: "root.default", Target: 1, ShortestFirst: true}},
		}},
		Applications: []string{"application_1700000000000_0001"},
	}))(t))
}

func assertPluginState(t *testing.T, status hints.Status, expectedState hints.State, expectedOwner string) {
	t.Helper()
	if status.State != expectedState || status.Owner != expectedOwner {
		t.Fatalf("got %+v; expected state %q and owner %q", status, expectedState, expectedOwner)
	}
}

// startShortTasks starts a backlog of short tasks, so that the scheduler allocates continuously.
func startShortTasks(t *testing.T, cluster *testbed.Cluster) *testbed.Load {
	t.Helper()
	load := sure(cluster.Load())(t)
	sure(load.AddNodes(t.Context(), testbed.Nodes{Count: 2, Size: testbed.Size{VCores: 4, MemoryMB: 4096}}))(t)
	sure(load.StartApp(t.Context(), testbed.App{
		Queue: "default", Tasks: []testbed.Tasks{{Size: testbed.Size{VCores: 1, MemoryMB: 1024}}}, MinTask: 200 * time.Millisecond,
	}))(t)
	return load
}

// waitForAllocations waits for more tasks to finish than the nodes of startShortTasks hold at once.
func waitForAllocations(t *testing.T, load *testbed.Load) {
	t.Helper()
	countFinished := func() int { return sure(load.Usage(t.Context()))(t).Apps[0].Finished }
	initialCount := countFinished()
	until(t, "new containers run", func() bool { return countFinished() > initialCount+20 })
}

func skipWithoutPluginSupport(t *testing.T) {
	t.Helper()
	if _, err := hints.InstallSettings(hadoopVersion()); err != nil {
		t.Skip(err)
	}
}

func TestPluginHints(t *testing.T) {
	skipWithoutPluginSupport(t)
	// yarn.acl.enable stays off, as by default: yarn.admin.acl must hold without it.
	cluster := startCluster(t, testbed.Options{Plugin: true, HA: true, YarnSite: testbed.Properties{"yarn.admin.acl": testbed.DefaultUser}})
	load := startShortTasks(t, cluster)
	activeIndex := slices.Index(cluster.URLs, cluster.URL)
	admin := pluginResource{cluster.URL, testbed.DefaultUser}
	standby := pluginResource{cluster.URLs[1-activeIndex], testbed.DefaultUser}
	runCase := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			assertPluginState(t, admin.sendRequest(t, http.MethodDelete, "", nil, http.StatusOK), hints.NoHints, "")
			test(t)
		})
	}

	runCase("the rule is consulted only under hints", func(t *testing.T) {
		waitForAllocations(t, load)
		if count := admin.countDecisions(t); count != 0 {
			t.Errorf("%d decisions without hints", count)
		}
		status := admin.putHints(t, "first", http.StatusOK)
		assertPluginState(t, status, hints.Active, "first")
		if status.Build == "" || status.ExpiresInMillis <= 0 || status.ExpiresInMillis > time.Hour.Milliseconds() {
			t.Errorf("got %+v", status)
		}
		admin.waitForDecisions(t)
		waitForAllocations(t, load)
	})
	runCase("a non-administrator can only read", func(t *testing.T) {
		admin.putHints(t, "first", http.StatusOK)
		for _, user := range []string{"guest", ""} {
			other := pluginResource{cluster.URL, user}
			if status := other.putHints(t, "first", http.StatusForbidden); !strings.Contains(status.Cause, "yarn.admin.acl") {
				t.Errorf("user %q got %+v", user, status)
			}
			other.sendRequest(t, http.MethodPut, "force=true&", encodeHints(t, "second", time.Hour), http.StatusForbidden)
			other.sendRequest(t, http.MethodPut, "", strings.NewReader("malformed"), http.StatusForbidden)
			other.sendRequest(t, http.MethodDelete, "", nil, http.StatusForbidden)
			assertPluginState(t, other.getStatus(t), hints.Active, "first")
		}
	})
	runCase("another owner needs force", func(t *testing.T) {
		admin.putHints(t, "first", http.StatusOK)
		assertPluginState(t, admin.putHints(t, "second", http.StatusConflict), hints.Active, "first")
		assertPluginState(t, admin.sendRequest(t, http.MethodDelete, "owner=second&", nil, http.StatusConflict), hints.Active, "first")
		assertPluginState(t, admin.sendRequest(t, http.MethodPut, "force=true&", encodeHints(t, "second", time.Hour), http.StatusOK), hints.Active, "second")
		assertPluginState(t, admin.sendRequest(t, http.MethodDelete, "owner=second&", nil, http.StatusOK), hints.NoHints, "")
	})
	runCase("malformed hints clear those in force", func(t *testing.T) {
		admin.putHints(t, "first", http.StatusOK)
		status := admin.sendRequest(t, http.MethodPut, "", strings.NewReader(`{"version": 99}`), http.StatusBadRequest)
		assertPluginState(t, status, hints.NoHints, "")
		if !strings.Contains(status.Cause, "version is 99") {
			t.Errorf("got %+v", status)
		}
		waitForAllocations(t, load)
	})
	runCase("the size limit holds without a Content-Length", func(t *testing.T) {
		padTo := func(byteCount int) io.Reader {
			body := sure(io.ReadAll(encodeHints(t, "first", time.Hour)))(t)
			return io.MultiReader(bytes.NewReader(body), strings.NewReader(strings.Repeat(" ", byteCount-len(body))))
		}
		assertPluginState(t, admin.sendRequest(t, http.MethodPut, "", padTo(hints.MaxBytes), http.StatusOK), hints.Active, "first")
		assertPluginState(t, admin.sendRequest(t, http.MethodPut, "", padTo(hints.MaxBytes+1), http.StatusRequestEntityTooLarge), hints.NoHints, "")
	})
	runCase("hints at every limit of the Go package are accepted", func(t *testing.T) {
		largest := hints.Hints{
			Version: hints.Version, Owner: "first", TTLMillis: hints.MaxTTLMillis, Parameters: hints.DefaultParameters(),
			Partitions: make([]hints.Partition, 1),
		}
		for i := range hints.MaxQueues {
			largest.Partitions[0].Queues = append(largest.Partitions[0].Queues, hints.Queue{Path: "root.q" + strconv.Itoa(i), Target: 1e-9})
		}
		for i := range hints.MaxApplications {
			largest.Applications = append(largest.Applications, "application_1_"+strconv.Itoa(i))
		}
		body := bytes.NewReader(sure(json.Marshal(largest))(t))
		assertPluginState(t, admin.sendRequest(t, http.MethodPut, "", body, http.StatusOK), hints.Active, "first")
	})
	runCase("hints expire", func(t *testing.T) {
		admin.sendRequest(t, http.MethodPut, "", encodeHints(t, "first", 200*time.Millisecond), http.StatusOK)
		until(t, "the hints expire", func() bool { return admin.getStatus(t).State == hints.Expired })
		assertPluginState(t, admin.putHints(t, "second", http.StatusOK), hints.Active, "second")
	})
	runCase("the standby redirects", func(t *testing.T) {
		const owner = "user@host:/var/lib/a b&c+é"
		standby.putHints(t, owner, http.StatusOK)
		assertPluginState(t, admin.getStatus(t), hints.Active, owner)
		standby.sendRequest(t, http.MethodDelete, "owner=other&", nil, http.StatusConflict)
		standby.sendRequest(t, http.MethodDelete, "owner="+url.QueryEscape(owner)+"&", nil, http.StatusOK)
		assertPluginState(t, admin.getStatus(t), hints.NoHints, "")
	})
	runCase("hints end with the active term", func(t *testing.T) {
		admin.putHints(t, "first", http.StatusOK)
		for _, transition := range []string{"-transitionToStandby", "-transitionToActive"} {
			argv := cluster.RMAdminCommand(transition, "--forcemanual", "rm"+strconv.Itoa(activeIndex+1))
			command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
			command.Stdin = strings.NewReader("y\n")
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("rmadmin %s: %v\n%s", transition, err, output)
			}
		}
		assertPluginState(t, admin.getStatus(t), hints.NoHints, "")
		admin.putHints(t, "second", http.StatusOK)
		admin.waitForDecisions(t)
	})
	runCase("a recovered application follows hints after a failover", func(t *testing.T) {
		noError(t, cluster.KillRM(t.Context()))
		waitForAllocations(t, load)
		assertPluginState(t, standby.getStatus(t), hints.NoHints, "")
		standby.putHints(t, "first", http.StatusOK)
		standby.waitForDecisions(t)
	})
}

// The rule's class is shadowed by one without methods, so that every call to it throws a LinkageError.
func TestPluginThatThrowsLeavesTheSchedulerRunning(t *testing.T) {
	skipIfShort(t)
	skipWithoutPluginSupport(t)
	classDirectory := t.TempDir()
	source := filepath.Join(classDirectory, "Placement.java")
	noError(t, os.WriteFile(source, []byte("package fairlead.yarn.placement; final class Placement {}"), 0o600))
	tool(t, classDirectory, "javac", "-d", classDirectory, source)

	for _, asynchronous := range []string{"false", "true"} {
		t.Run("asynchronous="+asynchronous, func(t *testing.T) {
			cluster := startCluster(t, testbed.Options{
				Plugin: true, RMClasspath: []string{classDirectory},
				CapacityScheduler: testbed.Properties{testbed.CapacityPrefix + "schedule-asynchronously.enable": asynchronous},
			})
			load := startShortTasks(t, cluster)
			// The default yarn.admin.acl admits every user, the anonymous one included.
			resource := pluginResource{url: cluster.URL}
			resource.putHints(t, "first", http.StatusOK)
			until(t, "the plug-in is disabled", func() bool { return resource.getStatus(t).State == hints.Disabled })
			waitForAllocations(t, load)
			if status := resource.putHints(t, "first", http.StatusOK); status.State != hints.Disabled || status.Errors == 0 ||
				!strings.Contains(status.Cause, "java.lang.NoSuch") {
				t.Errorf("got %+v", status)
			}
		})
	}
}

func TestPluginUnderTheFairSchedulerIsMisconfigured(t *testing.T) {
	skipWithoutPluginSupport(t)
	cluster := startCluster(t, testbed.Options{Plugin: true, Scheduler: testbed.Fair})
	status := pluginResource{url: cluster.URL}.putHints(t, "first", http.StatusOK)
	if status.State != hints.Misconfigured || !strings.Contains(status.Cause, "FairScheduler") {
		t.Errorf("got %+v", status)
	}
	waitForAllocations(t, startShortTasks(t, cluster))
}

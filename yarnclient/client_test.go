package yarnclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fairlead/internal/must"
)

// fakeRM answers /info by its state, redirects while it is a standby, and leaves the rest to a handler.
type fakeRM struct {
	*httptest.Server
	active atomic.Bool
	id     atomic.Int64
	served atomic.Int64
	hung   atomic.Bool
}

func newFakeRM(t *testing.T, active bool, handle http.HandlerFunc) *fakeRM {
	t.Helper()
	rm := &fakeRM{}
	rm.active.Store(active)
	rm.id.Store(1)
	rm.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch state := map[bool]string{true: "ACTIVE", false: "STANDBY"}[rm.active.Load()]; {
		case rm.hung.Load():
			<-r.Context().Done()
		case r.URL.Path == apiPath+"/info":
			fmt.Fprintf(w, `{"clusterInfo":{"id":%d,"haState":%q}}`, rm.id.Load(), state)
		case state == "STANDBY":
			w.WriteHeader(http.StatusTemporaryRedirect)
		default:
			rm.served.Add(1)
			handle(w, r)
		}
	}))
	t.Cleanup(rm.Close)
	return rm
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func clientOf(rms ...*fakeRM) *Client {
	options := Options{FailoverWait: 700 * time.Millisecond}
	for _, rm := range rms {
		options.Endpoints = append(options.Endpoints, rm.URL)
	}
	return must.Get(New(options))
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestParseEndpoint(t *testing.T) {
	for address, want := range map[string]Endpoint{
		"rm":                                     "http://rm:8088/ws/v1/cluster",
		"rm:8088/ws/v1/":                         "http://rm:8088/ws/v1/cluster",
		"RM:80":                                  "http://rm:80/ws/v1/cluster",
		"HTTPS://rm:8090/":                       "https://rm:8090/ws/v1/cluster",
		"http://[::1]:8088/cluster/apps?x=1":     "http://[::1]:8088/ws/v1/cluster",
		"http://rm/ui2/#/cluster-overview":       "http://rm/ws/v1/cluster",
		"http://rm/ws/v1/cluster/info":           "http://rm/ws/v1/cluster",
		"http://proxy/yarn":                      "http://proxy/yarn/ws/v1/cluster",
		"https://knox/gateway/p/resourcemanager": "https://knox/gateway/p/resourcemanager/v1/cluster",
	} {
		same(t, address, must.Get(ParseEndpoint(address)), want)
	}
	for _, address := range []string{"", "ftp://rm", "http://", "http://rm:port", "https://me:hunter2@rm", "me:hunter2@rm:x"} {
		if _, err := ParseEndpoint(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", address, err)
		}
	}
}

func TestReadsAndWritesFollowTheActive(t *testing.T) {
	first, second := newFakeRM(t, true, answer(200, nodesReply)), newFakeRM(t, false, answer(200, nodesReply))
	client := clientOf(first, second)
	client.failoverWait = time.Minute // however late the election below
	must.Get(client.Nodes(t.Context()))

	first.active.Store(false)
	time.AfterFunc(50*time.Millisecond, func() { second.active.Store(true) })
	same(t, "nodes after an election", len(must.Get(client.Nodes(t.Context()))), 2)

	second.Close()
	first.active.Store(true)
	same(t, "write after a crash", client.RemoveLabels(t.Context(), []string{"a"}), nil)
	same(t, "requests served", [2]int64{first.served.Load(), second.served.Load()}, [2]int64{2, 1})
}

func TestAHungActiveIsPassedOver(t *testing.T) {
	first, second := newFakeRM(t, true, nil), newFakeRM(t, false, nil)
	client := clientOf(first, second)
	must.Get(client.Info(t.Context()))
	first.hung.Store(true)
	second.id.Store(2)
	second.active.Store(true)
	ctx, cancel := context.WithTimeout(t.Context(), probeTimeout)
	defer cancel()
	same(t, "cluster id", must.Get(client.Info(ctx)).ID, 2)
}

func TestAReadCutByACrashStartsAgain(t *testing.T) {
	second := newFakeRM(t, false, answer(200, nodesReply))
	var first *fakeRM
	first = newFakeRM(t, true, func(w http.ResponseWriter, _ *http.Request) {
		first.active.Store(false)
		second.active.Store(true)
		w.Header().Set("Content-Length", "100000")
		fmt.Fprint(w, `{"nodes":{"node":[{"id":"x:1","state":"RUNNING"},`)
	})
	same(t, "nodes", len(must.Get(clientOf(first, second).Nodes(t.Context()))), 2)
}

func TestAWriteIsSentOnce(t *testing.T) {
	for name, test := range map[string]struct {
		handle    http.HandlerFunc
		uncertain bool
		message   string
	}{
		"dropped connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true, "may or may not"},
		"gateway timeout":    {answer(504, ""), true, "504"},
		"exception":          {answer(503, `{"RemoteException":{"exception":"E","message":"no\nsuch queue"}}`), false, "503: no such queue"},
		"rejection":          {answer(400, "sum is 90"), false, "400: sum is 90"},
		"login page":         {answer(200, "<!DOCTYPE html><title>Sign in</title>"), false, "web page"},
		"echoed credentials": {answer(403, "<title>bad Negotiate YIIabcdefgh==</title>"), false, "bad Negotiate [hidden] (check"},
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/login?token=x", http.StatusFound)
		}, false, "/login, which"},
	} {
		t.Run(name, func(t *testing.T) {
			rm := newFakeRM(t, true, test.handle)
			err := clientOf(rm, newFakeRM(t, false, nil)).UpdateSchedulerConf(t.Context(), ConfUpdate{})
			wantError(t, err, test.message)
			same(t, "uncertain", errors.Is(err, ErrUncertain), test.uncertain)
			same(t, "requests", rm.served.Load(), 1)
		})
	}
}

func TestNoActive(t *testing.T) {
	standby, dead, alsoDead := newFakeRM(t, false, nil), newFakeRM(t, true, nil), newFakeRM(t, true, nil)
	greeter := newFakeRM(t, true, answer(200, "This is standby RM. The redirect url is: /"))
	dead.Close()
	alsoDead.Close()
	remove := func(rms ...*fakeRM) error { return clientOf(rms...).RemoveLabels(t.Context(), []string{"a"}) }
	wantError(t, remove(standby), "pass every ResourceManager")
	wantError(t, remove(greeter), "is a standby")
	wantError(t, remove(standby, dead), "no ResourceManager is active")
	same(t, "unreachable", errors.Is(remove(dead), ErrUnreachable) && errors.Is(remove(dead, alsoDead), ErrUnreachable), true)
}

func TestWriteBodies(t *testing.T) {
	var sent []string
	client := clientOf(newFakeRM(t, true, func(_ http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Method+" "+strings.TrimPrefix(r.RequestURI, apiPath)+" "+string(must.Get(io.ReadAll(r.Body))))
	}))
	same(t, "errors", errors.Join(
		client.AddLabels(t.Context(), []Label{{Name: "a"}}),
		client.MoveNodes(t.Context(), map[string]string{"n:2": "", "n:1": "a"}),
		client.MoveNodes(t.Context(), nil),
		client.RemoveLabels(t.Context(), []string{"a", "b&c"}),
		client.UpdateSchedulerConf(t.Context(), ConfUpdate{Queues: map[string]map[string]string{"root.<a>": {"capacity": ""}}}),
		client.UpdateSchedulerConf(t.Context(), ConfUpdate{Global: map[string]string{"k": "v"}}),
	), nil)
	same(t, "requests", sent, []string{
		`POST /add-node-labels {"nodeLabelInfo":[{"exclusivity":false,"name":"a"}]}`,
		`POST /replace-node-to-labels {"nodeToLabels":[{"labels":["a"],"nodeId":"n:1"},{"nodeId":"n:2"}]}`,
		`POST /remove-node-labels?labels=a&labels=b%26c `,
		`PUT /scheduler-conf <sched-conf><update-queue><queue-name>root.&lt;a&gt;</queue-name>` +
			`<params><entry><key>capacity</key></entry></params></update-queue></sched-conf>`,
		`PUT /scheduler-conf <sched-conf><global-updates><entry><key>k</key><value>v</value></entry></global-updates></sched-conf>`,
	})
}

func TestConfIsReadOncePerClusterID(t *testing.T) {
	rm := newFakeRM(t, true, answer(200, `{"properties":[{"key":"a","value":"1"}]}`))
	client := clientOf(rm)
	for _, id := range []int64{1, 1, 2, 2} {
		rm.id.Store(id)
		must.Get(client.Info(t.Context()))
		same(t, "conf", must.Get(client.Conf(t.Context())), map[string]string{"a": "1"})
		same(t, "requests", rm.served.Load(), id)
	}
}

func TestRefusedConfFallsBackOnTheLocalCopy(t *testing.T) {
	for _, refusal := range []http.HandlerFunc{answer(403, ""), answer(200, "<html>Welcome</html>")} {
		rm := newFakeRM(t, true, refusal)
		_, err := clientOf(rm).Conf(t.Context())
		same(t, "ErrNoConf", errors.Is(err, ErrNoConf), true)
		local := map[string]string{"a": "1"}
		same(t, "conf", must.Get(must.Get(New(Options{Endpoints: []string{rm.URL}, LocalConf: local})).Conf(t.Context())), local)
	}
}

func TestAWrongAddressSaysWhatToCheck(t *testing.T) {
	serve := func(handle http.HandlerFunc) string {
		server := httptest.NewServer(handle)
		t.Cleanup(server.Close)
		return server.URL
	}
	for address, want := range map[string]string{
		serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }): "check that the ResourceManager is running",
		serve(answer(http.StatusOK, "<html>Sign in</html>")):                            "give its web address",
		serve(answer(http.StatusNotFound, "")):                                          "give its web address",
		strings.Replace(serve(answer(http.StatusOK, "")), "http", "https", 1):           "try http://",
	} {
		_, err := must.Get(New(Options{Endpoints: []string{address}})).Info(t.Context())
		wantError(t, err, want)
	}
}

func TestAStartingResourceManagerIsNotCalledAStandby(t *testing.T) {
	server := httptest.NewServer(answer(200, `{"clusterInfo":{"id":1,"haState":"INITIALIZING"}}`))
	defer server.Close()
	_, err := clientOf(&fakeRM{Server: server}).Info(t.Context())
	same(t, "the end of the message", strings.HasSuffix(fmt.Sprint(err), "this ResourceManager is still starting; try again shortly"), true)
}

func TestSchedulerConfVersionIsReadInBothForms(t *testing.T) {
	for _, reply := range []string{`{"versionID":"11"}`, `{"configversion":{"versionID":11}}`} {
		same(t, reply, must.Get(clientOf(newFakeRM(t, true, answer(200, reply))).GetSchedulerConfVersion(t.Context())), int64(11))
	}
}

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// A fault handles one request in the proxy's place. forward passes it to the ResourceManager.
type fault func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// faultyProxy stands between fairlead and the ResourceManager.
type faultyProxy struct {
	URL   string
	fault atomic.Pointer[fault]
	// writes counts the requests to change the cluster, whatever became of them.
	writes atomic.Int64
}

func startFaultyProxy(t *testing.T, target string) *faultyProxy {
	t.Helper()
	address, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(address)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	p := &faultyProxy{}
	p.heal()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if changesCluster(r) {
			p.writes.Add(1)
		}
		(*p.fault.Load())(w, r, forward)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

func changesCluster(r *http.Request) bool {
	return r.Method != http.MethodGet
}

// writesMarks matches a batch of settings that fairlead plans, and not the one that only claims the cluster.
func writesMarks(r *http.Request) bool {
	if r.Method != http.MethodPut {
		return false
	}
	body, _ := io.ReadAll(r.Body) // The request then fails at the ResourceManager.
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte("fairlead-mark"))
}

func pathEnds(suffix string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
}

// inject applies a fault to the requests that match, until the next inject or heal. It returns their count.
func (p *faultyProxy) inject(match func(*http.Request) bool, f fault) *atomic.Int64 {
	hits := new(atomic.Int64)
	p.fault.Store(new(fault(func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if !match(r) {
			forward.ServeHTTP(w, r)
			return
		}
		hits.Add(1)
		f(w, r, forward)
	})))
	return hits
}

func (p *faultyProxy) heal() { p.inject(func(*http.Request) bool { return false }, nil) }

func failWith(status int) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { http.Error(w, "injected", status) }
}

// stall holds a request until the client gives up.
func stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // the server notices a closed connection only after the body
	<-r.Context().Done()
}

// withholdReply lets a request take effect, and never says so.
func withholdReply(_ http.ResponseWriter, r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
	<-r.Context().Done()
}

// cutShort sends the first half of a reply as if it were whole, so that only its content gives it away.
func cutShort(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	r.Header.Set("Accept-Encoding", "identity")
	reply := httptest.NewRecorder()
	forward.ServeHTTP(reply, r)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
}

package web

import (
	"embed"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

//go:embed assets
var assets embed.FS

// contentPolicy allows nothing but the page's own files, and no way to turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// refusalError is an error that is fit to show to whoever asked.
type refusalError struct {
	status int
	text   string
}

func (e refusalError) Error() string { return e.text }

type endpoint func(*cycle, *http.Request) (any, error)

// AddTo adds the page and the API to a mux, and returns it.
func (d *Dashboard) AddTo(mux *http.ServeMux) *http.ServeMux {
	get := func(path string, handler http.HandlerFunc) {
		mux.Handle("GET "+path, gzhttp.GzipHandler(withHeaders(handler)))
	}
	get("/{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/page.html") })
	get("/assets/{file}", http.FileServerFS(assets).ServeHTTP)
	get("/api/v1/summary", d.answer(func(c *cycle, _ *http.Request) (any, error) { return c.summary(d.opts), nil }))
	for path, view := range map[string]endpoint{
		"queues": (*cycle).getQueues, "hints": (*cycle).getHints, "explain": (*cycle).getExplanation,
		"timeline": (*cycle).getTimeline, "nodes": (*cycle).getNodes, "plan": (*cycle).getPlan, "policies": (*cycle).getPolicies,
		"history": (*cycle).getHistory, "history/{id}": (*cycle).getChange, "schedule": (*cycle).getSchedule,
	} {
		get("/api/v1/"+path, d.answer(oncePlanned(view)))
	}
	return mux
}

func withHeaders(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		next(w, r)
	}
}

func oncePlanned(view endpoint) endpoint {
	return func(c *cycle, r *http.Request) (any, error) {
		if c.Plan == nil {
			return nil, refusalError{http.StatusServiceUnavailable, "fairlead has no plan yet: it is starting, standing by, or cannot read the cluster"}
		}
		return view(c, r)
	}
}

// answer keeps the text of unexpected errors in the log, since it may name hosts and files.
func (d *Dashboard) answer(view endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		value, err := view(d.latest.Load(), r)
		if err == nil {
			body, err = json.Marshal(value)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			refusal := refusalError{http.StatusInternalServerError, "this could not be worked out; fairlead's log has the cause"}
			if !errors.As(err, &refusal) {
				d.opts.Log.Warn("the dashboard could not answer", "route", r.Pattern, "error", err)
			}
			w.WriteHeader(refusal.status)
			body, _ = json.Marshal(map[string]string{"error": refusal.text}) // a map of strings cannot fail
		}
		_, _ = w.Write(append(body, '\n')) // the reader has gone
	}
}

// OnlyLocalNames refuses requests for any host but loopback or the given name. Without it, a web site could point
// its own name at 127.0.0.1 and read a loopback server through a visitor's browser.
func OnlyLocalNames(next http.Handler, name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		address, _ := netip.ParseAddr(host) // a name gives the zero address, which is not loopback
		if !address.IsLoopback() && !strings.EqualFold(host, "localhost") && !strings.EqualFold(host, name) {
			http.Error(w, "fairlead listens on loopback, and answers only to localhost. A proxy must send that as the Host.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

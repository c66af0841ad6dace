package controller

import (
	"fmt"
	"net/http"
)

// Routes returns a mux with /healthz, /readyz and /metrics, to which more can be added.
func (c *Controller) Routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", c.metrics.Handler())
	// A ResourceManager that is down is no reason to restart fairlead, so health does not depend on cycles.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		switch status := c.Status(); {
		case status.Err != nil:
			answer(w, http.StatusServiceUnavailable, "the last cycle failed; see the log")
		case status.Plan == nil:
			answer(w, http.StatusServiceUnavailable, "starting or standing by")
		default:
			answer(w, http.StatusOK, "ok")
		}
	})
	return mux
}

func answer(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text) // the prober has gone
}

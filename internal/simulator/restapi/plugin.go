package restapi

import (
	"encoding/json"
	"net/http"

	"fairlead/internal/hints"
	"fairlead/internal/simulator"
)

// servePlugin answers GET, PUT and DELETE as the plug-in's REST resource does.
func (s *Server) servePlugin(w http.ResponseWriter, r *http.Request) {
	status := s.Snapshot().Plugin
	if status == nil {
		http.NotFound(w, r)
		return
	}
	var next *hints.Hints
	if r.Method == http.MethodPut {
		next = &hints.Hints{}
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, hints.MaxBytes)).Decode(next); err != nil {
			respond(w, err)
			return
		}
	}
	conflict := false
	if r.Method != http.MethodGet {
		s.With(func(c *simulator.Cluster) {
			owner := c.PluginStatus().GetOwner()
			if conflict = next != nil && owner != "" && owner != next.Owner && r.URL.Query().Get("force") != "true"; !conflict {
				c.SetHints(next)
			}
			status = c.PluginStatus()
		})
	}
	if conflict {
		w.WriteHeader(http.StatusConflict)
	}
	body, err := json.Marshal(status)
	respond(w, err, body)
}

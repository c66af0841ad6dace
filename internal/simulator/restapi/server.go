// Package restapi serves a simulated cluster over the parts of the ResourceManager's REST API that fairlead uses.
// Replies have the fields of Hadoop 3.4's, so that they cost as much to read. Those that planning ignores hold filler.
package restapi

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/hints"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	base    = "/ws/v1/cluster"
	maxBody = 16 << 20
)

// Server guards a cluster, which must not be used directly while requests can arrive. It writes each reply once,
// and keeps it until the cluster is next used.
type Server struct {
	// Amend, if set before the first request, edits what the cluster shows.
	Amend func(*snapshot.Snapshot)

	mu      sync.Mutex
	cluster *simulator.Cluster
	snap    *snapshot.Snapshot
	replies map[string][][]byte
}

// New wraps a cluster.
func New(cluster *simulator.Cluster) *Server { return &Server{cluster: cluster} }

// With gives use the cluster to itself.
func (s *Server) With(use func(*simulator.Cluster)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.snap, s.replies = nil, nil
	use(s.cluster)
}

// Now is the simulated wall clock.
func (s *Server) Now() time.Time { return s.Snapshot().Time }

// Snapshot is what the replies describe. It must not be changed.
func (s *Server) Snapshot() *snapshot.Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown()
}

func (s *Server) shown() *snapshot.Snapshot {
	if s.snap == nil {
		s.snap, s.replies = s.cluster.Snapshot(), map[string][][]byte{}
		if s.Amend != nil {
			s.Amend(s.snap)
		}
	}
	return s.snap
}

func (s *Server) reply(key string, describe func(*writer) error) ([][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if snap := s.shown(); s.replies[key] == nil {
		w := newWriter(snap)
		if err := describe(w); err != nil {
			return nil, err
		}
		s.replies[key] = append(w.written, w.Bytes())
	}
	return s.replies[key], nil
}

// Register adds the API to a mux.
func (s *Server) Register(mux *http.ServeMux) {
	for path, describe := range map[string]func(*writer) error{
		"/conf": (*writer).conf, base + "/info": (*writer).info, base + "/nodes": (*writer).nodes,
		base + "/scheduler": (*writer).scheduler, base + "/scheduler-conf": (*writer).schedulerConf,
		base + "/get-node-labels": (*writer).labels, base + "/get-node-to-labels": (*writer).nodeLabels,
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			body, err := s.reply(path, describe)
			respond(w, err, body...)
		})
	}
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodDelete} {
		mux.HandleFunc(method+" "+hints.Path, s.servePlugin)
	}
	mux.HandleFunc("GET "+base+"/apps", func(w http.ResponseWriter, r *http.Request) {
		if states := r.URL.Query().Get("states"); states != "" && !strings.Contains(states, "RUNNING") {
			respond(w, nil, []byte(`{"apps":{}}`)) // Finished applications are not kept.
			return
		}
		withUsage := !strings.Contains(r.URL.Query().Get("deSelects"), "resourceInfo")
		body, err := s.reply(fmt.Sprint("apps ", withUsage), func(w *writer) error { return w.apps(withUsage) })
		respond(w, err, body...)
	})
	mux.Handle("PUT "+base+"/scheduler-conf", s.write(readSettings))
	mux.Handle("POST "+base+"/add-node-labels", s.write(readNewLabels))
	mux.Handle("POST "+base+"/replace-node-to-labels", s.write(readMoves))
	mux.Handle("POST "+base+"/remove-node-labels", s.write(readOldLabels))
}

func (s *Server) write(read func(*http.Request) (change.Step, error)) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		step, err := read(r)
		if step.Reason = r.Method + " " + r.URL.Path; err == nil {
			s.With(func(c *simulator.Cluster) { err = c.Apply(step) })
		}
		respond(w, err, []byte("{}"))
	}), maxBody)
}

func respond(w http.ResponseWriter, err error, body ...[]byte) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	for _, piece := range body {
		_, _ = w.Write(piece) // It fails only if the client has gone.
	}
}

func readSettings(r *http.Request) (step change.Step, err error) {
	var body struct {
		XMLName xml.Name `xml:"sched-conf"`
		Queues  []struct {
			Name    string `xml:"queue-name"`
			Entries []struct {
				Key   string `xml:"key"`
				Value string `xml:"value"`
			} `xml:"params>entry"`
		} `xml:"update-queue"`
		Others []struct{ XMLName xml.Name } `xml:",any"`
	}
	if err := xml.NewDecoder(r.Body).Decode(&body); err != nil {
		return step, fmt.Errorf("the body must be a sched-conf in XML: %w", err)
	}
	if len(body.Others) > 0 {
		return step, errors.New("only update-queue is simulated")
	}
	for _, queue := range body.Queues {
		for _, entry := range queue.Entries {
			step.Settings = append(step.Settings, queues.Change{Queue: queue.Name, Property: entry.Key, New: entry.Value})
		}
	}
	return step, nil
}

func readNewLabels(r *http.Request) (step change.Step, err error) {
	var body struct {
		NodeLabelInfo []struct {
			Name        string
			Exclusivity bool
		}
	}
	err = json.NewDecoder(r.Body).Decode(&body)
	for _, label := range body.NodeLabelInfo {
		step.AddLabels = append(step.AddLabels, yarnclient.Label{Name: label.Name, Exclusive: label.Exclusivity})
	}
	return step, err
}

func readMoves(r *http.Request) (step change.Step, err error) {
	var body struct {
		NodeToLabels []struct {
			NodeID string
			Labels []string
		}
	}
	err = json.NewDecoder(r.Body).Decode(&body)
	for _, node := range body.NodeToLabels {
		if len(node.Labels) > 1 {
			return step, fmt.Errorf("node %s can have only one label", node.NodeID)
		}
		step.Moves = append(step.Moves, change.Move{Node: node.NodeID, To: append(node.Labels, "")[0]})
	}
	return step, err
}

func readOldLabels(r *http.Request) (step change.Step, _ error) {
	for _, name := range r.URL.Query()["labels"] {
		step.RemoveLabels = append(step.RemoveLabels, yarnclient.Label{Name: name})
	}
	return step, nil
}

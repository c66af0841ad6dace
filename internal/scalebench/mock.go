package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/restapi"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	shapes        = 10
	department    = 40
	usersPerQueue = 3
	// taskLife is the longest that a container runs, so that a change has taken full effect after it.
	taskLife = 40 * time.Second
)

// size describes a cluster.
type size struct {
	name                string
	nodes, queues, apps int
	// gpus gives one shape GPUs, and one queue in fifty tasks that need them.
	gpus bool
	// store is memory, file, or fair for the Fair Scheduler's file.
	store string
	// thorough adds the commands and endpoints that are no part of a cycle.
	thorough bool
}

func sizes() []size {
	const nodes, queues, apps = 12_583, 1000, 47_000
	return []size{
		{"small", 20, 5, 50, false, "memory", true},
		{"small-file", 20, 5, 50, false, "file", false},
		{"small-fair", 20, 5, 50, false, "fair", false},
		{"large", nodes, queues, apps, false, "memory", true},
		{"gpus", nodes, queues, apps, true, "memory", false},
		{"file", nodes, queues, apps, false, "file", false},
		{"fair", nodes, queues, apps, false, "fair", false},
		{"10x-nodes", 10 * nodes, queues, apps, false, "memory", false},
		{"10x-queues", nodes, 10 * queues, apps, false, "memory", false},
		{"10x-apps", nodes, queues, 10 * apps, false, "memory", false},
		{"10x-all", 10 * nodes, 10 * queues, 10 * apps, false, "memory", false},
	}
}

// config has queues in departments, each with a task of its own. Each has one endless job, which divide splits.
func (s size) config() simulator.Config {
	rng := rand.New(rand.NewPCG(11, 12))
	config := simulator.Config{Scheduler: queues.Capacity, Seed: 1, Heartbeat: taskLife / 4, FairFill: 1, Start: time.Now().Add(-time.Hour)}
	if s.store == "fair" {
		config.Scheduler = queues.Fair
	}
	for i := range shapes {
		node := simulator.Size(16*(1+rng.Int64N(6)), 64*(1+rng.Int64N(8)))
		if s.gpus && i == 0 {
			node.Other = map[string]int64{"yarn.io/gpu": 8}
		}
		config.Nodes = append(config.Nodes, simulator.NodeGroup{Name: fmt.Sprint("shape", i), Count: (s.nodes + i) / shapes, Size: node})
	}
	var weights []simulator.Weighted
	for i := range s.queues {
		path, task := queuePath(i), simulator.Size(1+rng.Int64N(8), 1+rng.Int64N(32))
		if s.gpus && i%50 == 0 {
			task.Other = map[string]int64{"yarn.io/gpu": 1}
		}
		weights = append(weights, simulator.Weighted{Path: path, Weight: float64(1 + rng.IntN(4))})
		tasks := simulator.Tasks{Size: task, Count: simulator.Endless, Shortest: taskLife / 2, Longest: taskLife}
		config.Jobs = append(config.Jobs, simulator.Job{Queue: path, Tasks: []simulator.Tasks{tasks}})
	}
	config.Settings = simulator.Elastic(config.Scheduler, weights...)
	return config
}

// divide shows each queue's job as many applications, which costs far less than to simulate them. Every one has
// containers pending, and prefers a host and a rack for one of them.
func (s size) divide(jobs []yarnclient.App) []yarnclient.App {
	apps := make([]yarnclient.App, 0, s.apps)
	for i, job := range jobs {
		parts := (s.apps + i) / s.queues
		for j := range parts {
			app, request := job, job.Requests[0]
			app.ID, app.User = fmt.Sprintf("application_%d_%04d", job.Started.UnixMilli(), len(apps)+1), fmt.Sprintf("user%d-%d", i, j%usersPerQueue)
			request.Count = max(1, (request.Count+j)/parts)
			local := yarnclient.Request{Size: request.Size, Count: 1, Partition: request.Partition, Local: true}
			app.Containers, app.Requests = (job.Containers+j)/parts, []yarnclient.Request{request, local}
			app.Used = request.Size.Times(float64(app.Containers))
			apps = append(apps, app)
		}
	}
	return apps
}

func queuePath(i int) string { return fmt.Sprintf("root.d%d.q%d", i/department, i) }

// mock is a ResourceManager whose cluster stands still until it is advanced.
type mock struct {
	*restapi.Server
	url string
	// file is nil where settings are written through the API.
	file *schedulerFile
	api  *http.ServeMux

	mu sync.Mutex
	// requests lists what was asked since the last call of take.
	requests []request
	gzipped  sync.Map
}

type request struct {
	time  time.Time
	write bool
	bytes int
}

func newMock(s size, dir string) (m *mock, stop func(), err error) {
	config := s.config()
	cluster, err := simulator.New(config)
	if err != nil {
		return nil, nil, err
	}
	m = &mock{Server: restapi.New(cluster), api: http.NewServeMux()}
	if s.store != "memory" {
		if m.file, err = newSchedulerFile(dir, config); err != nil {
			return nil, nil, err
		}
	}
	m.Amend = func(snap *snapshot.Snapshot) {
		m.gzipped.Clear()
		if m.file != nil {
			snap.Site.Store = "file"
		}
		snap.Apps = s.divide(snap.Apps)
		shuffle(snap.Apps)
		shuffle(snap.Nodes)
	}
	m.Register(m.api)
	server := httptest.NewServer(m)
	m.url = server.URL
	m.advance()
	return m, server.Close, nil
}

// shuffle stands in for the order of a ResourceManager's hash tables.
func shuffle[T any](items []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func (m *mock) advance() { m.With(func(c *simulator.Cluster) { c.Advance(taskLife + 5*time.Second) }) }

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	arrived := time.Now()
	reloaded, err := m.file.reload(m.Server)
	m.requests = append(m.requests, request{time: arrived, write: reloaded || r.Method != http.MethodGet})
	m.mu.Unlock()
	switch counted := (counter{w, m}); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
		m.serveGzipped(counted, r)
	default:
		m.api.ServeHTTP(counted, r)
	}
}

func (m *mock) serveGzipped(w http.ResponseWriter, r *http.Request) {
	kept, found := m.gzipped.Load(r.URL.String())
	if !found {
		reply, packed := httptest.NewRecorder(), &bytes.Buffer{}
		m.api.ServeHTTP(reply, r)
		packer := gzip.NewWriter(packed)
		_, _ = reply.Body.WriteTo(packer) // A buffer cannot fail.
		_ = packer.Close()
		reply.Body, kept = packed, reply
		m.gzipped.Store(r.URL.String(), reply)
	}
	reply := kept.(*httptest.ResponseRecorder)
	maps.Copy(w.Header(), reply.Header())
	w.Header().Set("Content-Encoding", "gzip")
	w.WriteHeader(reply.Code)
	_, _ = bytes.NewReader(reply.Body.Bytes()).WriteTo(w) // The client reports its own failure.
}

// counter adds the length of a reply to the latest request.
type counter struct {
	http.ResponseWriter
	mock *mock
}

func (c counter) Write(data []byte) (int, error) {
	c.mock.mu.Lock()
	if last := len(c.mock.requests) - 1; last >= 0 {
		c.mock.requests[last].bytes += len(data)
	}
	c.mock.mu.Unlock()
	return c.ResponseWriter.Write(data)
}

// take sums the requests made before a time, and forgets them. The sum has the time of the first.
func (m *mock) take(before time.Time) (sum request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for ; len(m.requests) > 0 && m.requests[0].time.Before(before); m.requests = m.requests[1:] {
		next := m.requests[0]
		if sum.time.IsZero() {
			sum.time = next.time
		}
		sum.write, sum.bytes = sum.write || next.write, sum.bytes+next.bytes
	}
	return sum
}

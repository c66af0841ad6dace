package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Nodes are synthetic nodes of one shape.
type Nodes struct {
	// Count is 1 if zero.
	Count int
	Size  Size
	// Rack, from 0 to 254, puts them in "/rack-N".
	Rack int
}

// App is a synthetic application with an unmanaged master.
type App struct {
	Queue string `json:"queue"`
	// User is DefaultUser if empty.
	User string `json:"user"`
	// Tasks are in order of priority, so YARN serves a later entry only when
	// the earlier ones are met or do not fit.
	Tasks []Tasks `json:"tasks"`
	// Task lengths are drawn evenly from this range: 3 to 9 s if both are zero.
	MinTask time.Duration `json:"minTaskNanos"`
	MaxTask time.Duration `json:"maxTaskNanos"`
	Seed    int64         `json:"seed"`
	// Tags are YARN's application tags.
	Tags []string `json:"tags,omitempty"`
}

// Tasks are an application's tasks of one shape.
type Tasks struct {
	Size Size `json:"size"`
	// MaxRunning bounds the demand. If zero, there is always a backlog.
	MaxRunning int `json:"maxRunning"`
	// Total is how many must finish for the application to end. If zero, it runs until stopped.
	Total int `json:"total"`
	// Lengths, if given, are those of the tasks in the order in which they start, instead of the application's range.
	Lengths []time.Duration `json:"lengthNanos,omitempty"`
}

// Load drives the load generator, whose nodes and applications speak YARN's own
// protocols and come back after a restart or failover. It is safe for concurrent use.
type Load struct {
	process *process

	mu        sync.Mutex
	commands  *os.File
	replies   *os.File
	decoder   *json.Decoder
	nodeCount int
}

type loadCommand struct {
	Op   string   `json:"op"`
	ID   string   `json:"id,omitempty"`
	Size *Size    `json:"size,omitempty"`
	App  *App     `json:"app,omitempty"`
	Job  *jobSpec `json:"job,omitempty"`

	Nodes []embeddedNode `json:"nodes,omitempty"`
	Jobs  []EmbeddedJob  `json:"jobs,omitempty"`
}

type loadReply struct {
	Usage
	ID      string
	Error   string
	Reading Reading
}

// Load returns the cluster's load generator, which it starts on first use.
func (c *Cluster) Load() (*Load, error) {
	c.loadMu.Lock()
	defer c.loadMu.Unlock()
	if c.load != nil {
		return c.load, nil
	}
	var err error
	c.load, err = c.startLoad(c.java("fairlead.testbed.LoadGenerator"))
	return c.load, err
}

// startLoad starts a process that answers each JSON line on its stdin with one on its stdout.
func (c *Cluster) startLoad(argv []string) (*Load, error) {
	stdin, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	p, err := c.spawn("load", argv, func(cmd *exec.Cmd) { cmd.Stdin, cmd.Stdout = stdin, stdout })
	if err != nil {
		return nil, err
	}
	return &Load{process: p, commands: commands, replies: replies, decoder: json.NewDecoder(replies)}, nil
}

// AddNodes registers nodes and returns their ids.
func (l *Load) AddNodes(ctx context.Context, groups ...Nodes) ([]string, error) {
	var ids []string
	for _, group := range groups {
		for range cmp.Or(group.Count, 1) {
			id := l.nextNodeID(group.Rack)
			if _, err := l.call(ctx, loadCommand{Op: "add-node", ID: id, Size: &group.Size}); err != nil {
				return ids, err
			}
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// nextNodeID makes up a loopback address, from which RackByAddress reads the rack.
// Nothing listens or connects there.
func (l *Load) nextNodeID(rack int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.nodeCount++
	return fmt.Sprintf("127.%d.%d.%d:8041", rack, 1+l.nodeCount/250, l.nodeCount%250)
}

// RemoveNode shuts a node down. Its containers are lost.
func (l *Load) RemoveNode(ctx context.Context, id string) error {
	_, err := l.call(ctx, loadCommand{Op: "remove-node", ID: id})
	return err
}

// StartApp submits an application and returns its id once it has sent its first requests.
func (l *Load) StartApp(ctx context.Context, app App) (string, error) {
	if len(app.Tasks) == 0 {
		return "", errors.New("an application needs tasks")
	}
	app.User = cmp.Or(app.User, DefaultUser)
	if app.MinTask == 0 && app.MaxTask == 0 {
		app.MinTask, app.MaxTask = 3*time.Second, 9*time.Second
	}
	app.MaxTask = max(app.MinTask, app.MaxTask)
	reply, err := l.call(ctx, loadCommand{Op: "start-app", App: &app})
	return reply.ID, err
}

// StopApp finishes an application, which frees its containers.
func (l *Load) StopApp(ctx context.Context, id string) error {
	_, err := l.call(ctx, loadCommand{Op: "stop-app", ID: id})
	return err
}

// Usage reads the applications' own counts. It works while the ResourceManager is down.
func (l *Load) Usage(ctx context.Context) (Usage, error) {
	reply, err := l.call(ctx, loadCommand{Op: "usage"})
	return reply.Usage, err
}

// call sends one command. If ctx ends first the generator is left unusable,
// because its late reply would be taken for the next command's.
func (l *Load) call(ctx context.Context, command loadCommand) (loadReply, error) {
	if err := ctx.Err(); err != nil {
		return loadReply{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer context.AfterFunc(ctx, func() { _ = l.replies.Close() })()
	var reply loadReply
	err := json.NewEncoder(l.commands).Encode(command)
	if err == nil {
		err = l.decoder.Decode(&reply)
	}
	if err != nil {
		return reply, fmt.Errorf("load generator: %s: %w\n%s", command.Op, cmp.Or(ctx.Err(), err), tail(l.process.log))
	}
	if reply.Error != "" {
		return reply, fmt.Errorf("load generator: %s: %s", command.Op, lastLines(reply.Error))
	}
	return reply, nil
}

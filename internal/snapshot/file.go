package snapshot

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/goccy/go-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fairlead/internal/limit"
	"fairlead/queues"
)

const formatVersion = 1

// The limits of a snapshot in JSON. One of 470,000 applications and 125,000 nodes is under half of each.
const (
	MaxValues   = 25_000_000
	MaxItems    = 1_000_000
	maxFileSize = 512 << 20
)

type file struct {
	Format int `json:"fairlead_snapshot"`
	Snapshot
}

// Save writes a snapshot as JSON. It names users, queues and hosts. Settings encodes only its known keys.
func Save(w io.Writer, s *Snapshot) error { return json.NewEncoder(w).Encode(file{formatVersion, *s}) }

// Load reads a file that Save wrote.
func Load(path string) (*Snapshot, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	if info, err := source.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	snap, err := Read(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return snap, nil
}

// Read decodes what Save wrote, also after a shell or an editor has given it a byte order mark.
func Read(source io.Reader) (*Snapshot, error) {
	limits := limit.JSON{MaxBytes: maxFileSize, MaxValues: MaxValues, MaxItems: MaxItems}
	text, err := limits.Buffer(transform.NewReader(bufio.NewReader(source), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(text)
	decoder.DisallowUnknownFields()
	var saved file
	err = decoder.Decode(&saved)
	switch {
	case saved.Format > formatVersion:
		return nil, fmt.Errorf("the snapshot has format %d and this fairlead reads up to %d; upgrade fairlead", saved.Format, formatVersion)
	case saved.Format < 1:
		return nil, fmt.Errorf("not a file that fairlead snapshot wrote: %w", cmp.Or(err, errors.New("fairlead_snapshot is missing")))
	case err != nil:
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the snapshot; a file holds one")
	}
	if err := saved.check(); err != nil {
		return nil, err
	}
	return &saved.Snapshot, nil
}

// check holds a file, which may have been edited, to what Observe guarantees.
func (s *Snapshot) check() error {
	if s.Scheduler != queues.Capacity && s.Scheduler != queues.Fair {
		return fmt.Errorf("scheduler is %q; it must be capacity or fair", s.Scheduler)
	}
	if len(s.Queues) == 0 || s.Queues[0].Path != "root" {
		return errors.New("queues must start with root")
	}
	isLeaf := map[string]bool{"root": s.Queues[0].Leaf}
	for _, queue := range s.Queues[1:] {
		_, repeated := isLeaf[queue.Path]
		if leaf, known := isLeaf[queues.ParentPath(queue.Path)]; repeated || leaf || !known {
			return fmt.Errorf("queue %q must appear once, after its parent", queue.Path)
		}
		isLeaf[queue.Path] = queue.Leaf
	}
	for _, app := range s.Apps {
		if !isLeaf[app.Queue] {
			return fmt.Errorf("application %q is in %q, which is not a leaf queue", app.ID, app.Queue)
		}
	}
	seen := make(map[string]bool, len(s.Nodes))
	for _, node := range s.Nodes {
		if seen[node.ID] || node.Total.MemoryMB < 0 || node.Total.VCores < 0 {
			return fmt.Errorf("node %q is listed twice or has a negative size", node.ID)
		}
		seen[node.ID] = true
	}
	return nil
}

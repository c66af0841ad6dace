package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/goccy/go-json"

	"fairlead/internal/folder"
)

const (
	version      = 1
	currentFile  = "journal.jsonl"
	previousFile = "journal.1.jsonl"
)

// line holds either an intent or an outcome.
type line struct {
	Version int      `json:"version"`
	ID      int      `json:"id"`
	Intent  *Intent  `json:"intent"`
	Outcome *Outcome `json:"outcome"`
}

// History is what a journal still holds, oldest first.
type History struct {
	Changes []Change `json:"changes"`
	// Damaged counts the lines that could not be read, such as one cut short by a crash or a full disk.
	Damaged int `json:"damaged_lines,omitempty"`
}

// Read returns a folder's history. It takes no lock, so it is safe beside a running writer.
func Read(dir folder.Folder) (History, error) {
	history := History{Changes: []Change{}}
	err := errors.Join(load(dir, previousFile, history.parse), load(dir, currentFile, history.parse))
	return history, err
}

// Recent is Read for about the last size bytes of the journal, and at least its last change.
func Recent(dir folder.Folder, size int) (History, error) {
	var data []byte
	for _, name := range []string{currentFile, previousFile} {
		prepend := func(older []byte) error {
			data = append(append(older, '\n'), data...)
			return nil
		}
		if len(data) < size {
			if err := load(dir, name, prepend); err != nil {
				return History{}, err
			}
		}
	}
	return parseTail(data, size)
}

// Find returns the change with the given id.
func (h History) Find(id int) (Change, error) {
	for _, c := range h.Changes {
		if c.ID == id {
			return c, nil
		}
	}
	return Change{}, fmt.Errorf("the journal has no change %d; fairlead history lists those it has", id)
}

// load hands a file's content to use, unless the file is missing.
func load(dir folder.Folder, name string, use func([]byte) error) error {
	data, err := dir.Read(name)
	if err == nil {
		err = use(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading %s in %s: %w", name, dir.Location(), err)
	}
	return nil
}

// lastChange decodes only as far back as it must, so that a full journal does not slow every start.
func lastChange(data []byte) (Change, error) {
	tail, err := parseTail(data, 1<<10)
	if n := len(tail.Changes); n > 0 {
		return tail.Changes[n-1], err
	}
	return Change{}, err
}

// parseTail decodes the lines in the last length bytes, and goes further back until it has a change.
func parseTail(data []byte, length int) (History, error) {
	for ; ; length *= 4 {
		start := bytes.LastIndexByte(data[:max(0, len(data)-length)], '\n') + 1
		var tail History
		if err := tail.parse(data[start:]); len(tail.Changes) > 0 || err != nil || start == 0 {
			return tail, err
		}
	}
}

func (h *History) parse(data []byte) error {
	for text := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var l line
		err := json.Unmarshal(text, &l)
		if l.Version > version {
			return fmt.Errorf("it has version %d and this fairlead reads up to %d; upgrade fairlead", l.Version, version)
		}
		if err != nil || !h.add(l) {
			h.Damaged++
		}
	}
	return nil
}

func (h *History) add(l line) bool {
	if l.Intent != nil && l.Intent.Plan != nil {
		h.Changes = append(h.Changes, Change{ID: l.ID, Intent: *l.Intent})
		return true
	}
	if l.Outcome == nil || len(h.Changes) == 0 {
		return false
	}
	last := &h.Changes[len(h.Changes)-1]
	if last.ID != l.ID || l.Outcome.Steps < 0 || l.Outcome.Steps > len(last.Plan.Steps) {
		return false
	}
	last.Outcome = l.Outcome
	return true
}

// Package state keeps what outlives a process: the planner's memory, the journal and who may write.
// All of it can be lost without harm to the cluster, whose own configuration holds the operator's settings.
package state

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"fairlead/internal/change"
	"fairlead/internal/folder"
	"fairlead/internal/journal"
	"fairlead/internal/planner"
)

const (
	version  = 1
	fileName = "state.json"
)

var errDamaged = errors.New("is damaged")

type file struct {
	Version int `json:"version"`
	// ID identifies the folder when its location changes, as it does for a container with a new host name.
	ID     string         `json:"id"`
	Memory planner.Memory `json:"memory"`
	// NoSettings is true while no scheduler setting that this directory's writer changed can be in place.
	NoSettings bool `json:"no_settings,omitempty"`
	// isNew is true if the directory had no state file.
	isNew bool
}

// Recall returns the memory that a folder's writer last saved. It takes no lock and creates nothing.
func Recall(dir folder.Folder) (planner.Memory, error) {
	saved, err := read(dir)
	return saved.Memory, err
}

func createFile(isNew bool) file { return file{Version: version, ID: rand.Text()[:12], isNew: isNew} }

func read(dir folder.Folder) (file, error) {
	data, err := dir.Read(fileName)
	// A crash of the host can leave a new file empty, or filled with zeros.
	if absent := errors.Is(err, fs.ErrNotExist); absent || err == nil && len(bytes.Trim(data, "\x00 \t\r\n")) == 0 {
		return createFile(absent), nil
	}
	if err != nil {
		return file{}, fmt.Errorf("reading the state: %w", err)
	}
	var saved file
	err = json.Unmarshal(data, &saved)
	switch {
	case saved.Version > version:
		return file{}, fmt.Errorf("%s in %s has version %d and this fairlead reads up to %d; upgrade fairlead",
			fileName, dir.Location(), saved.Version, version)
	case err != nil || saved.Version < 1 || saved.ID == "":
		return file{}, fmt.Errorf("%s in %s %w; delete it, which loses only smoothed demand and usage history",
			fileName, dir.Location(), errDamaged)
	}
	return saved, nil
}

// Session is a folder held by its one writer.
type Session struct {
	*journal.Journal
	folder.Lock
	dir   folder.Folder
	saved file
}

// Open takes a folder's lock, or fails with folder.ErrLocked. The journal is kept within journalLimit bytes.
func Open(dir folder.Folder, journalLimit int) (*Session, error) {
	return openSession(dir, journalLimit, false)
}

// OpenForRelease is Open, except that a damaged state file is renamed to state.json.damaged and counts as lost.
func OpenForRelease(dir folder.Folder, journalLimit int) (*Session, error) {
	return openSession(dir, journalLimit, true)
}

func openSession(dir folder.Folder, journalLimit int, acceptDamaged bool) (*Session, error) {
	lock, err := dir.Lock()
	if err != nil {
		return nil, fmt.Errorf("state folder %s: %w", dir.Location(), err)
	}
	s := &Session{Lock: lock, dir: dir}
	if s.saved, err = read(dir); acceptDamaged && errors.Is(err, errDamaged) {
		_ = dir.Rename(fileName, fileName+".damaged") // A directory that cannot be written must not stop a release either.
		s.saved, err = createFile(false), nil
	}
	if err == nil {
		s.Journal, err = journal.Open(dir, journalLimit)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return s, nil
}

// Memory returns what was last saved.
func (s *Session) Memory() planner.Memory { return s.saved.Memory }

// Save stores the planner's memory.
func (s *Session) Save(memory planner.Memory) error {
	s.saved.Memory = memory
	data, err := json.Marshal(s.saved)
	if err == nil {
		err = s.dir.Replace(fileName, data)
	}
	if err != nil {
		return fmt.Errorf("saving the state: %w", err)
	}
	return nil
}

// StartSteering tells the session that it belongs to run or apply. In a directory with no history, it can then vouch
// for all that is written from it. A release in such a directory cannot: the real one may be elsewhere, or lost.
func (s *Session) StartSteering() {
	s.saved.NoSettings = s.saved.NoSettings || s.saved.isNew && s.IsEmpty()
}

// NoteReleased records that the scheduler's settings were read and had no marks. The next Save stores it.
func (s *Session) NoteReleased() { s.saved.NoSettings = true }

// WroteNoSettings reports whether this directory's writer is known to have left no scheduler setting changed.
func (s *Session) WroteNoSettings() bool { return s.saved.NoSettings }

// Begin records an intent in the journal and returns the change's id.
func (s *Session) Begin(intent journal.Intent) (int, error) {
	if s.saved.NoSettings && slices.ContainsFunc(intent.Plan.Steps, func(step change.Step) bool { return len(step.Settings) > 0 }) {
		s.saved.NoSettings = false
		if err := s.Save(s.saved.Memory); err != nil {
			s.saved.NoSettings = true // It is still what the file says.
			return 0, err
		}
	}
	return s.Journal.Begin(intent)
}

// Owner is the name under which this folder's writer steers a cluster.
func (s *Session) Owner() string { return s.saved.ID + "@" + s.dir.Location() }

// Is reports whether an owner's name is this folder's, though the folder has since been moved or emptied.
func (s *Session) Is(owner string) bool {
	id, location, _ := strings.Cut(owner, "@")
	return id == s.saved.ID || location == s.dir.Location()
}

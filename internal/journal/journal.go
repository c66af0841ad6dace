package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rs/zerolog"

	"fairlead/internal/folder"
)

// Journal appends to a folder whose lock the caller holds. It keeps two files of half its size limit each.
type Journal struct {
	dir   folder.Folder
	limit int
	size  int
	// torn is true when the file may end in the middle of a line.
	torn bool
	last Change
}

// Open continues a folder's journal, keeping it within limit bytes.
func Open(dir folder.Folder, limit int) (*Journal, error) {
	j := &Journal{dir: dir, limit: limit}
	findLast := func(data []byte) (err error) {
		j.last, err = lastChange(data)
		return err
	}
	err := load(dir, currentFile, func(data []byte) error {
		j.size, j.torn = len(data), len(data) > 0 && data[len(data)-1] != '\n'
		return findLast(data)
	})
	if err == nil && j.last.ID == 0 {
		err = load(dir, previousFile, findLast)
	}
	return j, err
}

// History reads the journal back.
func (j *Journal) History() (History, error) { return Read(j.dir) }

// IsEmpty reports whether no change was ever recorded.
func (j *Journal) IsEmpty() bool { return j.last.ID == 0 && j.size == 0 }

// Unfinished returns the last change if it has no outcome.
func (j *Journal) Unfinished() (Change, bool) { return j.last, j.last.ID > 0 && j.last.Outcome == nil }

// Begin records an intent and returns the change's id.
func (j *Journal) Begin(intent Intent) (int, error) {
	id := j.last.ID + 1
	text := encode(id, "intent", intent)
	// Rotating only here keeps an outcome in the same file as its intent.
	if j.size > 0 && j.size+len(text) > j.limit/2 {
		if err := j.dir.Rename(currentFile, previousFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, fmt.Errorf("rotating the journal: %w", err)
		}
		j.size, j.torn = 0, false
	}
	if err := j.append(text); err != nil {
		return 0, err
	}
	j.last = Change{ID: id, Intent: intent}
	return id, nil
}

// End records the outcome of the last change begun.
func (j *Journal) End(outcome Outcome) error {
	if err := j.append(encode(j.last.ID, "outcome", outcome)); err != nil {
		return err
	}
	j.last.Outcome = &outcome
	return nil
}

func (j *Journal) append(text []byte) error {
	if j.torn {
		text = append([]byte{'\n'}, text...)
	}
	err := j.dir.Append(currentFile, text)
	if j.torn = err != nil; j.torn {
		return fmt.Errorf("writing the journal: %w", err)
	}
	j.size += len(text)
	return nil
}

// encode goes through a buffer because zerolog does not return a writer's errors.
func encode(id int, kind string, body any) []byte {
	var text bytes.Buffer
	log := zerolog.New(&text)
	log.Log().Int("version", version).Int("id", id).Interface(kind, body).Send()
	return text.Bytes()
}

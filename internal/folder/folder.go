// Package folder gives the journal and the state one view of a directory, whether local or on HDFS.
package folder

import (
	"errors"
	"fmt"
	"io"
)

// Folder is a flat directory. Reading creates nothing; only the holder of the lock may write.
type Folder interface {
	// Location tells this folder from every other, on any machine.
	Location() string
	// Read fails with fs.ErrNotExist for a missing file.
	Read(name string) ([]byte, error)
	// Replace swaps a file's content in one step.
	Replace(name string, data []byte) error
	// Append returns once the data would survive a crash. A failure may leave part of it behind.
	Append(name string, data []byte) error
	// Rename overwrites any file of the new name.
	Rename(from, to string) error
	// Lock creates the folder if need be, and fails with ErrLocked at once if it is taken.
	Lock() (Lock, error)
}

// Lock is the right to write to a folder.
type Lock interface {
	// Held fails with ErrLost if someone else may have the lock, and otherwise if that cannot be told.
	Held() error
	io.Closer
}

// The ways to be without the lock.
var (
	ErrLocked = errors.New("another fairlead holds its lock")
	ErrLost   = errors.New("the writer's lock was lost")
)

// MaxFileSize is the most that Read accepts.
const MaxFileSize = 256 << 20

const lockName = "lock"

func readAll(file io.ReadCloser, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if len(data) > MaxFileSize {
		err = fmt.Errorf("%s is over %d MiB, more than fairlead ever writes; move it away", name, MaxFileSize>>20)
	}
	return data, errors.Join(err, file.Close())
}

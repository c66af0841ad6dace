package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const (
	dirMode  = 0o750
	fileMode = 0o640
)

type local struct{ host, dir string }

// Local returns a directory on this machine.
func Local(dir string) (Folder, error) {
	host, hostErr := os.Hostname()
	dir, err := filepath.Abs(dir)
	return local{host, dir}, errors.Join(hostErr, err)
}

func (l local) Location() string { return l.host + ":" + l.dir }

func (l local) path(name string) string { return filepath.Join(l.dir, name) }

func (l local) Read(name string) ([]byte, error) {
	file, err := os.Open(l.path(name))
	if err != nil {
		return nil, err
	}
	return readAll(file, file.Name())
}

func (l local) Replace(name string, data []byte) error {
	return renameio.WriteFile(l.path(name), data, fileMode, renameio.WithTempDir(l.dir))
}

func (l local) Append(name string, data []byte) error {
	file, err := os.OpenFile(l.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_SYNC, fileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (l local) Rename(from, to string) error { return os.Rename(l.path(from), l.path(to)) }

func (l local) Lock() (Lock, error) {
	lock := &fileLock{Flock: flock.New(l.path(lockName))}
	return lock, lock.take()
}

type fileLock struct {
	*flock.Flock
	taken os.FileInfo
}

func (l *fileLock) take() error {
	if err := os.MkdirAll(filepath.Dir(l.Path()), dirMode); err != nil {
		return err
	}
	locked, err := l.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return ErrLocked
	}
	l.taken, err = os.Stat(l.Path())
	return err
}

// Held takes the lock afresh if the folder was deleted, since a lock on a deleted file keeps nobody out.
func (l *fileLock) Held() error {
	if now, err := os.Stat(l.Path()); err == nil && l.Locked() && os.SameFile(now, l.taken) {
		return nil
	}
	err := errors.Join(l.Unlock(), l.take())
	if errors.Is(err, ErrLocked) {
		return fmt.Errorf("%w: %s was replaced", ErrLost, l.Path())
	}
	return err
}

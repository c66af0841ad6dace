package store

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"fairlead/config/hadoop"
	"fairlead/internal/connect"
)

const (
	hdfsReadTimeout   = 30 * time.Second
	lockRetryInterval = 100 * time.Millisecond
	lockTimeout       = 3 * time.Minute
	// nameNodeBackoff exceeds the 5 s for which the HDFS client does not contact a NameNode after a failure.
	nameNodeBackoff = 6 * time.Second
)

// files reads and replaces whole files, on local disk or on HDFS.
type files struct{ cluster *connect.Cluster }

func isRemote(path string) bool { return strings.Contains(path, ":/") && !filepath.IsAbs(path) }

func (f files) read(path string) (raw []byte, modified time.Time, err error) {
	if !isRemote(path) {
		return readLocal(path)
	}
	if !strings.HasPrefix(path, "hdfs:") {
		return nil, modified, fmt.Errorf("%s is neither local nor on HDFS, the two places where fairlead can edit a file", path)
	}
	filesystem, name, err := f.cluster.HDFS(path)
	if err != nil {
		return nil, modified, err
	}
	file, err := filesystem.Open(name)
	if err != nil {
		return nil, modified, err
	}
	defer file.Close()
	if err := file.SetDeadline(time.Now().Add(hdfsReadTimeout)); err != nil {
		return nil, modified, err
	}
	return readAll(file, file.Stat())
}

func readLocal(path string) (raw []byte, modified time.Time, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, modified, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, modified, err
	}
	return readAll(file, info)
}

// readAll reads just enough of an oversized file for the parser to refuse it.
func readAll(file io.Reader, info fs.FileInfo) ([]byte, time.Time, error) {
	raw, err := io.ReadAll(io.LimitReader(file, hadoop.MaxSize+1))
	return raw, info.ModTime(), err
}

// replace swaps a file's bytes in one step, unless they are no longer the expected ones.
func (f files) replace(ctx context.Context, r revision) error {
	now, _, err := f.read(r.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, r.before) {
		return fmt.Errorf("%w: %s was edited just now", ErrConflict, r.path)
	}
	if !isRemote(r.path) {
		return replaceLocal(r.path, r.after)
	}
	filesystem, name, err := f.cluster.HDFS(r.path)
	if err != nil {
		return err
	}
	return connect.WriteHDFS(ctx, filesystem, name, r.after)
}

// lock excludes other fairlead processes from a local file. It locks the directory, since the file gets replaced.
func (files) lock(ctx context.Context, path string) (unlock func(), err error) {
	path, err = filepath.EvalSymlinks(path)
	if err != nil { // The file is on HDFS, or reading it is about to fail with the cause.
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	// On a file system that cannot lock a directory, such as NFS, only replace's comparison guards the file.
	if _, err := lock.TryLockContext(ctx, lockRetryInterval); err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("waiting for another process's lock on the directory of %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

// target follows symbolic links, so that the file is replaced and not the link.
func target(path string) (string, fs.FileMode, *syscall.Stat_t, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", 0, nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, nil, err
	}
	owner, _ := info.Sys().(*syscall.Stat_t)
	return path, info.Mode(), owner, nil
}

func replaceLocal(path string, data []byte) error {
	path, mode, owner, err := target(path)
	if err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode.Perm()))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // After a failure, the first error is the one worth reporting.
	if err := pending.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return fmt.Errorf("%s must keep its owner and group, so run fairlead as its owner: %w", path, err)
	}
	if err := copyXattrs(path, pending.Name()); err != nil {
		return fmt.Errorf("%s must keep its extended attributes and ACL: %w", path, err)
	}
	if _, err := pending.Write(data); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// obstacle says why a local file could not be replaced. HDFS has no way to ask short of trying.
func (files) obstacle(path string) string {
	if isRemote(path) {
		return ""
	}
	path, _, owner, err := target(path)
	if err != nil {
		return err.Error()
	}
	if me := os.Geteuid(); me != 0 && me != int(owner.Uid) {
		return fmt.Sprintf("%s belongs to the user with id %d and must stay so; run fairlead as that user", path, owner.Uid)
	}
	if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil {
		return fmt.Sprintf("fairlead replaces %s in one step, so it must be able to write to that folder: %v", path, err)
	}
	return ""
}

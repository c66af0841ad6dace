package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"fairlead/internal/connect"
)

// hdfsTimeout bounds each transfer, for which the client has no default.
const hdfsTimeout = 30 * time.Second

type remote struct {
	client   *hdfs.Client
	url, dir string
}

// HDFS returns the directory dir, which people know by url.
func HDFS(client *hdfs.Client, url, dir string) Folder {
	return remote{client, strings.TrimRight(url, "/"), dir}
}

func (r remote) Location() string { return r.url }

func (r remote) path(name string) string { return path.Join(r.dir, name) }

func (r remote) Read(name string) ([]byte, error) {
	file, err := r.client.Open(r.path(name))
	if err != nil {
		return nil, err
	}
	if err := file.SetDeadline(time.Now().Add(hdfsTimeout)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return readAll(file, r.path(name))
}

func (r remote) Replace(name string, data []byte) error {
	return connect.WriteHDFS(context.Background(), r.client, r.path(name), data)
}

func (r remote) Append(name string, data []byte) error {
	file, err := r.openToAppend(name)
	if thrown(err, "AlreadyBeingCreatedException") {
		// An append that failed left the file open. Only the lock's holder writes, so free it for the next try.
		_, recoverErr := r.client.RecoverLease(r.path(name))
		return errors.Join(err, recoverErr)
	}
	if err != nil {
		return err
	}
	if err = file.SetDeadline(time.Now().Add(hdfsTimeout)); err == nil {
		_, err = file.Write(data)
	}
	return errors.Join(err, connect.CloseHDFS(context.Background(), file))
}

func (r remote) openToAppend(name string) (*hdfs.FileWriter, error) {
	file, err := r.client.Append(r.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return r.client.Create(r.path(name))
	}
	return file, err
}

func (r remote) Rename(from, to string) error { return r.client.Rename(r.path(from), r.path(to)) }

// Lock holds an empty file open. The NameNode lets one client do so, until a minute after it was last heard of.
func (r remote) Lock() (Lock, error) {
	if err := r.client.MkdirAll(r.dir, dirMode); err != nil {
		return nil, err
	}
	file, err := r.openToAppend(lockName)
	if errors.Is(err, fs.ErrExist) || thrown(err, "AlreadyBeingCreatedException") || thrown(err, "RecoveryInProgressException") {
		return nil, ErrLocked
	}
	return lease{file}, err
}

type lease struct{ file *hdfs.FileWriter }

// Held asks the NameNode, because a client is never told that its lease has gone.
func (l lease) Held() error {
	err := l.file.Hsync()
	if thrown(err, "LeaseExpiredException") || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", ErrLost, err)
	}
	return err
}

func (l lease) Close() error { return connect.CloseHDFS(context.Background(), l.file) }

func thrown(err error, exception string) bool {
	var remote hdfs.Error
	return errors.As(err, &remote) && strings.HasSuffix(remote.Exception(), exception)
}

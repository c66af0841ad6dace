package connect

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	"github.com/jcmturner/gokrb5/v8/client"
)

const (
	hdfsTimeout      = 30 * time.Second
	replicationPause = 50 * time.Millisecond
)

// HDFS returns the client and path for hdfs://NAMESERVICE/path, hdfs://HOST:PORT/path or hdfs:///path.
// The client is shared, and Close closes it.
func (c *Cluster) HDFS(uri string) (*hdfs.Client, string, error) {
	location, err := url.Parse(uri)
	if err != nil || location.Scheme != "hdfs" || location.User != nil {
		return nil, "", errors.New("an HDFS location has the form hdfs://NAMESERVICE/path or hdfs://HOST:PORT/path")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	filesystem, ok := c.filesystems[location.Host]
	if !ok {
		if filesystem, err = c.dialHDFS(location.Host); err != nil {
			return nil, "", fmt.Errorf("connecting to %s: %w", uri, err)
		}
		c.filesystems[location.Host] = filesystem
	}
	return filesystem, path.Clean("/" + location.Path), nil
}

func (c *Cluster) dialHDFS(authority string) (*hdfs.Client, error) {
	conf := hadoopconf.HadoopConf{}
	for key, value := range c.site.Map() {
		conf[key] = strings.TrimSpace(value)
	}
	options := hdfs.ClientOptionsFromConf(conf)
	if options.Addresses = nameNodes(conf, authority); len(options.Addresses) == 0 {
		return nil, errors.New("no NameNode is named, and fs.defaultFS is not on HDFS; pass --hadoop-conf or use hdfs://HOST:PORT/path")
	}
	dial := (&net.Dialer{Timeout: dialTimeout}).DialContext
	options.NamenodeDialFunc, options.DatanodeDialFunc = dial, dial
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout = hdfsTimeout, hdfsTimeout
	if options.KerberosClient == nil {
		options.User = c.user
		return hdfs.NewClient(options)
	}

	current, err := c.kerberos.client()
	if err != nil {
		return nil, err
	}
	// The library keeps one Kerberos client for good and uses it just after each dial, so that is where a
	// renewed ticket cache can be put in its place.
	own := new(client.Client)
	*own, options.KerberosClient = *current, own
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		current, err := c.kerberos.client()
		if err != nil {
			return nil, err
		}
		*own = *current
		return dial(ctx, network, address)
	}
	return hdfs.NewClient(options)
}

func nameNodes(conf hadoopconf.HadoopConf, authority string) []string {
	if authority == "" {
		location, err := url.Parse(cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"]))
		if err != nil || location.Scheme != "hdfs" || location.Host == "" {
			return nil
		}
		authority = location.Host
	}
	if addresses := conf.NamenodesForNameservice(authority); len(addresses) > 0 {
		return addresses
	}
	host, port := splitAddress(authority)
	return []string{net.JoinHostPort(host, cmp.Or(port, "8020"))}
}

// WriteHDFS replaces a file in one step, keeping its mode, ACL, extended attributes, owner and group, or creates it.
func WriteHDFS(ctx context.Context, filesystem *hdfs.Client, name string, data []byte) (err error) {
	temporary := path.Join(path.Dir(name), "."+path.Base(name)+"."+rand.Text())
	writer, err := filesystem.Create(temporary)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = filesystem.Remove(temporary) // The first failure is the one worth reporting.
		}
	}()
	if err = copyOwnership(filesystem, name, temporary); err == nil {
		err = writer.SetDeadline(time.Now().Add(hdfsTimeout))
	}
	if err == nil {
		_, err = writer.Write(data)
	}
	if err = cmp.Or(err, CloseHDFS(ctx, writer)); err != nil {
		return err
	}
	return filesystem.Rename(temporary, name)
}

func copyOwnership(filesystem *hdfs.Client, from, to string) error {
	want, err := filesystem.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	have, err := filesystem.Stat(to)
	if err != nil {
		return err
	}
	if err := cmp.Or(copyXattrs(filesystem, from, to), copyACL(filesystem, from, to, want, have)); err != nil {
		return fmt.Errorf("%s must keep its extended attributes and ACL: %w", from, err)
	}
	// With an ACL, the group bits are its mask.
	if err := filesystem.Chmod(to, want.Mode().Perm()); err != nil {
		return err
	}
	owner, group := ownership(want)
	if haveOwner, haveGroup := ownership(have); haveOwner == owner && haveGroup == group {
		return nil
	}
	if err := filesystem.Chown(to, owner, group); err != nil {
		return fmt.Errorf("%s must keep its owner %s:%s, so run fairlead as that user: %w", from, owner, group, err)
	}
	return nil
}

func copyXattrs(filesystem *hdfs.Client, from, to string) error {
	names, err := filesystem.ListXAttrs(from)
	if err != nil && strings.Contains(err.Error(), "dfs.namenode.xattrs.enabled") {
		return nil
	} else if err != nil {
		return err
	}
	// The other namespaces are HDFS's own, as for a file's encryption key.
	copied := slices.DeleteFunc(slices.Collect(maps.Keys(names)), func(name string) bool {
		return !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "trusted.")
	})
	values, err := filesystem.GetXAttrs(from, copied...)
	for name, value := range values {
		err = cmp.Or(err, filesystem.SetXAttr(to, name, value))
	}
	return err
}

func copyACL(filesystem *hdfs.Client, from, to string, fromInfo, toInfo fs.FileInfo) error {
	hasACL := func(info fs.FileInfo) bool {
		status, ok := info.(*hdfs.FileInfo)
		return ok && status.HasAcl()
	}
	if !hasACL(fromInfo) {
		if hasACL(toInfo) { // inherited from the directory
			return filesystem.RemoveAcl(to)
		}
		return nil
	}
	acl, err := filesystem.GetAclStatus(from)
	if err != nil {
		return err
	}
	// SetAcl requires the entries that the mode holds, and GetAclStatus omits them.
	return filesystem.SetAcl(to, append(acl.Entries,
		hdfs.AclEntry{Type: hdfs.AclUserEntry, Permissions: acl.Permissions >> 6 & 7},
		hdfs.AclEntry{Type: hdfs.AclOtherEntry, Permissions: acl.Permissions & 7}))
}

func ownership(info fs.FileInfo) (owner, group string) {
	status, _ := info.Sys().(*hdfs.FileStatus)
	return status.GetOwner(), status.GetGroup()
}

// CloseHDFS closes a file, waiting while the NameNode has yet to hear of its last block.
func CloseHDFS(ctx context.Context, writer *hdfs.FileWriter) error {
	ctx, cancel := context.WithTimeout(ctx, hdfsTimeout)
	defer cancel()
	for {
		err := writer.Close()
		if !hdfs.IsErrReplicating(err) {
			return err
		}
		select {
		case <-time.After(replicationPause):
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		}
	}
}

package connect

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"sync"

	"github.com/colinmarc/hdfs/v2"
	"github.com/klauspost/compress/gzhttp"

	"fairlead/config/hadoop"
	"fairlead/yarnclient"
)

// Cluster holds the clients of one cluster. It is safe for concurrent use.
type Cluster struct {
	RM *yarnclient.Client
	// HadoopConf is the folder of Hadoop's configuration, if one was given.
	HadoopConf string

	site      *hadoop.Config
	user      string
	kerberos  *kerberosLogin
	transport *http.Transport

	mu          sync.Mutex
	filesystems map[string]*hdfs.Client
}

// Open reads the files that the options name. It makes no connection.
func Open(options Options) (*Cluster, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	c := &Cluster{
		HadoopConf:  options.HadoopConf,
		site:        &hadoop.Config{},
		user:        cmp.Or(options.User, os.Getenv("HADOOP_USER_NAME"), loginName()),
		kerberos:    &kerberosLogin{options: options.Kerberos},
		filesystems: map[string]*hdfs.Client{},
	}
	rm := yarnclient.Options{Endpoints: options.RM, Timeout: options.Timeout}
	var err error
	if options.HadoopConf != "" {
		if err := c.readSite(&rm); err != nil {
			return nil, err
		}
	}
	if c.transport, err = newTransport(options.TLS); err != nil {
		return nil, err
	}
	if rm.Transport, err = c.authenticator(options, rm.Endpoints); err != nil {
		return nil, err
	}
	if options.Compress {
		rm.Transport = gzhttp.Transport(rm.Transport, gzhttp.TransportEnableZstd(false))
	}
	if c.RM, err = yarnclient.New(rm); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cluster) readSite(rm *yarnclient.Options) (err error) {
	if c.site, err = hadoop.LoadDir(c.HadoopConf); err != nil {
		return err
	}
	hasYarnSite := slices.ContainsFunc(c.site.Documents, func(d *hadoop.Document) bool { return filepath.Base(d.Path) == "yarn-site.xml" })
	if hasYarnSite {
		rm.LocalConf = c.site.Map()
	}
	if len(rm.Endpoints) > 0 {
		return nil
	}
	if !hasYarnSite {
		return fmt.Errorf("%s has no yarn-site.xml; pass --rm URL or another --hadoop-conf", c.HadoopConf)
	}
	if rm.Endpoints, err = resourceManagers(c.site); err != nil {
		return fmt.Errorf("%s: %w; correct it or pass --rm URL", filepath.Join(c.HadoopConf, "yarn-site.xml"), err)
	}
	return nil
}

// Close ends every connection. It may be called more than once.
func (c *Cluster) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var faults []error
	for _, filesystem := range c.filesystems {
		faults = append(faults, filesystem.Close())
	}
	clear(c.filesystems)
	c.transport.CloseIdleConnections()
	c.kerberos.close()
	return errors.Join(faults...)
}

// loginName is empty for a container's user that has no name, who is then anonymous.
func loginName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

// Package connect turns flags, fairlead.yaml and Hadoop's own files into clients for YARN and HDFS.
package connect

import (
	"errors"
	"time"

	"fairlead/yarnclient"
)

// Options says where a cluster is and how to log in. It names files that hold secrets, and holds none itself.
type Options struct {
	// RM lists the ResourceManagers. Without it they are taken from yarn-site.xml in HadoopConf.
	RM         []string `yaml:"rm,omitempty" json:"rm,omitempty"`
	HadoopConf string   `yaml:"hadoop_conf,omitempty" json:"hadoop_conf,omitempty"`
	// User is the name for simple or basic authentication. For simple, it defaults to $HADOOP_USER_NAME,
	// then the login name.
	User string `yaml:"user,omitempty" json:"user,omitempty"`
	// PasswordFile turns on basic authentication, as Knox asks for.
	PasswordFile string `yaml:"password_file,omitempty" json:"password_file,omitempty"`
	// Timeout bounds one request to a ResourceManager.
	Timeout time.Duration `yaml:"timeout,omitempty" json:"timeout,omitempty"`
	// Compress asks for gzip, which spends the ResourceManager's processor to spare a slow link.
	Compress bool     `yaml:"compress,omitempty" json:"compress,omitempty"`
	Kerberos Kerberos `yaml:"kerberos,omitempty" json:"kerberos,omitzero"`
	TLS      TLS      `yaml:"tls,omitempty" json:"tls,omitzero"`
}

// Kerberos chooses credentials. Without any, the default ticket cache is used where a server asks for Kerberos.
type Kerberos struct {
	// Principal may hold _HOST. It defaults to the keytab's first.
	Principal   string `yaml:"principal,omitempty" json:"principal,omitempty"`
	Keytab      string `yaml:"keytab,omitempty" json:"keytab,omitempty"`
	TicketCache string `yaml:"ticket_cache,omitempty" json:"ticket_cache,omitempty"`
	// Config defaults to $KRB5_CONFIG, then /etc/krb5.conf.
	Config string `yaml:"config,omitempty" json:"config,omitempty"`
}

// TLS names PEM files.
type TLS struct {
	// CA replaces the system's certificate authorities.
	CA   string `yaml:"ca,omitempty" json:"ca,omitempty"`
	Cert string `yaml:"cert,omitempty" json:"cert,omitempty"`
	Key  string `yaml:"key,omitempty" json:"key,omitempty"`
}

// Validate reports every contradiction in the options. It opens no file.
func (o Options) Validate() error {
	var faults []error
	for _, address := range o.RM {
		if _, err := yarnclient.ParseEndpoint(address); err != nil {
			faults = append(faults, err)
		}
	}
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.Timeout < 0, "timeout must not be negative"},
		{o.PasswordFile != "" && o.User == "", "password_file needs user"},
		{o.Kerberos.Keytab != "" && o.Kerberos.TicketCache != "", "give kerberos.keytab or kerberos.ticket_cache, not both"},
		{o.Kerberos.Principal != "" && o.Kerberos.Keytab == "", "kerberos.principal needs kerberos.keytab"},
		{(o.TLS.Cert == "") != (o.TLS.Key == ""), "tls.cert and tls.key go together"},
	} {
		if rule.broken {
			faults = append(faults, errors.New(rule.message))
		}
	}
	return errors.Join(faults...)
}

package testbed

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

const (
	realm      = "FAIRLEAD.TEST"
	secureHost = "localhost"
	guestUser  = "guest"
	mitPackage = "MIT Kerberos (on Debian: krb5-kdc, krb5-admin-server and krb5-user)"
)

// Kerberos is what a client needs to reach a secured cluster.
type Kerberos struct {
	// Config is the path of krb5.conf.
	Config string
	// Principal is an administrator of YARN and HDFS. Guest is neither.
	Principal, Guest string
	// Keytab holds the keys of both.
	Keytab string
	// CA is the PEM file of the certificate that the web ports present.
	CA string

	profile, serviceKeytab, keystore, keystorePassword string
}

func newKerberos(dir string) *Kerberos {
	return &Kerberos{
		Config:    filepath.Join(dir, "krb5.conf"),
		Principal: DefaultUser + "@" + realm,
		Guest:     guestUser + "@" + realm,
		Keytab:    filepath.Join(dir, "users.keytab"),
		CA:        filepath.Join(dir, "ca.pem"),

		profile:          filepath.Join(dir, "kdc.conf"),
		serviceKeytab:    filepath.Join(dir, "services.keytab"),
		keystore:         filepath.Join(dir, "keystore.p12"),
		keystorePassword: rand.Text(),
	}
}

// Kinit writes a ticket for Principal, valid for lifetime, to a cache file.
func (k *Kerberos) Kinit(ctx context.Context, cache string, lifetime time.Duration) error {
	return k.run(ctx, "kinit", "-k", "-t", k.Keytab, "-c", "FILE:"+cache, "-l", fmt.Sprintf("%.0fs", lifetime.Seconds()), k.Principal)
}

func (k *Kerberos) command(argv ...string) []string {
	return append([]string{"env", "KRB5_CONFIG=" + k.Config, "KRB5_KDC_PROFILE=" + k.profile}, argv...)
}

func (k *Kerberos) run(ctx context.Context, argv ...string) error {
	if err := needProgram(argv[0], mitPackage); err != nil {
		return err
	}
	return runTool(ctx, "coreutils", "env", k.command(argv...)[1:]...)
}

func (c *Cluster) startKerberos(ctx context.Context) error {
	k := c.Kerberos
	if k == nil {
		return nil
	}
	address := loopback + ":" + c.ports.of("kdc")
	if err := k.createRealm(ctx, address); err != nil {
		return err
	}
	if err := c.startDaemon(ctx, "kdc", k.command("krb5kdc", "-n"), listening(address)); err != nil {
		return err
	}
	if err := k.createCertificate(ctx); err != nil {
		return err
	}
	transport, err := k.transport()
	if err != nil {
		return err
	}
	c.nameNode.client.SetTransport(transport)
	for _, rm := range c.managers {
		rm.api.client.SetTransport(transport)
	}
	return nil
}

func (k *Kerberos) createRealm(ctx context.Context, address string) error {
	dir := filepath.Dir(k.Config)
	err := writeFiles(dir, map[string]string{
		filepath.Base(k.Config): fmt.Sprintf("[libdefaults]\n  default_realm = %s\n  udp_preference_limit = 1\n  dns_lookup_kdc = false\n"+
			"  dns_canonicalize_hostname = false\n\n[realms]\n  %[1]s = {\n    kdc = %s\n  }\n", realm, address),
		filepath.Base(k.profile): fmt.Sprintf("[realms]\n  %s = {\n    kdc_listen = %s\n    kdc_tcp_listen = %[2]s\n"+
			"    database_name = %[3]s/principals\n    key_stash_file = %[3]s/stash\n  }\n\n[logging]\n  kdc = STDERR\n", realm, address, dir),
		"cookie-secret": rand.Text(),
	})
	if err != nil {
		return err
	}
	steps := [][]string{{"kdb5_util", "create", "-s", "-P", rand.Text()}}
	add := func(keytab, principal string) {
		steps = append(steps, []string{"kadmin.local", "addprinc", "-randkey", principal}, []string{"kadmin.local", "ktadd", "-k", keytab, principal})
	}
	add(k.Keytab, k.Principal)
	add(k.Keytab, k.Guest)
	for _, service := range []string{"rm", "nn", "dn", "HTTP"} {
		add(k.serviceKeytab, servicePrincipal(service))
	}
	for _, step := range steps {
		if err := k.run(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}

func servicePrincipal(service string) string { return service + "/" + secureHost + "@" + realm }

func (k *Kerberos) createCertificate(ctx context.Context) error {
	keytool := func(args ...string) error {
		return runTool(ctx, "a JDK", "keytool", append(args, "-alias", "web", "-keystore", k.keystore, "-storepass", k.keystorePassword)...)
	}
	if err := keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN="+secureHost, "-ext", "san=dns:"+secureHost+",ip:"+loopback); err != nil {
		return err
	}
	return keytool("-exportcert", "-rfc", "-file", k.CA)
}

// negotiator signs each request as Principal.
type negotiator struct {
	client *client.Client
	next   http.RoundTripper
}

func (n negotiator) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if err := spnego.SetSPNEGOHeader(n.client, request, "HTTP/"+secureHost); err != nil {
		return nil, err
	}
	return n.next.RoundTrip(request)
}

func (k *Kerberos) transport() (http.RoundTripper, error) {
	settings, err := config.Load(k.Config)
	if err != nil {
		return nil, err
	}
	keys, err := keytab.Load(k.Keytab)
	if err != nil {
		return nil, err
	}
	certificate, err := os.ReadFile(k.CA)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return negotiator{
		client: client.NewWithKeytab(DefaultUser, realm, keys, settings, client.DisablePAFXFAST(true)),
		next:   &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}},
	}, nil
}

package connect

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jcmturner/gokrb5/v8/spnego"

	"fairlead/yarnclient"
)

const dialTimeout = 10 * time.Second

// newTransport uses no proxy, so that credentials reach the configured hosts alone. It leaves compression to
// Options.Compress.
func newTransport(options TLS) (*http.Transport, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if options.CA != "" {
		authorities, err := os.ReadFile(options.CA)
		if err != nil {
			return nil, fmt.Errorf("tls.ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("tls.ca: %s holds no PEM certificate; export one from a Java trust store with keytool -exportcert -rfc", options.CA)
		}
	}
	if options.Cert != "" {
		// Reading the pair at each handshake lets it be replaced under a running daemon.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(options.Cert, options.Key)
			if err != nil {
				return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
			}
			return &pair, nil
		}
		if _, err := config.GetClientCertificate(nil); err != nil {
			return nil, err
		}
	}
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: dialTimeout,
		DisableCompression:  true,
		// Jetty drops idle connections after a while, and a write that races with that cannot be repeated.
		IdleConnTimeout: 500 * time.Millisecond,
	}, nil
}

// authenticator adds credentials to requests for the configured hosts, and refuses all others.
type authenticator struct {
	next         http.RoundTripper
	origins      []string
	user         string
	passwordFile string
	kerberos     *kerberosLogin
	// negotiate is set once Kerberos is known to be wanted.
	negotiate atomic.Bool
}

func (c *Cluster) authenticator(options Options, addresses []string) (*authenticator, error) {
	a := &authenticator{next: c.transport, user: c.user, passwordFile: options.PasswordFile, kerberos: c.kerberos}
	for _, address := range addresses {
		endpoint, err := yarnclient.ParseEndpoint(address)
		if err != nil {
			return nil, err
		}
		location, err := url.Parse(string(endpoint))
		if err != nil {
			return nil, err
		}
		if a.passwordFile != "" && location.Scheme != "https" && !isLoopback(location.Hostname()) {
			return nil, fmt.Errorf("a password would reach %s unencrypted; use an https:// URL", location.Host)
		}
		a.origins = append(a.origins, origin(location))
	}
	return a, nil
}

func origin(location *url.URL) string { return location.Scheme + "://" + location.Host }

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (a *authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	if !slices.Contains(a.origins, origin(request.URL)) {
		return nil, fmt.Errorf("%s is not a configured ResourceManager", origin(request.URL))
	}
	negotiate := a.negotiate.Load()
	response, err := a.send(request, negotiate)
	if err != nil || negotiate || a.passwordFile != "" || !asksForKerberos(response) {
		return response, err
	}
	// A challenge comes before the request is looked at, so even a write can be sent again.
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, 64<<10))
	_ = response.Body.Close()
	a.negotiate.Store(true)
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return a.send(again, true)
}

func asksForKerberos(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized &&
		slices.ContainsFunc(response.Header.Values("WWW-Authenticate"), func(v string) bool { return strings.HasPrefix(v, "Negotiate") })
}

func (a *authenticator) send(original *http.Request, negotiate bool) (*http.Response, error) {
	request := original.Clone(original.Context())
	if err := a.sign(request, negotiate); err != nil {
		return nil, fmt.Errorf("%w: %w", yarnclient.ErrCredentials, err)
	}
	response, err := a.next.RoundTrip(request)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		err = fmt.Errorf("%w; set tls.ca in fairlead.yaml to the cluster's CA certificate", err)
	}
	return response, err
}

func (a *authenticator) sign(request *http.Request, negotiate bool) error {
	switch {
	case a.passwordFile != "":
		password, err := os.ReadFile(a.passwordFile)
		if err != nil {
			return fmt.Errorf("password_file: %w", err)
		}
		request.SetBasicAuth(a.user, strings.TrimRight(strings.TrimPrefix(string(password), "\uFEFF"), "\r\n"))
	case negotiate:
		client, err := a.kerberos.client()
		if err != nil {
			return err
		}
		service := "HTTP/" + request.URL.Hostname()
		if err := spnego.SetSPNEGOHeader(client, request, service); err != nil {
			return fmt.Errorf("no Kerberos ticket for %s: %w", service, err)
		}
	case a.user != "":
		query := request.URL.Query()
		query.Set("user.name", a.user)
		request.URL.RawQuery = query.Encode()
	}
	return nil
}

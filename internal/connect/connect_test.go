package connect

import (
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"fairlead/yarnclient"
)

const infoReply = `{"clusterInfo":{"id":1,"haState":"ACTIVE"}}`

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// endpointsOf returns the addresses that a yarn-site.xml gives, or the error.
func endpointsOf(t *testing.T, yarnSite string) string {
	t.Helper()
	cluster, err := Open(Options{HadoopConf: filepath.Dir(write(t, t.TempDir(), "yarn-site.xml", yarnSite))})
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(fmt.Sprint(cluster.RM.Endpoints()), "/ws/v1/cluster", "")
}

func TestDiscovery(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                  "[http://localhost:8088]",
		"hostname=rm":                       "[http://rm:8088]",
		"address=rm:8032":                   "[http://rm:8088]",
		"hostname=rm webapp.address=web:80": "[http://web:80]",
		"hostname=rm webapp.address=0.0.0.0:9000":                           "[http://rm:9000]",
		"hostname=rm webapp.https.address=rm:1":                             "[http://rm:8088]",
		"hostname=rm yarn.http.policy=HTTPS_ONLY":                           "[https://rm:8090]",
		"hostname=rm ha.rm-ids=x hostname.x=unused":                         "[http://rm:8088]",
		"ha.enabled=TRUE ha.rm-ids=x,7, hostname.x=a webapp.address.7=b:99": "[http://a:8088 http://b:99]",
		"ha.enabled=true ha.rm-ids=x hostname.x=a webapp.address=stale:99":  "[http://a:8088]",
		"ha.enabled=true ha.rm-ids=x hostname=stale":                        "neither yarn.resourcemanager.webapp.address.x nor",
		"ha.enabled=true":       "rm-ids is empty",
		"hostname=${undefined}": "variable with no value",
	} {
		site := "<configuration>"
		for setting := range strings.FieldsSeq(settings) {
			key, value, _ := strings.Cut(setting, "=")
			if !strings.HasPrefix(key, "yarn.") {
				key = rmPrefix + key
			}
			site += fmt.Sprintf(`<property name=%q value=" %s "/>`, key, value)
		}
		if got := endpointsOf(t, site+"</configuration>"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}

func TestCorpusYarnSites(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is not set")
	}
	for name, want := range map[string]string{
		"ambari-hdp3-ha.xml":             "[http://master01:8088 http://master02:8088]",
		"ha-explicit-addresses.xml":      "[http://node0:8088 http://node1:8088]",
		"ha-https-kerberos-vendor.xml":   "[https://node74:26001 https://node76:26001]",
		"ha-kerberos-stale-hostname.xml": "[http://master01.example.org:8088 http://master02.example.org:8088]",
		"ha-kerberos-variables-crlf.xml": "[http://yarn_resource_manager_hosts1_replace:8088 http://yarn_resource_manager_hosts2_replace:8088]",
	} {
		site, err := os.ReadFile(filepath.Join(corpus, "yarn-site", name))
		if err != nil {
			t.Fatal(err)
		}
		if got := endpointsOf(t, string(site)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestNameNodes(t *testing.T) {
	conf := map[string]string{
		"fs.defaultFS": "hdfs://main", "dfs.nameservices": "main,other", "dfs.ha.namenodes.main": "x, y",
		"dfs.namenode.rpc-address.main.x": "a:1", "dfs.namenode.rpc-address.main.y": "b:1", "dfs.namenode.rpc-address.other": "c:1",
	}
	for authority, want := range map[string][]string{"": {"a:1", "b:1"}, "other": {"c:1"}, "host": {"host:8020"}, "host:9000": {"host:9000"}} {
		if diff := cmp.Diff(want, nameNodes(conf, authority)); diff != "" {
			t.Errorf("%q: %s", authority, diff)
		}
	}
}

func info(t *testing.T, options Options) error {
	t.Helper()
	cluster, err := Open(options)
	if err != nil {
		return err
	}
	defer cluster.Close()
	_, err = cluster.RM.Info(t.Context())
	return err
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want an error with %q and no secret", err, text)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) []string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return []string{server.URL}
}

func TestSimpleUser(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "from-env")
	var users []string
	rm := serve(t, func(w http.ResponseWriter, r *http.Request) {
		users = append(users, r.URL.Query().Get("user.name"))
		fmt.Fprint(w, infoReply)
	})
	if err := errors.Join(info(t, Options{RM: rm}), info(t, Options{RM: rm, User: "a&b=c"})); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"from-env", "a&b=c"}, users); diff != "" {
		t.Error(diff)
	}
}

func TestKnoxOverMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ops" || password != "hunter2" || r.RequestURI != "/gateway/prod/resourcemanager/v1/cluster/info" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, infoReply)
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	certificate := write(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	keyFile := write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	options := Options{RM: []string{server.URL + "/gateway/prod/resourcemanager"}, User: "ops", PasswordFile: write(t, dir, "password", "hunter2\r\n")}

	wantError(t, info(t, options), "set tls.ca")
	options.TLS = TLS{CA: keyFile}
	wantError(t, info(t, options), "keytool")
	options.TLS = TLS{CA: certificate}
	wantError(t, info(t, options), "no answer")
	options.TLS = TLS{CA: certificate, Cert: certificate, Key: keyFile}
	if err := info(t, options); err != nil {
		t.Error(err)
	}
	write(t, dir, "password", "hunter2-old")
	wantError(t, info(t, options), "status 401")
}

func TestCredentialsStayWithTheConfiguredHosts(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request reached a host that was not configured") })
	password := write(t, t.TempDir(), "password", "hunter2")
	for status, want := range map[int]string{http.StatusTemporaryRedirect: "standby", http.StatusFound: "does not follow"} {
		rm := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other[0], status) })
		wantError(t, info(t, Options{RM: rm, User: "ops", PasswordFile: password}), want)
	}
	_, err := Open(Options{RM: []string{"http://knox.invalid"}, User: "ops", PasswordFile: password})
	wantError(t, err, "unencrypted")
}

func TestUnusableKerberosCredentials(t *testing.T) {
	rm := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
	})
	dir := t.TempDir()
	config := write(t, dir, "krb5.conf", "[libdefaults]\n default_realm = EXAMPLE.COM\n")
	for want, kerberos := range map[string]Kerberos{
		"run kinit":          {TicketCache: filepath.Join(dir, "absent")},
		"KRB5CCNAME=FILE:":   {TicketCache: "KEYRING:persistent:1"},
		"not a ticket cache": {TicketCache: "FILE:" + write(t, dir, "text", "hunter2")},
		"logging in":         {TicketCache: write(t, dir, "cut", "\x05\x04\x00")},
		"not a keytab":       {Keytab: write(t, dir, "keytab", "\x05\x02\x00\x00\x10\x00hunter2")},
	} {
		kerberos.Config = config
		err := info(t, Options{RM: rm, Kerberos: kerberos})
		if wantError(t, err, want); !errors.Is(err, yarnclient.ErrCredentials) {
			t.Errorf("%v is not ErrCredentials", err)
		}
	}
}

func TestKrb5ConfAsDistributionsShipIt(t *testing.T) {
	parts := t.TempDir()
	write(t, parts, "site.conf", "[realms]\nA.COM = {\n kdc = kdc.a.com\n}\n[libdefaults]\n default_realm = A.COM")
	write(t, parts, "site.conf.bak", "[libdefaults]\n default_realm = OLD.COM")
	realms, err := loadRealms(write(t, t.TempDir(), "krb5.conf",
		"includedir "+parts+"\r\n[libdefaults]\r\n dns_canonicalize_hostname = fallback\r\n[realms]\r\n B.COM = {\r\n kdc = kdc.b.com\r\n }\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if realms.LibDefaults.DefaultRealm != "A.COM" || len(realms.Realms) != 2 {
		t.Errorf("default %q among %+v", realms.LibDefaults.DefaultRealm, realms.Realms)
	}
}

func FuzzKrb5Conf(f *testing.F) {
	f.Add("[libdefaults]\n default_realm = A.COM\n[realms]\nA.COM = {\n kdc = kdc.a.com\n}\n[domain_realm]\n.a.com = A.COM")
	f.Add("[realms]\nA.COM = { kdc = kdc.a.com }")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			t.Skip("would read files that the test did not make")
		}
		if realms, err := loadRealms(write(t, dir, "krb5.conf", text)); err == nil && realms == nil {
			t.Error("neither a result nor an error")
		}
	})
}

func TestValidateReportsEveryFault(t *testing.T) {
	err := Options{RM: []string{"ftp://rm"}, PasswordFile: "p", Kerberos: Kerberos{Principal: "me"}, TLS: TLS{Cert: "c"}}.Validate()
	for _, want := range []string{"ftp://rm", "needs user", "needs kerberos.keytab", "go together"} {
		wantError(t, err, want)
	}
}

func TestCompressionIsAskedForOnlyIfWanted(t *testing.T) {
	for _, compress := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if asked := r.Header.Get("Accept-Encoding"); (asked == "gzip") != compress {
				t.Errorf("compress is %v, and the request accepts %q", compress, asked)
			}
			if !compress {
				fmt.Fprint(w, infoReply)
				return
			}
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			defer packed.Close()
			fmt.Fprint(packed, infoReply)
		}))
		defer server.Close()
		cluster, err := Open(Options{RM: []string{server.URL}, Compress: compress})
		if err != nil {
			t.Fatal(err)
		}
		if info, err := cluster.RM.Info(t.Context()); err != nil || info.ID != 1 {
			t.Errorf("compress is %v: got %+v, %v", compress, info, err)
		}
	}
}

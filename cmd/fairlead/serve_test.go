package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/crypto/bcrypt"
)

func TestServeWithTLSAndAPassword(t *testing.T) {
	// httptest lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	pemFile := func(kind string, der []byte) string {
		return tempFile(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	webConfig := tempFile(t, fmt.Sprintf("tls_server_config: {cert_file: %q, key_file: %q}\nbasic_auth_users: {operator: %q}",
		pemFile("CERTIFICATE", lender.Certificate().Raw), pemFile("PRIVATE KEY", key), hash))
	server, err := (&app{log: hclog.NewNullLogger()}).serve("0", webConfig, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	for _, test := range []struct {
		scheme, password, host string
		want                   int
	}{
		{"https", "right", "localhost", http.StatusOK},
		{"https", "wrong", "localhost", http.StatusUnauthorized},
		{"https", "right", "example.com", http.StatusMisdirectedRequest},
		{"http", "right", "localhost", http.StatusBadRequest},
	} {
		request, _ := http.NewRequest(http.MethodGet, test.scheme+"://"+server.Addr, nil)
		request.SetBasicAuth("operator", test.password)
		request.Host = test.host
		reply, err := lender.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if err := reply.Body.Close(); err != nil || reply.StatusCode != test.want {
			t.Errorf("%+v: status %d, %v", test, reply.StatusCode, err)
		}
	}
}

func TestAFaultyWebConfigStopsTheStart(t *testing.T) {
	for _, content := range []string{"basic_auth_user: {}", "basic_auth_users: {operator: not-a-hash}", "tls_server_config: {cert_file: a, key_file: b}"} {
		_, err := (&app{log: hclog.NewNullLogger()}).serve("0", tempFile(t, content), nil)
		if err == nil || !strings.Contains(err.Error(), "--web-config") {
			t.Errorf("%s: %v", content, err)
		}
	}
}

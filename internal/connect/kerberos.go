package connect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

// kerberosLogin keeps a Kerberos client in step with its keytab or ticket cache.
type kerberosLogin struct {
	options Kerberos

	mu      sync.Mutex
	current *client.Client
	// loaded is the content of the file that current was made from.
	loaded []byte
}

// client reads the file every time, and logs in afresh when kinit or a key rotation has changed it.
func (k *kerberosLogin) client() (*client.Client, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	path, err := k.path()
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("the cluster asks for Kerberos: %w; run kinit, or set kerberos.keytab in fairlead.yaml", err)
	}
	if k.current != nil && bytes.Equal(content, k.loaded) {
		return k.current, nil
	}
	fresh, err := k.login(content)
	if err != nil {
		return nil, fmt.Errorf("logging in to Kerberos with %s: %w", path, err)
	}
	// The old client is not destroyed, because a request may still be using it.
	k.current, k.loaded = fresh, content
	return fresh, nil
}

func (k *kerberosLogin) path() (string, error) {
	if k.options.Keytab != "" {
		return k.options.Keytab, nil
	}
	cache := cmp.Or(k.options.TicketCache, os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	kind, path, typed := strings.Cut(cache, ":")
	switch {
	case !typed || strings.Contains(kind, "/"):
		return cache, nil
	case kind == "FILE":
		return path, nil
	}
	return "", fmt.Errorf("a %s ticket cache cannot be read; set KRB5CCNAME=FILE:/path and run kinit again", kind)
}

func (k *kerberosLogin) login(content []byte) (fresh *client.Client, err error) {
	realms, err := loadRealms(cmp.Or(k.options.Config, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	defer func() {
		// The library indexes past the end of a cache that kinit is still writing.
		if recover() != nil {
			fresh, err = nil, errors.New("the file is damaged or incomplete")
		}
	}()
	if k.options.Keytab != "" {
		return keytabLogin(content, k.options.Principal, realms)
	}
	var cache credentials.CCache
	if cache.Unmarshal(content) != nil {
		return nil, errors.New("not a ticket cache")
	}
	return client.NewFromCCache(&cache, realms, client.DisablePAFXFAST(true))
}

func keytabLogin(content []byte, principal string, realms *config.Config) (*client.Client, error) {
	keys := keytab.New()
	// The library's own error quotes the file's bytes, keys included.
	if keys.Unmarshal(content) != nil || len(keys.Entries) == 0 {
		return nil, errors.New("not a keytab, or an empty one")
	}
	first := keys.Entries[0].Principal
	name, realm, _ := strings.Cut(cmp.Or(principal, strings.Join(first.Components, "/")), "@")
	if strings.Contains(name, "_HOST") {
		host, err := os.Hostname()
		if err != nil {
			return nil, err
		}
		name = strings.ReplaceAll(name, "_HOST", strings.ToLower(host))
	}
	// Active Directory does not answer the FAST negotiation that the library would try.
	fresh := client.NewWithKeytab(name, cmp.Or(realm, first.Realm), keys, realms, client.DisablePAFXFAST(true))
	if err := fresh.Login(); err != nil {
		return nil, err
	}
	return fresh, nil
}

func (k *kerberosLogin) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.current != nil {
		k.current.Destroy()
	}
	k.current, k.loaded = nil, nil
}

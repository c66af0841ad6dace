package connect

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"fairlead/config/hadoop"
	"fairlead/yarnclient"
)

const rmPrefix = "yarn.resourcemanager."

// resourceManagers finds the web addresses as Hadoop's HAUtil and WebAppUtils do.
func resourceManagers(site *hadoop.Config) ([]string, error) {
	if !strings.EqualFold(site.Get(rmPrefix+"ha.enabled"), "true") {
		address, err := webAddress(site, "")
		return []string{address}, err
	}
	var addresses []string
	for id := range strings.SplitSeq(site.Get(rmPrefix+"ha.rm-ids"), ",") {
		if id = strings.TrimSpace(id); id == "" {
			continue
		}
		address, err := webAddress(site, "."+id)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("high availability is on but %sha.rm-ids is empty", rmPrefix)
	}
	return addresses, nil
}

func webAddress(site *hadoop.Config, suffix string) (string, error) {
	scheme, key, defaultPort := "http://", rmPrefix+"webapp.address"+suffix, "8088"
	if strings.EqualFold(site.Get("yarn.http.policy"), "HTTPS_ONLY") {
		scheme, key, defaultPort = "https://", rmPrefix+"webapp.https.address"+suffix, "8090"
	}
	host, port := splitAddress(site.Get(key))
	// A server's own file may bind to every interface, which says nothing about where the server is.
	for _, other := range []string{"hostname", "address"} {
		if unspecified(host) {
			host, _ = splitAddress(site.Get(rmPrefix + other + suffix))
		}
	}
	if host == "" && suffix != "" {
		return "", fmt.Errorf("neither %s nor %shostname%s is set", key, rmPrefix, suffix)
	}
	if unspecified(host) {
		host = "localhost"
	}
	address := scheme + net.JoinHostPort(host, cmp.Or(port, defaultPort))
	if strings.Contains(address, "${") {
		return "", fmt.Errorf("the address %s has a variable with no value", address)
	}
	_, err := yarnclient.ParseEndpoint(address)
	return address, err
}

func splitAddress(address string) (host, port string) {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = strings.TrimSuffix(rest, "/")
	}
	if host, port, err := net.SplitHostPort(address); err == nil {
		return host, port
	}
	return address, ""
}

func unspecified(host string) bool {
	return host == "" || net.ParseIP(host).IsUnspecified()
}

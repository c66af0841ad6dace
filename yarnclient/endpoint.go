package yarnclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
)

const (
	apiPath = "/ws/v1/cluster"
	// probeTimeout bounds the question "are you active?", so that a host that drops packets costs little.
	probeTimeout  = 10 * time.Second
	electionPause = 500 * time.Millisecond
)

var (
	errStandby  = errors.New("is a standby")
	errStarting = errors.New("is still starting; try again shortly")
)

// Endpoint is the base URL of one ResourceManager's cluster API.
type Endpoint string

// ParseEndpoint accepts what operators type or paste: host[:port], the address of the web UI or of the API,
// or a Knox URL that ends in /resourcemanager.
func ParseEndpoint(address string) (Endpoint, error) {
	address = strings.TrimSpace(address)
	if strings.Contains(address, "@") {
		return "", errors.New("a ResourceManager URL must not hold a user or password; set user and password_file in fairlead.yaml")
	}
	bare := !strings.Contains(address, "://")
	if bare {
		address = "http://" + address
	}
	location, err := url.Parse(address)
	if err != nil || location.Hostname() == "" || (location.Scheme != "http" && location.Scheme != "https") {
		shown, _, _ := strings.Cut(address, "?")
		return "", fmt.Errorf("%q is not a ResourceManager URL such as http://rm.example.com:8088", shown)
	}
	if bare && location.Port() == "" {
		location.Host = net.JoinHostPort(location.Hostname(), "8088")
	}
	return Endpoint(location.Scheme + "://" + strings.ToLower(location.Host) + apiPathOf(location.EscapedPath())), nil
}

func apiPathOf(path string) string {
	path = strings.TrimRight(path, "/")
	if prefix, _, found := strings.Cut(path, "/v1/cluster"); found {
		return prefix + "/v1/cluster"
	}
	if strings.HasSuffix(path, "/resourcemanager") {
		return path + "/v1/cluster"
	}
	for _, page := range []string{"/cluster/", "/ui2/", "/ws/"} {
		if strings.HasPrefix(path+"/", page) {
			return apiPath
		}
	}
	return path + apiPath
}

// root is the web server that the API is part of.
func (e Endpoint) root() string {
	return strings.TrimSuffix(strings.TrimSuffix(string(e), "/v1/cluster"), "/ws")
}

// locate returns the active ResourceManager. While only standbys answer, it waits for their election.
func (c *Client) locate(ctx context.Context) (Endpoint, error) {
	if len(c.endpoints) == 1 {
		return c.endpoints[0], nil
	}
	if known := c.active.Load(); known != nil {
		return *known, nil
	}
	giveUp := time.After(c.failoverWait)
	for {
		endpoint, err := c.probe(ctx)
		if err == nil {
			c.active.Store(&endpoint)
			return endpoint, nil
		}
		if errors.Is(err, errStandby) || errors.Is(err, errStarting) {
			select {
			case <-time.After(electionPause):
				continue
			case <-giveUp:
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
		return "", fmt.Errorf("no ResourceManager is active: %w", err)
	}
}

// probe asks every ResourceManager at once and returns the first that is active.
func (c *Client) probe(ctx context.Context) (Endpoint, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	failures := make([]error, len(c.endpoints))
	answered := make(chan int, len(c.endpoints))
	for i, endpoint := range c.endpoints {
		go func() {
			failures[i] = c.send(ctx, endpoint, infoCall(new(Info)))
			answered <- i
		}()
	}
	var all error
	for range c.endpoints {
		i := <-answered
		switch {
		case failures[i] == nil:
			return c.endpoints[i], nil
		case all == nil:
			all = failures[i]
		default:
			all = fmt.Errorf("%w; %w", all, failures[i])
		}
	}
	return "", all
}

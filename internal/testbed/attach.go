package testbed

import (
	"context"
	"io"
	"net"
	"net/url"
	"os"
)

// Attach returns a handle on a cluster that is already running, such as the one in
// deploy/compose. It serves for API and SubmitJob, which needs the ResourceManager's
// client port to be reachable on the URL's host. Close leaves that cluster running.
func Attach(ctx context.Context, rmURL string, progress io.Writer) (*Cluster, error) {
	parsed, err := url.Parse(rmURL)
	if err != nil {
		return nil, err
	}
	api := NewAPI(rmURL)
	address, err := api.setting(ctx, rmPrefix+"address")
	if err != nil {
		return nil, err
	}
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	options := Options{YarnSite: Properties{rmPrefix + "address": net.JoinHostPort(parsed.Hostname(), port)}}.withDefaults()
	classpath, err := Install(ctx, options.Version, progress)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "fairlead-client-")
	if err != nil {
		return nil, err
	}
	c := layOut(dir, classpath, options)
	c.API, c.URL, c.URLs, c.managers, c.endTurn = api, rmURL, []string{rmURL}, nil, func() {}
	return c, c.writeConfiguration()
}

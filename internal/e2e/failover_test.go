package e2e

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fairlead/internal/connect"
	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

// TestClientFailsOver kills the active ResourceManager twice, and each time makes its next call at once.
func TestClientFailsOver(t *testing.T) {
	cluster := startCluster(t, testbed.Options{HA: true, Store: testbed.StoreZK})
	clients, observer := connectTo(t, connect.Options{HadoopConf: cluster.ConfDir})
	ctx := t.Context()
	first, err := observer.Observe(ctx)
	noError(t, err)
	if !first.Site.HighAvailability || first.Site.Store != "zk" {
		t.Errorf("site: %+v", first.Site)
	}

	standby := slices.DeleteFunc(slices.Clone(cluster.URLs), func(url string) bool { return url == cluster.URL })
	eventually(t, patience, func() error { return isStandby(t, standby[0]) })

	noError(t, cluster.KillRM(ctx))
	update := yarnclient.ConfUpdate{Queues: map[string]map[string]string{"root.default": {"maximum-applications": "77"}}}
	noError(t, clients.RM.UpdateSchedulerConf(ctx, update))
	second, err := observer.Observe(ctx)
	noError(t, err)

	noError(t, cluster.RestartRM(ctx))
	eventually(t, patience, func() error { return isStandby(t, cluster.URL) })
	noError(t, cluster.KillRM(ctx))
	third, err := observer.Observe(ctx)
	noError(t, err)
	if first.Info.ID == second.Info.ID || second.Info.ID == third.Info.ID {
		t.Errorf("cluster ids %d, %d and %d do not show two failovers", first.Info.ID, second.Info.ID, third.Info.ID)
	}
	if got := third.Settings["root.default.maximum-applications"]; got != "77" {
		t.Errorf("the write made during a failover reads back as %q", got)
	}
}

// isStandby expects a ResourceManager that is given by itself to be called a standby.
func isStandby(t *testing.T, url string) error {
	t.Helper()
	alone, _ := connectTo(t, connect.Options{RM: []string{url}})
	_, err := alone.RM.Nodes(t.Context())
	switch {
	case err == nil:
		return errors.New(url + " is active")
	case strings.Contains(err.Error(), "is a standby"):
		return nil
	}
	return err
}

package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"fairlead/internal/hints"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// IsPluginConfigured reports whether the ResourceManager's configuration registers the plug-in's REST resource.
func IsPluginConfigured(conf map[string]string) bool {
	classes := conf["yarn.http.rmwebapp.external.classes"] + conf["yarn.webapp.custom.webservice.class"]
	return strings.Contains(strings.ToLower(classes), "fairlead")
}

// GetOwner names the fairlead whose settings or hints are in force, or returns "".
func (s *Snapshot) GetOwner() string { return cmp.Or(queues.Owner(s.Settings), s.Plugin.GetOwner()) }

// readPlugin leaves snap.Plugin nil only on evidence that no plug-in is installed, because the planner then writes
// weights. conf is nil if it is not readable.
func (o *Observer) readPlugin(ctx context.Context, snap *Snapshot, conf map[string]string) error {
	status, err := o.rm.GetPluginStatus(ctx)
	if err == nil {
		snap.Plugin, o.pluginClusterID = status, snap.Info.ID
		return nil
	}
	refusal, refused := errors.AsType[*yarnclient.StatusError](err)
	switch {
	case o.pluginClusterID == snap.Info.ID:
		// A loaded plug-in stays until the ResourceManager restarts, so even a 404 is a transient fault.
	case errors.Is(err, yarnclient.ErrNoPlugin):
		return nil
	case conf != nil && !IsPluginConfigured(conf) && !errors.Is(err, yarnclient.ErrUnreachable):
		return nil // A gateway may refuse or redirect a path that it does not know.
	case refused && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden):
		snap.Plugin = &hints.Status{State: hints.Forbidden, Cause: err.Error()}
		return nil
	}
	return fmt.Errorf("reading the plug-in's status: %w", err)
}

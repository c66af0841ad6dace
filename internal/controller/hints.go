package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"fairlead/internal/hints"
	"fairlead/internal/metrics"
	"fairlead/yarnclient"
)

// PluginClient is the plug-in's REST resource.
type PluginClient interface {
	GetPluginStatus(ctx context.Context) (*hints.Status, error)
	PutHints(ctx context.Context, h *hints.Hints, force bool) (*hints.Status, error)
	DeleteHints(ctx context.Context) (*hints.Status, error)
}

// ErrNotAdministrator means that the plug-in refused fairlead's user.
var ErrNotAdministrator = errors.New("only a YARN administrator may change the hints")

// writeHints sends or clears the hints, as the plan says, and puts the plug-in's reply in the plan.
func (c *Controller) writeHints(ctx context.Context, d Decision) error {
	plan, s := d.Plan, c.steering
	if plan.Hints == nil && !plan.ClearsHints {
		return nil
	}
	defer c.metrics.Time(metrics.Write)()
	if err := c.checkLock(plan.Verdict); err != nil {
		return err
	}
	var (
		status *hints.Status
		err    error
	)
	if plan.ClearsHints {
		status, err = s.Plugin.DeleteHints(ctx)
	} else {
		status, err = s.Plugin.PutHints(ctx, plan.Hints, slices.Contains(s.predecessors, plan.Plugin.GetOwner()))
	}
	if err == nil && status.IsActive() == plan.ClearsHints {
		err = fmt.Errorf("the plug-in accepted the request, but its state is %q %s", status.State, status.Cause)
	}
	if err != nil {
		return c.metrics.Failed(metrics.Write, classifyHintsError(err))
	}
	if plan.ClearsHints {
		c.log.Info("cleared the hints")
	} else if status.GetOwner() != plan.Plugin.GetOwner() {
		c.log.Info("hints are in force", "ttl", plan.Hints.GetTTL())
	}
	plan.Plugin = status
	c.metrics.WroteHints()
	return nil
}

func classifyHintsError(err error) error {
	refusal, refused := errors.AsType[*yarnclient.StatusError](err)
	switch {
	case errors.Is(err, yarnclient.ErrHintsOwned):
		return fmt.Errorf("%w: %w", ErrNotOwner, err)
	case refused && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden):
		return fmt.Errorf("%w: %w", ErrNotAdministrator, err)
	}
	return fmt.Errorf("writing the hints: %w", err)
}

// hasLostHints reports whether the plug-in no longer has this writer's hints, as after a restart or a failover.
func (c *Controller) hasLostHints(ctx context.Context) bool {
	plan := c.Status().Plan
	if c.steering == nil || plan == nil || !plan.Plugin.IsUsable() {
		return false
	}
	status, err := c.steering.Plugin.GetPluginStatus(ctx)
	if err != nil {
		c.log.Debug("could not check the hints", "error", err)
		return false
	}
	return status.IsUsable() && !c.steering.State.Is(status.GetOwner())
}

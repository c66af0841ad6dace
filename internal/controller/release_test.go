package controller

import (
	"context"
	"errors"
	"testing"

	"fairlead/internal/change"
	"fairlead/internal/must"
	"fairlead/internal/snapshot"
	"fairlead/internal/store"
	"fairlead/queues"
)

// editedSiteCluster is a cluster whose yarn-site.xml has an edit that is not known to be in force.
type editedSiteCluster struct {
	*rig
	allowsRelease bool
}

func (e editedSiteCluster) Observe(ctx context.Context) (*snapshot.Snapshot, error) {
	snap, err := e.rig.Observe(ctx)
	snap.Site.ReadOnly, snap.Site.AllowsRelease = "yarn-site.xml has changed", e.allowsRelease
	return snap, err
}

func (e editedSiteCluster) Write(ctx context.Context, step change.Step) error {
	if !store.IsRelease(ctx) {
		e.t.Fatalf("the context of %q is not marked as a release", step.Reason)
	}
	return e.rig.Write(ctx, step)
}

func TestReleaseProceedsOnlyWhereTheStoreAllowsIt(t *testing.T) {
	for _, allowsRelease := range []bool{true, false} {
		r := newRig(t)
		c := r.start(entitled)
		r.apply(c)
		cluster := editedSiteCluster{r, allowsRelease}
		c.observer, c.steering.Writer = cluster, cluster
		_, err := c.Release(t.Context())
		released := queues.Owner(must.Get(r.Observe(t.Context())).Settings) == ""
		if released != allowsRelease || (err == nil) != allowsRelease || errors.Is(err, ErrReadOnly) == allowsRelease {
			t.Errorf("with AllowsRelease %v: released is %v, error %v", allowsRelease, released, err)
		}
	}
}

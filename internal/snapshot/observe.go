package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// SettingsSource reads the scheduler's configuration from wherever it is kept.
type SettingsSource interface {
	Read(ctx context.Context) (queues.Settings, error)
	// ReadOnly says why the settings cannot be written and what would fix that, or nothing if they can.
	ReadOnly(ctx context.Context) string
	// IsInferred reports whether the last Read reconstructed the settings from the running queues.
	IsInferred() bool
	// AllowsRelease reports whether ReadOnly does not apply to a release.
	AllowsRelease() bool
}

// Observer takes snapshots of one cluster. Keep it between cycles, and use it from one goroutine.
type Observer struct {
	rm       *yarnclient.Client
	settings SettingsSource
	now      func() time.Time
	ages     map[string]ageSample

	sawTagged     bool
	finishedUntil time.Time
	// pluginClusterID is the Info.ID under which the plug-in last answered.
	pluginClusterID int64
}

// NewObserver makes no request.
func NewObserver(rm *yarnclient.Client, settings SettingsSource, now func() time.Time) *Observer {
	return &Observer{rm: rm, settings: settings, now: now}
}

// Observe reads the cluster. All parts of the snapshot come from one term of one active ResourceManager.
func (o *Observer) Observe(ctx context.Context) (*Snapshot, error) {
	for range 2 {
		info, err := o.rm.Info(ctx)
		if err != nil {
			return nil, err
		}
		snap := &Snapshot{Time: o.now(), Info: info}
		if err := o.read(ctx, snap); err != nil {
			return nil, err
		}
		after, err := o.rm.Info(ctx)
		if err != nil {
			return nil, err
		}
		if after.ID == info.ID {
			return snap, nil
		}
	}
	return nil, errors.New("the ResourceManager keeps restarting or failing over while it is being read")
}

// read keeps at most two requests open, so that the large replies overlap without crowding the ResourceManager.
func (o *Observer) read(ctx context.Context, snap *Snapshot) error {
	conf, confErr := o.rm.Conf(ctx)
	if confErr != nil && !errors.Is(confErr, yarnclient.ErrNoConf) {
		return confErr
	}
	scheduler, err := o.rm.Scheduler(ctx)
	if err != nil {
		return err
	}
	snap.Scheduler, snap.Queues = queues.Scheduler(scheduler.Kind), scheduler.Queues

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		snap.Apps, err = o.rm.Apps(ctx, scheduler.Queues)
		if err == nil && siteConf(conf).enabled("yarn.apps.cache.enable") {
			snap.Apps, err = o.rm.RefreshTaggedApps(ctx, scheduler.Queues, snap.Apps)
		}
		if err == nil {
			o.sampleAges(ctx, snap.Apps)
			o.readFinished(ctx, snap)
		}
		return err
	})
	var readOnly string
	group.Go(func() (err error) {
		if err := o.readNodes(ctx, snap); err != nil {
			return err
		}
		if snap.Settings, err = o.settings.Read(ctx); err != nil {
			return fmt.Errorf("reading the scheduler's settings: %w", err)
		}
		readOnly = o.settings.ReadOnly(ctx)
		if snap.Scheduler != queues.Capacity {
			return nil // The Fair Scheduler never calls the plug-in.
		}
		return o.readPlugin(ctx, snap, conf)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	scheduler.Resolve(snap.Nodes)
	snap.describeSite(conf, scheduler.RootPolicy)
	snap.Site.ReadOnly, snap.Site.AllowsRelease, snap.Site.Inferred = readOnly, o.settings.AllowsRelease(), o.settings.IsInferred()
	return nil
}

func (o *Observer) readNodes(ctx context.Context, snap *Snapshot) (err error) {
	if snap.Nodes, err = o.rm.Nodes(ctx); err != nil {
		return err
	}
	if snap.Scheduler == queues.Fair { // It stores labels but schedules as if there were none.
		for i := range snap.Nodes {
			snap.Nodes[i].Label = yarnclient.DefaultPartition
		}
		return nil
	}
	if snap.Labels, err = o.rm.Labels(ctx); err != nil || len(snap.Labels) == 0 {
		return err
	}
	// After a restart, a labelled node that has not come back is known to the label store alone.
	absent, err := o.rm.NodeLabels(ctx)
	if err != nil {
		return err
	}
	for _, node := range snap.Nodes {
		delete(absent, node.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(absent)) {
		snap.Nodes = append(snap.Nodes, yarnclient.Node{ID: id, State: yarnclient.Unregistered, Label: absent[id]})
	}
	return nil
}

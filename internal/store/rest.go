package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// restBackend is one of the Capacity Scheduler's mutable stores: memory, leveldb, fs or zk.
type restBackend struct {
	rm *yarnclient.Client
	// kind is empty when the ResourceManager does not say.
	kind string
	site map[string]string
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*yarnclient.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

func isBadRequest(err error) bool { return statusOf(err) == http.StatusBadRequest }

func isDenied(err error) bool {
	refusal, ok := errors.AsType[*yarnclient.StatusError](err)
	return ok && refusal.IsDenial()
}

func (r *restBackend) stored(ctx context.Context) (queues.Settings, error) {
	values, err := r.rm.SchedulerConf(ctx)
	if err != nil {
		return nil, err
	}
	return capacitySettings(values, r.site, func(name string) string { return values[name] }), nil
}

func (r *restBackend) read(ctx context.Context) (reading, error) {
	settings, err := r.stored(ctx)
	if !isDenied(err) {
		return reading{settings: settings}, err
	}
	reported, liveErr := r.rm.ReportedQueues(ctx)
	if liveErr != nil {
		return reading{}, liveErr
	}
	why := "only an administrator may read and change the scheduler's settings: " + err.Error()
	return reading{settings: inferCapacity(reported, r.site), readOnly: why, inferred: true}, nil
}

func (r *restBackend) prepare(ctx context.Context) (queues.Settings, error) {
	settings, err := r.stored(ctx)
	if isDenied(err) {
		err = fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return settings, err
}

func updateOf(changes []queues.Change) yarnclient.ConfUpdate {
	values := queues.Overlay{}
	for _, c := range changes {
		values.Set(c.Queue, c.Property, c.New)
	}
	return yarnclient.ConfUpdate{Queues: values}
}

// validate leaves the check to the update itself. Hadoop's /scheduler-conf/validate must not be called: its second
// scheduler replaces the live one's ACLs and placement rules, and adds to its metrics.
func (*restBackend) validate(context.Context, batch) error { return nil }

// lock does nothing, since the ResourceManager has neither a lock nor a compare-and-set.
func (*restBackend) lock(context.Context) (func(), error) { return func() {}, nil }

// write sends an interrupted batch again whole: that its values read back does not show that they were persisted.
func (r *restBackend) write(ctx context.Context, b batch) error {
	version, err := r.rm.GetSchedulerConfVersion(ctx)
	if err != nil && statusOf(err) != http.StatusNotFound { // Hadoop 2 has no version.
		return fmt.Errorf("reading the store's version: %w", err)
	}
	w := &restWrite{restBackend: r, batch: b, hasVersion: err == nil, storeVersion: version}
	err = w.update(ctx, b.all)
	switch {
	case isDenied(err):
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	case errors.Is(err, yarnclient.ErrUnreachable) || errors.Is(err, yarnclient.ErrCredentials):
		return err
	case isBadRequest(err):
		return w.afterRefusal(ctx, err)
	case err != nil:
		return w.afterDoubt(ctx, err)
	}
	if err := w.confirm(ctx); err != nil {
		return restore(ctx, fmt.Errorf("reading the change back: %w", err), w.undo)
	}
	return nil
}

// restWrite is one write in progress.
type restWrite struct {
	*restBackend
	batch
	hasVersion bool
	// storeVersion is the version before the write. Each of the updateCount updates raises it once it is persisted.
	storeVersion, updateCount int64
}

// update waits for any update ahead of it. Even an empty one rebuilds the running queues from the store.
func (w *restWrite) update(ctx context.Context, changes []queues.Change) error {
	w.updateCount++
	return w.rm.UpdateSchedulerConf(ctx, updateOf(changes))
}

// confirm checks that the batch is in force and persisted, since a status of 200 proves neither.
func (w *restWrite) confirm(ctx context.Context) error {
	if err := w.checkInForce(ctx, w.all); err != nil || !w.hasVersion {
		return err
	}
	version, err := w.rm.GetSchedulerConfVersion(ctx)
	if expected := w.storeVersion + w.updateCount; err == nil && version < expected {
		return fmt.Errorf("the ResourceManager runs the change but has not persisted it: the store's version is %d, not %d", version, expected)
	}
	return err
}

// checkInForce compares changes with the settings in the ResourceManager's memory, and with its running queues.
func (w *restWrite) checkInForce(ctx context.Context, changes []queues.Change) error {
	stored, err := w.stored(ctx)
	if err == nil {
		err = checkStored(changes, stored)
	}
	if err != nil {
		return err
	}
	reported, err := w.rm.ReportedQueues(ctx)
	if err != nil {
		return err
	}
	return checkCapacityRunning(stored, w.version, reported, touched(changes))
}

// afterRefusal handles status 400, which Hadoop also sends when it has applied an update and failed to persist it.
func (w *restWrite) afterRefusal(ctx context.Context, refusal error) error {
	refusal = fmt.Errorf("the scheduler refused the change: %w", refusal)
	// Before Hadoop 3.4, a late refusal leaves the running queues half changed.
	tree, err := runningTree(queues.Capacity, w.before, w.version, nil)
	mustRebuild := err != nil || tree.Before34()
	return restore(ctx, refusal, func(ctx context.Context) error {
		if mustRebuild {
			if err := w.update(ctx, nil); err != nil {
				return err
			}
		}
		return w.undo(ctx)
	})
}

// afterDoubt finds out what became of an update that timed out or met a server error.
func (w *restWrite) afterDoubt(ctx context.Context, cause error) error {
	if w.kind == "zk" && statusOf(cause) >= http.StatusInternalServerError {
		cause = fmt.Errorf("%w (the zk store fails once its change log outgrows a znode; "+
			"set yarn.scheduler.configuration.store.max-logs to 10)", cause)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	if w.confirm(ctx) == nil {
		return nil
	}
	// An update that got no answer may still be waiting its turn.
	if errors.Is(cause, yarnclient.ErrUncertain) {
		if err := w.update(ctx, nil); err != nil {
			return fmt.Errorf("%w; %w", cause, ErrUnsettled)
		}
		if w.confirm(ctx) == nil {
			return nil
		}
	}
	return restore(ctx, cause, w.undo)
}

func (w *restWrite) undo(ctx context.Context) error {
	stored, err := w.stored(ctx)
	if err != nil {
		return err
	}
	inverse := inverseOfStored(w.pending, stored)
	if len(inverse) == 0 && w.checkInForce(ctx, queues.Invert(w.pending)) == nil {
		return nil
	}
	updateErr := w.update(ctx, inverse)
	if err := w.checkInForce(ctx, inverse); err != nil || updateErr == nil {
		return cmp.Or(updateErr, err)
	}
	// The inverse is in force but not persisted, which is enough if the batch was not persisted either.
	if version, err := w.rm.GetSchedulerConfVersion(ctx); err == nil && version == w.storeVersion {
		return nil
	}
	return updateErr
}

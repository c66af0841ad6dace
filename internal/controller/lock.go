package controller

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/planner"
	"fairlead/internal/store"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// The REST stores have no compare-and-set, so two writers could both find no owner and both write. A writer that
// changes the owner therefore first stores a lock key of its own, and goes on only once it reads no other. Of two
// that see each other, the one with the larger key withdraws.
const (
	lockKeyPrefix = queues.RootPath + ".fairlead-lock-"
	// lockExpiry is the age from which a key is taken to be that of a writer that died.
	lockExpiry       = time.Minute
	lockPollInterval = 100 * time.Millisecond
	lockTimeout      = 10 * time.Second
)

var errLockContended = fmt.Errorf("%w: another fairlead is writing them, or died while writing within the last minute", store.ErrConflict)

// writeSettings holds the lock if the changes name a new owner. Their batch also removes the lock's key.
func (w ClusterWriter) writeSettings(ctx context.Context, changes []queues.Change) error {
	owner := queues.Owner(queues.Settings{}.With(changes))
	if owner == "" || owner == queues.Owner(queues.Settings{}.With(queues.Invert(changes))) {
		return w.Settings.Write(ctx, changes)
	}
	locks, err := w.readLocks(ctx)
	if refusal, ok := errors.AsType[*yarnclient.StatusError](err); ok && refusal.Status < http.StatusInternalServerError {
		return w.Settings.Write(ctx, changes) // A scheduler file has its own lock, and the store explains any other refusal.
	} else if err != nil {
		return err
	}
	key := fmt.Sprintf("%s%.8x", lockKeyPrefix, sha256.Sum256([]byte(owner)))
	lock := newLockChange(key, locks[key], time.Now().UTC().Format(time.RFC3339))
	if err := w.Settings.Write(ctx, []queues.Change{lock}); err != nil {
		return err
	}
	unlock := []queues.Change{newLockChange(key, lock.New, "")}
	if err = w.waitForLock(ctx, key); err == nil {
		err = w.Settings.Write(ctx, slices.Concat(changes, unlock))
	}
	if err != nil && !errors.Is(err, store.ErrUnsettled) {
		_ = w.Settings.Write(ctx, unlock) // A key that stays expires, and a release removes it.
	}
	return err
}

func (w ClusterWriter) waitForLock(ctx context.Context, key string) error {
	for deadline := time.Now().Add(lockTimeout); ; {
		locks, err := w.readLocks(ctx)
		if err != nil {
			return err
		}
		maps.DeleteFunc(locks, func(other, value string) bool {
			written, _ := time.Parse(time.RFC3339, value) // A malformed time counts as expired.
			return other == key || time.Since(written) > lockExpiry
		})
		if len(locks) == 0 {
			return nil
		}
		if slices.Min(slices.Collect(maps.Keys(locks))) < key || time.Now().After(deadline) || !sleep(ctx, lockPollInterval) {
			return errLockContended
		}
	}
}

func (w ClusterWriter) readLocks(ctx context.Context) (queues.Settings, error) {
	values, err := w.RM.SchedulerConf(ctx)
	locks := queues.Settings{}
	for name, value := range values {
		if key := strings.TrimPrefix(name, queues.CapacityPrefix); strings.HasPrefix(key, lockKeyPrefix) {
			locks[key] = value
		}
	}
	return locks, err
}

func newLockChange(key, oldValue, newValue string) queues.Change {
	return queues.Change{Queue: queues.RootPath, Property: strings.TrimPrefix(key, queues.RootPath+"."), Old: oldValue, New: newValue}
}

// releaseLocks adds to a release the removal of the keys that dead writers left.
func releaseLocks(plan *planner.Plan, settings queues.Settings) {
	step := change.Step{Reason: "Remove the lock of a fairlead that was killed while writing."}
	for key, value := range settings {
		if strings.HasPrefix(key, lockKeyPrefix) {
			step.Settings = append(step.Settings, newLockChange(key, value, ""))
		}
	}
	if len(step.Settings) > 0 && len(plan.Steps) == 0 && plan.Verdict != planner.Blocked {
		plan.Verdict, plan.Reason, plan.Steps = planner.Releasing, step.Reason, []change.Step{step}
	}
}

package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	// The Fair Scheduler looks at its file every 10 s, and loads it once it is 5 s old.
	fairLoadDelay = 15 * time.Second
	fairPatience  = 30 * time.Second
	fairPoll      = time.Second
)

// fairFile is the Fair Scheduler's allocation file, which the scheduler reloads by itself.
type fairFile struct{ clock Clock }

func (fairFile) parse(path string, raw []byte) (queues.Settings, error) {
	a, err := parseAllocations(path, raw)
	if err != nil {
		return nil, err
	}
	return a.settings, nil
}

func (fairFile) infer(reported []yarnclient.ReportedQueue) queues.Settings {
	return inferFair(reported)
}

func (fairFile) checkRunning(s queues.Settings, _ string, reported []yarnclient.ReportedQueue) error {
	return checkFairRunning(s, reported)
}

func (fairFile) loadDelay() time.Duration     { return fairLoadDelay }
func (fairFile) obstacle() string             { return "" }
func (fairFile) reload(context.Context) error { return nil }

// load waits for shares that fit the new weights and not the old. Where the two cannot be told apart, as
// for an only child or a cluster with no nodes, it waits as long as a reload can take.
func (f fairFile) load(ctx context.Context, rm *yarnclient.Client, b batch) error {
	if !slices.ContainsFunc(b.all, func(c queues.Change) bool { return !queues.IsMark(c.Property) }) {
		return nil
	}
	old, start := b.after.With(queues.Invert(b.all)), f.clock.Now()
	for {
		if err := sleep(ctx, f.clock, fairPoll); err != nil {
			return err
		}
		waited := f.clock.Now().Sub(start)
		reported, err := rm.ReportedQueues(ctx)
		if err == nil {
			err = checkFairRunning(b.after, reported)
		}
		if err == nil && (waited > fairLoadDelay || !sharesFit(old, reported)) {
			return nil
		}
		if err != nil && waited >= fairPatience {
			return fmt.Errorf("the ResourceManager did not load the allocation file within %v (see its log, and check that "+
				"it reads this file and that the clocks agree): %w", fairPatience, err)
		}
	}
}

func sharesFit(s queues.Settings, reported []yarnclient.ReportedQueue) bool {
	return checkFairRunning(s, reported) == nil
}

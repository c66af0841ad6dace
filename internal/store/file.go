package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"fairlead/queues"
	"fairlead/yarnclient"
)

const maxUndoAttempts = 5

// format is a kind of scheduler file, and the way in which its scheduler takes up a change.
type format interface {
	parse(path string, raw []byte) (queues.Settings, error)
	// edit returns the files that must change: the one given, or those that it includes.
	edit(path string, raw []byte, changes []queues.Change) ([]revision, error)
	infer(reported []yarnclient.ReportedQueue) queues.Settings
	checkRunning(s queues.Settings, version string, reported []yarnclient.ReportedQueue) error
	// loadDelay is how long the scheduler may take to notice a change by itself, and the least time between writes.
	loadDelay() time.Duration
	// obstacle says why the scheduler cannot be made to load the file from here, if it cannot.
	obstacle() string
	// load returns once the scheduler runs the batch.
	load(ctx context.Context, rm *yarnclient.Client, b batch) error
	// reload has the scheduler read a file that was put back.
	reload(ctx context.Context) error
}

// revision is a file's bytes before and after an edit.
type revision struct {
	path          string
	before, after []byte
}

// fileBackend is capacity-scheduler.xml or an allocation file.
type fileBackend struct {
	rm      *yarnclient.Client
	files   files
	clock   Clock
	version string
	format  format
	// path is empty when nothing says where the file is.
	path string
	// running is the latest content that the scheduler was seen to run.
	running queues.Settings
}

func newFileBackend(s *Store, info yarnclient.Info, f format, path string) *fileBackend {
	return &fileBackend{rm: s.cluster.RM, files: files{s.cluster}, clock: s.options.Clock, version: info.Version, format: f, path: path}
}

// inConfDir locates a file that the ResourceManager finds on its class path.
func (s *Store) inConfDir(name string) string {
	if s.options.File != "" || s.cluster.HadoopConf == "" {
		return s.options.File
	}
	return filepath.Join(s.cluster.HadoopConf, name)
}

func (s *Store) allocationFile(conf map[string]string) string {
	name := cmp.Or(strings.TrimSpace(conf["yarn.scheduler.fair.allocation.file"]), "fair-scheduler.xml")
	if local, ok := strings.CutPrefix(name, "file:"); ok {
		name = filepath.Clean(local)
	}
	if s.options.File == "" && (filepath.IsAbs(name) || strings.Contains(name, ":/")) {
		return name
	}
	return s.inConfDir(name)
}

// content is the file as it was read.
type content struct {
	raw      []byte
	settings queues.Settings
	age      time.Duration
}

func (f *fileBackend) open() (content, error) {
	if f.path == "" {
		return content{}, errors.New("the scheduler keeps its settings in a file on the ResourceManager's host; " +
			"run fairlead there with --hadoop-conf, or set scheduler.file in fairlead.yaml")
	}
	raw, modified, err := f.files.read(f.path)
	if err != nil {
		return content{}, fmt.Errorf("cannot read the scheduler's file (run fairlead where it is, or set scheduler.file in fairlead.yaml): %w", err)
	}
	settings, err := f.format.parse(f.path, raw)
	return content{raw, settings, max(0, f.clock.Now().Sub(modified))}, err
}

func (f *fileBackend) read(ctx context.Context) (reading, error) {
	c, unusable := f.open()
	if unusable == nil && maps.Equal(c.settings, f.running) {
		return reading{settings: c.settings, readOnly: f.obstacle()}, nil
	}
	// The last good content may have held fairlead's values, which the running queues would pass off as the operator's.
	if unusable != nil && queues.Owner(f.running) != "" {
		return reading{}, unusable
	}
	reported, err := f.rm.ReportedQueues(ctx)
	if err != nil {
		return reading{}, err
	}
	if unusable == nil {
		if unusable = f.checkInForce(c, reported); unusable == nil {
			return reading{settings: c.settings, readOnly: f.obstacle()}, nil
		}
	}
	return reading{settings: f.format.infer(reported), readOnly: unusable.Error(), inferred: true}, nil
}

// checkInForce tells the scheduler's own file from a stale copy, and from an edit that is not meant to
// be live yet. A file with fairlead's marks is the scheduler's own, whatever a crash has left running.
func (f *fileBackend) checkInForce(c content, reported []yarnclient.ReportedQueue) error {
	err := f.format.checkRunning(c.settings, f.version, reported)
	if err == nil {
		f.running = c.settings
	}
	if err == nil || queues.Owner(c.settings) != "" || c.age < 2*f.format.loadDelay() {
		return nil
	}
	return fmt.Errorf("%s is not in force: %w; if it has been edited, have the ResourceManager load it, "+
		"and if it is only a copy, run fairlead on the ResourceManager's host", f.path, err)
}

func (f *fileBackend) obstacle() string { return cmp.Or(f.files.obstacle(f.path), f.format.obstacle()) }

func (f *fileBackend) lock(ctx context.Context) (func(), error) { return f.files.lock(ctx, f.path) }

func (f *fileBackend) prepare(ctx context.Context) (queues.Settings, error) {
	for {
		c, err := f.open()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrReadOnly, err)
		}
		if why := f.obstacle(); why != "" {
			return nil, fmt.Errorf("%w: %s", ErrReadOnly, why)
		}
		wait := f.format.loadDelay() - c.age
		if wait <= 0 {
			return c.settings, nil
		}
		if err := sleep(ctx, f.clock, wait); err != nil {
			return nil, err
		}
		// Comparing content, not times, keeps a file stamped in the future from blocking writes for good.
		if again, err := f.open(); err == nil && bytes.Equal(again.raw, c.raw) {
			return c.settings, nil
		}
	}
}

func (f *fileBackend) revise(b batch) ([]revision, error) {
	c, err := f.open()
	if err != nil {
		return nil, err
	}
	if !maps.Equal(c.settings, b.before) {
		return nil, fmt.Errorf("%w: %s was edited just now", ErrConflict, f.path)
	}
	revisions, err := f.format.edit(f.path, c.raw, b.pending)
	if err == nil && len(revisions) == 0 {
		// The Fair Scheduler reads a file again only if it is written again.
		revisions = []revision{{f.path, c.raw, c.raw}}
	}
	return revisions, err
}

func (f *fileBackend) validate(ctx context.Context, b batch) error {
	if _, err := f.revise(b); err != nil || len(b.pending) == 0 || maps.Equal(b.before, f.running) {
		return err
	}
	reported, err := f.rm.ReportedQueues(ctx)
	if err != nil {
		return err
	}
	// Taking back a write that never came into force needs no more than the file.
	if f.format.checkRunning(b.after, f.version, reported) == nil {
		return nil
	}
	if err := f.checkInForce(content{settings: b.before, age: time.Hour}, reported); err != nil {
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return nil
}

func (f *fileBackend) write(ctx context.Context, b batch) error {
	revisions, err := f.revise(b)
	if err != nil {
		return err
	}
	for i, r := range revisions {
		if err := f.files.replace(ctx, r); err != nil {
			touched := revisions[:i+1]
			if errors.Is(err, ErrConflict) {
				touched = revisions[:i] // that file is someone else's work
			}
			return restore(ctx, err, func(ctx context.Context) error { return f.undo(ctx, b, touched) })
		}
	}
	c, err := f.open()
	if err == nil {
		err = checkStored(b.all, c.settings)
	}
	if err != nil {
		return restore(ctx, err, func(ctx context.Context) error { return f.undo(ctx, b, revisions) })
	}
	if err := f.format.load(ctx, f.rm, b); err != nil {
		return restore(ctx, err, func(ctx context.Context) error {
			if err := f.undo(ctx, b, revisions); err != nil {
				return err
			}
			return f.backToRunning(ctx, b)
		})
	}
	f.running = c.settings
	return nil
}

// backToRunning has the scheduler load the restored file. A refresh that never works has changed nothing either.
func (f *fileBackend) backToRunning(ctx context.Context, b batch) error {
	err := f.format.reload(ctx)
	if err == nil {
		return nil
	}
	if reported, liveErr := f.rm.ReportedQueues(ctx); liveErr == nil && f.format.checkRunning(b.before, f.version, reported) == nil {
		return nil
	}
	return err
}

// undo outlasts a NameNode failover, within the context's deadline.
func (f *fileBackend) undo(ctx context.Context, b batch, revisions []revision) error {
	for attempt := 1; ; attempt++ {
		err := f.revert(ctx, b, revisions)
		if err == nil || !isRemote(f.path) || attempt == maxUndoAttempts || sleep(ctx, f.clock, nameNodeBackoff) != nil {
			return err
		}
	}
}

// revert writes the old bytes afresh or, if somebody has edited a file meanwhile, only the old values.
func (f *fileBackend) revert(ctx context.Context, b batch, revisions []revision) error {
	var edited bool
	for _, r := range revisions {
		if raw, _, err := f.files.read(r.path); err == nil && bytes.Equal(raw, r.before) {
			continue
		}
		err := f.files.replace(ctx, revision{r.path, r.after, r.before})
		if errors.Is(err, ErrConflict) {
			edited = true
		} else if err != nil {
			return err
		}
	}
	if !edited {
		return nil
	}
	c, err := f.open()
	if err == nil {
		revisions, err = f.format.edit(f.path, c.raw, inverseOfStored(b.pending, c.settings))
	}
	for i := 0; err == nil && i < len(revisions); i++ {
		err = f.files.replace(ctx, revisions[i])
	}
	return err
}

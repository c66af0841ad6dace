// Package store reads and writes a scheduler's settings, wherever the cluster keeps them.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"fairlead/internal/connect"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

var (
	// ErrConflict means that somebody else changed a setting first. Nothing was written.
	ErrConflict = errors.New("the settings changed since they were read")
	// ErrReadOnly means that the settings cannot be changed from here. Nothing was written.
	ErrReadOnly = errors.New("the scheduler's settings are read-only")
	// ErrUnsettled means that a write failed and may have left its changes in place. Writing the same
	// changes again, or their inverse, settles it.
	ErrUnsettled = errors.New("the change may still be in place")
)

// restoreTimeout bounds putting things back, which goes on even after the caller has given up.
const restoreTimeout = time.Minute

// Options is the part of fairlead.yaml about the scheduler's file. The zero value finds it unaided.
type Options struct {
	// File is capacity-scheduler.xml, or the Fair Scheduler's allocation file as a path or an hdfs:// URI.
	File string `yaml:"file"`
	// RefreshCommand makes the Capacity Scheduler read its file. It is run directly, with no shell.
	RefreshCommand []string `yaml:"refresh_command"`
	// ReloadYarnSite lets a write activate edits of yarn-site.xml that were made since the ResourceManager started.
	ReloadYarnSite bool `yaml:"reload_yarn_site"`
	// Clock replaces the system's in tests.
	Clock Clock `yaml:"-"`
}

// Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	After(time.Duration) <-chan time.Time
}

type systemClock struct{}

func (systemClock) Now() time.Time                         { return time.Now() }
func (systemClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

func sleep(ctx context.Context, clock Clock, d time.Duration) error {
	select {
	case <-clock.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// backend is one place where settings are kept.
type backend interface {
	read(ctx context.Context) (reading, error)
	// lock excludes other processes from prepare to the end of write, where the store allows it.
	lock(ctx context.Context) (unlock func(), err error)
	// prepare returns the stored settings once it is safe to write them.
	prepare(ctx context.Context) (queues.Settings, error)
	validate(ctx context.Context, b batch) error
	// write leaves the batch in force, or puts back what was there.
	write(ctx context.Context, b batch) error
}

// reading is the settings in force.
type reading struct {
	settings queues.Settings
	// readOnly says why they cannot be written, if they cannot.
	readOnly string
	// allowsRelease is true if readOnly does not apply to a release.
	allowsRelease bool
	// inferred is true if they were reconstructed from the running queues, which show no marks.
	inferred bool
}

// batch is a set of changes checked against the stored settings.
type batch struct {
	// pending leaves out the changes that an earlier, interrupted write has stored already.
	all, pending  []queues.Change
	before, after queues.Settings
	version       string
}

// Store is the settings of one cluster. It is safe for concurrent use.
type Store struct {
	cluster *connect.Cluster
	options Options

	mu        sync.Mutex
	info      yarnclient.Info
	scheduler queues.Scheduler
	backend   backend
	site      siteGuard
	// latest is nil before the first read.
	latest *reading
}

// New makes no request. The store finds out where the settings are on first use, and again after a restart.
func New(cluster *connect.Cluster, options Options) *Store {
	if options.Clock == nil {
		options.Clock = systemClock{}
	}
	return &Store{cluster: cluster, options: options}
}

// Read returns the settings in force. Where their file is out of reach, it infers them from the running queues.
func (s *Store) Read(ctx context.Context) (queues.Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read(ctx)
}

func (s *Store) read(ctx context.Context) (queues.Settings, error) {
	if err := s.pick(ctx); err != nil {
		return nil, err
	}
	r, err := s.backend.read(ctx)
	if err == nil && r.readOnly == "" {
		var found obstacle
		found, err = s.site.findObstacle(ctx)
		r.readOnly, r.allowsRelease = found.reason, found.allowsRelease
	}
	if err != nil {
		return nil, err
	}
	s.latest = &r
	return r.settings, nil
}

// IsInferred reports whether the last read reconstructed the settings from the running queues. They then lack
// fairlead's marks, and prove nothing about what it has written.
func (s *Store) IsInferred() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest != nil && s.latest.inferred
}

// AllowsRelease reports whether the last read found the settings read-only except for writes under WithRelease.
func (s *Store) AllowsRelease() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest != nil && s.latest.allowsRelease
}

// ReadOnly says why the settings could not be written when they were last read, and what would fix that.
// It is empty if they could.
func (s *Store) ReadOnly(ctx context.Context) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest == nil {
		if _, err := s.read(ctx); err != nil {
			return err.Error()
		}
	}
	return s.latest.readOnly
}

// Validate reports whether Write would refuse the changes, as far as can be told without writing.
func (s *Store) Validate(ctx context.Context, changes []queues.Change) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.pick(ctx); err != nil {
		return err
	}
	_, err := s.check(ctx, changes)
	return err
}

// Write validates the changes, makes them in one batch and checks that the running scheduler has them.
// After any error but ErrUnsettled, the settings are as they were. A change that is already stored is no
// conflict, so an interrupted write can be repeated.
func (s *Store) Write(ctx context.Context, changes []queues.Change) error {
	if len(changes) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.pick(ctx); err != nil {
		return err
	}
	unlock, err := s.backend.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	b, err := s.check(ctx, changes)
	if err != nil {
		return err
	}
	return s.backend.write(ctx, b)
}

func (s *Store) check(ctx context.Context, changes []queues.Change) (batch, error) {
	before, err := s.backend.prepare(ctx)
	if err != nil {
		return batch{}, err
	}
	if err := s.site.checkWrite(ctx); err != nil {
		return batch{}, err
	}
	b := batch{all: changes, before: before, after: before.With(changes), version: s.info.Version}
	for _, c := range changes {
		if now := before[c.Key()]; now == c.Old && now != c.New {
			b.pending = append(b.pending, c)
		} else if now != c.New {
			return batch{}, fmt.Errorf("%w: %s is now %q, not %q", ErrConflict, c.Key(), now, c.Old)
		}
	}
	// Settings that Hadoop accepts and fairlead does not are left to Hadoop's own judgement.
	if _, err := runningTree(s.scheduler, b.after, b.version, nil); err != nil {
		if _, already := runningTree(s.scheduler, before, b.version, nil); already == nil {
			return batch{}, fmt.Errorf("the scheduler would refuse the change: %w", err)
		}
	}
	return b, s.backend.validate(ctx, b)
}

// pick chooses the back end, once for each term of a ResourceManager.
func (s *Store) pick(ctx context.Context) error {
	rm := s.cluster.RM
	info, err := rm.Info(ctx)
	if err != nil || s.backend != nil && info.ID == s.info.ID {
		return err
	}
	conf, err := rm.Conf(ctx)
	if err != nil && !errors.Is(err, yarnclient.ErrNoConf) {
		return err
	}
	if s.scheduler, err = schedulerOf(ctx, rm, conf); err != nil {
		return err
	}
	kind := snapshot.StoreKind(conf)
	if s.scheduler == queues.Capacity && conf == nil {
		// Only the file store refuses to show its settings.
		if _, err := rm.SchedulerConf(ctx); !isBadRequest(err) {
			kind = ""
		}
	}
	switch {
	case s.scheduler == queues.Fair:
		s.backend = newFileBackend(s, info, fairFile{s.options.Clock}, s.allocationFile(conf))
	case kind == "file":
		path := cmp.Or(s.options.File, locateProvided(conf, s.cluster.HadoopConf, "capacity-scheduler.xml"))
		s.backend = newFileBackend(s, info, capacityFile{conf, s.options.RefreshCommand, s.cluster.HadoopConf}, path)
	default:
		s.backend = &restBackend{rm: rm, kind: kind, site: conf}
	}
	s.info, s.site = info, siteGuard{rm: rm, files: files{s.cluster}, loaded: conf, loadedAt: info.StartedOn}
	if s.scheduler == queues.Capacity && conf != nil && !s.options.ReloadYarnSite {
		s.site.path = locateProvided(conf, s.getConfDirectory(), "yarn-site.xml")
	}
	return nil
}

// getConfDirectory is the local directory that should hold the ResourceManager's yarn-site.xml, or empty.
func (s *Store) getConfDirectory() string {
	if file := s.options.File; file != "" && !isRemote(file) {
		return cmp.Or(s.cluster.HadoopConf, filepath.Dir(file))
	}
	return s.cluster.HadoopConf
}

func schedulerOf(ctx context.Context, rm *yarnclient.Client, conf map[string]string) (queues.Scheduler, error) {
	switch class := strings.TrimSpace(conf["yarn.resourcemanager.scheduler.class"]); {
	case strings.HasSuffix(class, ".FairScheduler"):
		return queues.Fair, nil
	case strings.HasSuffix(class, ".CapacityScheduler"):
		return queues.Capacity, nil
	}
	live, err := rm.Scheduler(ctx)
	return queues.Scheduler(live.Kind), err
}

// restore runs undo after a failed write, and says how things stand.
func restore(ctx context.Context, cause error, undo func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	if err := undo(ctx); err != nil {
		return fmt.Errorf("%w; %w, because putting the settings back failed too: %w", cause, ErrUnsettled, err)
	}
	return fmt.Errorf("%w; the settings are as they were", cause)
}

// inverseOfStored takes back those of some changes that are still stored as they were written.
func inverseOfStored(changes []queues.Change, stored queues.Settings) []queues.Change {
	var inverse []queues.Change
	for _, c := range queues.Invert(changes) {
		if stored[c.Key()] == c.Old {
			inverse = append(inverse, c)
		}
	}
	return inverse
}

// checkStored reports the first change that some settings lack.
func checkStored(changes []queues.Change, stored queues.Settings) error {
	for _, c := range changes {
		if stored[c.Key()] != c.New {
			return fmt.Errorf("%s reads back as %q, not %q", c.Key(), stored[c.Key()], c.New)
		}
	}
	return nil
}

package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"fairlead/config/hadoop"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	monitorKey    = "yarn.resourcemanager.scheduler.monitor.enable"
	intraQueueKey = "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled"
)

// preemptionSwitch matches the keys that can enable a kind of preemption, as opposed to tuning it.
var preemptionSwitch = regexp.MustCompile(`^yarn\.resourcemanager\.scheduler\.monitor\.|preemption.*\.(enabled|observe_only)$|\.disable_preemption$`)

// reloadedPrefixes start the keys of yarn-site.xml that CapacityScheduler.reinitialize acts on.
var reloadedPrefixes = []string{
	queues.CapacityPrefix, "yarn.scheduler.maximum-allocation-", "yarn.scheduler.queue-placement-rules", "yarn.resource-types",
	"yarn.resourcemanager.scheduler.monitor.", "yarn.resourcemanager.monitor.capacity.",
}

// locateProvided returns the path or URI of a file that the ResourceManager gets from its configuration provider.
// It is empty if that is unknown.
func locateProvided(conf map[string]string, hadoopConf, name string) string {
	get := func(key string) string { return strings.TrimSpace(conf[key]) }
	switch class := get("yarn.resourcemanager.configuration.provider-class"); {
	case strings.HasSuffix(class, ".FileSystemBasedConfigurationProvider"):
		directory, err := url.Parse(cmp.Or(get("yarn.resourcemanager.configuration.file-system-based-store"), "/yarn/conf"))
		defaultFS, defaultErr := url.Parse(cmp.Or(get("fs.defaultFS"), "file:///"))
		if err != nil || defaultErr != nil || !filepath.IsAbs(directory.Path) {
			return ""
		}
		location := defaultFS.ResolveReference(directory)
		if location.Scheme == "file" {
			return filepath.Join(location.Path, name)
		}
		return location.Scheme + "://" + location.Host + filepath.Join(location.Path, name)
	case hadoopConf != "" && (class == "" || strings.HasSuffix(class, ".LocalConfigurationProvider")):
		return filepath.Join(hadoopConf, name)
	}
	return ""
}

// siteGuard finds edits of yarn-site.xml that are not in force. Every change to the Capacity Scheduler's settings
// makes the ResourceManager load that file again (AdminService.refreshQueues), and would activate them.
type siteGuard struct {
	rm    *yarnclient.Client
	files files
	// path is empty if there is nothing to check.
	path string
	// loaded is the configuration as of loadedAt, when the ResourceManager became active.
	loaded   map[string]string
	loadedAt time.Time
}

type releaseKey struct{}

// WithRelease marks the writes made under the returned context as a return to the operator's settings. An edit of
// yarn-site.xml blocks those only if the file is malformed or the edit could enable preemption.
func WithRelease(ctx context.Context) context.Context {
	return context.WithValue(ctx, releaseKey{}, true)
}

// IsRelease reports whether ctx derives from WithRelease.
func IsRelease(ctx context.Context) bool { return ctx.Value(releaseKey{}) != nil }

// obstacle says why a write must wait. Its reason is empty if none must.
type obstacle struct {
	reason        string
	allowsRelease bool
}

// checkWrite fails with ErrReadOnly if an edit blocks the write that ctx belongs to.
func (g siteGuard) checkWrite(ctx context.Context) error {
	found, err := g.findObstacle(ctx)
	if err != nil || found.reason == "" || found.allowsRelease && IsRelease(ctx) {
		return err
	}
	return fmt.Errorf("%w: %s", ErrReadOnly, found.reason)
}

func (g siteGuard) findObstacle(ctx context.Context) (obstacle, error) {
	if g.path == "" {
		return obstacle{}, nil
	}
	raw, modified, err := g.files.read(g.path)
	if err != nil {
		return obstacle{}, nil //nolint:nilerr // Only a file that can be read from here can be checked.
	}
	site, err := hadoop.Parse(g.path, raw)
	if err != nil {
		return obstacle{reason: fmt.Sprintf("a write makes the ResourceManager load yarn-site.xml, which is malformed (%v); correct it", err)}, nil
	}
	for _, included := range site.Documents[1:] {
		if _, at, err := g.files.read(included.Path); err == nil && at.After(modified) {
			modified = at
		}
	}
	// An older file that differs is another host's copy.
	if modified.Before(g.loadedAt) {
		return obstacle{}, nil
	}
	values := site.Map()
	edited, err := g.listEditedKeys(ctx, values)
	if err != nil || len(edited) == 0 {
		return obstacle{}, err
	}
	monitorDisabled := strings.EqualFold(strings.TrimSpace(cmp.Or(values[monitorKey], g.loaded[monitorKey], "false")), "false")
	return obstacle{
		reason: fmt.Sprintf("%s has changed %s since the ResourceManager started, and a write would activate that unless "+
			"a refresh already has; restart the ResourceManager, revert the edit, or accept it by setting "+
			"scheduler.reload_yarn_site to true in fairlead.yaml", g.path, strings.Join(edited, ", ")),
		allowsRelease: monitorDisabled || !slices.ContainsFunc(edited, preemptionSwitch.MatchString),
	}, nil
}

// listEditedKeys returns the reloaded keys whose values differ from /conf and are not known to be in force.
func (g siteGuard) listEditedKeys(ctx context.Context, values map[string]string) ([]string, error) {
	edited := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(key string) bool {
		// A variable that is left comes from the ResourceManager's JVM or from another file.
		return strings.TrimSpace(values[key]) == strings.TrimSpace(g.loaded[key]) || strings.Contains(values[key], "${") ||
			!slices.ContainsFunc(reloadedPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	if len(edited) == 0 {
		return nil, nil
	}
	live, err := g.readLiveValues(ctx)
	return slices.DeleteFunc(edited, func(key string) bool {
		value, reported := live[key]
		return reported && strings.EqualFold(strings.TrimSpace(values[key]), value)
	}), err
}

// readLiveValues returns the values of yarn-site.xml that the running queues show. /conf does not follow a refresh.
func (g siteGuard) readLiveValues(ctx context.Context) (map[string]string, error) {
	scheduler, err := g.rm.Scheduler(ctx)
	if err != nil {
		return nil, err
	}
	reported, err := g.rm.ReportedQueues(ctx)
	if err != nil {
		return nil, err
	}
	live := map[string]string{}
	for _, q := range scheduler.Queues {
		if q.Leaf && q.Preemptable {
			live[monitorKey] = "true"
		}
		if q.Leaf && q.IntraQueuePreemption {
			live[intraQueueKey] = "true"
		}
	}
	// The root queue inherits the cluster's maximum allocation. Older versions of Hadoop do not report it.
	if maximum := reported[0].MaxAllocation; maximum.MemoryMB > 0 {
		live["yarn.scheduler.maximum-allocation-mb"] = fmt.Sprint(maximum.MemoryMB)
		live["yarn.scheduler.maximum-allocation-vcores"] = fmt.Sprint(maximum.VCores)
	}
	return live, nil
}

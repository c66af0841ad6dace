package snapshot

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// siteConf is the ResourceManager's configuration. It may be a local yarn-site.xml, which lacks the defaults.
type siteConf map[string]string

func (c siteConf) text(key string) string { return strings.TrimSpace(c[key]) }

func (c siteConf) enabled(key string) bool { return strings.EqualFold(c.text(key), "true") }

func (c siteConf) number(key string, fallback int64) int64 {
	if n, err := strconv.ParseInt(c.text(key), 10, 64); err == nil {
		return n
	}
	return fallback
}

// StoreKind names the place where a ResourceManager with this configuration keeps its scheduler's settings.
func StoreKind(conf map[string]string) string {
	if strings.HasSuffix(siteConf(conf).text("yarn.resourcemanager.scheduler.class"), "FairScheduler") {
		return "file"
	}
	return cmp.Or(siteConf(conf).text("yarn.scheduler.configuration.store.class"), "file")
}

// AreQueueACLsDisabled reports whether a ResourceManager with this configuration lets anyone submit to any queue.
// The Fair Scheduler checks its queues' ACLs whatever yarn.acl.enable says.
func AreQueueACLsDisabled(conf map[string]string) bool {
	c := siteConf(conf)
	return strings.EqualFold(c.text("yarn.acl.enable"), "false") && strings.HasSuffix(c.text("yarn.resourcemanager.scheduler.class"), "CapacityScheduler")
}

func (s *Snapshot) describeSite(conf siteConf, rootPolicy string) {
	s.Site = Site{
		Store:             StoreKind(conf),
		HighAvailability:  conf.enabled("yarn.resourcemanager.ha.enabled"),
		QueueACLsDisabled: AreQueueACLsDisabled(conf),
		MaxPriority:       int(conf.number("yarn.cluster.max-application-priority", 0)),
		MinAllocation: yarnclient.Resources{
			MemoryMB: conf.number("yarn.scheduler.minimum-allocation-mb", 1024),
			VCores:   conf.number("yarn.scheduler.minimum-allocation-vcores", 1),
		},
	}
	if s.Scheduler == queues.Fair {
		s.Site.MemoryOnly = rootPolicy != "drf"
		s.Site.Preemption = conf.enabled("yarn.scheduler.fair.preemption")
		// It calls its queues preemptable even when preemption is off.
		for i := range s.Queues {
			s.Queues[i].Preemptable = s.Queues[i].Preemptable && (s.Site.Preemption || conf == nil)
		}
		return
	}
	s.Site.MemoryOnly = s.Settings.MemoryOnly()
	s.Site.Preemption = slices.ContainsFunc(s.Queues, func(q yarnclient.Queue) bool { return q.Leaf && q.Preemptable })
}

// isLocal reports whether a Hadoop path is on the ResourceManager's own disk.
func (c siteConf) isLocal(path string) bool {
	for _, candidate := range []string{path, c.text("fs.defaultFS")} {
		if location, err := url.Parse(candidate); err == nil && location.Scheme != "" {
			return location.Scheme == "file"
		}
	}
	return true
}

// SettingsLoss names the event, a restart or a failover, that would lose settings written through the API.
func SettingsLoss(conf map[string]string) string {
	c, store := siteConf(conf), StoreKind(conf)
	unshared := store == "leveldb" || (store == "fs" && c.isLocal(cmp.Or(c.text("yarn.scheduler.configuration.fs.path"), "file:///")))
	switch {
	case store == "memory":
		return "a restart"
	case unshared && c.enabled("yarn.resourcemanager.ha.enabled"):
		return "a failover"
	}
	return ""
}

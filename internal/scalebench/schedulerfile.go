package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/restapi"
	"fairlead/internal/store"
	"fairlead/queues"
)

// fairReload is longer than the simulated Fair Scheduler takes to notice new settings.
const fairReload = 11 * time.Second

// schedulerFile is a file of settings, which the mock loads as soon as it changes.
type schedulerFile struct {
	path   string
	loaded time.Time
}

func newSchedulerFile(dir string, config simulator.Config) (*schedulerFile, error) {
	var text strings.Builder
	if config.Scheduler == queues.Fair {
		tree, err := queues.NewTree(queues.Fair, config.Settings, queues.Cluster{})
		if err != nil {
			return nil, err
		}
		text.WriteString("<allocations>\n<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>\n")
		writeAllocations(&text, tree.Root)
		text.WriteString("</allocations>\n")
	} else {
		text.WriteString("<configuration>\n")
		for _, key := range slices.Sorted(maps.Keys(config.Settings)) {
			fmt.Fprintf(&text, "  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n", queues.CapacityPrefix+key, config.Settings[key])
		}
		text.WriteString("</configuration>\n")
	}
	f := &schedulerFile{path: filepath.Join(dir, "scheduler.xml")}
	if err := os.WriteFile(f.path, []byte(text.String()), 0o600); err != nil {
		return nil, err
	}
	// fairlead would wait for a fresh file to be loaded.
	return f, os.Chtimes(f.path, config.Start, config.Start)
}

func writeAllocations(text *strings.Builder, parent *queues.Queue) {
	for _, q := range parent.Children {
		fmt.Fprintf(text, "<queue name=%q>\n<weight>%g</weight>\n", strings.TrimPrefix(q.Path, parent.Path+"."), q.Weight())
		writeAllocations(text, q)
		text.WriteString("</queue>\n")
	}
}

// reload gives the cluster the file's settings, if there is a file and it has changed.
func (f *schedulerFile) reload(rm *restapi.Server) (changed bool, err error) {
	if f == nil {
		return false, nil
	}
	info, err := os.Stat(f.path)
	if err != nil || info.ModTime().Equal(f.loaded) {
		return false, err
	}
	scheduler, settings, err := store.ReadFile(f.path)
	if f.loaded = info.ModTime(); err != nil {
		return false, err
	}
	step := change.Step{Settings: differences(rm.Snapshot().Settings, settings)}
	rm.With(func(c *simulator.Cluster) {
		if len(step.Settings) > 0 {
			err = c.Apply(step)
		}
		if scheduler == queues.Fair {
			c.Advance(fairReload)
		}
	})
	return true, err
}

// differences covers the settings of queues, which are all that fairlead writes.
func differences(before, after queues.Settings) (changes []queues.Change) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	for key := range both {
		if property, ok := strings.CutPrefix(key, queues.RootPath+"."); ok && before[key] != after[key] {
			changes = append(changes, queues.Change{Queue: queues.RootPath, Property: property, Old: before[key], New: after[key]})
		}
	}
	return changes
}

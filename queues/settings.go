// Package queues models the queue tree and each scheduler's configuration.
package queues

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Scheduler names a kind of YARN scheduler.
type Scheduler string

// The schedulers that fairlead can steer.
const (
	Capacity Scheduler = "capacity"
	Fair     Scheduler = "fair"
)

// Settings is a scheduler's configuration as flat keys such as "root.a.capacity". Capacity Scheduler keys
// lack their "yarn.scheduler.capacity." prefix. Fair Scheduler keys are a queue's path and an element
// name, as in "root.a.weight", or a top-level element's name alone. Values are as the operator wrote them;
// a variable that they mention has the key "${name}".
type Settings map[string]string

// Change sets one property of one queue. An empty value means that the property is absent.
type Change struct {
	Queue    string `json:"queue"`
	Property string `json:"property"`
	Old      string `json:"old,omitempty"`
	New      string `json:"new,omitempty"`
}

// Key is the change's key in Settings.
func (c Change) Key() string { return c.Queue + "." + c.Property }

// CapacityPrefix starts every Capacity Scheduler key in Hadoop's own files.
const CapacityPrefix = "yarn.scheduler.capacity."

// PoolPrefix starts the name of every node label that the first version of fairlead made.
const PoolPrefix = "fairlead-"

// RootPath is the path of the queue above all others.
const RootPath = "root"

// Properties of a Capacity Scheduler queue.
const (
	PropCapacity     = "capacity"
	PropMaxCapacity  = "maximum-capacity"
	PropQueues       = "queues"
	PropLabels       = "accessible-node-labels"
	PropDefaultLabel = "default-node-label-expression"
	PropUserFactor   = "user-limit-factor"
	PropUserPercent  = "minimum-user-limit-percent"
	PropMaxApps      = "maximum-applications"
	PropMaxParallel  = "max-parallel-apps"
	PropAMPercent    = "maximum-am-resource-percent"
)

// Properties of a Fair Scheduler queue. PropType is "leaf" or "parent" for a queue that the file declares.
const (
	PropWeight       = "weight"
	PropMinResources = "minResources"
	PropMaxResources = "maxResources"
	PropAMShare      = "maxAMShare"
	PropType         = "type"
)

// InPartition names a Capacity Scheduler property as it applies to one partition.
func InPartition(partition, property string) string {
	if partition == "" {
		return property
	}
	return PropLabels + "." + partition + "." + property
}

// With returns a copy of the settings with the changes made.
func (s Settings) With(changes []Change) Settings {
	next := maps.Clone(s)
	if next == nil {
		next = Settings{}
	}
	for _, c := range changes {
		next.set(c.Key(), c.New)
	}
	return next
}

func (s Settings) set(key, value string) {
	if value == "" {
		delete(s, key)
		return
	}
	s[key] = value
}

// Overlay is what fairlead wants in place of the operator's settings: queue path, property, value.
type Overlay map[string]map[string]string

// Set gives one property of a queue a value. The empty value removes the property.
func (o Overlay) Set(queue, property, value string) {
	if o[queue] == nil {
		o[queue] = map[string]string{}
	}
	o[queue][property] = value
}

// Unset leaves one property of a queue to the operator.
func (o Overlay) Unset(queue, property string) {
	delete(o[queue], property)
	if len(o[queue]) == 0 {
		delete(o, queue)
	}
}

var variablePattern = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

const (
	// Hadoop gives up on a value after this many substitutions.
	maxSubstitutions = 20
	// maxExpansion keeps variables that refer to long values from multiplying the size of the settings.
	maxExpansion = 64 << 10
)

// Variables lists the names that values mention as ${name}, in the operator's values behind marks too.
func (s Settings) Variables() []string {
	var names []string
	collect := func(value string) {
		if strings.Contains(value, "${") {
			for _, match := range variablePattern.FindAllStringSubmatch(value, -1) {
				names = append(names, match[1])
			}
		}
	}
	for key, value := range s {
		collect(value)
		if strings.HasSuffix(key, "."+PropMark) && strings.ContainsAny(value, "%$") {
			m, _ := parseMark(value) // Original reports a damaged mark.
			for _, e := range m.entries {
				collect(e.was)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// expand replaces variables, leaving an unknown one as it is, as Hadoop does.
func (s Settings) expand(value string) string {
	for i := 0; i < maxSubstitutions && strings.Contains(value, "${"); i++ {
		at := variablePattern.FindStringSubmatchIndex(value)
		if at == nil {
			break
		}
		found, ok := s[strings.TrimPrefix(value[at[2]:at[3]], CapacityPrefix)]
		if !ok {
			found, ok = s[value[at[0]:at[1]]]
		}
		if !ok || len(value)+len(found) > maxExpansion {
			break
		}
		value = value[:at[0]] + found + value[at[1]:]
	}
	return value
}

func (s Settings) get(key string) string { return s.expand(s[key]) }

// of is get for a queue's property. It builds the key on the stack, since a tree looks up dozens for each queue.
func (s Settings) of(queue, property string) string {
	key := append(append(append(make([]byte, 0, 256), queue...), '.'), property...)
	return s.expand(s[string(key)])
}

package queues

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

// Limits on a tree, far above any real cluster's.
const (
	MaxQueues     = 50000
	MaxDepth      = 64
	MaxPartitions = 1000
	// MaxPairs bounds the number of queues times the number of partitions.
	MaxPairs = 2_000_000
)

// Cluster is what a running cluster adds to its settings. The zero value suits a file read offline.
type Cluster struct {
	// Version is Hadoop's. When it is empty, the rules of 3.4 apply.
	Version string
	// Live adds the queues that were created on submission. Parents come before their children.
	Live []yarnclient.Queue
	// Partitions holds each partition's size, which absolute amounts are measured against.
	Partitions map[string]yarnclient.Resources
}

// Tree is the hierarchy of queues that some settings describe. It never changes once built.
type Tree struct {
	Root      *Queue
	Scheduler Scheduler

	settings  Settings
	cluster   Cluster
	all       []*Queue
	byPath    map[string]*Queue
	resources []string // memory, vcores, then the others by name
	sizes     map[string]vector
	// legacy is the Capacity Scheduler's legacy-queue-mode, in which siblings share one mode.
	legacy     bool
	before34   bool
	memoryOnly bool
	unsized    bool
	ignored    []string
}

// Queue is one queue of a Tree.
type Queue struct {
	Path     string
	Parent   *Queue
	Children []*Queue
	// Leaf is true for a queue that takes applications. A parent may have no children yet.
	Leaf bool
	// Dynamic is true for a queue that the settings do not declare.
	Dynamic bool

	tree  *Tree
	fixed string
	// repeats counts the extra times that the parent lists this queue.
	repeats int
	// templates are the key prefixes that fill in for a dynamic queue's own keys, strongest first.
	templates    []string
	accessible   []string
	defaultLabel string
	// partitions holds the default partition and each one that the queue's settings mention.
	partitions map[string]*allotment
	minimum    amount
	// childMode is the mode of the first child that has a capacity.
	childMode Mode
}

// allotment is a queue's place in one partition.
type allotment struct {
	capacity, maximum amount
	// relative is a fraction of the parent; guarantee and ceiling are fractions of the partition.
	relative, guarantee, ceiling vector
}

// Error is a fault for which Hadoop refuses a configuration.
type Error struct {
	Queue  string
	Reason string
}

func (e *Error) Error() string { return "queue " + e.Queue + ": " + e.Reason }

func (q *Queue) faultf(format string, args ...any) error {
	return &Error{Queue: q.Path, Reason: fmt.Sprintf(format, args...)}
}

// NewTree reads settings as Hadoop would, and refuses them where Hadoop does.
func NewTree(scheduler Scheduler, settings Settings, cluster Cluster) (*Tree, error) {
	t := &Tree{Scheduler: scheduler, settings: settings, cluster: cluster, byPath: make(map[string]*Queue, len(cluster.Live))}
	var err error
	switch scheduler {
	case Capacity:
		err = t.readCapacity()
	case Fair:
		err = t.readFair()
	default:
		err = fmt.Errorf("the %q scheduler has no queues to steer: fairlead needs the Capacity or the Fair Scheduler "+
			"(yarn.resourcemanager.scheduler.class)", scheduler)
	}
	if err != nil {
		return nil, err
	}
	t.all = t.Root.appendSubtree(t.all[:0])
	if len(t.all)*len(t.Root.partitions) > MaxPairs {
		return nil, fmt.Errorf("queues times labels is above %d, the most that fairlead reads", MaxPairs)
	}
	for _, q := range t.all[1:] {
		q.Parent.childMode = cmp.Or(q.Parent.childMode, q.in("").capacity.mode())
	}
	t.measure()
	return t, nil
}

// Get returns the queue with a full path, or nil.
func (t *Tree) Get(path string) *Queue { return t.byPath[path] }

// All lists the queues, each parent before its children.
func (t *Tree) All() []*Queue { return t.all }

// Partitions lists the partitions that the settings mention, the default one first.
func (t *Tree) Partitions() []string { return t.Root.Partitions() }

// Before34 reports whether the rules of Hadoop 3.3 and older apply. There a user-limit-factor of -1 rejects
// every submission, a capacity may not exceed its maximum-capacity, and only the default partition counts
// towards the number of applications.
func (t *Tree) Before34() bool { return t.before34 }

// Unsized reports whether some amount is absolute while its partition's size is unknown. Fractions then
// assume the smallest cluster that holds the top-level queues or, if modes are mixed, a boundless one.
func (t *Tree) Unsized() bool { return t.unsized }

// Ignored explains each declared queue that the scheduler leaves out without refusing the settings.
func (t *Tree) Ignored() []string { return t.ignored }

// add makes a queue under parent, or the root if parent is nil.
func (t *Tree) add(parent *Queue, path string) (*Queue, error) {
	q := &Queue{Path: path, Parent: parent, tree: t, partitions: map[string]*allotment{"": {}}}
	if len(t.all) >= MaxQueues {
		return nil, fmt.Errorf("there are more than %d queues, the most that fairlead reads", MaxQueues)
	}
	if strings.Count(path, ".") >= MaxDepth {
		return nil, fmt.Errorf("queues are nested more than %d deep, the most that fairlead reads", MaxDepth)
	}
	if parent == nil {
		t.Root = q
	} else {
		parent.Children, parent.Leaf = append(parent.Children, q), false
	}
	t.byPath[path] = q
	t.all = append(t.all, q)
	return q, nil
}

// addLive adds the running queues that the settings do not declare, and has read fill each in.
func (t *Tree) addLive(read func(*Queue) error) error {
	for _, live := range t.cluster.Live {
		parent := t.Get(ParentPath(live.Path))
		if declared := t.Get(live.Path); declared != nil {
			// A version that cannot create queues on submission ignores the setting that asks for it.
			declared.Leaf = declared.Leaf || live.Leaf && len(declared.Children) == 0
			continue
		} else if parent == nil {
			continue
		}
		q, err := t.add(parent, live.Path)
		if err != nil {
			return err
		}
		q.Leaf, q.Dynamic = live.Leaf, true
		if err := read(q); err != nil {
			return err
		}
	}
	return nil
}

// ParentPath is the path of a queue's parent, or empty for the root.
func ParentPath(path string) string { return path[:max(0, strings.LastIndexByte(path, '.'))] }

func (q *Queue) appendSubtree(list []*Queue) []*Queue {
	list = append(list, q)
	for _, child := range q.Children {
		list = child.appendSubtree(list)
	}
	return list
}

// Partitions lists the partitions that the queue's settings mention, the default one first.
func (q *Queue) Partitions() []string {
	names := slices.AppendSeq(make([]string, 0, len(q.partitions)), maps.Keys(q.partitions))
	slices.Sort(names)
	return names
}

// in returns the queue's place in a partition, which is empty if its settings do not mention it.
func (q *Queue) in(partition string) allotment {
	if a := q.partitions[partition]; a != nil {
		return *a
	}
	return allotment{}
}

// Value is the queue's own setting, or its template's, with variables replaced. It is empty when unset.
func (q *Queue) Value(property string) string {
	var value string
	// A leaf made from a legacy template ignores keys of its own.
	if len(q.templates) == 0 || q.fixed == "" {
		value = q.tree.settings.of(q.Path, property)
	}
	for i := 0; value == "" && i < len(q.templates); i++ {
		value = q.tree.settings.get(q.templates[i] + property)
	}
	return value
}

// Mode is how the queue's capacity in a partition is written, or would be if it had one.
func (q *Queue) Mode(partition string) Mode {
	for _, p := range []string{partition, ""} {
		if mode := q.in(p).capacity.mode(); mode != "" {
			return mode
		}
	}
	if q.Parent != nil && q.Parent.childMode != "" {
		return q.Parent.childMode
	}
	return Percent
}

// DefaultLabel is the partition that the queue's requests go to unless they name one.
func (q *Queue) DefaultLabel() string { return q.defaultLabel }

// AccessibleLabels lists the labels that the queue may use, after inheritance. "*" stands for all.
func (q *Queue) AccessibleLabels() []string { return slices.Clone(q.accessible) }

// Fixed says why the queue's capacity cannot be set by itself. It is empty if it can.
func (q *Queue) Fixed() string { return q.fixed }

package queues

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

const (
	anyLabel        = "*"
	legacyCreation  = "auto-create-child-queue.enabled"
	legacyTemplate  = "leaf-queue-template"
	flexible        = "auto-queue-creation-v2."
	flexibleEnabled = flexible + "enabled"
)

// labelIndex lists, for each queue or template, the labels that its keys mention.
type labelIndex map[string][]string

func (t *Tree) readCapacity() error {
	t.memoryOnly = t.settings.MemoryOnly()
	t.before34 = followsOldRules(t.settings, t.cluster)
	t.legacy = t.before34 || isLegacy(t.settings)
	labels, err := indexLabels(t.settings)
	if err != nil {
		return err
	}
	if err := t.declare(nil, RootPath, labels); err != nil {
		return err
	}
	for _, q := range t.all {
		if err := q.check(); err != nil {
			return err
		}
	}
	if len(t.cluster.Live) == 0 && !t.before34 {
		return t.checkStartup()
	}
	return t.addLive(func(q *Queue) error { return q.readDynamic(labels) })
}

func isLegacy(s Settings) bool {
	return !strings.EqualFold(trim(s.get("legacy-queue-mode.enabled")), "false")
}

// MemoryOnly reports whether the Capacity Scheduler's settings choose the calculator that counts only memory.
func (s Settings) MemoryOnly() bool {
	return !strings.Contains(s.get("resource-calculator"), "Dominant")
}

// followsOldRules trusts a running cluster over its version, since vendors ship weights in "3.1".
func followsOldRules(s Settings, c Cluster) bool {
	var major, minor int
	if n, _ := fmt.Sscanf(c.Version, "%d.%d", &major, &minor); n < 2 || major > 3 || (major == 3 && minor >= 4) {
		return false
	}
	isVendorBuild := strings.Count(c.Version, ".") > 2
	return !isVendorBuild || isLegacy(s) && !slices.ContainsFunc(childPaths(s, RootPath), func(path string) bool {
		return strings.HasSuffix(s[path+"."+PropCapacity], "w")
	})
}

func indexLabels(s Settings) (labelIndex, error) {
	index, all := labelIndex{}, map[string]bool{}
	for key := range s {
		owner, rest, found := strings.Cut(key, "."+PropLabels+".")
		if !found {
			continue
		}
		label, _, complete := strings.Cut(rest, ".")
		if !complete {
			return nil, fmt.Errorf("the key %q lacks a property after the label, such as .capacity", key)
		}
		if all[label] = true; len(all) > MaxPartitions {
			return nil, fmt.Errorf("the settings name more than %d labels, the most that fairlead reads", MaxPartitions)
		}
		index[owner] = append(index[owner], label)
	}
	for label := range all {
		index[anyLabel] = append(index[anyLabel], label)
	}
	return index, nil
}

// childPaths lists the children that a Capacity Scheduler queue declares. A blank name is kept, as in Hadoop.
func childPaths(s Settings, path string) []string {
	var paths []string
	for name := range strings.SplitSeq(s.of(path, PropQueues), ",") {
		if name != "" {
			paths = append(paths, path+"."+trim(name))
		}
	}
	return paths
}

func (t *Tree) declare(parent *Queue, path string, labels labelIndex) error {
	if again := t.Get(path); again != nil {
		again.repeats++
		return nil
	}
	q, err := t.add(parent, path)
	if err != nil {
		return err
	}
	mentioned := labels[path]
	if parent == nil && !t.before34 {
		mentioned = labels[anyLabel]
	}
	if err := q.readPartitions(mentioned); err != nil {
		return err
	}
	q.inheritLabels()
	q.Leaf = !isTrue(q.Value(legacyCreation)) && !isTrue(q.Value(flexibleEnabled))
	for _, child := range childPaths(t.settings, path) {
		if err := t.declare(q, child, labels); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(q.Children, func(child *Queue) bool { return child.repeats > 0 }); i >= 0 {
		for _, child := range q.Children {
			child.fixed = path + "." + PropQueues + " lists " + q.Children[i].Path + " twice, so Hadoop counts its capacity twice"
		}
	}
	return nil
}

func (q *Queue) readPartitions(labels []string) error {
	for _, label := range labels {
		if q.partitions[label] == nil {
			q.partitions[label] = &allotment{}
		}
	}
	for _, label := range q.Partitions() {
		a := q.partitions[label]
		var errCapacity, errMaximum error
		a.capacity, errCapacity = q.readAmount(label, PropCapacity)
		a.maximum, errMaximum = q.readAmount(label, PropMaxCapacity)
		if err := cmp.Or(errCapacity, errMaximum); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) readAmount(label, name string) (amount, error) {
	property := InPartition(label, name)
	text := q.Value(property)
	isDefaultMaximum := label == "" && name == PropMaxCapacity
	if q.Parent == nil && !isDefaultMaximum && (label == "" || !q.tree.before34) {
		// Hadoop gives root everything, whatever the settings say.
		return uniform(100, Percent), nil
	}
	a, err := parseAmount(text)
	if err != nil {
		return a, q.faultf("%s: %v", property, err)
	}
	switch mode, value := a.mode(), a.all.value; {
	case mode == Percent && isDefaultMaximum && value == -1:
		return amount{}, nil
	case mode == Percent && (value < 0 || value > 100) && !isDefaultMaximum:
		return a, q.faultf("%s is %s, outside 0 to 100", property, trim(text))
	case mode == Weight && (isDefaultMaximum || q.tree.before34):
		return a, q.faultf("%s is %s, but only a capacity can be a weight, and only from Hadoop 3.4 on", property, text)
	case mode == Weight && name == PropMaxCapacity:
		return amount{}, nil
	case mode == Vector && q.tree.before34:
		return a, q.faultf("%s is the vector %s, which needs Hadoop 3.4", property, text)
	case mode == Vector && name == PropMaxCapacity && !q.tree.legacy && strings.Contains(strings.ReplaceAll(text, "]", ","), "w,"):
		return a, q.faultf("%s is %s, but a maximum cannot hold a weight", property, text)
	case a.by != nil && notWholePattern.MatchString(text) && absolutePattern.MatchString(text):
		return a, q.faultf("%s is %s; write each amount as a whole number, with no space in or around it", property, text)
	}
	return q.tree.asHadoopSees(text, a), nil
}

var (
	absolutePattern = regexp.MustCompile(`^\[[\w.,\-= /]+\]\n?$`)
	notWholePattern = regexp.MustCompile(`(?:memory|memory-mb|vcores) *=[0-9]*[. ][0-9. ]*(?:[kMGTP]|[KMGTP]i)?[,\]]`)
	plainPattern    = regexp.MustCompile(`^[0-9. ]+w? *(?:\n|$)`)
)

// asHadoopSees drops an amount that Hadoop accepts and then ignores, as it does a vector in legacy mode.
func (t *Tree) asHadoopSees(text string, a amount) amount {
	switch {
	case a.by == nil && (t.legacy || plainPattern.MatchString(text)):
		return a
	case a.by == nil, !t.legacy && a.of(yarnclient.Memory).value == 0, t.legacy && !absolutePattern.MatchString(text):
		return amount{}
	case t.legacy && a.mode() == Vector:
		return amount{by: map[string]term{yarnclient.Memory: {0, Absolute}}}
	}
	return a
}

func (q *Queue) inheritLabels() {
	listed := q.Value(PropLabels)
	switch q.accessible = splitList(listed); {
	case q.Parent == nil || slices.Contains(q.accessible, anyLabel):
		q.accessible = []string{anyLabel}
	case listed == "":
		q.accessible = q.Parent.accessible
	}
	own := q.Value(PropDefaultLabel)
	q.defaultLabel = trim(own)
	if own == "" && q.Parent != nil && containsAll(q.accessible, q.Parent.accessible) {
		q.defaultLabel = q.Parent.defaultLabel
	}
}

func containsAll(set, items []string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(set, item) })
}

// readDynamic fills in a running queue that the settings do not declare.
func (q *Queue) readDynamic(labels labelIndex) error {
	parent := q.Parent
	defer q.inheritLabels()
	switch {
	case isTrue(parent.Value(legacyCreation)):
		q.fixed = "it was created from " + parent.Path + "." + legacyTemplate + ", which sets all its siblings at once"
		q.templates = []string{parent.Path + "." + legacyTemplate + "."}
		return q.readPartitions(labels[parent.Path+"."+legacyTemplate])
	case isTrue(parent.Value("reservable")):
		q.fixed = "the reservation system sets its capacity"
		q.partitions[""].capacity = uniform(1, Weight)
		return nil
	case !isTrue(parent.Value(flexibleEnabled)) && (!parent.Dynamic || parent.fixed != ""):
		q.fixed = "it is running but the scheduler's settings do not declare it"
		return nil
	}
	q.templates = flexibleTemplates(parent.Path, q.Leaf)
	if err := q.readPartitions(parent.Partitions()); err != nil {
		return err
	}
	for _, a := range q.partitions {
		if a.capacity.mode() == "" {
			a.capacity = uniform(1, Weight)
		}
	}
	return nil
}

// flexibleTemplates orders a parent's templates: the specific kind first, and exact paths before wildcards.
func flexibleTemplates(parent string, leaf bool) []string {
	specific := "parent-template."
	if leaf {
		specific = "leaf-template."
	}
	var prefixes []string
	for _, kind := range []string{specific, "template."} {
		parts := strings.Split(parent, ".")
		for i := len(parts) - 1; i >= 0; i-- {
			prefixes = append(prefixes, strings.Join(parts, ".")+"."+flexible+kind)
			parts[i] = anyLabel
		}
	}
	return prefixes
}

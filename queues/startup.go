package queues

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var userWeightPattern = regexp.MustCompile(`^(.*)\.user-settings\.(\S+)\.weight$`)

// checkStartup applies the rules that have no bearing on shares but stop Hadoop 3.4 from starting. They
// vary by version and vendor, so a cluster that is running is spared them.
func (t *Tree) checkStartup() error {
	for _, key := range []string{PropMaxApps, "global-queue-max-application", "max-parallel-apps", "node-locality-delay", "rack-locality-additional-delay"} {
		if _, err := parseInt(t.settings.get(key)); t.settings[key] != "" && err != nil {
			return fmt.Errorf("%s%s: %w", CapacityPrefix, key, err)
		}
	}
	for _, key := range []string{PropUserFactor, PropUserPercent, PropAMPercent} {
		if _, err := parseFloat(t.settings.get(key)); t.settings[key] != "" && err != nil {
			return fmt.Errorf("%s%s: %w", CapacityPrefix, key, err)
		}
	}
	if class := trim(t.settings.get("resource-calculator")); class != "" && !strings.Contains(class, ".") {
		return fmt.Errorf("resource-calculator is %q, not a class's full name", class)
	}
	for _, q := range t.all {
		if err := cmp.Or(q.checkWholeNumbers(), q.checkOrdering(), q.checkTemplate()); err != nil {
			return err
		}
	}
	return cmp.Or(t.checkUserWeights(), t.checkMappings())
}

func (q *Queue) checkWholeNumbers() error {
	properties := []string{"priority", "max-parallel-apps", "maximum-allocation-mb", "maximum-allocation-vcores"}
	if q.Leaf {
		properties = append(properties, "default-application-priority")
	}
	for _, property := range properties {
		if _, err := parseInt(q.Value(property)); q.Value(property) != "" && err != nil {
			return q.faultf("%s: %v", property, err)
		}
	}
	const longest, usual = "maximum-application-lifetime", "default-application-lifetime"
	for _, property := range []string{longest, usual} {
		if err := checkWhole(trim(q.Value(property)), 64); q.Value(property) != "" && err != nil {
			return q.faultf("%s: %v", property, err)
		}
	}
	limit := -1.0
	for above := q; above != nil && limit < 0; above = above.Parent {
		limit = q.number(-1, above.Value(longest))
	}
	if q.Parent != nil && limit > 0 && q.number(0, q.Value(usual)) > limit {
		return q.faultf("%s is above %s", usual, longest)
	}
	return nil
}

func (q *Queue) checkOrdering() error {
	known, kind := []string{"utilization", "priority-utilization"}, "parent"
	if q.Leaf && !isTrue(q.Value("reservable")) {
		known, kind = []string{"fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"}, "leaf"
	}
	if policy := q.Value("ordering-policy"); policy != "" && !slices.Contains(known, trim(policy)) && !strings.Contains(policy, ".") {
		return q.faultf("ordering-policy is %q, but a %s queue's must be a class or one of %s", policy, kind, strings.Join(known, ", "))
	}
	return nil
}

func (q *Queue) checkTemplate() error {
	if !isTrue(q.Value(legacyCreation)) {
		return nil
	}
	template := &Queue{Path: q.Path + "." + legacyTemplate, Parent: q, tree: q.tree}
	capacity, err := template.readAmount("", PropCapacity)
	if err == nil && capacity.isResources() && q.tree.legacy && q.Mode("") != Absolute {
		return q.faultf("its %s has absolute resources, so it must have them too", legacyTemplate)
	}
	return err
}

func (t *Tree) checkUserWeights() error {
	var keys []string
	for key := range t.settings {
		if strings.Contains(key, ".user-settings.") && userWeightPattern.MatchString(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		q := t.Get(userWeightPattern.FindStringSubmatch(key)[1])
		if q == nil {
			continue
		}
		weight, err := parseFloat(t.settings.get(key))
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		if most := 1 / min(1, q.Limits("").MinUserFraction); q.Leaf && (weight < 0 || weight > most*(1+1e-6)) {
			return fmt.Errorf("%s is %v, outside 0 to %.4g, which is 100 over the queue's %s", key, weight, most, PropUserPercent)
		}
	}
	return nil
}

func (t *Tree) checkMappings() error {
	if t.settings.get("mapping-rule-format") == "json" {
		return nil
	}
	byName := map[string][]*Queue{}
	for _, q := range t.all {
		name := strings.TrimPrefix(q.Path[len(ParentPath(q.Path)):], ".")
		byName[name] = append(byName[name], q)
	}
	byName[RootPath] = []*Queue{t.Root}
	for _, mapping := range splitList(t.settings.get("queue-mappings")) {
		parts := splitList(strings.ReplaceAll(mapping, ":", ","))
		if len(parts) != 3 || parts[0] != "u" && parts[0] != "g" {
			return fmt.Errorf("queue-mappings: %q is not u:USER:QUEUE or g:GROUP:QUEUE", mapping)
		}
		if why := t.badTarget(parts[2], byName); why != "" {
			return fmt.Errorf("queue-mappings: in %q, %s", mapping, why)
		}
	}
	return nil
}

// badTarget says why no application could be placed in a path, which may start with a short name and
// hold variables such as %user.
func (t *Tree) badTarget(target string, byName map[string][]*Queue) string {
	parts := strings.Split(target, ".")
	variable := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "%") })
	if variable == 0 {
		return ""
	}
	if variable > 0 {
		parts = parts[:variable]
	}
	if found := byName[parts[0]]; len(found) != 1 {
		return fmt.Sprintf("%d queues are named %s", len(found), parts[0])
	}
	parts[0] = byName[parts[0]][0].Path
	path := strings.Join(parts, ".")
	creates := func(path, property string) bool { return t.Get(path) != nil && isTrue(t.Get(path).Value(property)) }
	switch q, parent := t.Get(path), ParentPath(path); {
	case q != nil && q.Leaf && variable > 0:
		return path + " is a leaf, so no queue can be made under it"
	case q != nil && !q.Leaf && variable < 0:
		return path + " is not a leaf"
	case q != nil, creates(parent, legacyCreation), creates(parent, flexibleEnabled),
		variable < 0 && t.Get(parent) == nil && creates(ParentPath(parent), flexibleEnabled):
		return ""
	}
	return path + " does not exist and cannot be created on submission"
}

package strict

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// maxMergeDepth also ends a merge that loops.
	maxMergeDepth = 16
	maxKeySize    = 4096
)

// entry is one key of a mapping with its value.
type entry struct {
	name       string
	key, value *yaml.Node
	// merged is true if it came through <<, so that an earlier entry overrides it.
	merged bool
}

func (e entry) isMergeKey() bool { return e.key.Tag == "!!merge" }

// appendEntries appends the entries of a mapping, and then those that it merges in. Each mapping that is merged
// also leaves a merge key, so that the length is a measure of the work done.
func appendEntries(entries []entry, mapping *yaml.Node, depth, maxCount int) (_ []entry, err error) {
	switch {
	case mapping.Kind != yaml.MappingNode:
		return entries, errors.New("<< must name a mapping")
	case depth > maxMergeDepth:
		return entries, fmt.Errorf("<< is nested deeper than the limit of %d", maxMergeDepth)
	case len(entries) > maxCount:
		return entries, fmt.Errorf("<< merges more than the limit of %d entries", maxCount)
	}
	start := len(entries)
	for i := 0; i < len(mapping.Content); i += 2 {
		key := resolveAlias(mapping.Content[i])
		if key.Kind != yaml.ScalarNode || len(key.Value) > maxKeySize {
			return entries, fmt.Errorf("the key on line %d is not a name of at most %d bytes", key.Line, maxKeySize)
		}
		entries = append(entries, entry{name: key.Value, key: mapping.Content[i], value: mapping.Content[i+1], merged: depth > 0})
	}
	for _, e := range entries[start:] {
		if !e.isMergeKey() {
			continue
		}
		for _, source := range listItems(resolveAlias(e.value)) {
			if entries, err = appendEntries(append(entries, e), resolveAlias(source), depth+1, maxCount); err != nil {
				return entries, err
			}
		}
	}
	return entries, nil
}

// countCommaGroups counts the entries after the first that are the rest of its number: YAML reads {a: 1,024} as
// a: 1, and a key 024 without a value.
func countCommaGroups(mapping *yaml.Node, entries []entry) int {
	if mapping.Style&yaml.FlowStyle == 0 || !startsWithDigit(entries[0].value.Value) {
		return 0
	}
	groups := entries[1:]
	if end := slices.IndexFunc(groups, func(e entry) bool { return !startsWithDigit(e.name) || !isNull(e.value) }); end >= 0 {
		return end
	}
	return len(groups)
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

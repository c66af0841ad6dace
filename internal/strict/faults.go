package strict

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"fairlead/internal/console"
)

// maxFaults is the most that are reported for one file.
const maxFaults = 100

// Fault is one thing wrong with a file.
type Fault struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
}

// Faults is everything wrong with a file, in the order of its lines.
type Faults []Fault //nolint:errname // It is also the list that config check prints.

func (f Faults) Error() string {
	var lines []string
	if len(f) > 0 && f[0].File != "" {
		lines = append(lines, "the file is not valid:")
	}
	for _, fault := range f {
		location := "line "
		if fault.File != "" {
			location = fault.File + ":"
		}
		lines = append(lines, fmt.Sprintf("%s%d: %.200s: %s", location, fault.Line, console.Plain(cmp.Or(fault.Key, "file")), fault.Message))
	}
	if len(f) == maxFaults {
		lines = append(lines, fmt.Sprintf("only the first %d faults are listed", maxFaults))
	}
	return strings.Join(lines, "\n")
}

// Empty reports whether the file has no document.
func (d *Decoder) Empty() bool { return d.root == nil }

// Line is where a key such as "windows[0].name" stands, or 0.
func (d *Decoder) Line(key string) int {
	if found, rest := d.findEntry(entry{value: d.root}, "."+key); rest == "" {
		return found.key.Line
	}
	return 0
}

// Faulty reports whether a key has a fault.
func (d *Decoder) Faulty(key string) bool { return d.faulty[key] }

// Given reports whether a key has a value, right or wrong.
func (d *Decoder) Given(key string) bool {
	found, rest := d.findEntry(entry{value: d.root}, "."+key)
	return rest == "" && !isNull(found.value)
}

// Check records a fault unless ok holds or the key already has one.
func (d *Decoder) Check(ok bool, key, format string, args ...any) {
	if !ok && !d.faulty[key] && len(d.faults) < maxFaults {
		// A key that is absent has the line of the nearest one above it.
		nearest, _ := d.findEntry(entry{key: &yaml.Node{}, value: d.root}, "."+key)
		d.FaultAt(nearest.key.Line, key, fmt.Sprintf(format, args...))
	}
}

// FaultAt records a fault.
func (d *Decoder) FaultAt(line int, key, message string) {
	if len(d.faults) < maxFaults {
		d.faulty[key] = true
		d.faults = append(d.faults, Fault{File: d.file, Line: max(line, 1), Key: key, Message: message})
	}
}

// Err returns the Faults so far, or nil.
func (d *Decoder) Err() error {
	if len(d.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(d.faults, func(a, b Fault) int { return a.Line - b.Line })
	return d.faults
}

// findEntry follows a path as far as it can, and returns the last entry on it and the rest of the path. Looking
// keys up on demand spares a valid file the cost of an index.
func (d *Decoder) findEntry(from entry, path string) (found entry, rest string) {
	found, rest = from, path
	if path == "" || from.value == nil {
		return found, rest
	}
	node := resolveAlias(from.value)
	if path[0] == '[' {
		digits, after, _ := strings.Cut(path[1:], "]")
		items := listItems(node)
		if index, err := strconv.Atoi(digits); err == nil && index >= 0 && index < len(items) && !isNull(node) {
			return d.findEntry(entry{key: items[index], value: items[index]}, after)
		}
		return found, rest
	}
	// A key may itself hold dots, so every prefix is a candidate.
	byName := d.indexEntries(node)
	for end := 1; end <= len(path) && rest != ""; end++ {
		if end < len(path) && path[end] != '.' && path[end] != '[' {
			continue
		}
		if child, known := byName[d.foldCase(path[1:end])]; known {
			if deeper, after := d.findEntry(child, path[end:]); len(after) < len(rest) {
				found, rest = deeper, after
			}
		}
	}
	return found, rest
}

func (d *Decoder) indexEntries(node *yaml.Node) map[string]entry {
	if d.indexes == nil {
		d.indexes = map[*yaml.Node]map[string]entry{}
	}
	if d.indexes[node] == nil && node.Kind == yaml.MappingNode {
		d.indexes[node] = map[string]entry{}
		entries, _ := appendEntries(nil, node, 0, d.format.MaxEntries)
		for _, e := range slices.Backward(entries) {
			d.indexes[node][d.foldCase(e.name)] = e
		}
	}
	return d.indexes[node]
}

func (d *Decoder) foldCase(name string) string {
	if d.format.IgnoreCase {
		return strings.ToLower(name)
	}
	return name
}

package strict

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decoder fills a struct from YAML. Unlike the library's, it carries on past every fault, speaks of keys
// instead of Go types, and can find each key's line for the checks that follow.
//
// A field needs a yaml tag. Its strict tag may be "required", or "nonnull" to refuse a key without a value. Its max
// tag bounds the entries of a list or mapping, or the bytes of a string.
type Decoder struct {
	format Format
	file   string
	root   *yaml.Node
	faulty map[string]bool
	faults Faults

	// path leads to the value that is being decoded.
	path       []pathElement
	entryCount int
	structs    map[reflect.Type]*structFields
	indexes    map[*yaml.Node]map[string]entry
}

// maxStructKeys spares a mapping that is far too large for any struct a fault for each key.
const maxStructKeys = 1000

// pathElement is a list's index, or a key if that is negative.
type pathElement struct {
	name        string
	index, line int
}

type field struct {
	index, maxSize int
	nonNull        bool
}

type structFields struct {
	byName   map[string]field
	required []string
}

func (d *Decoder) formatPath() string {
	var key strings.Builder
	for _, element := range d.path {
		if element.index >= 0 {
			fmt.Fprintf(&key, "[%d]", element.index)
		} else {
			key.WriteString("." + element.name)
		}
	}
	return strings.TrimPrefix(key.String(), ".")
}

// failf records a fault in the value that is being decoded.
func (d *Decoder) failf(format string, args ...any) {
	if len(d.faults) == maxFaults {
		return
	}
	line := d.root.Line
	if len(d.path) > 0 {
		line = d.path[len(d.path)-1].line
	}
	d.FaultAt(line, d.formatPath(), fmt.Sprintf(format, args...))
}

func (d *Decoder) push(element pathElement) { d.path = append(d.path, element) }
func (d *Decoder) pop()                     { d.path = d.path[:len(d.path)-1] }

func (d *Decoder) decode(node *yaml.Node, into reflect.Value, maxSize int) {
	node = resolveAlias(node)
	if isNull(node) {
		return
	}
	custom, isCustom := reflect.TypeAssert[yaml.Unmarshaler](into.Addr())
	switch kind := into.Kind(); {
	case isCustom && node.Kind == yaml.ScalarNode:
		if err := custom.UnmarshalYAML(node); err != nil {
			d.failf("%v", err)
		}
	case isCustom:
		d.failf("expected a single value")
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), maxSize)
	case kind == reflect.Struct:
		d.decodeStruct(node, into)
	case kind == reflect.Map:
		d.decodeMap(node, into, maxSize)
	case kind == reflect.Slice:
		d.decodeList(node, into, maxSize)
	case node.Kind != yaml.ScalarNode:
		d.failf("expected a single value")
	case maxSize > 0 && len(node.Value) > maxSize:
		d.failf("is longer than the limit of %d bytes", maxSize)
	default:
		if err := decodeScalar(node.Value, into); err != nil {
			d.failf("%.60q %v", node.Value, err)
		}
	}
}

// admitEntries counts the entries of a list or mapping, and reports whether they are to be decoded.
func (d *Decoder) admitEntries(count, maxSize int) bool {
	if maxSize > 0 && count > maxSize {
		d.failf("has %d entries, over the limit of %d", count, maxSize)
		return false
	}
	d.entryCount += count
	return !d.stopped()
}

func (d *Decoder) stopped() bool {
	return d.entryCount > d.format.MaxEntries || len(d.faults) == maxFaults
}

func (d *Decoder) getFields(structType reflect.Type) *structFields {
	if d.structs[structType] == nil {
		fields := &structFields{byName: map[string]field{}}
		for i := range structType.NumField() {
			tag := structType.Field(i).Tag
			if name, _, _ := strings.Cut(tag.Get("yaml"), ","); name != "" && name != "-" {
				maxSize, _ := strconv.Atoi(tag.Get("max"))
				fields.byName[name] = field{index: i, maxSize: maxSize, nonNull: tag.Get("strict") != ""}
				if tag.Get("strict") == "required" {
					fields.required = append(fields.required, name)
				}
			}
		}
		d.structs[structType] = fields
	}
	return d.structs[structType]
}

func (d *Decoder) decodeStruct(node *yaml.Node, into reflect.Value) {
	fields := d.getFields(into.Type())
	missing := slices.Clone(fields.required)
	complete := d.visitEntries(node, maxStructKeys, d.foldCase, func(name string, value *yaml.Node) {
		missing = slices.DeleteFunc(missing, func(required string) bool { return required == name })
		switch field, known := fields.byName[name]; {
		case !known && slices.Contains(d.format.RetiredKeys, d.formatPath()):
		case !known:
			d.failf("unknown key; those allowed here are %s", strings.Join(slices.Sorted(maps.Keys(fields.byName)), ", "))
		case field.nonNull && isNull(value):
			d.failf("has no value")
		default:
			d.decode(value, into.Field(field.index), field.maxSize)
		}
	})
	for i := 0; complete && i < len(missing); i++ {
		d.push(pathElement{name: missing[i], index: -1, line: node.Line})
		d.failf("missing")
		d.pop()
	}
}

func (d *Decoder) decodeMap(node *yaml.Node, into reflect.Value, maxSize int) {
	into.Set(reflect.MakeMap(into.Type()))
	key, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	// In {a: x,y}, y is a key without a value.
	needsValue := isNumber(element) || element.Kind() == reflect.String && node.Style&yaml.FlowStyle != 0
	d.visitEntries(node, maxSize, func(name string) string { return name }, func(name string, value *yaml.Node) {
		if needsValue && isNull(value) {
			d.failf("has no value")
		}
		key.SetString(name)
		element.SetZero()
		d.decode(value, element, 0)
		into.SetMapIndex(key, element)
	})
}

// visitEntries visits each key of a mapping once, and reports whether it got to the end.
func (d *Decoder) visitEntries(node *yaml.Node, maxSize int, normalize func(string) string, visit func(name string, value *yaml.Node)) bool {
	if node.Kind != yaml.MappingNode {
		d.failf(`expected lines of "key: value"`)
		return false
	}
	if !d.admitEntries(len(node.Content)/2, maxSize) {
		return false
	}
	entries, err := appendEntries(make([]entry, 0, len(node.Content)/2), node, 0, d.format.MaxEntries)
	if d.entryCount += max(len(entries)-len(node.Content)/2, 0); err != nil {
		d.failf("%v", err)
		return false
	}
	seenLines := map[string]int{}
	for i := 0; i < len(entries) && !d.stopped(); i++ {
		e, name := entries[i], normalize(entries[i].name)
		if e.isMergeKey() {
			continue
		}
		d.push(pathElement{name: e.name, index: -1, line: e.key.Line})
		switch groupCount := countCommaGroups(node, entries[i:]); {
		case seenLines[name] > 0 && e.merged:
		case seenLines[name] > 0:
			d.failf("already set on line %d", seenLines[name])
		case groupCount > 0:
			d.failf("%.60q %v", e.value.Value+","+entries[i+1].name, errComma)
			i += groupCount
		default:
			seenLines[name] = e.key.Line
			visit(name, e.value)
		}
		d.pop()
	}
	return !d.stopped()
}

func (d *Decoder) decodeList(node *yaml.Node, into reflect.Value, maxSize int) {
	items := listItems(node)
	if !d.admitEntries(len(items), maxSize) {
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i := 0; i < len(items) && !d.stopped(); i++ {
		d.push(pathElement{index: i, line: items[i].Line})
		if element := into.Index(i); isNull(items[i]) && element.Kind() == reflect.Struct && len(d.getFields(element.Type()).required) > 0 {
			d.failf("has no value")
		} else {
			d.decode(items[i], element, 0)
		}
		d.pop()
	}
}

// listItems takes a lone value as a list of one.
func listItems(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	return node.Content
}

func resolveAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return resolveAlias(node).Tag == "!!null" }

package testbed

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
)

// Properties are Hadoop settings by their full names. A value may refer to
// ${testbed.dir}, which is Cluster.Dir.
type Properties map[string]string

// with returns p with each layer laid over it in turn.
func (p Properties) with(layers ...Properties) Properties {
	merged := maps.Clone(p)
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// flags renders the properties as the options of a Hadoop command.
func (p Properties) flags() []string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(p)) {
		flags = append(flags, "-D"+key+"="+p[key])
	}
	return flags
}

// XML renders the properties as a Hadoop configuration file, without the empty ones.
func (p Properties) XML() string {
	var text strings.Builder
	text.WriteString("<?xml version=\"1.0\"?>\n<configuration>\n")
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if p[key] != "" {
			fmt.Fprintf(&text, "  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n",
				html.EscapeString(key), html.EscapeString(p[key]))
		}
	}
	text.WriteString("</configuration>\n")
	return text.String()
}

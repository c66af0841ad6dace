package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fairlead/internal/amount"
	"fairlead/internal/simulator"
)

// nodeSpec matches COUNT and COUNT:SHAPE.
var nodeSpec = regexp.MustCompile(`^\s*(\d{1,9})\s*(?::(.*))?$`)

func (s *Scenario) alterNodes(changes WhatIf) error {
	if len(changes.Nodes) == 0 && s.fallbackNodes != nil {
		s.fallbackNodes()
	}
	var replacement []simulator.NodeGroup
	for _, spec := range changes.Nodes {
		groups, err := s.readNodes(spec)
		if err != nil {
			return fmt.Errorf("--nodes %s: %w", spec, err)
		}
		replacement = append(replacement, groups...)
	}
	if len(changes.Nodes) > 0 {
		s.Cluster.Nodes = replacement
	}
	for _, spec := range changes.AddNodes {
		if err := s.resize(spec, 1); err != nil {
			return fmt.Errorf("--add-nodes %s: %w", spec, err)
		}
	}
	for _, spec := range changes.RemoveNodes {
		if err := s.resize(spec, -1); err != nil {
			return fmt.Errorf("--remove-nodes %s: %w", spec, err)
		}
	}
	return nil
}

func (s *Scenario) readNodes(spec string) ([]simulator.NodeGroup, error) {
	if nodeSpec.MatchString(spec) {
		if len(s.Cluster.Nodes) == 0 && !strings.Contains(spec, "=") {
			return nil, errors.New("give the nodes' size too, as in 10:vcores=32,memory=128")
		}
		group, _, err := s.parseNodes(spec)
		return []simulator.NodeGroup{group}, err
	}
	file, err := os.Open(spec)
	if err != nil {
		return nil, fmt.Errorf("%w; give a file of nodes, or nodes such as 10:vcores=32,memory=128", err)
	}
	defer file.Close()
	text, err := plainText(file)
	if err != nil {
		return nil, err
	}
	in, err := readHead(text)
	if err != nil {
		return nil, err
	}
	return s.readNodeFile(in)
}

func (s *Scenario) readNodeFile(in input) ([]simulator.NodeGroup, error) {
	if !bytes.HasPrefix(bytes.TrimLeft(in.head, "[ \t\r\n"), []byte("{")) {
		return readAlibabaNodes(in)
	}
	groups, labels, err := readTopology(in)
	s.Cluster.Labels = append(s.Cluster.Labels, labels...)
	return groups, err
}

func (s *Scenario) resize(spec string, sign int) error {
	group, at, err := s.parseNodes(spec)
	switch {
	case err != nil:
		return err
	case at < 0 && sign > 0:
		s.Cluster.Nodes = append(s.Cluster.Nodes, group)
	case at < 0:
		return fmt.Errorf("no node has that size; there are %s", s.listNodes())
	case s.Cluster.Nodes[at].Count+sign*group.Count < 0:
		return fmt.Errorf("there are not that many: %s", s.listNodes())
	default:
		s.Cluster.Nodes[at].Count += sign * group.Count
	}
	return nil
}

// parseNodes reads COUNT, of the commonest shape; COUNT:NAME; or COUNT:vcores=32,memory=128. It also returns the
// index of the group of that shape, or -1.
func (s *Scenario) parseNodes(spec string) (group simulator.NodeGroup, at int, err error) {
	match, groups := nodeSpec.FindStringSubmatch(spec), s.Cluster.Nodes
	if match == nil {
		return group, 0, errors.New("write COUNT, COUNT:NAME or COUNT:vcores=32,memory=128")
	}
	shape := strings.TrimSpace(match[2])
	if strings.Contains(shape, "=") {
		if group, err = parseShape(shape); err != nil {
			return group, 0, err
		}
		at = slices.IndexFunc(groups, func(g simulator.NodeGroup) bool { return g.Label == "" && g.Size.Equal(group.Size) })
	} else {
		if shape == "" && len(groups) > 0 {
			shape = slices.MaxFunc(groups, func(a, b simulator.NodeGroup) int { return cmp.Compare(a.Count, b.Count) }).Name
		}
		if at = slices.IndexFunc(groups, func(g simulator.NodeGroup) bool { return strings.EqualFold(g.Name, shape) }); at < 0 {
			return group, 0, fmt.Errorf("no nodes are called %q; there are %s", shape, s.listNodes())
		}
		group = groups[at]
	}
	group.Count, err = strconv.Atoi(match[1])
	return group, at, err
}

func parseShape(text string) (group simulator.NodeGroup, err error) {
	size := amounts{}
	for pair := range strings.SplitSeq(text, ",") {
		name, amount, _ := strings.Cut(pair, "=")
		if size[name], err = strconv.ParseFloat(strings.TrimSpace(amount), 64); err != nil {
			return group, fmt.Errorf("%q is not like vcores=32 or memory=128, which is in GiB", pair)
		}
	}
	group.Size, err = size.resources()
	group.Name = fmt.Sprintf("%dc-%dg", group.Size.VCores, group.Size.MemoryMB/1024)
	return group, err
}

func (s *Scenario) listNodes() string {
	var list []string
	for _, g := range s.Cluster.Nodes {
		list = append(list, fmt.Sprintf("%d of %s (%s)", g.Count, g.Name, amount.Describe(g.Size)))
	}
	return someOf(list)
}

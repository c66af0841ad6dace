package store

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fairlead/config/hadoop"
)

const (
	whiteSpace = " \t\r\n"
	maxTokens  = 1_000_000
)

var indentPattern = regexp.MustCompile(`\n([ \t]+)<(?:property|queue|pool)\b`)

// style is a file's line end and one step of its indentation.
type style struct{ newline, indent string }

func styleOf(text []byte) style {
	s := style{"\n", "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if match := indentPattern.FindSubmatch(text); match != nil {
		s.indent = string(match[1])
	}
	return s
}

func (s style) line(depth int) string { return s.newline + strings.Repeat(s.indent, depth) }

// escapeXML escapes no more than it must, so that most values come out as an operator would type them.
func escapeXML(text string, inAttribute bool) string {
	pairs := []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;"}
	if inAttribute {
		pairs = append(pairs, `"`, "&quot;", "'", "&apos;", "\n", "&#10;", "\t", "&#9;")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func reviseDocument(d *hadoop.Document, text []byte) (revision, error) {
	before, errBefore := d.Encode(d.Text)
	after, errAfter := d.Encode(text)
	return revision{d.Path, before, after}, cmp.Or(errBefore, errAfter)
}

// node is a piece of an XML document that can be written out again byte for byte.
type node struct {
	// name is empty for text, comments and the like, whose bytes are all in open.
	name  string
	attrs []xml.Attr
	// open and end are the tags as written. An element that closes itself has no end.
	open, end string
	// text is decoded, and isText tells it from a comment.
	text     string
	isText   bool
	parent   *node
	children []*node
	offset   int
}

// parseNodes returns a nameless node that holds the whole document.
func parseNodes(d *hadoop.Document) (*node, error) {
	top := &node{}
	current, count := top, 0
	err := d.Walk(func(token xml.Token, at hadoop.Span) error {
		if count++; count > maxTokens {
			return fmt.Errorf("there are more than %d tags and pieces of text, the most that fairlead reads", maxTokens)
		}
		n := &node{open: string(d.Text[at.Start:at.End]), parent: current, offset: at.Start}
		switch token := token.(type) {
		case xml.EndElement:
			current.end, current = n.open, current.parent
			return nil
		case xml.StartElement:
			// Hadoop goes by the name as written, prefix and all.
			n.name, n.attrs, current = n.open[1:1+strings.IndexAny(n.open[1:], whiteSpace+"/>")], token.Copy().Attr, n
		case xml.CharData:
			n.text, n.isText = string(token), true
		}
		n.parent.children = append(n.parent.children, n)
		return nil
	})
	return top, err
}

func (n *node) writeTo(out *bytes.Buffer) {
	out.WriteString(n.open)
	for _, child := range n.children {
		child.writeTo(out)
	}
	out.WriteString(n.end)
}

func (n *node) isBlank() bool { return n.isText && strings.Trim(n.open, whiteSpace) == "" }

func (n *node) depth() int {
	if n.parent == nil {
		return -1
	}
	return 1 + n.parent.depth()
}

func (n *node) attr(name string) string {
	for _, a := range n.attrs {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

var attributePattern = regexp.MustCompile(`\s([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')`)

// setAttr adds an attribute at the end of the start tag, replaces it, or removes it if value is empty.
func (n *node) setAttr(name, value string) {
	if n.attr(name) == value {
		return
	}
	n.attrs = slices.DeleteFunc(n.attrs, func(a xml.Attr) bool { return a.Name.Local == name })
	var text string
	if value != "" {
		n.attrs = append(n.attrs, xml.Attr{Name: xml.Name{Local: name}, Value: value})
		text = " " + name + `="` + escapeXML(value, true) + `"`
	}
	start := len(strings.TrimRight(n.open, whiteSpace+"/>"))
	end := start
	for _, at := range attributePattern.FindAllStringSubmatchIndex(n.open, -1) {
		if n.open[at[2]:at[3]] == name {
			start, end = at[0], at[1]
		}
	}
	n.open = n.open[:start] + text + n.open[end:]
}

func textNode(text string) *node {
	return &node{open: escapeXML(text, false), text: text, isText: true}
}

func blankNode(space string) *node { return &node{open: space, text: space, isText: true} }

// prepend adds an element as the first child, on a line of its own.
func (n *node) prepend(name string, s style) *node {
	child := &node{name: name, open: "<" + name + ">", end: "</" + name + ">", parent: n}
	n.children = slices.Insert(n.children, 0, blankNode(s.line(child.depth())), child)
	return child
}

// remove takes an element away together with the white space before it, which undoes prepend.
func (n *node) remove() {
	siblings := n.parent.children
	i := slices.Index(siblings, n)
	start := i
	if i > 0 && siblings[i-1].isBlank() {
		start--
	}
	n.parent.children = slices.Delete(siblings, start, i+1)
}

package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"fairlead/queues"
)

// Attributes, which the Fair Scheduler ignores, record what it takes to restore the file's exact bytes.
const (
	// attrMade is madeQueue on a queue that fairlead declared, and madeBody on an element that closed itself.
	attrMade  = "fairlead-made"
	madeQueue = "queue"
	madeBody  = "body"
	// attrWas and attrSpelling hold a value that the operator did not write as plain text.
	attrWas      = "fairlead-was"
	attrSpelling = "fairlead-spelling"
)

func (fairFile) edit(path string, raw []byte, changes []queues.Change) ([]revision, error) {
	a, err := parseAllocations(path, raw)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	s := styleOf(a.document.Text)
	for _, c := range changes {
		if err := a.apply(c, s); err != nil {
			return nil, err
		}
	}
	a.root.tidy(queues.Owner(a.settings.With(changes)) == "")
	var text bytes.Buffer
	a.top.writeTo(&text)
	r, err := reviseDocument(a.document, text.Bytes())
	if err != nil {
		return nil, err
	}
	// The scheduler may load the file the moment that it is in place, so it has to be right beforehand.
	edited, err := parseAllocations(path, r.after)
	if err == nil {
		err = checkStored(changes, edited.settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be edited safely: %w", path, err)
	}
	return []revision{r}, nil
}

func (a *allocations) apply(c queues.Change, s style) error {
	element := a.values[c.Key()]
	if c.Queue != queues.RootPath && !strings.HasPrefix(c.Queue, queues.RootPath+".") {
		return fmt.Errorf("%s is not a queue's full path", c.Queue)
	}
	switch {
	case queues.IsMark(c.Property) && element != nil:
		element.setAttr(c.Property, c.New)
	case queues.IsMark(c.Property) || c.Property == queues.PropType:
		a.declare(c.Queue, s).setAttr(c.Property, c.New)
	case !among(queueElements, c.Property):
		return fmt.Errorf("the Fair Scheduler's queues have no <%s>", c.Property)
	case element == nil:
		a.declare(c.Queue, s).addChild(c.Property, s).children = []*node{textNode(c.New)}
	case c.New == "":
		element.remove()
	default:
		element.setText(c.Old, c.New)
	}
	return nil
}

// declare returns a queue's element, adding it and any missing ancestors.
func (a *allocations) declare(path string, s style) *node {
	if a.queues[path] == nil {
		parent, name := splitPath(path)
		element := a.declare(parent, s).addChild("queue", s)
		element.setAttr("name", name)
		element.setAttr(attrMade, madeQueue)
		element.children = []*node{blankNode(s.line(element.depth()))}
		a.queues[path] = element
	}
	return a.queues[path]
}

func (n *node) addChild(name string, s style) *node {
	if n.end == "" {
		n.setAttr(attrMade, madeBody)
		n.open, n.end = strings.TrimSuffix(n.open, "/>")+">", "</"+n.name+">"
		n.children = []*node{blankNode(s.line(n.depth()))}
	}
	return n.prepend(name, s)
}

// setText replaces an element's value, leaving the comments and white space around it.
func (n *node) setText(old, value string) {
	i := slices.IndexFunc(n.children, func(child *node) bool { return child.isText && !child.isBlank() })
	raw := n.children[i].open
	spelling, text := strings.Trim(raw, whiteSpace), escapeXML(value, false)
	if n.attr(attrWas) == value {
		text = n.attr(attrSpelling)
		n.setAttr(attrWas, "")
		n.setAttr(attrSpelling, "")
	} else if spelling != escapeXML(old, false) {
		n.setAttr(attrWas, old)
		n.setAttr(attrSpelling, spelling)
	}
	n.children[i].open = strings.Replace(raw, spelling, text, 1)
}

// tidy removes the queues and bodies that fairlead made and no longer needs. On release, what somebody
// else has filled in meanwhile becomes theirs.
func (n *node) tidy(released bool) {
	for _, child := range slices.Clone(n.children) {
		if child.name != "" {
			child.tidy(released)
		}
	}
	empty := !slices.ContainsFunc(n.children, func(child *node) bool { return !child.isBlank() })
	switch made := n.attr(attrMade); {
	case empty && made == madeQueue && n.attr(queues.PropMark) == "":
		n.remove()
	case empty && made == madeBody && n.end != "":
		n.setAttr(attrMade, "")
		n.open, n.end, n.children = strings.TrimSuffix(n.open, ">")+"/>", "", nil
	case released:
		for _, name := range []string{attrMade, attrWas, attrSpelling} {
			n.setAttr(name, "")
		}
	}
}

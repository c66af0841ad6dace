package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fairlead/config/hadoop"
	"fairlead/queues"
)

// The elements that hold one value and bear on sharing, or that Hadoop parses and so may refuse.
const (
	queueElements = " minResources maxResources maxChildResources maxContainerAllocation maxRunningApps maxAMShare weight" +
		" minSharePreemptionTimeout fairSharePreemptionTimeout fairSharePreemptionThreshold allowPreemptionFrom schedulingPolicy "
	topElements = " queueMaxResourcesDefault userMaxAppsDefault queueMaxAppsDefault queueMaxAMShareDefault defaultQueueSchedulingPolicy" +
		" defaultMinSharePreemptionTimeout defaultFairSharePreemptionTimeout fairSharePreemptionTimeout defaultFairSharePreemptionThreshold "
	aclElements = " aclSubmitApps aclAdministerApps aclAdministerReservations aclListReservations aclSubmitReservations "
)

func among(list, name string) bool { return strings.Contains(list, " "+name+" ") }

// allocations is a parsed allocation file that can be edited.
type allocations struct {
	document             *hadoop.Document
	top, root, placement *node
	settings             queues.Settings
	// queues holds the last element that declares each queue. Root's may be <allocations> itself.
	queues map[string]*node
	// values holds the element that gives each key its value.
	values map[string]*node
}

func parseAllocations(path string, raw []byte) (*allocations, error) {
	document, err := hadoop.NewDocument(path, raw)
	if err != nil {
		return nil, err
	}
	a := &allocations{document: document, settings: queues.Settings{}, queues: map[string]*node{}, values: map[string]*node{}}
	if a.top, err = parseNodes(document); err != nil {
		return nil, err
	}
	for _, n := range a.top.children {
		if strings.HasPrefix(n.open, "<!DOCTYPE") {
			return nil, a.errorAt(n, errors.New("the Fair Scheduler refuses a file with a DOCTYPE"))
		}
		if n.name != "" {
			a.root = n
		}
	}
	if a.root.name != "allocations" {
		return nil, a.errorAt(a.root, fmt.Errorf("the root element is <%s>, not <allocations>", a.root.name))
	}
	return a, a.readTop()
}

func (a *allocations) errorAt(n *node, err error) error {
	return fmt.Errorf("%s:%d: %w", a.document.Path, 1+bytes.Count(a.document.Text[:n.offset], []byte("\n")), err)
}

func isQueue(n *node) bool { return n.name == "queue" || n.name == "pool" }

func (a *allocations) readTop() error {
	a.queues[queues.RootPath] = a.root
	a.readMark(queues.RootPath, a.root)
	declared := slices.DeleteFunc(slices.Clone(a.root.children), func(n *node) bool { return !isQueue(n) })
	for _, n := range a.root.children {
		var err error
		switch name := strings.Replace(n.name, "Mode", "Policy", 1); {
		case isQueue(n) && strings.EqualFold(n.attr("name"), queues.RootPath):
			if len(declared) > 1 {
				return a.errorAt(n, errors.New("when root is declared, no other queue can stand beside it"))
			}
			err = a.readQueue("", n)
		case isQueue(n):
			err = a.readQueue(queues.RootPath+".", n)
		case among(topElements, name):
			err = a.readValue("", name, n)
		case name == "user":
			err = a.checkUser(n)
		case name == "queuePlacementPolicy":
			if a.placement = n; matchesDeclared(n) {
				a.settings[queues.KeyMatchesDeclared] = "true"
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *allocations) readMark(path string, n *node) {
	if mark := n.attr(queues.PropMark); mark != "" {
		a.settings[path+"."+queues.PropMark], a.values[path+"."+queues.PropMark] = mark, n
	}
}

func (a *allocations) readQueue(prefix string, element *node) error {
	name := strings.TrimFunc(element.attr("name"), unicode.IsSpace)
	switch {
	case name == "" || strings.Contains(name, "."):
		return a.errorAt(element, fmt.Errorf("the queue name %q is empty or has a dot; nest one <queue> in another instead", name))
	case prefix == "" && name != queues.RootPath:
		return a.errorAt(element, fmt.Errorf("the Fair Scheduler would ignore every setting under %q; write root in lower case", name))
	case len(a.queues) > queues.MaxQueues:
		return a.errorAt(element, fmt.Errorf("there are more than %d queues, the most that fairlead reads", queues.MaxQueues))
	}
	path := prefix + name
	a.queues[path] = element
	a.readMark(path, element)
	a.readType(path, element)
	for _, n := range element.children {
		var err error
		switch name := strings.Replace(n.name, "Mode", "Policy", 1); {
		case isQueue(n):
			err = a.readQueue(path+".", n)
		case among(queueElements, name):
			err = a.readValue(path+".", name, n)
		case among(aclElements, name):
			_, err = a.textOf(n)
		case name == "reservation":
			a.settings[path+".reservation"] = "true"
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readType records that the operator declares a queue. One that fairlead declared has only what it was given.
func (a *allocations) readType(path string, element *node) {
	key := path + "." + queues.PropType
	isOperators := func(n *node) bool { return isQueue(n) && n.attr(attrMade) != madeQueue }
	if element.attr("type") == "parent" || slices.ContainsFunc(element.children, isOperators) {
		a.settings[key] = "parent"
	} else if isOperators(element) && path != queues.RootPath {
		a.settings[key] = cmp.Or(a.settings[key], "leaf")
	}
}

// textOf is an element's text up to a child element or the edge of a CDATA section: all that Hadoop reads.
func (a *allocations) textOf(element *node) (string, error) {
	var text strings.Builder
	for _, n := range element.children {
		isSection := strings.HasPrefix(n.open, "<![CDATA[")
		if n.name != "" || isSection && text.Len() > 0 {
			break
		}
		if text.WriteString(n.text); isSection {
			break
		}
	}
	if text.Len() == 0 {
		return "", a.errorAt(element, fmt.Errorf("<%s> is empty, which the Fair Scheduler cannot read; give it a value or remove it", element.name))
	}
	return strings.Trim(text.String(), whiteSpace), nil
}

func (a *allocations) checkedValue(name string, element *node) (string, error) {
	text, err := a.textOf(element)
	if err != nil {
		return "", err
	}
	if err := queues.CheckFairValue(name, text); err != nil {
		return "", a.errorAt(element, fmt.Errorf("<%s>: %w", element.name, err))
	}
	return text, nil
}

func (a *allocations) readValue(prefix, name string, element *node) error {
	text, err := a.checkedValue(name, element)
	if text != "" {
		a.settings[prefix+name], a.values[prefix+name] = text, element
	}
	return err
}

func (a *allocations) checkUser(user *node) error {
	for _, n := range user.children {
		if n.name == "maxRunningApps" {
			if _, err := a.checkedValue(n.name, n); err != nil {
				return err
			}
		}
	}
	return nil
}

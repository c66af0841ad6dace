package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

func rulesIn(parent *node) []*node {
	return slices.DeleteFunc(slices.Clone(parent.children), func(n *node) bool { return !strings.EqualFold(n.name, "rule") })
}

// matchesDeclared reports whether a rule under parent places applications only in declared queues, as
// FSPlacementRule.configuredQueue tests. Declaring a queue could then change where applications go.
func matchesDeclared(parent *node) bool {
	return slices.ContainsFunc(rulesIn(parent), func(rule *node) bool {
		return rule.attr("name") == "secondaryGroupExistingQueue" || !mayCreate(rule) || matchesDeclared(rule)
	})
}

func mayCreate(rule *node) bool {
	return rule.attr("create") == "" || strings.EqualFold(rule.attr("create"), "true")
}

// checkPlacement refuses the placement rules that stop Hadoop 3.4 from loading a file. A running cluster's
// file is spared this, since the rules have no bearing on shares and the checks vary by version.
func (a *allocations) checkPlacement() error {
	if a.placement == nil {
		return nil
	}
	if len(a.placement.children) == 0 {
		return a.errorAt(a.placement, errors.New("<queuePlacementPolicy> is empty; give it a <rule> or remove it"))
	}
	rules := rulesIn(a.placement)
	for i, rule := range rules {
		terminal, err := isTerminal(rule)
		if err == nil && terminal && i < len(rules)-1 {
			err = fmt.Errorf("the rule %q places every application, so the rules after it can never be reached", rule.attr("name"))
		}
		if err == nil && !terminal && i == len(rules)-1 {
			err = fmt.Errorf("an application could get past the last rule, %q, with no queue", rule.attr("name"))
		}
		if err != nil {
			return a.errorAt(rule, err)
		}
	}
	return nil
}

// isTerminal reports whether a rule places or rejects every application that reaches it.
func isTerminal(rule *node) (bool, error) {
	name, nested := rule.attr("name"), rulesIn(rule)
	terminal := mayCreate(rule)
	switch name {
	case "user", "primaryGroup", "default", "nestedUserQueue":
	case "specified", "secondaryGroupExistingQueue", "reject":
		terminal = name == "reject"
	default:
		return false, fmt.Errorf("%q is not a placement rule", name)
	}
	if len(nested) == 0 {
		if name == "nestedUserQueue" {
			return false, errors.New(`the rule "nestedUserQueue" needs a rule inside it`)
		}
		return terminal, nil
	}
	inner := nested[len(nested)-1]
	if innerName := inner.attr("name"); innerName == "reject" || innerName == "nestedUserQueue" ||
		innerName == strings.Replace(name, "nestedUserQueue", "user", 1) || name == "default" || name == "reject" {
		return false, fmt.Errorf("the rule %q cannot hold the rule %q", name, innerName)
	}
	innerTerminal, err := isTerminal(inner)
	return terminal && innerTerminal, err
}

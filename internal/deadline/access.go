package deadline

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
)

var priorityACLEntry = regexp.MustCompile(`\[([^\]]+)`)

// acl is one of Hadoop's access control lists.
type acl struct{ users, groups []string }

// parseACL reads "user,user group,group".
func parseACL(text string) acl {
	split := func(list string) []string {
		return strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	users, groups, _ := strings.Cut(text, " ")
	if strings.TrimSpace(users) == "*" || strings.TrimSpace(groups) == "*" {
		return acl{users: []string{"*"}}
	}
	return acl{users: slices.DeleteFunc(split(users), func(user string) bool { return user == "*" }), groups: split(groups)}
}

func (a acl) allows(user string, members map[string][]string) bool {
	return slices.Contains(a.users, "*") || slices.Contains(a.users, user) ||
		slices.ContainsFunc(a.groups, func(group string) bool { return slices.Contains(members[group], user) })
}

// mightSubmit is false only where the settings surely keep a user out of a queue. The writer then asks the
// ResourceManager, which alone knows the user's groups.
func mightSubmit(q *queues.Queue, user string) bool {
	for ; q != nil; q = q.Parent {
		for _, property := range []string{"acl_submit_applications", "acl_administer_queue", "aclSubmitApps", "aclAdministerApps"} {
			if list := parseACL(q.Value(property)); list.allows(user, nil) || len(list.groups) > 0 {
				return true
			}
		}
		if q.Parent == nil { // Root lets everyone in until both its lists are set.
			return cmp.Or(q.Value("acl_submit_applications"), q.Value("aclSubmitApps")) == "" ||
				cmp.Or(q.Value("acl_administer_queue"), q.Value("aclAdministerApps")) == ""
		}
	}
	return false
}

// grant is one entry of a queue's acl_application_max_priority.
type grant struct {
	acl
	highest int
}

// getHighestPriority returns the highest priority with which a user may submit to a queue.
func getHighestPriority(q *queues.Queue, user string, members map[string][]string) int {
	highest, restricted := math.MinInt32, false
	for _, match := range priorityACLEntry.FindAllStringSubmatch(q.Value("acl_application_max_priority"), -1) {
		if fields := strings.Fields(match[1]); len(fields) > 0 {
			restricted = true
			if g := parseGrant(fields); g.allows(user, members) {
				highest = max(highest, g.highest)
			}
		}
	}
	if !restricted {
		return math.MaxInt32
	}
	return highest
}

// parseGrant follows Hadoop in taking the first list as users and the second as groups, whatever their keys say.
func parseGrant(fields []string) grant {
	var g grant
	var lists []string
	for _, field := range fields {
		switch key, value, _ := strings.Cut(field, "="); strings.ToLower(key) {
		case "user", "group":
			if value != "" {
				lists = append(lists, value)
			}
		case "max_priority":
			g.highest, _ = strconv.Atoi(value)
		}
	}
	g.acl = parseACL(strings.Join(lists[:min(len(lists), 2)], " "))
	return g
}

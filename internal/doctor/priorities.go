package doctor

import (
	"maps"
	"slices"
	"strings"

	"fairlead/internal/deadline"
	"fairlead/yarnclient"
)

// checkPriorities warns where applications have deadline tags that can have no effect.
func (e *examination) checkPriorities() {
	e.checkAppFilter()
	var obstacles []string
	for _, path := range slices.Sorted(maps.Keys(e.appsIn)) {
		if e.tree != nil && slices.ContainsFunc(e.appsIn[path], func(app *yarnclient.App) bool { return app.Tagged != nil }) {
			obstacles = append(obstacles, deadline.Obstacle(e.Snapshot, e.tree.Get(path)))
		}
	}
	for _, why := range slices.Compact(obstacles) {
		if why != "" {
			e.report(explained("priorities", Warning, "deadline tags cannot reorder applications: "+why))
		}
	}
}

// checkAppFilter names the setting under which applications are omitted from replies instead of being marked hidden.
func (e *examination) checkAppFilter() {
	const filterKey = "yarn.webapp.filter-entity-list-by-user"
	isEnabled := func(key string) bool { return strings.EqualFold(strings.TrimSpace(e.conf[key]), "true") }
	if isEnabled(filterKey) && isEnabled("yarn.acl.enable") {
		e.report(explained("app-filter", Note, filterKey+" omits the applications that fairlead's user may not view, "+
			"with their tags and requests; check that this user is in yarn.admin.acl"))
	}
}

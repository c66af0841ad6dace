package planner

import (
	"fairlead/queues"
	"fairlead/yarnclient"
)

// findHeldApps returns the applications that a limit on running applications holds back. The Capacity Scheduler
// does not report them, so they are counted as it admits them: those with containers, then the rest in order.
func (c *cluster) findHeldApps() map[*yarnclient.App]bool {
	tree, held := c.base.Tree, map[*yarnclient.App]bool{}
	queueSlots, userSlots := map[*queues.Queue]int{}, map[string]int{}
	for _, q := range tree.All() {
		queueSlots[q] = q.GetMaxRunningApps()
	}
	for _, hasContainers := range []bool{true, false} {
		for i := range c.snap.Apps {
			app := &c.snap.Apps[i]
			if app.Containers > 0 != hasContainers {
				continue
			}
			if _, known := userSlots[app.User]; !known {
				userSlots[app.User] = tree.GetUserMaxRunningApps(app.User)
			}
			isFull := app.RunningLimited || userSlots[app.User] <= 0
			for q := tree.Get(app.Queue); q != nil; q = q.Parent {
				isFull = isFull || queueSlots[q] <= 0
			}
			if isFull && !hasContainers {
				held[app] = true
				continue
			}
			userSlots[app.User]--
			for q := tree.Get(app.Queue); q != nil; q = q.Parent {
				queueSlots[q]--
			}
		}
	}
	return held
}

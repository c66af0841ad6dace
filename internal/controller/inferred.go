package controller

import (
	"fmt"

	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
)

// describeInferredRelease corrects the reason of a release plan that was made without the scheduler's settings.
func describeInferredRelease(plan *planner.Plan, snap *snapshot.Snapshot) {
	if snap.Site.Inferred && plan.Verdict == planner.Settled {
		plan.Reason = "The scheduler's settings cannot be read, so none of them can be released."
	}
}

// checkReleaseProof ends a release that has nothing left to write. Inferred settings never show marks, so they are
// accepted only where the plug-in did the steering and the state directory vouches that it changed no setting.
func (c *Controller) checkReleaseProof(snap *snapshot.Snapshot) error {
	session := c.steering.State
	wroteNoSettings := session != nil && session.WroteNoSettings()
	switch {
	case snap.Site.Inferred && (!wroteNoSettings || snap.Plugin == nil):
		return fmt.Errorf("%w, or checked for fairlead's values: %s", ErrReadOnly, snap.Site.ReadOnly)
	case session != nil && !wroteNoSettings:
		session.NoteReleased()
		if err := c.record(func() error { return session.Save(c.memory) }); err != nil {
			c.log.Warn("the release is not recorded in the state directory", "error", err)
		}
	}
	return nil
}

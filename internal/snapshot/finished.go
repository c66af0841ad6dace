package snapshot

import (
	"context"
	"slices"

	"fairlead/yarnclient"
)

// readFinished asks for finished applications only while tagged ones are about, or just were. A failure loses
// nothing, since the next call asks from the same time.
func (o *Observer) readFinished(ctx context.Context, snap *Snapshot) {
	tagged := slices.ContainsFunc(snap.Apps, func(app yarnclient.App) bool { return app.Tagged != nil })
	if tagged || o.sawTagged {
		snap.Finished, o.finishedUntil, _ = o.rm.FinishedApps(ctx, snap.Queues, o.finishedUntil)
	}
	o.sawTagged = tagged
}

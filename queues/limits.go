package queues

import (
	"cmp"
	"math"
)

// Limits are the bounds on a leaf's applications and users.
type Limits struct {
	// UserLimitFactor is how many times the guarantee one user may hold; +Inf when unlimited.
	UserLimitFactor float64
	// MinUserFraction is minimum-user-limit-percent as a fraction.
	MinUserFraction float64
	// MaxApplications counts running and waiting applications; on the Fair Scheduler, running ones.
	MaxApplications int
	// ApplicationsPerShare is MaxApplications over the guarantee where it is derived from that, and otherwise zero.
	ApplicationsPerShare int
	// AMFraction is the part of the queue's share that masters may use; +Inf when the check is off.
	AMFraction float64
	// Fixed is true when the scheduler ignores a user-limit-factor or master limit set on this queue.
	Fixed bool
}

// limitSign starts each limit that fairlead writes. Hadoop reads the same number, and an operator who sets that
// number writes another text, which is then known to be an edit.
const limitSign = "+"

// SetLimit gives one of a queue's limits a value.
func (o Overlay) SetLimit(queue, property string, value float64) {
	o.Set(queue, property, limitSign+formatNumber(value))
}

// GetMaxRunningApps is how many applications may run at once in the queue's subtree.
func (q *Queue) GetMaxRunningApps() int {
	if q.tree.Scheduler == Fair {
		return int(q.number(math.MaxInt32, q.Value("maxRunningApps"), q.tree.settings["queueMaxAppsDefault"]))
	}
	return int(q.number(math.MaxInt32, q.Value(PropMaxParallel), q.tree.settings.get(PropMaxParallel)))
}

// GetUserMaxRunningApps is how many applications one user may run at once under the Capacity Scheduler.
func (t *Tree) GetUserMaxRunningApps(user string) int {
	return int(t.Root.number(math.MaxInt32, t.settings.of("user."+user, PropMaxParallel), t.settings.of("user", PropMaxParallel)))
}

// CreatesQueues reports whether the scheduler may create children of the queue on submission.
func (q *Queue) CreatesQueues() bool {
	return q.tree.Scheduler == Fair && !q.Leaf || isTrue(q.Value(legacyCreation)) || isTrue(q.Value(flexibleEnabled))
}

// number parses the first of some texts that is set.
func (q *Queue) number(fallback float64, texts ...string) float64 {
	if value, err := parseFloat(cmp.Or(texts...)); err == nil {
		return value
	}
	return fallback
}

func unlimitedIfOff(value float64) float64 {
	if value == -1 {
		return math.Inf(1)
	}
	return value
}

// Limits returns the limits in force in a partition, after defaults and templates.
func (q *Queue) Limits(partition string) Limits {
	s := q.tree.settings
	if q.tree.Scheduler == Fair {
		return Limits{
			UserLimitFactor: math.Inf(1),
			MinUserFraction: 1,
			MaxApplications: q.GetMaxRunningApps(),
			AMFraction:      unlimitedIfOff(min(1, q.number(0.5, q.Value(PropAMShare), s["queueMaxAMShareDefault"]))),
		}
	}
	factor, masters := q.inherited(PropUserFactor, "-1"), q.inherited(PropAMPercent, "1")
	if partition != "" {
		masters = cmp.Or(q.Value(InPartition(partition, PropAMPercent)), masters)
	}
	applications, perShare := q.maxApplications()
	return Limits{
		UserLimitFactor:      unlimitedIfOff(q.number(1, factor)),
		MinUserFraction:      q.number(100, q.Value(PropUserPercent), q.tree.schedulerWide(PropUserPercent)) / 100,
		MaxApplications:      applications,
		ApplicationsPerShare: perShare,
		AMFraction:           q.number(0.1, masters),
		Fixed:                q.Dynamic,
	}
}

// schedulerWide is the default for every leaf. User limits have one only from Hadoop 3.4 on.
func (t *Tree) schedulerWide(property string) string {
	if t.before34 && property != PropAMPercent {
		return ""
	}
	return t.settings.get(property)
}

// inherited is a leaf's setting or the scheduler-wide one. Hadoop forces a value on a flexible dynamic leaf,
// and lets a template replace it only if the leaf has no such key of its own.
func (q *Queue) inherited(property, forced string) string {
	if !q.Dynamic || q.fixed != "" {
		return cmp.Or(q.Value(property), q.tree.schedulerWide(property))
	}
	if q.tree.settings[q.Path+"."+property] != "" {
		return forced
	}
	return cmp.Or(q.Value(property), forced)
}

func (q *Queue) maxApplications() (count, perShare int) {
	whole := func(text string, fallback int) int {
		if value, err := parseInt(text); err == nil {
			return value
		}
		return fallback
	}
	t := q.tree
	if own := whole(q.Value(PropMaxApps), -1); own >= 0 {
		return own, 0
	}
	base := whole(t.settings.get(PropMaxApps), 10000)
	if each := whole(t.settings.get("global-queue-max-application"), -1); each > 0 {
		if t.before34 {
			return each, 0
		}
		if base = min(base, each); q.Mode("") != Absolute {
			return base, 0
		}
	}
	share := q.Guarantee("")
	if !t.before34 {
		for partition := range q.partitions {
			share = max(share, q.Guarantee(partition))
		}
	}
	return int(float32(base) * float32(share)), base
}

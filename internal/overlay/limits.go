package overlay

import (
	"math"
	"strconv"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// The AM percentage is never changed. Both schedulers apply it to what a queue can reach at the moment, which on an
// idle cluster does not depend on its guarantee, so no other value keeps the limit from loosening or tightening there.

// stretch is a leaf's guarantee in a partition over the one its limits were set for.
func (b *Baseline) stretch(leaf *queues.Queue, partition string, tree *queues.Tree) float64 {
	guarantee := tree.Get(leaf.Path).Guarantee(partition)
	if reference := b.getUserLimitReference(leaf, partition); reference > 0 && guarantee > 0 && !near(guarantee, reference) {
		return guarantee / reference
	}
	return 1
}

// hasOwnLimits reports whether the queue has limits that follow its capacity, and that can be set on it.
func (b *Baseline) hasOwnLimits(q *queues.Queue) bool {
	return b.snap.Scheduler == queues.Capacity && q.Leaf && q.Fixed() == ""
}

// computeLimits returns the limits that mean, under the capacities in tree, what the operator's do under the
// entitlements.
func (b *Baseline) computeLimits(leaf *queues.Queue, tree *queues.Tree) queues.Limits {
	const home = yarnclient.DefaultPartition
	usual := b.limits[home][leaf]
	if reference := b.reference(leaf, home); !near(reference, leaf.Guarantee(home)) {
		usual.MaxApplications = max(usual.MaxApplications, int(float64(usual.ApplicationsPerShare)*reference))
	}
	limits := usual
	if usual.Fixed || math.IsInf(usual.UserLimitFactor, 1) {
		return limits
	}
	limits.UserLimitFactor = b.computeUserLimitFactor(leaf, tree)

	// From 100 on, minimum-user-limit-percent has no effect but on one user's application limit.
	if usual.MinUserFraction >= 1 && getUserApplicationFraction(limits) < 1 && getUserApplicationFraction(usual) == 1 {
		limits.MinUserFraction = math.Ceil(100*roundUp/limits.UserLimitFactor) / 100
	}
	return limits
}

// getUserApplicationFraction is the fraction of maximum-applications that one user may submit.
func getUserApplicationFraction(limits queues.Limits) float64 {
	return min(1, limits.MinUserFraction*limits.UserLimitFactor)
}

// hasLowerUserApplicationLimit reports whether one user may submit fewer applications than the leaf takes. Any other
// user-limit-factor would then change one of the two counts.
func (b *Baseline) hasLowerUserApplicationLimit(leaf *queues.Queue) bool {
	limits := b.limits[yarnclient.DefaultPartition][leaf]
	return !limits.Fixed && getUserApplicationFraction(limits) < 1
}

// losesUserApplicationsIfRaised reports whether a guarantee up to the leaf's maximum capacity could need a
// user-limit-factor so low that one user's application limit falls, with no setting to make up for it.
func (b *Baseline) losesUserApplicationsIfRaised(leaf *queues.Queue) bool {
	for partition := range b.Sizes {
		limits, reference := b.limits[partition][leaf], b.reference(leaf, partition)
		if !limits.Fixed && limits.MinUserFraction < 1 && reference > 0 && reference*limits.MinUserFraction*limits.UserLimitFactor < leaf.Ceiling(partition) {
			return true
		}
	}
	return false
}

// getUserLimitReference is the guarantee that the operator's user-limit-factor multiplies. Where that factor cannot
// change, it is the entitlement, even a lowered one.
func (b *Baseline) getUserLimitReference(leaf *queues.Queue, partition string) float64 {
	if b.hasLowerUserApplicationLimit(leaf) {
		return b.Entitlement(leaf, partition)
	}
	return b.reference(leaf, partition)
}

// roundUp outweighs the rounding of written values, for limits that must not fall.
const roundUp = 1.001

// computeUserLimitFactor keeps the resources, and the AM resources, that one user may hold.
func (b *Baseline) computeUserLimitFactor(leaf *queues.Queue, tree *queues.Tree) float64 {
	usual := b.limits[yarnclient.DefaultPartition][leaf]
	factor, binds := 0.0, false
	for partition := range b.Sizes {
		if reference := b.getUserLimitReference(leaf, partition); reference > 0 {
			stretch := b.stretch(leaf, partition, tree)
			factor = max(factor, usual.UserLimitFactor/stretch)
			binds = binds || min(1, stretch)*reference*min(1, usual.MinUserFraction)*usual.UserLimitFactor < leaf.Ceiling(partition)
		}
	}
	if !binds || near(factor, usual.UserLimitFactor) {
		return usual.UserLimitFactor
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(factor*roundUp, 'g', 4, 64), 64) // parses what was just formatted
	return rounded
}

// carryLimits undoes the side effects of new capacities on each leaf's limits, and reports whether it set any.
func (w *builder) carryLimits() (changed bool) {
	for _, leaf := range w.Baseline.Tree.All() {
		if !w.hasOwnLimits(leaf) {
			continue
		}
		for _, limit := range w.compareLimits(leaf, w.Result.Tree) {
			if limit.differs(sameCapacity) {
				w.Overlay.SetLimit(leaf.Path, limit.property, limit.expected)
				changed = true
			}
		}
	}
	return changed
}

// limitValue is one limit of a leaf as it is and as it should be.
type limitValue struct {
	property         string
	actual, expected float64
}

func (l limitValue) differs(tolerance float64) bool {
	return l.actual != l.expected && !(math.Abs(l.actual-l.expected) <= tolerance*min(l.actual, l.expected))
}

func (b *Baseline) compareLimits(leaf *queues.Queue, tree *queues.Tree) []limitValue {
	actual, expected := tree.Get(leaf.Path).Limits(yarnclient.DefaultPartition), b.computeLimits(leaf, tree)
	return []limitValue{
		{queues.PropUserFactor, actual.UserLimitFactor, expected.UserLimitFactor},
		{queues.PropUserPercent, math.Round(100 * actual.MinUserFraction), math.Round(100 * expected.MinUserFraction)},
		{queues.PropMaxApps, float64(actual.MaxApplications), float64(expected.MaxApplications)},
	}
}

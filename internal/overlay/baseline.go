package overlay

import (
	"fmt"
	"math"

	"fairlead/internal/amount"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Wishes is what fairlead's own configuration adds to the scheduler's, by queue path.
type Wishes struct {
	// Entitlements are fractions of the parent, in the default partition.
	Entitlements map[string]float64
	Excluded     map[string]bool
}

// Baseline is the cluster as the operator configured it, with none of fairlead's values.
type Baseline struct {
	Tree     *queues.Tree
	Settings queues.Settings
	// Conflict, if set, means that Settings are only a proposal, and that nothing may be written.
	Conflict *queues.ConflictError
	// Sizes holds each of the operator's partitions.
	Sizes map[string]yarnclient.Resources

	snap         *snapshot.Snapshot
	space        amount.Space
	entitlements map[string]map[*queues.Queue]float64
	excluded     map[*queues.Queue]bool
	limits       map[string]map[*queues.Queue]queues.Limits
	holds        map[*queues.Queue]string
	wished       bool
}

// NewBaseline undoes fairlead's values in the snapshot's settings and applies the wishes.
func NewBaseline(snap *snapshot.Snapshot, space amount.Space, sizes map[string]yarnclient.Resources, wishes Wishes) (*Baseline, error) {
	settings, conflict, err := queues.Merge(snap.Scheduler, snap.Settings, snap.Info.Version)
	if err != nil {
		return nil, err
	}
	b := &Baseline{
		Settings: settings, Conflict: conflict, Sizes: sizes, snap: snap, space: space,
		entitlements: map[string]map[*queues.Queue]float64{}, excluded: map[*queues.Queue]bool{},
		limits: map[string]map[*queues.Queue]queues.Limits{}, holds: map[*queues.Queue]string{},
	}
	if b.Tree, err = b.TreeOf(settings, sizes); err != nil {
		return nil, fmt.Errorf("reading the operator's queues: %w", err)
	}
	for _, q := range b.Tree.All() {
		b.excluded[q] = wishes.Excluded[q.Path] || b.excluded[q.Parent]
	}
	for region := range sizes {
		b.entitlements[region], b.limits[region] = map[*queues.Queue]float64{}, map[*queues.Queue]queues.Limits{}
		for _, q := range b.Tree.All() {
			b.entitlements[region][q], b.limits[region][q] = q.Guarantee(region), q.Limits(region)
		}
	}
	if b.wished = len(wishes.Entitlements) > 0; b.wished {
		err = b.entitle(b.Tree.Root, wishes.Entitlements)
	}
	for _, q := range b.Tree.All() {
		b.holds[q] = b.whyHeld(q)
	}
	return b, err
}

// TreeOf reads settings for this cluster, given the sizes of its partitions.
func (b *Baseline) TreeOf(settings queues.Settings, sizes map[string]yarnclient.Resources) (*queues.Tree, error) {
	return queues.NewTree(b.snap.Scheduler, settings, queues.Cluster{Version: b.snap.Info.Version, Live: b.snap.Queues, Partitions: sizes})
}

// entitle gives children their wished fractions, and the others the rest in their configured ratio.
func (b *Baseline) entitle(parent *queues.Queue, wished map[string]float64) error {
	const region = yarnclient.DefaultPartition
	entitlement := b.entitlements[region]
	usual := func(child *queues.Queue) float64 { return ratio(child.Guarantee(region), parent.Guarantee(region)) }
	var all, set, free float64
	for _, child := range parent.Children {
		all += usual(child)
		if fraction, ok := wished[child.Path]; ok {
			if why := b.untouchable(child); why != "" {
				return fmt.Errorf("%s cannot be given an entitlement: %s", child.Path, why)
			}
			set += fraction
		} else if b.untouchable(child) != "" {
			set += usual(child)
		} else {
			free += usual(child)
		}
	}
	if set > max(all, 1)+1e-6 {
		return fmt.Errorf("the entitlements under %s add up to %.1f%% of it", parent.Path, 100*set)
	}
	for _, child := range parent.Children {
		fraction, ok := wished[child.Path]
		switch {
		case ok && free == 0:
			fraction *= ratio(all, set) // nobody is left to take the rest
		case ok:
		case b.untouchable(child) != "":
			fraction = usual(child)
		default:
			fraction = usual(child) * ratio(max(all-set, 0), free)
		}
		entitlement[child] = fraction * entitlement[parent]
		if err := b.entitle(child, wished); err != nil {
			return err
		}
	}
	return nil
}

// Entitlement is the fraction of one of the operator's partitions that the queue is promised.
func (b *Baseline) Entitlement(q *queues.Queue, region string) float64 {
	return b.entitlements[region][q]
}

// reference is the guarantee that a queue's limits are measured from: a wish can raise it, and never lowers it.
func (b *Baseline) reference(q *queues.Queue, region string) float64 {
	return max(q.Guarantee(region), b.Entitlement(q, region))
}

// UserCap is the dominant share of the region that one user of the leaf may hold.
func (b *Baseline) UserCap(leaf *queues.Queue, region string) float64 {
	guarantee := b.getUserLimitReference(leaf, region)
	factor := b.limits[region][leaf].UserLimitFactor
	if math.IsInf(factor, 1) || guarantee == 0 && !b.Tree.Before34() {
		return math.Inf(1) // From Hadoop 3.4 on, a guarantee of zero is not scaled.
	}
	return factor * max(guarantee, b.oneContainer().ShareOf(b.size(region)))
}

func (b *Baseline) userCapBinds(leaf *queues.Queue, region string) bool {
	return b.UserCap(leaf, region) < leaf.Ceiling(region)*(1-1e-3)
}

func (b *Baseline) untouchable(q *queues.Queue) string {
	if b.excluded[q] {
		return "it is excluded"
	}
	return q.Fixed()
}

// Held says why the queue's guarantee must stay exactly what the operator set, or is empty.
func (b *Baseline) Held(q *queues.Queue) string { return b.holds[q] }

func (b *Baseline) whyHeld(q *queues.Queue) string {
	if why := b.untouchable(q); why != "" || len(q.Children) > 0 {
		return why
	}
	if !q.Leaf {
		return "its queues are yet to be created"
	}
	var regions int
	var capped bool
	for region := range b.Sizes {
		if q.Guarantee(region) > 0 {
			regions++
			capped = capped || b.userCapBinds(q, region)
		}
	}
	limits := b.limits[yarnclient.DefaultPartition][q]
	switch {
	case capped && regions > 1:
		return "one user-limit-factor caps it in several partitions"
	case b.hasLowerUserApplicationLimit(q) || b.losesUserApplicationsIfRaised(q):
		return "its maximum-applications for one user would move with its capacity"
	case capped && limits.Fixed:
		return "its user limit comes from a template, and would move with its capacity"
	}
	return ""
}

func (b *Baseline) size(region string) amount.Vector { return b.space.Vector(b.Sizes[region]) }

func (b *Baseline) oneContainer() amount.Vector { return b.space.Vector(b.snap.Site.MinAllocation) }

// ratio is a/b, or zero where b is.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"fairlead/internal/console"
	"fairlead/queues"
)

// QueueListing is a queue tree as its operator set it. Fractions are of the default partition.
type QueueListing struct {
	Scheduler queues.Scheduler `json:"scheduler"`
	Queues    []QueueRow       `json:"queues"`
	Notes     []string         `json:"notes,omitempty"`
}

// QueueRow is one queue.
type QueueRow struct {
	Name string `json:"name"`
	QueueShare
	Leaf       bool                  `json:"leaf"`
	Dynamic    bool                  `json:"dynamic,omitempty"`
	Stopped    bool                  `json:"stopped,omitempty"`
	Minimum    float64               `json:"minimum,omitempty"`
	Partitions map[string]QueueShare `json:"partitions,omitempty"`
}

// QueueShare is what a queue has of one partition.
type QueueShare struct {
	Entitlement float64     `json:"entitlement"`
	Ceiling     float64     `json:"ceiling"`
	Mode        queues.Mode `json:"mode"`
	Setting     string      `json:"setting,omitempty"`
	// Steered is the guarantee in force, where fairlead has moved it from the entitlement.
	Steered *float64 `json:"steered,omitempty"`
}

// ListQueues reads the settings in force, and the operator's beneath them.
func ListQueues(scheduler queues.Scheduler, live queues.Settings, cluster queues.Cluster) (QueueListing, error) {
	steered, err := queues.NewTree(scheduler, live, cluster)
	if err != nil {
		return QueueListing{}, err
	}
	original, err := queues.Original(scheduler, live)
	if err != nil {
		return QueueListing{}, err
	}
	tree, err := queues.NewTree(scheduler, original, cluster)
	if err != nil {
		return QueueListing{}, err
	}
	listing := QueueListing{Scheduler: scheduler}
	for _, q := range tree.All() {
		now := cmp.Or(steered.Get(q.Path), q)
		row := QueueRow{Name: q.Path, QueueShare: shareOf(q, now, ""), Leaf: q.Leaf, Dynamic: q.Dynamic, Stopped: q.Stopped(), Minimum: q.Minimum()}
		row.Partitions = map[string]QueueShare{}
		for _, label := range q.Partitions()[1:] {
			row.Partitions[label] = shareOf(q, now, label)
		}
		listing.Queues = append(listing.Queues, row)
	}
	if owner := queues.Owner(live); owner != "" {
		listing.Notes = append(listing.Notes, "Steered by "+owner+".")
	}
	for _, why := range tree.Ignored() {
		listing.Notes = append(listing.Notes, "Left out: "+why+".")
	}
	if tree.Unsized() {
		listing.Notes = append(listing.Notes, "Some amounts are absolute and the cluster's size is unknown, so they count only "+
			"against each other, and as nothing beside a weight or percentage. For a file, --memory-mb and --vcores give the size.")
	}
	return listing, nil
}

func shareOf(q, steered *queues.Queue, partition string) QueueShare {
	tidy := func(fraction float64) float64 { return math.Round(fraction*1e12) / 1e12 }
	share := QueueShare{Entitlement: tidy(q.Guarantee(partition)), Ceiling: tidy(q.Ceiling(partition)), Mode: q.Mode(partition)}
	share.Setting = strings.TrimSpace(cmp.Or(q.Value(queues.InPartition(partition, queues.PropCapacity)), q.Value(queues.PropWeight)))
	if now := tidy(steered.Guarantee(partition)); now != share.Entitlement {
		share.Steered = &now
	}
	return share
}

// Print writes the listing as a table.
func (l QueueListing) Print(p *console.Printer) {
	table := console.NewTable("QUEUE", ">SETTING", ">ENTITLEMENT", ">CEILING", "NOTES")
	for _, row := range l.Queues {
		table.Row(row.Name, row.Setting, console.Percent(row.Entitlement), console.Percent(row.Ceiling), strings.Join(row.notes(), ", "))
	}
	p.Table(table)
	for _, note := range l.Notes {
		p.Blank()
		p.Linef("%s", note)
	}
}

func (r QueueRow) notes() []string {
	var notes []string
	add := func(when bool, note string) {
		if when {
			notes = append(notes, note)
		}
	}
	if r.Steered != nil {
		notes = append(notes, "steered to "+console.Percent(*r.Steered))
	}
	add(r.Stopped, "stopped")
	add(r.Dynamic, "created on submission")
	add(r.Minimum > 0, "at least "+console.Percent(r.Minimum))
	for _, label := range slices.Sorted(maps.Keys(r.Partitions)) {
		add(r.Partitions[label].Entitlement > 0, console.Percent(r.Partitions[label].Entitlement)+" of "+label)
	}
	return notes
}

package config

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fairlead/internal/planner"
	"fairlead/queues"
)

// freezeNotice is how many intervals before a freeze the daemon makes idle guarantees whole. More than one,
// so that a failed write can be tried again.
const freezeNotice = 3

// Options returns what the file asks for at a moment. Windows apply in the file's order, so the later one wins
// a setting that two give, and any freeze wins. daemon is true when the caller will keep running cycles.
func (c *Config) Options(at time.Time, daemon bool) planner.Options {
	opts := c.baseOptions()
	opts.HintsTTL = c.getHintsTTL(at, daemon)
	opts.Following = daemon && c.Cron.Schedule == nil
	for _, span := range c.Spans(at, at.Add(freezeNotice*c.Interval)) {
		w := span.Window
		opts.Following = opts.Following && !w.Freeze
		if span.Start.After(at) {
			continue
		}
		opts.Policy = cmp.Or(w.Policy, opts.Policy)
		override(opts.Queues, w.Queues)
		if w.Freeze {
			opts.Freeze = fmt.Sprintf("window %q stops all writes until %s", w.Name, span.End.Format("2006-01-02 15:04 MST"))
		}
	}
	return opts
}

func (c *Config) baseOptions() planner.Options {
	opts := planner.Defaults(c.Interval)
	opts.Policy, opts.Resource, opts.Estimator = c.Policy, c.Resource, c.Estimator
	opts.Smoothing = *cmp.Or(c.Guards.Smoothing, &opts.Smoothing)
	opts.Cooldown = *cmp.Or(c.Guards.Cooldown, &opts.Cooldown)
	opts.DeadBand = float64(c.Guards.DeadBand)
	opts.MaxStep = float64(c.Guards.MaxStep)
	opts.AllowPreemption = c.Guards.AllowPreemption
	opts.HistoryHalfLife, opts.HistoryBound = c.UsageHistory.HalfLife, c.UsageHistory.Bound
	opts.JobOrder, opts.Deadlines = c.JobOrder, c.Deadlines.Options()
	opts.Queues = map[string]planner.QueueOptions{}
	override(opts.Queues, c.Queues)
	return opts
}

// override lays one set of overrides on those before it. Earlier entitlements shrink in proportion where the
// new ones of their siblings leave too little.
func override(byPath map[string]planner.QueueOptions, layer map[string]Queue) {
	claimed, kept := entitlementsByParent(layer), map[string]float64{}
	var earlier []string
	for path, q := range byPath {
		if q.Entitlement != nil && layer[path].Entitlement == nil {
			earlier = append(earlier, path)
		}
	}
	slices.Sort(earlier)
	for _, path := range earlier {
		kept[queues.ParentPath(path)] += *byPath[path].Entitlement
	}
	for _, path := range earlier {
		if room := max(0, 1-claimed[queues.ParentPath(path)]); kept[queues.ParentPath(path)] > room+rounding {
			*byPath[path].Entitlement *= room / kept[queues.ParentPath(path)]
		}
	}
	for path, q := range layer {
		byPath[path] = q.over(byPath[path])
	}
}

func (q Queue) over(base planner.QueueOptions) planner.QueueOptions {
	if q.Entitlement != nil {
		base.Entitlement = new(float64(*q.Entitlement))
	}
	if q.Minimum != nil {
		base.Minimum = float64(*q.Minimum)
	}
	base.Policy = cmp.Or(q.Policy, base.Policy)
	base.JobOrder = cmp.Or(q.JobOrder, base.JobOrder)
	base.Exclude = *cmp.Or(q.Exclude, &base.Exclude)
	return base
}

// WindowsAt names the windows in force at a moment.
func (c *Config) WindowsAt(at time.Time) []string {
	var names []string
	for _, span := range c.Spans(at, at) {
		names = append(names, span.Window.Name)
	}
	return names
}

// NextCycle returns when the cycle after one at last is due. Under cron, a window's start and end are due
// too, so that no window can pass between two cycles.
func (c *Config) NextCycle(last time.Time) time.Time {
	if c.Cron.Schedule == nil {
		return last.Add(c.Interval)
	}
	next := c.Cron.Schedule.Next(last.In(c.zone()))
	for _, span := range c.Spans(last, next) {
		for _, edge := range []time.Time{span.Start, span.End} {
			if edge.After(last) && edge.Before(next) && !span.Window.Freeze {
				next = edge
			}
		}
	}
	return next
}

// ParseTime reads an RFC 3339 time, or a moment in the file's time zone. A time of day is the next one after now.
func (c *Config) ParseTime(text string, now time.Time) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	m, err := parseMoment(text)
	if err != nil {
		return time.Time{}, err
	}
	if m.dated() {
		return instant(m.date.Add(m.clock), c.zone()), nil
	}
	for date := now.UTC().Truncate(day).Add(-day); ; date = date.Add(day) {
		if t := instant(date.Add(m.clock), c.zone()); !t.Before(now) {
			return t, nil
		}
	}
}

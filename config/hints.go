package config

import (
	"cmp"
	"slices"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/planner"
	"fairlead/internal/strict"
)

const minHintsTTL = 5 * time.Second

// getHintsTTL returns how long hints that are sent at a moment must last: until after the next cycle that may write.
func (c *Config) getHintsTTL(at time.Time, daemon bool) time.Duration {
	if !daemon {
		return cmp.Or(c.ApplyHintsTTL, planner.DefaultHintsTTL)
	}
	margin := max(planner.HintsTTLIntervals*c.Interval, minHintsTTL)
	renewal := at
	if c.Cron.Schedule != nil {
		renewal = c.NextCycle(at)
	}
	// Hints cannot be renewed in a freeze, and their expiry would change the scheduling that the freeze protects.
	for renewal.Sub(at).Milliseconds() < hints.MaxTTLMillis {
		spans := c.Spans(renewal, renewal.Add(freezeNotice*c.Interval))
		i := slices.IndexFunc(spans, func(span Span) bool { return span.Window.Freeze })
		if i < 0 {
			break
		}
		if renewal = spans[i].End; c.Cron.Schedule != nil {
			renewal = c.NextCycle(renewal)
		}
	}
	return min(renewal.Sub(at), hints.MaxTTLMillis*time.Millisecond) + margin
}

func checkJobOrder(d *strict.Decoder, key string, order planner.JobOrder) {
	d.Check(order == "" || order == planner.SchedulerOrder || order == planner.ShortestFirst, key,
		"is %q; use %s or %s", order, planner.SchedulerOrder, planner.ShortestFirst)
}

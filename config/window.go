package config

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"fairlead/policy"
)

// Window changes the configuration for a span of wall-clock time, either daily or once.
type Window struct {
	Name string `yaml:"name"`
	// Days are those on which a daily window starts. None means every day.
	Days     []Days `yaml:"days"`
	From     Moment `yaml:"from"`
	To       Moment `yaml:"to"`
	Timezone Zone   `yaml:"timezone"`

	Policy policy.Name      `yaml:"policy"`
	Queues map[string]Queue `yaml:"queues"`
	Freeze bool             `yaml:"freeze"`
}

// Span is one occurrence of a window. It includes Start and excludes End.
type Span struct {
	Window *Window
	Start  time.Time
	End    time.Time
}

// Spans returns every occurrence that is in force at some moment from from to to, in the file's order.
func (c *Config) Spans(from, to time.Time) []Span {
	var spans []Span
	for i := range c.Windows {
		w := &c.Windows[i]
		zone := cmp.Or(w.Timezone.Location, c.zone())
		for start, end := range w.readings(from, to) {
			span := Span{Window: w, Start: instant(start, zone), End: instant(end, zone)}
			// Clocks that go forward can swallow a short window. It then keeps its length instead.
			if !span.End.After(span.Start) {
				span.End = span.Start.Add(end.Sub(start))
			}
			if span.End.After(from) && !span.Start.After(to) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// IsFrozen reports whether a freeze window is in force at a moment.
func (c *Config) IsFrozen(at time.Time) bool {
	return slices.ContainsFunc(c.Spans(at, at), func(span Span) bool { return span.Window.Freeze })
}

// ListSteeringWindows names the windows in force at a moment, other than freezes.
func (c *Config) ListSteeringWindows(at time.Time) []string {
	var names []string
	for _, span := range c.Spans(at, at) {
		if !span.Window.Freeze {
			names = append(names, span.Window.Name)
		}
	}
	return names
}

func (c *Config) zone() *time.Location { return cmp.Or(c.Timezone.Location, time.Local) }

// readings yields the wall-clock start and end, held as UTC, of each occurrence near a period.
func (w *Window) readings(from, to time.Time) iter.Seq2[time.Time, time.Time] {
	return func(yield func(start, end time.Time) bool) {
		if w.From.dated() {
			yield(w.dates())
			return
		}
		end := w.To.clock
		if end <= w.From.clock {
			end += day
		}
		// The margins cover a window's length and any zone's offset.
		for date := from.UTC().Truncate(day).Add(-3 * day); date.Before(to.Add(day)); date = date.Add(day) {
			startsToday := len(w.Days) == 0 || slices.ContainsFunc(w.Days, func(d Days) bool { return d[date.Weekday()] })
			if startsToday && !yield(date.Add(w.From.clock), date.Add(end)) {
				return
			}
		}
	}
}

// dates takes a last date without a time to include that day.
func (w *Window) dates() (start, end time.Time) {
	start, end = w.From.date.Add(w.From.clock), w.To.date.Add(w.To.clock)
	if w.To.wholeDay {
		end = end.Add(day)
	}
	return start, end
}

// instant returns the first time that a zone's clocks show a reading. For a reading that they skip, it is
// when they would have shown it. time.Date leaves both cases unspecified.
func instant(reading time.Time, zone *time.Location) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(reading.Add(-day)), offset(reading.Add(day))
	if offset(reading.Add(-before)) != before && offset(reading.Add(-after)) == after {
		return reading.Add(-after).In(zone)
	}
	return reading.Add(-before).In(zone)
}

package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a static binary in a bare image still knows every zone

	"go.yaml.in/yaml/v3"
)

// Fraction is a number from 0 to 1, written as 70% or 0.7.
type Fraction float64

// UnmarshalYAML refuses a bare 70, which could be a percentage or a weight.
func (f *Fraction) UnmarshalYAML(node *yaml.Node) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(node.Value), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		value /= 100
	}
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		return fmt.Errorf("%q is not a share; write it as 70%% or 0.7", node.Value)
	}
	*f = Fraction(value)
	return nil
}

func (f Fraction) String() string { return fmt.Sprintf("%.6g%%", 100*float64(f)) }

// Zone is a time zone by its IANA name. Its Location is nil when none was given.
type Zone struct{ Location *time.Location }

// UnmarshalYAML loads the zone.
func (z *Zone) UnmarshalYAML(node *yaml.Node) error {
	location, err := time.LoadLocation(node.Value)
	if err != nil {
		return fmt.Errorf("%q is not a time zone such as Europe/Berlin, UTC or Local", node.Value)
	}
	z.Location = location
	return nil
}

// Days is a set of weekdays, written as mon, mon-fri or "sat, sun".
type Days [7]bool

// UnmarshalYAML accepts ranges that wrap, such as fri-mon.
func (d *Days) UnmarshalYAML(node *yaml.Node) error {
	for part := range strings.SplitSeq(node.Value, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, last := weekday(from), weekday(to)
		if first < 0 || last < 0 {
			return fmt.Errorf("%q is not a day such as mon, or a range such as mon-fri", part)
		}
		for i := range (last-first+7)%7 + 1 {
			d[(first+i)%7] = true
		}
	}
	return nil
}

func weekday(name string) int {
	name = strings.ToLower(strings.TrimSpace(name))
	for day := range 7 {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String()), name) {
			return day
		}
	}
	return -1
}

// Moment is a reading of a wall clock: a time on any day, or on one date.
type Moment struct {
	// date is midnight UTC, or zero for any day.
	date  time.Time
	clock time.Duration
	// wholeDay marks a date given without a time.
	wholeDay bool
}

const day = 24 * time.Hour

// UnmarshalYAML parses the moment.
func (m *Moment) UnmarshalYAML(node *yaml.Node) (err error) {
	*m, err = parseMoment(node.Value)
	return err
}

func parseMoment(text string) (Moment, error) {
	if text == "24:00" {
		return Moment{clock: day}, nil
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return Moment{date: t, wholeDay: true}, nil
	}
	for _, layout := range []string{"15:04", time.TimeOnly, "2006-01-02 15:04", time.DateTime} {
		t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
		if err != nil {
			continue
		}
		midnight := t.Truncate(day)
		if t.Year() == 0 {
			return Moment{clock: t.Sub(midnight)}, nil
		}
		return Moment{date: midnight, clock: t.Sub(midnight)}, nil
	}
	return Moment{}, fmt.Errorf("%q is not a time such as 22:00, 2027-12-24 or 2027-12-24 18:00", text)
}

func (m Moment) dated() bool { return !m.date.IsZero() }

package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"go.yaml.in/yaml/v3"
)

const (
	// starBit is the library's flag on a day field that makes a date match both day fields instead of either.
	starBit  = 1 << 63
	allHours = 1<<24 - 1
	// maxClockShift is more than any change for daylight saving.
	maxClockShift = 3 * time.Hour
)

// rangeToSunday matches an element of the weekday field that ends on Sunday, written as 7 or by name.
var rangeToSunday = regexp.MustCompile(`(?i)^(?:(\w+)-(?:0?7|sun)|0?7(?:-0?7)?)(?:/(\d+))?$`)

// Cron is a five-field expression in crontab's dialect. Its Schedule is nil when none was given.
type Cron struct{ Schedule cron.Schedule }

// UnmarshalYAML parses the expression.
func (c *Cron) UnmarshalYAML(node *yaml.Node) error {
	// The parser panics on some zone prefixes, and one place for the zone is enough.
	if strings.Contains(node.Value, "TZ=") {
		return fmt.Errorf("%q names a time zone; give that as timezone instead", node.Value)
	}
	schedule, err := parseCron(node.Value)
	if err != nil {
		return fmt.Errorf("%q is not a cron expression such as \"*/10 * * * *\": %w", node.Value, err)
	}
	// The library looks five years ahead, so any year will do.
	if schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		return fmt.Errorf("%q names a date that never comes", node.Value)
	}
	c.Schedule = schedule
	return nil
}

func parseCron(expression string) (cron.Schedule, error) {
	const dayOfMonth, dayOfWeek, fieldCount = 2, 4, 5
	fields := strings.Fields(expression)
	if len(fields) == fieldCount {
		elements := strings.Split(fields[dayOfWeek], ",")
		for i, element := range elements {
			elements[i] = renumberSunday(element)
		}
		fields[dayOfWeek] = strings.Join(elements, ",")
	}
	schedule, err := cron.ParseStandard(strings.Join(fields, " "))
	spec, hasFields := schedule.(*cron.SpecSchedule)
	if !hasFields {
		return schedule, err
	}
	if len(fields) == fieldCount {
		// crontab goes by a field's first character. The library does not count */2 as a star.
		for index, bits := range map[int]*uint64{dayOfMonth: &spec.Dom, dayOfWeek: &spec.Dow} {
			if *bits &^= starBit; strings.ContainsAny(fields[index][:1], "*?") {
				*bits |= starBit
			}
		}
	}
	return wallClockSchedule{spec}, nil
}

// renumberSunday rewrites an element such as 5-7 for the library, whose weekdays end at 6.
func renumberSunday(element string) string {
	match := rangeToSunday.FindStringSubmatch(element)
	if match == nil {
		return element
	}
	first, err := strconv.Atoi(match[1])
	if err != nil {
		first = weekday(match[1])
	}
	step, err := strconv.Atoi(match[2])
	if err != nil {
		step = 1
	}
	switch {
	case step == 0 || first == 0 && strings.Contains(strings.ToLower(element), "-sun"):
		return element
	case match[1] == "" || first == 7:
		return "0"
	case first < 0 || first > 7:
		return element
	}
	var days []string
	for number := first; number <= 7; number += min(step, 8) {
		days = append(days, strconv.Itoa(number%7))
	}
	return strings.Join(days, ",")
}

// wallClockSchedule runs once for each wall-clock time that matches, by the rule of instant. A schedule for every
// hour also runs in an hour that is repeated.
type wallClockSchedule struct{ spec *cron.SpecSchedule }

// Next returns the first run after last, in last's time zone, or zero if there is none in five years.
func (s wallClockSchedule) Next(last time.Time) (next time.Time) {
	zone, everyHour := last.Location(), s.spec.Hour&allHours == allHours
	consider := func(run time.Time) {
		if run.After(last) && (next.IsZero() || run.Before(next)) {
			next = run
		}
	}
	// Near a change of the clocks, wall-clock times are not in the order of their instants.
	for reading := s.spec.Next(toWallClock(last).Add(-maxClockShift)); !reading.IsZero(); reading = s.spec.Next(reading) {
		if !next.IsZero() && reading.Sub(toWallClock(next)) > maxClockShift {
			break
		}
		run := instant(reading, zone)
		consider(run)
		later := run.Add(maxClockShift)
		if repeat := later.Add(reading.Sub(toWallClock(later))); everyHour && toWallClock(repeat).Equal(reading) {
			consider(repeat)
		}
	}
	return next
}

// toWallClock returns what the clocks of t's zone show, held as UTC.
func toWallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

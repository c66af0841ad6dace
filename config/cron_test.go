package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestDailyCronRunsOnceOnEveryDay(t *testing.T) {
	// These change their clocks at 02:00 or 03:00, at midnight, by half an hour, and by two hours.
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll"} {
		for _, expression := range []string{"@daily", "30 0 * * *", "45 1 * * *", "0 2 * * *", "30 2 * * *", "0 3 * * *", "30 23 * * *"} {
			c := parse(t, fmt.Sprintf("timezone: %s\ncron: %q", zone, expression))
			run := at(t, c, "2026-12-31 23:59")
			for date := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() == 2027; date = date.Add(day) {
				if run = c.NextCycle(run); run.Format(time.DateOnly) != date.Format(time.DateOnly) {
					t.Errorf("%q in %s: expected a run on %s, got %v", expression, zone, date.Format(time.DateOnly), run)
					break
				}
			}
		}
	}
}

func TestCronRuns(t *testing.T) {
	const weekdays, clock = "Mon 2", "15:04 MST"
	for _, test := range []struct{ expression, after, layout, expected string }{
		{"30 2 * * *", "2027-03-28 01:59", clock, "03:30 CEST, 02:30 CEST"},
		{"30 2 * * *", "2027-03-28 03:10", clock, "03:30 CEST, 02:30 CEST"},
		{"15,45 2-3 * * *", "2027-03-28 01:59", clock, "03:15 CEST, 03:45 CEST, 02:15 CEST"},
		{"30 2 * * *", "2027-10-31T02:10:00+01:00", weekdays, "Mon 1"},
		{"*/30 * * * *", "2027-03-28 01:00", clock, "01:30 CET, 03:00 CEST, 03:30 CEST, 04:00 CEST"},
		{"*/30 * * * *", "2027-10-31 01:59", clock, "02:00 CEST, 02:30 CEST, 02:00 CET, 02:30 CET, 03:00 CET"},
		{"@every 90m", "2027-10-31 01:00", clock, "02:30 CEST, 03:00 CET"},
		{"0 9 * * 7", "2027-03-01", weekdays, "Sun 7, Sun 14"},
		{"0 9 * * 5-7", "2027-03-01", weekdays, "Fri 5, Sat 6, Sun 7, Fri 12"},
		{"0 9 * * 2,sat-sun", "2027-03-01", weekdays, "Tue 2, Sat 6, Sun 7, Tue 9"},
		{"0 9 * * 1-7/3", "2027-03-01", weekdays, "Mon 1, Thu 4, Sun 7, Mon 8"},
		{"0 9 * * 4-7/2", "2027-03-01", weekdays, "Thu 4, Sat 6, Thu 11"},
		{"0 9 * * 0-7", "2027-03-06", weekdays, "Sat 6, Sun 7, Mon 8"},
		{"0 9 */2 * mon", "2027-03-01", weekdays, "Mon 1, Mon 15, Mon 29"},
		{"0 9 1-7 * */7", "2027-03-01", weekdays, "Sun 7, Sun 4"},
		{"0 9 3 * mon", "2027-03-01", weekdays, "Mon 1, Wed 3, Mon 8"},
	} {
		c := parse(t, fmt.Sprintf("timezone: Europe/Berlin\ncron: %q", test.expression))
		run := at(t, c, test.after)
		var runs []string
		for range strings.SplitSeq(test.expected, ",") {
			run = c.NextCycle(run)
			runs = append(runs, run.Format(test.layout))
		}
		if got := strings.Join(runs, ", "); got != test.expected {
			t.Errorf("%q after %s: got %s, expected %s", test.expression, test.after, got, test.expected)
		}
	}
}

func TestCronRefusesInvalidWeekdays(t *testing.T) {
	for _, field := range []string{"8", "8-7", "1-7/0", "day-7"} {
		if _, err := Parse("fairlead.yaml", []byte("cron: 0 9 * * "+field)); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v, expected an error that names it", field, err)
		}
	}
}

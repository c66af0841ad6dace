package config

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

const nights = `timezone: Europe/Berlin
queues:
  root.etl: {entitlement: 30%}
  root.bi: {entitlement: 50%}
windows:
  - name: night
    days: Mon-Friday
    from: 22:00
    to: 6:00
    queues: {root.etl: {entitlement: 70%}}
  - name: backfill
    from: 2027-03-03 23:00
    to: 2027-03-04
    policy: pf
    queues: {root.etl: {entitlement: 90%}}
  - {name: upkeep, days: [sat, sun], from: "02:00", to: "04:00", timezone: UTC, freeze: true}
`

func at(t *testing.T, c *Config, text string) time.Time {
	t.Helper()
	moment, err := c.ParseTime(text, time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	return moment
}

func TestTheWindowsInForceFollowFromTheClock(t *testing.T) {
	c := parse(t, nights)
	for _, test := range []struct {
		at, windows, policy string
		etl, bi             float64
		frozen, following   bool
	}{
		{"2027-03-01 05:00", "", "drfh", 0.3, 0.5, false, true}, // Monday: no window starts on Sunday
		{"2027-03-01 21:59:59", "", "drfh", 0.3, 0.5, false, true},
		{"22:00", "night", "drfh", 0.7, 0.3, false, true},
		{"05:59", "night", "drfh", 0.7, 0.3, false, true},
		{"2027-03-02T05:00:00Z", "", "drfh", 0.3, 0.5, false, true},
		{"2027-03-03 23:00", "night backfill", "pf", 0.9, 0.1, false, true},
		{"2027-03-04 21:00", "backfill", "pf", 0.9, 0.1, false, true},
		{"2027-03-05 00:00", "night", "drfh", 0.7, 0.3, false, true},
		{"2027-03-06 02:59:00", "night", "drfh", 0.7, 0.3, false, true},
		{"2027-03-06 02:59:20", "night", "drfh", 0.7, 0.3, false, false}, // the freeze is near
		{"2027-03-06 03:00", "night upkeep", "drfh", 0.7, 0.3, true, false},
		{"2027-03-06 05:00", "night", "drfh", 0.7, 0.3, false, true},
	} {
		moment := at(t, c, test.at)
		opts, windows := c.Options(moment, true), strings.Join(c.WindowsAt(moment), " ")
		etl, bi := *opts.Queues["root.etl"].Entitlement, *opts.Queues["root.bi"].Entitlement
		if windows != test.windows || string(opts.Policy) != test.policy || math.Abs(etl-test.etl)+math.Abs(bi-test.bi) > 1e-9 ||
			(opts.Freeze != "") != test.frozen || opts.Following != test.following {
			t.Errorf("%+v: got windows %q, etl %g, bi %g, %+v", test, windows, etl, bi, opts)
		}
	}
}

func TestDaylightSavingNeitherSkipsNorDoublesAWindow(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Kiritimati"} {
		for _, clocks := range [][2]string{{"02:00", "02:20"}, {"01:30", "01:50"}, {"02:40", "03:10"}, {"00:00", "00:30"}, {"22:00", "06:00"}} {
			c := parse(t, fmt.Sprintf("windows: [{name: w, timezone: %s, from: %q, to: %q, freeze: true}]", zone, clocks[0], clocks[1]))
			start := time.Date(2027, 1, 1, 12, 0, 0, 0, c.Windows[0].Timezone.Location)
			starts, inForce := 0, false
			for now := start; now.Before(start.AddDate(1, 0, 0)); now = now.Add(10 * time.Minute) {
				was := inForce
				if inForce = len(c.WindowsAt(now)) > 0; inForce && !was {
					starts++
				}
			}
			if starts != 365 {
				t.Errorf("%v in %s starts %d times in a year", clocks, zone, starts)
			}
		}
	}
}

func TestCronAlsoRunsAtTheEdgesOfWindows(t *testing.T) {
	c := parse(t, nights+"cron: 30 12 * * *\n")
	now := at(t, c, "2027-03-01 12:00")
	for _, want := range []string{"2027-03-01 12:30", "2027-03-01 22:00", "2027-03-02 06:00", "2027-03-02 12:30"} {
		if now = c.NextCycle(now); !now.Equal(at(t, c, want)) {
			t.Fatalf("got %s, want %s", now, want)
		}
	}
	if c.Options(now, true).Following {
		t.Error("a daemon on a cron schedule must not count as following demand")
	}
}

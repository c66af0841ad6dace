package config

import (
	"strings"
	"testing"
	"time"

	"fairlead/internal/must"
)

func TestHintsLastUntilAfterTheNextCycleThatMayWrite(t *testing.T) {
	const freezes = `windows: [{name: a, from: "12:00", to: "14:00", freeze: true}, {name: b, from: "14:00", to: "15:00", freeze: true}]`
	now := time.Date(2027, 3, 1, 11, 59, 30, 0, time.UTC)
	for yaml, expected := range map[string]time.Duration{
		"":                               time.Minute,
		"interval: 100ms":                5 * time.Second,
		"cron: '0 13 * * *'":             time.Hour + 90*time.Second,
		freezes:                          3*time.Hour + 90*time.Second,
		freezes + "\ninterval: 5s":       20 * time.Second,
		freezes + "\ncron: '0 13 * * *'": 35*day + time.Minute, // Every run falls in a freeze.
	} {
		c := must.Get(Parse("fairlead.yaml", []byte("timezone: UTC\n"+yaml)))
		if actual := c.Options(now, true).HintsTTL; actual != expected {
			t.Errorf("%q: got %s, expected %s", yaml, actual, expected)
		}
	}
}

func TestAnUnknownJobOrderIsRefused(t *testing.T) {
	for _, yaml := range []string{"job_order: sjf", "queues: {root.a: {job_order: sjf}}"} {
		if _, err := Parse("fairlead.yaml", []byte(yaml)); err == nil || !strings.Contains(err.Error(), "use scheduler or shortest") {
			t.Errorf("%q: %v", yaml, err)
		}
	}
}

package controller

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/must"
)

// The clock of a synctest bubble starts at 00:00 UTC.
func TestCronRunsForAWindowThatBeganWithoutIt(t *testing.T) {
	const (
		daily  = "cron: '0 6 * * *'\ntimezone: UTC\n"
		night  = `{name: night, from: "22:00", to: "00:50", queues: {root.a: {entitlement: 75%}}}`
		freeze = `{name: audit, from: "23:00", to: "00:30", freeze: true}`
		// morning is in force by the simulated cluster's clock only.
		morning = `{name: morning, from: "11:00", to: "13:00", queues: {root.a: {entitlement: 75%}}}`
	)
	for name, test := range map[string]struct {
		yaml, reloaded string
		inherits       bool
		expected       []string
	}{
		"before the start":          {yaml: "windows: [" + night + "]", expected: []string{"00:00", "00:50"}},
		"in a freeze":               {yaml: "windows: [" + night + "," + freeze + "]", expected: []string{"00:30", "00:50"}},
		"before a reload":           {reloaded: "windows: [" + night + "]", expected: []string{"00:20", "00:50"}},
		"and ended after a SIGKILL": {yaml: "windows: [" + morning + "]", inherits: true, expected: []string{"00:00"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			c := r.start(daily + test.yaml)
			if test.inherits {
				must.Get(c.Apply(t.Context(), must.Get(c.Plan(t.Context()))))
			}
			if test.reloaded != "" {
				time.AfterFunc(20*time.Minute, func() { c.SetConfig(parse(daily + test.reloaded)) })
			}
			var cycles []string
			r.onSave = func() {
				if now := time.Now().UTC().Format("15:04"); len(cycles) == 0 || cycles[len(cycles)-1] != now {
					cycles = append(cycles, now)
				}
			}
			ctx, stop := context.WithTimeout(t.Context(), time.Hour)
			defer stop()
			if err := c.Run(ctx); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.expected, cycles); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		})
	}
}

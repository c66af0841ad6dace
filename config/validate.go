package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/folder"
	"fairlead/internal/strict"
	"fairlead/policy"
	"fairlead/queues"
)

// rounding lets shares such as 33.34%, 33.33% and 33.33% add up to a whole.
const rounding = 1e-9

func (c *Config) validate(d *strict.Decoder) {
	d.Check(c.Version == version, "version", "this fairlead reads version %d", version)
	if err := c.Connection.Validate(); err != nil {
		for message := range strings.SplitSeq(err.Error(), "\n") {
			d.FaultAt(d.Line("connection"), "connection", message)
		}
	}
	checkPolicy(d, "policy", &c.Policy)
	checkJobOrder(d, "job_order", c.JobOrder)
	checkQueues(d, "queues", c.Queues)
	c.checkForecast(d)

	d.Check(c.Interval >= MinInterval, "interval", "must be at least %s", MinInterval)
	d.Check(!d.Given("cron") || !d.Given("interval"), "cron", "give cron or interval, not both")
	d.Check(c.Guards.MaxStep > 0, "guards.max_step", "must be above 0; a freeze window stops writes")
	d.Check(c.UsageHistory.Bound >= 1 && c.UsageHistory.Bound <= 100, "usage_history.bound", "must be from 1 to 100")
	d.Check(c.JournalMiB >= 1 && c.JournalMiB <= folder.MaxFileSize>>20, "journal_mib", "must be from 1 to %d", folder.MaxFileSize>>20)

	names := map[string]bool{}
	for i := range c.Windows {
		w, key := &c.Windows[i], fmt.Sprintf("windows[%d]", i)
		d.Check(w.Name == "" || !names[w.Name], key+".name", "another window is named %q", w.Name)
		names[w.Name] = true
		w.validate(d, key)
	}
}

func (w *Window) validate(d *strict.Decoder, key string) {
	need := func(ok bool, what string) {
		if !ok {
			d.FaultAt(d.Line(key), key, "needs "+what)
		}
	}
	need(w.Name != "", "a name")
	need(d.Given(key+".timezone") || d.Given("timezone"), "a timezone, here or at the top of the file")
	need(w.Freeze || w.Policy != "" || len(w.Queues) > 0, "something to do: queues, policy or freeze")
	from, to := key+".from", key+".to"
	need(d.Given(from) && d.Given(to), "from and to; 00:00 to 24:00 is a whole day")
	if d.Given(from) && d.Given(to) && !d.Faulty(from) && !d.Faulty(to) {
		start, end := w.dates()
		d.Check(w.From.dated() == w.To.dated(), to, "from and to must both have a date, or neither")
		d.Check(!w.From.dated() || end.After(start), to, "must be after from")
		d.Check(!start.Equal(end), to, "is the same as from; 00:00 to 24:00 is a whole day")
		d.Check(!w.From.dated() || len(w.Days) == 0, key+".days", "only a window without dates repeats")
	}
	if w.Policy != "" {
		checkPolicy(d, key+".policy", &w.Policy)
	}
	checkQueues(d, key+".queues", w.Queues)
}

// checkPolicy also gives the name its usual spelling.
func checkPolicy(d *strict.Decoder, key string, name *policy.Name) {
	parsed, err := policy.ParseName(string(*name))
	d.Check(err == nil, key, "%v", err)
	*name = parsed
}

func checkQueues(d *strict.Decoder, key string, byPath map[string]Queue) {
	totals := entitlementsByParent(byPath)
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		q, at := byPath[path], key+"."+path
		parts := strings.Split(path, ".")
		d.Check(parts[0] == "root" && !slices.Contains(parts, ""), at, "give the queue's full path, as in root.etl")
		checkJobOrder(d, at+".job_order", q.JobOrder)
		if q.Policy != "" {
			checkPolicy(d, at+".policy", &q.Policy)
			d.Check(q.Policy != policy.ADRF, at+".policy", "%v", policy.ErrNestedADRF)
			byPath[path] = q
		}
		if q.Entitlement != nil {
			total := totals[queues.ParentPath(path)]
			d.Check(path != "root", at+".entitlement", "root always has the whole cluster")
			d.Check(total <= 1+rounding, at+".entitlement", "the entitlements under %s add up to %.6g%%", queues.ParentPath(path), 100*total)
			d.Check(q.Exclude == nil || !*q.Exclude, at+".entitlement", "an excluded queue keeps the scheduler's own entitlement")
		}
	}
}

func entitlementsByParent(byPath map[string]Queue) map[string]float64 {
	totals := map[string]float64{}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if entitlement := byPath[path].Entitlement; entitlement != nil {
			totals[queues.ParentPath(path)] += float64(*entitlement)
		}
	}
	return totals
}

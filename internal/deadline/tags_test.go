package deadline

import (
	"strings"
	"testing"
	"time"

	"fairlead/queues"
)

func submission() time.Time { return time.Date(2027, 3, 1, 5, 0, 0, 0, time.UTC) }

func TestEverySpellingOfADeadline(t *testing.T) {
	want := submission().Add(90 * time.Minute)
	for _, text := range []string{
		"90m", "1h30m", "1.5h", " 90m", "2027-03-01t06:30:00z", "2027-03-01t06:30z", "2027-03-01 07:30+01:00", "2027-03-01t01:30:00.000-0500",
		"20270301t063000z", "1803882600", "1803882600000", "90m,fairlead.deadline=2h",
	} {
		if got, err := parseTags(strings.Split("fairlead.deadline="+text, ","), submission()); err != nil || !got.due.Equal(want) {
			t.Errorf("%q: %s, %v", text, got.due, err)
		}
	}
}

func TestABadTagIsNamed(t *testing.T) {
	for tag, want := range map[string]string{
		"deadline=45":                "not a duration",
		"deadline=-5m":               "not a duration",
		"deadline":                   "not a duration",
		"deadline=2027-03-01t06:30":  "with its zone",
		"deadline=99999h":            "more than a year",
		"deadline=0001-01-01t00:00z": "more than a year",
		"job=nightly":                "WORKFLOW/JOB",
		"job=a/b,fairlead.job=a/c":   "more than one",
		"dedline=5m":                 `"fairlead.dedline=5m" is neither`,
	} {
		if _, err := parseTags(strings.Split("fairlead."+tag, ","), submission()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", tag, err, want)
		}
	}
}

func FuzzTagsAndACLs(f *testing.F) {
	f.Add("deadline=45m,job=flow/load", "[user=ann group=g max_priority=2 default_priority=1]")
	f.Add("deadline=2027-03-01t06:30z", "[user=* max_priority=99999999999999999999][ ]")
	f.Fuzz(func(t *testing.T, tags, acl string) {
		r := waitingJob(t, queues.Settings{"root.b.acl_application_max_priority": acl})
		r.submit("y", strings.Split(tags, ",")...)
		r.cycle()
		if isMoved := r.app("x").Queue == "root.b"; r.app("y").Priority != 0 || isMoved && getHighestPriority(r.tree().Get("root.b"), "ann", nil) < 0 {
			t.Errorf("priority %d; moved: %v", r.app("y").Priority, isMoved)
		}
	})
}

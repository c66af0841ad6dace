package deadline

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"fairlead/yarnclient"
)

const (
	deadlineTag = yarnclient.TagPrefix + "deadline"
	jobTag      = yarnclient.TagPrefix + "job"
	// horizon bounds how far from its submission an application's deadline may lie, either way.
	horizon = 366 * 24 * time.Hour
)

// tags is what a submitter asked for. Either part may be missing.
type tags struct {
	due           time.Time
	workflow, job string
}

// parseTags reads lower-case tags. Of several deadlines the earliest counts, as when a launcher hands on its own.
func parseTags(list []string, submitted time.Time) (tags, error) {
	var t tags
	for _, tag := range list {
		name, value, _ := strings.Cut(tag, "=")
		switch value = strings.TrimSpace(value); strings.TrimSpace(name) {
		case deadlineTag:
			due, err := parseDeadline(value, submitted)
			if err != nil {
				return tags{}, err
			}
			if t.due.IsZero() || due.Before(t.due) {
				t.due = due
			}
		case jobTag:
			if t.job != "" {
				return tags{}, errors.New("it has more than one " + jobTag + " tag")
			}
			if t.workflow, t.job, _ = strings.Cut(value, "/"); t.workflow == "" || t.job == "" {
				return tags{}, fmt.Errorf("the tag %.100q is not of the form %s=WORKFLOW/JOB", tag, jobTag)
			}
		default:
			return tags{}, fmt.Errorf("the tag %.100q is neither %s nor %s", tag, deadlineTag, jobTag)
		}
	}
	return t, nil
}

func parseDeadline(text string, submitted time.Time) (time.Time, error) {
	due, ok := parseTime(text)
	if allowed, err := time.ParseDuration(text); err == nil && allowed > 0 {
		due, ok = submitted.Add(allowed), true
	}
	switch {
	case !ok:
		return time.Time{}, fmt.Errorf("the deadline %.100q is not a duration such as 45m, a time with its zone such as "+
			"2027-03-01T06:00Z, or a Unix time", text)
	case due.Sub(submitted).Abs() > horizon:
		return time.Time{}, fmt.Errorf("the deadline %.100q is more than a year from the submission", text)
	}
	return due.UTC(), nil
}

func parseTime(text string) (time.Time, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		if len(text) == len("1800000000000") {
			return time.UnixMilli(n), true
		}
		return time.Unix(n, 0), len(text) == len("1800000000")
	}
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, clock := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(clock+zone, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

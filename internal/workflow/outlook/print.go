package outlook

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/console"
)

// Headline is the outlook in a sentence.
func (o *Outlook) Headline() string {
	at := o.Start.Add(time.Duration(float64(o.Finish) * float64(time.Second))).Format("Mon 15:04 MST")
	text := fmt.Sprintf("Started now, %s finishes in %s (%s)", o.Workflow, o.Finish, at)
	switch {
	case o.Deadline == 0:
		return text + "."
	case o.Finish > o.Deadline:
		return fmt.Sprintf("%s, %s after its deadline.", text, o.Finish-o.Deadline)
	}
	return fmt.Sprintf("%s, %s before its deadline.", text, o.Deadline-o.Finish)
}

// Remarks says what is special about a job.
func (j Job) Remarks() string {
	var remarks []string
	say := func(applies bool, remark string) {
		if applies {
			remarks = append(remarks, remark)
		}
	}
	say(j.Critical, "critical")
	say(j.Reserved, "reserved")
	say(j.Deadline > 0, "due at "+j.Deadline.String())
	say(j.Start-j.Ready >= 1, fmt.Sprintf("waits %s for room", j.Start-j.Ready))
	say(j.Runs > 0, "learned from "+console.Count(j.Runs, "run"))
	return strings.Join(remarks, ", ")
}

// Room is the queue's capacity in words.
func (q Queue) Room() string { return amount.Describe(q.Capacity) }

// Print writes the outlook for a terminal.
func (o *Outlook) Print(p *console.Printer) {
	p.Styledf(console.Strong, "%s", o.Headline())
	if len(o.Missed) > 0 {
		p.Styledf(console.Bad, "Too late: %s", strings.Join(o.Missed, ", "))
	}
	p.Linef("Critical path: %s (%s at mean run times, with no waiting)", strings.Join(o.CriticalPath, " -> "), o.CriticalLength)
	if o.Ratio > 0 {
		p.Linef("Computation to communication along it: %.1f to 1", o.Ratio)
	}

	jobs := console.NewTable(">ORDER", "JOB", "QUEUE", ">START", ">FINISH", ">SLACK", "REMARKS")
	for i, job := range o.Jobs {
		style := console.Normal
		if job.Slack < 0 {
			style = console.Bad
		}
		jobs.StyledRow(style, strconv.Itoa(i+1), job.Name, job.Queue, job.Start.String(), job.Finish.String(), job.Slack.String(), job.Remarks())
	}
	p.Blank()
	p.Table(jobs)

	rooms := console.NewTable("QUEUE", "ROOM", ">CLEAR IN", ">FEEDBACK")
	for _, q := range o.Queues {
		rooms.Row(q.Name, q.Room(), q.Clear.String(), fmt.Sprintf("%+.0f%%", 100*q.Feedback))
	}
	p.Blank()
	p.Table(rooms)
	if len(o.Notes) > 0 {
		p.Headingf("Notes")
	}
	for _, note := range o.Notes {
		p.Linef("  %s", note)
	}
}

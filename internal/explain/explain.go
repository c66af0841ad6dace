package explain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"fairlead/internal/console"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Answer explains one queue or application. A queue has a part for each partition in which it is busy.
type Answer struct {
	Subject string    `json:"subject"`
	Time    time.Time `json:"time"`
	Parts   []Part    `json:"parts"`
}

// Part is the explanation within one partition.
type Part struct {
	Headline string  `json:"headline"`
	Binding  Binding `json:"binding"`
	// Resource is the one in which the queue's share is measured.
	Resource string   `json:"resource,omitempty"`
	Reasons  []string `json:"reasons"`
	Remedies []string `json:"remedies,omitempty"`
	// Queue has the figures of the queue, or of the application's queue.
	Queue  Row              `json:"queue"`
	Shapes []PreferredShape `json:"preferred_shapes,omitempty"`
}

// Binding says in a word what keeps the subject from having more.
type Binding string

// The bindings. docs/dashboard.md defines them.
const (
	Idle        Binding = "idle"
	Demand      Binding = "demand"
	FairShare   Binding = "fair-share"
	Ceiling     Binding = "maximum-capacity"
	UserLimit   Binding = "user-limit"
	MasterLimit Binding = "master-limit"
	NodeSize    Binding = "node-size"
	Locality    Binding = "locality"
	Scheduler   Binding = "scheduler"
	Guard       Binding = "guard"
	Children    Binding = "children"
	Unknown     Binding = "unknown"
)

// ErrNotFound is the error for a subject that the cluster does not have.
var ErrNotFound = errors.New("not found")

var applicationID = regexp.MustCompile(`(?i)^(?:application|job)(_\d+_\d+)$`)

// Explain takes a queue's path or last name, or the id of an application or MapReduce job.
func (c *Cluster) Explain(subject string) (*Answer, error) {
	subject = strings.TrimSpace(subject)
	if id := applicationID.FindStringSubmatch(subject); id != nil {
		subject = "application" + id[1]
	}
	if i := slices.IndexFunc(c.snap.Apps, func(app yarnclient.App) bool { return app.ID == subject }); i >= 0 {
		return &Answer{Subject: subject, Time: c.snap.Time, Parts: []Part{c.explainApp(&c.snap.Apps[i])}}, nil
	}
	if applicationID.MatchString(subject) {
		return nil, fmt.Errorf("%s was %w among the live applications; yarn application -status shows one that has ended", subject, ErrNotFound)
	}
	path, err := c.FindQueue(subject)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Subject: path, Time: c.snap.Time}
	for _, row := range c.Rows {
		if row.Name == path {
			answer.Parts = append(answer.Parts, c.explainQueue(row))
		}
	}
	if busy := slices.DeleteFunc(slices.Clone(answer.Parts), func(p Part) bool { return p.Binding == Idle }); len(busy) > 0 {
		answer.Parts = busy
	}
	return answer, nil
}

// FindQueue tries the exact path, then the end of a path, then that in any letter case.
func (c *Cluster) FindQueue(name string) (string, error) {
	for _, matches := range []func(path string) bool{
		func(path string) bool { return path == name || path == queues.RootPath+"."+name },
		func(path string) bool { return strings.HasSuffix(path, "."+name) },
		func(path string) bool { return strings.HasSuffix("."+strings.ToLower(path), "."+strings.ToLower(name)) },
	} {
		var found []string
		for _, row := range c.Rows {
			if row.Partition == yarnclient.DefaultPartition && matches(row.Name) {
				found = append(found, row.Name)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return "", fmt.Errorf("%q could be any of %d queues, such as %q and %q; give the full path", name, len(found), found[0], found[1])
		}
	}
	return "", fmt.Errorf("queue %q was %w; fairlead queues lists them", name, ErrNotFound)
}

func (p *Part) becausef(format string, args ...any) {
	p.Reasons = append(p.Reasons, fmt.Sprintf(format, args...))
}

func (p *Part) remedyf(format string, args ...any) {
	p.Remedies = append(p.Remedies, fmt.Sprintf(format, args...))
}

// Print writes the answer for a terminal.
func (a *Answer) Print(p *console.Printer) {
	list := func(title string, lines []string) {
		if len(lines) > 0 {
			p.Headingf("%s", title)
		}
		for _, line := range lines {
			p.Linef("  - %s", line)
		}
	}
	for i, part := range a.Parts {
		if i > 0 {
			p.Blank()
		}
		p.Styledf(console.Strong, "%s", part.Headline)
		list("Why", part.Reasons)
		list("What would change it", part.Remedies)
		var shapes []string
		for _, s := range part.Shapes {
			shapes = append(shapes, fmt.Sprintf("%.0f%% on nodes of %s", 100*s.Fraction, s.Shape))
		}
		list("Where the queue's containers fit best", shapes)
	}
}

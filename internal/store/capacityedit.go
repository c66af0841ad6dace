package store

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"fairlead/config/hadoop"
	"fairlead/queues"
)

var (
	notePattern      = regexp.MustCompile(`<!--fairlead:v1 (\S+) (\S+) (\S+)-->`)
	leadingComments  = regexp.MustCompile(`^(?:<!--(?:[^-]|-[^-])*-->)+`)
	trailingComments = regexp.MustCompile(`(?:<!--(?:[^-]|-[^-])*-->)+$`)
)

// siteSpelling is the spelling in the note of a property that fairlead added to override a value from yarn-site.xml.
const siteSpelling = "<yarn-site.xml>"

// note is a comment that keeps the operator's spelling of a value, where writing the value again would not
// reproduce it, as with a CDATA section. It also holds the place of a value that fairlead has removed.
type note struct {
	value, spelling string
	document        *hadoop.Document
	at              hadoop.Span
}

func (n note) text(key string) string {
	// A comment cannot hold two hyphens in a row.
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "-", "%2D") }
	return fmt.Sprintf("<!--fairlead:v1 %s %s %s-->", escape(key), escape(n.value), escape(n.spelling))
}

func unescape(text []byte) string {
	plain, _ := url.QueryUnescape(string(text)) // A damaged note matches no value, and is dropped on release.
	return plain
}

// splice replaces a span of a document's text.
type splice struct {
	at   hadoop.Span
	text string
}

// capacityEdit collects the splices that make some changes.
type capacityEdit struct {
	config *hadoop.Config
	// original is the operator's settings once the changes are made.
	original queues.Settings
	notes    map[string]note
	splices  map[*hadoop.Document][]splice
	styles   map[*hadoop.Document]style
}

func (c capacityFile) edit(path string, raw []byte, changes []queues.Change) ([]revision, error) {
	config, err := hadoop.Parse(path, raw)
	if err != nil {
		return nil, err
	}
	after := c.settingsOf(config).With(changes)
	e := capacityEdit{config: config, notes: findNotes(config), splices: map[*hadoop.Document][]splice{}, styles: map[*hadoop.Document]style{}}
	if e.original, err = queues.Original(queues.Capacity, after); err != nil {
		return nil, err
	}
	for _, change := range changes {
		e.apply(change)
	}
	for key := range e.notes {
		if e.original[key] == after[key] {
			e.dropNote(key)
		}
	}
	return e.revisions()
}

func findNotes(config *hadoop.Config) map[string]note {
	notes := map[string]note{}
	for _, d := range config.Documents {
		for _, at := range notePattern.FindAllSubmatchIndex(d.Text, -1) {
			part := func(i int) string { return unescape(d.Text[at[2*i]:at[2*i+1]]) }
			notes[part(1)] = note{part(2), part(3), d, hadoop.Span{Start: at[0], End: at[1]}}
		}
	}
	return notes
}

func (e *capacityEdit) put(d *hadoop.Document, start, end int, text string) {
	e.splices[d] = append(e.splices[d], splice{hadoop.Span{Start: start, End: end}, text})
}

func (e *capacityEdit) dropNote(key string) {
	if n, ok := e.notes[key]; ok {
		e.put(n.document, n.at.Start, n.at.End, "")
		delete(e.notes, key)
	}
}

func (e *capacityEdit) apply(c queues.Change) {
	p, defined := e.config.Property(queues.CapacityPrefix + c.Key())
	n, noted := e.notes[c.Key()]
	switch {
	case defined && n.spelling == siteSpelling && c.New == n.value:
		e.dropNote(c.Key())
		e.put(p.Document, endOfText(p.Document.Text[:p.Element.Start]), p.Element.End, "")
	case !defined && noted && n.spelling != siteSpelling:
		e.put(n.document, n.at.Start, n.at.Start, n.spell(c.New, false))
	case !defined:
		e.add(c)
	case c.New == "" && e.original[c.Key()] == "":
		e.dropNote(c.Key())
		e.put(p.Document, endOfText(p.Document.Text[:p.Element.Start]), p.Element.End, "")
	default:
		e.setValue(p, c)
	}
}

func (n note) spell(value string, inAttribute bool) string {
	if n.value == value {
		return n.spelling
	}
	return escapeXML(value, inAttribute)
}

// endOfText is where the white space at the end of some text begins.
func endOfText(text []byte) int { return len(bytes.TrimRight(text, whiteSpace)) }

// setValue leaves the comments on either side of a value where they are. An empty value is no value to Hadoop.
func (e *capacityEdit) setValue(p hadoop.Property, c queues.Change) {
	raw := p.Document.Text[p.ValueSpan.Start:p.ValueSpan.End]
	start := p.ValueSpan.Start + len(leadingComments.Find(raw))
	end := max(start, p.ValueSpan.End-len(trailingComments.Find(raw)))
	n, noted := e.notes[c.Key()]
	e.put(p.Document, start, end, n.spell(c.New, p.Attribute))

	old := note{value: c.Old, spelling: string(p.Document.Text[start:end])}
	isOperators := e.original[c.Key()] == c.Old
	if isOperators && old.spelling != escapeXML(c.Old, p.Attribute) || c.New == "" && !noted {
		if e.dropNote(c.Key()); p.Attribute {
			end = p.Element.End
		}
		e.put(p.Document, end, end, old.text(c.Key()))
	}
}

// add appends a property to the file that holds its queue's capacity, so that a value and its mark are
// always replaced together.
func (e *capacityEdit) add(c queues.Change) {
	d := e.config.Documents[0]
	if home, ok := e.config.Property(queues.CapacityPrefix + c.Queue + "." + queues.PropCapacity); ok && home.Element.End <= home.Document.RootEnd.Start {
		d = home.Document
	}
	if _, ok := e.styles[d]; !ok {
		e.styles[d] = styleOf(d.Text)
	}
	line, at := e.styles[d].line, endOfText(d.Text[:d.RootEnd.Start])
	e.put(d, at, at, line(1)+"<property>"+
		line(2)+"<name>"+escapeXML(queues.CapacityPrefix+c.Key(), false)+"</name>"+
		line(2)+"<value>"+escapeXML(c.New, false)+"</value>"+line(1)+"</property>")
	if c.Old != "" {
		e.put(d, at, at, note{value: c.Old, spelling: siteSpelling}.text(c.Key()))
	}
}

func (e *capacityEdit) revisions() ([]revision, error) {
	var revisions []revision
	for _, d := range e.config.Documents {
		splices := e.splices[d]
		if len(splices) == 0 {
			continue
		}
		slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.at.Start-b.at.Start, a.at.End-b.at.End) })
		var text bytes.Buffer
		done := 0
		for _, s := range splices {
			if s.at.Start < done {
				return nil, fmt.Errorf("%s nests its properties in a way that cannot be edited", d.Path)
			}
			text.Write(d.Text[done:s.at.Start])
			text.WriteString(s.text)
			done = s.at.End
		}
		text.Write(d.Text[done:])
		r, err := reviseDocument(d, text.Bytes())
		if err != nil {
			return nil, err
		}
		revisions = append(revisions, r)
	}
	return revisions, nil
}

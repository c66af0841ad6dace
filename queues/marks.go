package queues

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// PropMark is the property in which fairlead records what it changed on a queue.
const PropMark = "fairlead-mark"

const markVersion = "v1"

// IsMark reports whether a property is fairlead's bookkeeping, which the scheduler ignores.
func IsMark(property string) bool { return property == PropMark }

// mark is written as "v1;owner=NAME;PROPERTY=WAS:WROTE;...", with each part escaped as in a URL's query.
type mark struct {
	owner   string
	entries map[string]entry
}

// entry holds the operator's text and fairlead's. Either is empty for a property that is absent.
type entry struct{ was, wrote string }

func (m mark) String() string {
	if m.owner == "" && len(m.entries) == 0 {
		return ""
	}
	fields := []string{markVersion}
	if m.owner != "" {
		fields = append(fields, "owner="+url.QueryEscape(m.owner))
	}
	for _, property := range slices.Sorted(maps.Keys(m.entries)) {
		e := m.entries[property]
		fields = append(fields, url.QueryEscape(property)+"="+url.QueryEscape(e.was)+":"+url.QueryEscape(e.wrote))
	}
	return strings.Join(fields, ";")
}

func parseMark(text string) (mark, error) {
	// An editor may have wrapped the line; a mark has no white space of its own.
	fields := strings.Split(strings.Join(strings.Fields(text), ""), ";")
	if fields[0] != markVersion {
		return mark{}, fmt.Errorf("it has version %.20q and this fairlead reads %s; use the fairlead that wrote it", fields[0], markVersion)
	}
	m := mark{entries: map[string]entry{}}
	for _, field := range fields[1:] {
		name, value, _ := strings.Cut(field, "=")
		first, second, isEntry := strings.Cut(value, ":")
		property, errName := url.QueryUnescape(name)
		was, errWas := url.QueryUnescape(first)
		wrote, errWrote := url.QueryUnescape(second)
		switch {
		case cmp.Or(errName, errWas, errWrote) != nil || property == "" || IsMark(property) || !isEntry && name != "owner":
			return mark{}, fmt.Errorf("it is damaged at %.60q; repair it, or delete it to keep the queue's present values", field)
		case isEntry:
			m.entries[property] = entry{was, wrote}
		default:
			m.owner = was
		}
	}
	return m, nil
}

// readMarks returns every readable mark by queue, and an error if there is another.
func readMarks(s Settings) (map[string]mark, error) {
	marks := map[string]mark{}
	var firstBad string
	var err error
	for key, text := range s {
		queue, isMark := strings.CutSuffix(key, "."+PropMark)
		if !isMark {
			continue
		}
		if m, bad := parseMark(text); bad == nil {
			marks[queue] = m
		} else if err == nil || key < firstBad {
			firstBad, err = key, fmt.Errorf("cannot read the mark %s: %w", key, bad)
		}
	}
	return marks, err
}

// Owner names the fairlead that is steering, or is empty.
func Owner(live Settings) string {
	m, _ := parseMark(live[RootPath+"."+PropMark]) // Original reports a damaged mark.
	return m.owner
}

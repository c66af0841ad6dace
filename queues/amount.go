package queues

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fairlead/yarnclient"
)

// Mode is the way in which a capacity is written.
type Mode string

// The capacity modes. Every Fair Scheduler queue is in Weight mode.
const (
	Percent  Mode = "percent"  // 40
	Weight   Mode = "weight"   // 2w
	Absolute Mode = "absolute" // [memory=8192,vcores=4]
	Vector   Mode = "vector"   // [memory=50%,vcores=2w]
)

const maxWeight = 10000

// term is a capacity in one resource. Its unit is empty where the queue has none.
type term struct {
	value float64
	unit  Mode
}

// amount is a parsed capacity: one term for all resources, or a term for each.
type amount struct {
	all term
	by  map[string]term
}

func uniform(value float64, unit Mode) amount { return amount{all: term{value, unit}} }

func (a amount) of(resource string) term {
	if a.by != nil {
		return a.by[resource]
	}
	return a.all
}

// mode is empty for a capacity that is not set.
func (a amount) mode() Mode {
	if a.by == nil {
		return a.all.unit
	}
	for _, t := range a.by {
		if t.unit != Absolute {
			return Vector
		}
	}
	return Absolute
}

func (a amount) equal(b amount) bool { return a.all == b.all && maps.Equal(a.by, b.by) }

// String writes the amount as the Capacity Scheduler reads it.
func (a amount) String() string {
	if a.by == nil {
		return strings.TrimSuffix(a.all.String(), "%")
	}
	parts := []string{"memory=" + a.by[yarnclient.Memory].String()}
	if t, ok := a.by[yarnclient.VCores]; ok {
		parts = append(parts, "vcores="+t.String())
	}
	for _, name := range slices.Sorted(maps.Keys(a.by)) {
		if name != yarnclient.Memory && name != yarnclient.VCores {
			parts = append(parts, name+"="+a.by[name].String())
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func (t term) String() string {
	switch t.unit {
	case Percent:
		return formatNumber(t.value) + "%"
	case Weight:
		return formatNumber(t.value) + "w"
	default:
		return formatNumber(t.value)
	}
}

var (
	bracketPattern = regexp.MustCompile(`^\[[\w.,\-=% /]+\]\n?$`)
	termPattern    = regexp.MustCompile(`^(-?[0-9.]+)([A-Za-z%]*)$`)
)

// parseAmount reads a Capacity Scheduler capacity or maximum-capacity.
func parseAmount(text string) (amount, error) {
	if text == "" {
		return amount{}, nil
	}
	if strings.Contains(text, "[") {
		return parseBrackets(text)
	}
	number, isWeight := strings.CutSuffix(text, "w")
	value, err := parseFloat(number)
	switch {
	case err != nil || math.IsNaN(value):
		return amount{}, fmt.Errorf("%q is not a percentage (40), a weight (2w) or resources ([memory=8192,vcores=4])", text)
	case !isWeight:
		return uniform(value, Percent), nil
	case value == -1:
		return amount{}, nil
	case value < 0 || value > maxWeight:
		return amount{}, fmt.Errorf("the weight %q is outside 0 to %d", text, maxWeight)
	}
	return uniform(value, Weight), nil
}

func parseBrackets(text string) (amount, error) {
	inner := strings.ReplaceAll(text, " ", "")
	if !bracketPattern.MatchString(inner) {
		return amount{}, fmt.Errorf("%q is not a list of resources on one line, such as [memory=8192,vcores=4]", text)
	}
	a := amount{by: map[string]term{}}
	for pair := range strings.SplitSeq(strings.Trim(inner, "[]\n"), ",") {
		name, value, _ := strings.Cut(pair, "=")
		if value == "" {
			continue
		}
		t, err := parseTerm(value)
		if err != nil {
			return amount{}, fmt.Errorf("%s in %q: %w", name, text, err)
		}
		if name == "memory" {
			name = yarnclient.Memory
		}
		if t.unit != "" {
			a.by[name] = t
		}
	}
	if a.by[yarnclient.Memory].value == 0 {
		// Hadoop grants nothing at all to a queue that has no memory.
		return amount{by: map[string]term{yarnclient.Memory: {0, Absolute}}}, nil
	}
	return a, nil
}

// parseTerm returns the zero term for an unknown unit, which Hadoop skips.
func parseTerm(text string) (term, error) {
	match := termPattern.FindStringSubmatch(text)
	if match == nil {
		return term{}, fmt.Errorf("%q is not an amount", text)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if err != nil || value < 0 {
		return term{}, fmt.Errorf("%q is not an amount", text)
	}
	switch unit := match[2]; unit {
	case "%":
		return term{value, Percent}, nil
	case "w":
		return term{value, Weight}, nil
	case "":
		return term{value, Absolute}, nil
	default:
		if bytes := unitSize(unit); bytes > 0 {
			return term{math.Floor(value * bytes / (1 << 20)), Absolute}, nil
		}
		return term{}, nil
	}
}

// unitSize is the size of one of YARN's units, or 0 for anything else.
func unitSize(unit string) float64 {
	if i := slices.Index([]string{"Ki", "Mi", "Gi", "Ti", "Pi"}, unit); i >= 0 {
		return math.Pow(1024, float64(i+1))
	}
	if i := slices.Index([]string{"p", "n", "u", "m", "", "k", "M", "G", "T", "P"}, unit); i >= 0 {
		return math.Pow(1000, float64(i-4))
	}
	return 0
}

// SameValue reports whether two texts mean the same to a scheduler, as "70.0" and "70" do.
func SameValue(a, b string) bool {
	if a == b {
		return true
	}
	if a == "" || b == "" {
		return false
	}
	x, errX := parseAmount(trim(a))
	y, errY := parseAmount(trim(b))
	if cmp.Or(errX, errY) == nil {
		return x.equal(y)
	}
	return slices.Equal(slices.Sorted(slices.Values(splitList(a))), slices.Sorted(slices.Values(splitList(b))))
}

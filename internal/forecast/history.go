package forecast

import (
	"math"
	"slices"

	"fairlead/internal/regress"
)

// history is the mean demand of each past slot, oldest first, in a byte. The byte is the square root of the share,
// so that small queues keep their precision.
type history []byte

const (
	whole = 254
	// unseen marks a slot in which the daemon was not running.
	unseen = 255
)

func (h history) add(share float64) history {
	return append(h, byte(math.Round(whole*math.Sqrt(min(share, 1))))).trimmed()
}

func (h history) skip(slots int64) history {
	for range slots {
		h = append(h, unseen)
	}
	return h.trimmed()
}

func (h history) trimmed() history { return h[max(0, int64(len(h))-kept):] }

func (h history) idle() bool {
	return int64(len(h)) == kept && !slices.ContainsFunc(h, func(b byte) bool { return b != 0 && b != unseen })
}

func (h history) at(i int64) (share float64, seen bool) {
	if i < 0 || i >= int64(len(h)) || h[i] == unseen {
		return 0, false
	}
	root := float64(h[i]) / whole
	return root * root, true
}

// echoes is the demand at the time of day of slot i: a day before, a week before, and on average over that week.
// The average stands in for a day that was not seen.
func (h history) echoes(i int64) (yesterday, lastWeek, usual float64, ok bool) {
	days := 0.0
	for back := day; back <= week; back += day {
		if share, seen := h.at(i - back); seen {
			usual, days = usual+share, days+1
		}
	}
	if days == 0 {
		return 0, 0, 0, false
	}
	usual /= days
	orUsual := func(share float64, seen bool) float64 {
		if seen {
			return share
		}
		return usual
	}
	return orUsual(h.at(i - day)), orUsual(h.at(i - week)), usual, true
}

// features describes slot i by the demand just before it, and by the echoes of both.
func (h history) features(i int64, now float64) ([7]float64, bool) {
	a, b, c, nextKnown := h.echoes(i)
	d, e, f, nowKnown := h.echoes(i - 1)
	return [7]float64{now, a, b, c, d, e, f}, nextKnown && nowKnown
}

// examples has a record for each slot of the last week.
func (h history) examples() (data regress.Data) {
	for i := max(day, int64(len(h))-week); i < int64(len(h)); i++ {
		now, nowSeen := h.at(i - 1)
		next, nextSeen := h.at(i)
		if features, ok := h.features(i, now); ok && nowSeen && nextSeen {
			data = data.With(features[:], next)
		}
	}
	return data
}

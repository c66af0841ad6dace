package workflow

import (
	"cmp"
	"slices"
	"time"

	"fairlead/yarnclient"
)

// Timetable is the room that one queue has left over time, from now on.
type Timetable struct {
	// capacity does not count a resource of which it has none.
	capacity yarnclient.Resources
	// periods are in order of time. The last has nothing booked and lasts for ever.
	periods []period
}

type period struct {
	from           time.Duration
	vcores, memory int64
}

// Slot is a job's place in a queue.
type Slot struct {
	Queue         string
	Start, Finish time.Duration
	Size          yarnclient.Resources
}

// NewTimetable returns an empty timetable.
func NewTimetable(capacity yarnclient.Resources) *Timetable {
	return &Timetable{capacity: capacity, periods: []period{{}}}
}

// Fit returns as much of a size as the queue can hold, and the factor by which that slows the job.
func (t *Timetable) Fit(size yarnclient.Resources) (held yarnclient.Resources, stretch float64) {
	stretch = max(1, t.Fraction(size))
	return yarnclient.Resources{
		VCores:   min(int64(float64(size.VCores)/stretch), t.capacity.VCores),
		MemoryMB: min(int64(float64(size.MemoryMB)/stretch), t.capacity.MemoryMB),
	}, stretch
}

// Fraction is a size's dominant share of the queue.
func (t *Timetable) Fraction(size yarnclient.Resources) float64 {
	var fraction float64
	if t.capacity.VCores > 0 {
		fraction = float64(size.VCores) / float64(t.capacity.VCores)
	}
	if t.capacity.MemoryMB > 0 {
		fraction = max(fraction, float64(size.MemoryMB)/float64(t.capacity.MemoryMB))
	}
	return fraction
}

// Earliest returns the first gap that holds a job for its whole length, which may lie before other bookings.
func (t *Timetable) Earliest(size yarnclient.Resources, notBefore, length time.Duration) Slot {
	size, stretch := t.Fit(size)
	start, length := notBefore, scale(length, stretch)
	for i := t.periodAt(notBefore); i < len(t.periods)-1 && t.periods[i].from < start+length; i++ {
		if p := t.periods[i]; p.vcores+size.VCores > t.capacity.VCores || p.memory+size.MemoryMB > t.capacity.MemoryMB {
			start = t.periods[i+1].from
		}
	}
	return Slot{Start: start, Finish: start + length, Size: size}
}

// Book takes a slot's room.
func (t *Timetable) Book(slot Slot) { t.add(slot, 1) }

// Cancel gives back the room of a slot that was booked.
func (t *Timetable) Cancel(slot Slot) { t.add(slot, -1) }

func (t *Timetable) add(slot Slot, sign int64) {
	first := t.split(slot.Start)
	for i, end := first, t.split(slot.Finish); i < end; i++ {
		t.periods[i].vcores += sign * slot.Size.VCores
		t.periods[i].memory += sign * slot.Size.MemoryMB
	}
}

func (t *Timetable) periodAt(at time.Duration) int {
	i, exact := slices.BinarySearchFunc(t.periods, at, func(p period, at time.Duration) int { return cmp.Compare(p.from, at) })
	if exact {
		return i
	}
	return i - 1
}

// split returns the index of a period that begins at the given time.
func (t *Timetable) split(at time.Duration) int {
	i := t.periodAt(at)
	p := t.periods[i]
	if p.from == at {
		return i
	}
	p.from = at
	t.periods = slices.Insert(t.periods, i+1, p)
	return i + 1
}

// Timetables holds, by path, the queues that can take work.
type Timetables map[string]*Timetable

// Choose is equation 12: of a job's queues, the one where it finishes first. A tie goes to the one listed first.
// It returns false if none of them can take work.
func (ts Timetables) Choose(job *Job, notBefore time.Duration, length func(queue string) time.Duration) (best Slot, found bool) {
	for _, option := range job.Options {
		if t := ts[option.Queue]; t != nil {
			if slot := t.Earliest(job.Size, notBefore, length(option.Queue)); !found || slot.Finish < best.Finish {
				best, found = slot, true
				best.Queue = option.Queue
			}
		}
	}
	return best, found
}

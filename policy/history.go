package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	historyVersion = 1
	// forgotten is the usage below which a queue is dropped, so that deleted queues do not pile up.
	forgotten = 1e-9
)

// History is what each queue has used lately, with older use counting for less. It is a plain
// value that survives as JSON. The zero value remembers nothing.
type History struct {
	Version int       `json:"version"`
	At      time.Time `json:"at,omitzero"`
	// Watched is the usage of a queue that held the whole cluster whenever it was observed. It
	// nears one after a few half-lives.
	Watched float64 `json:"watched"`
	// Usage is each queue's dominant share, averaged over time with exponential decay.
	Usage map[string]float64 `json:"usage,omitempty"`
}

// Observe returns the history brought up to a time at which the queues held the given dominant
// shares. One observation stands for at most a tenth of a half-life: over a longer gap the past
// fades, but nothing is assumed about what went unseen. If the clock has stepped back, it only
// notes the new time.
func (h History) Observe(at time.Time, shares map[string]float64, halfLife time.Duration) History {
	kept, added := 1.0, 0.0
	if !h.At.IsZero() && at.After(h.At) && halfLife > 0 {
		halfLives := float64(at.Sub(h.At)) / float64(halfLife)
		kept, added = math.Exp2(-halfLives), -math.Expm1(-math.Ln2*min(halfLives, 0.1))
	}
	next := History{historyVersion, at, h.Watched*kept + added, make(map[string]float64, len(shares))}
	for name, usage := range h.Usage {
		if usage*kept >= forgotten || shares[name] > 0 {
			next.Usage[name] = usage * kept
		}
	}
	for name, share := range shares {
		if share > 0 && added > 0 {
			next.Usage[name] += min(share, 1) * added
		}
	}
	return next
}

// Factors returns what to multiply each queue's weight by, from 1/bound to bound. Entitlements are
// fractions of the cluster, by dotted name. A queue that has used its entitlement gets 1, one that
// has long been idle gets bound, and one that has long used twice as much gets 1/bound. Siblings
// that together used more than they are entitled to are measured against their part of that.
func (h History) Factors(entitlements map[string]float64, bound float64) map[string]float64 {
	parent := func(name string) string { return name[:strings.LastIndexByte(name, '.')+1] }
	entitled, used := map[string]float64{}, map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(entitlements)) {
		if entitlements[name] > 0 {
			entitled[parent(name)] += entitlements[name]
			used[parent(name)] += h.Usage[name]
		}
	}
	factors := make(map[string]float64, len(entitlements))
	for name, entitlement := range entitlements {
		factors[name] = 1
		if entitlement > 0 && bound > 1 && h.Watched > 0 {
			due := entitlement * max(h.Watched, used[parent(name)]/entitled[parent(name)])
			factors[name] = math.Pow(bound, h.Watched*max(1-h.Usage[name]/due, -1))
		}
	}
	return factors
}

// UnmarshalJSON refuses a history from a later version, or with figures that Observe cannot make.
func (h *History) UnmarshalJSON(data []byte) error {
	type plain History
	var read plain
	if err := json.Unmarshal(data, &read); err != nil {
		return fmt.Errorf("usage history: %w", err)
	}
	if read.Version > historyVersion {
		return fmt.Errorf("usage history has version %d, and this fairlead reads up to %d: upgrade it", read.Version, historyVersion)
	}
	for _, figure := range append(slices.Collect(maps.Values(read.Usage)), read.Watched) {
		if figure < 0 || figure > 1+1e-6 {
			return fmt.Errorf("usage history is damaged: %v is not a fraction", figure)
		}
	}
	*h = History(read)
	return nil
}

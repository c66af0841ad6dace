package hints

import (
	"fmt"
	"time"
)

// Forbidden is the client's state for a plug-in that refuses to show its Status. The plug-in never reports it.
const Forbidden State = "forbidden"

// IsUsable reports whether the scheduler would follow hints. A nil Status means that no plug-in is installed.
// A Forbidden plug-in counts as usable, so that a refused read never leads to weights.
func (s *Status) IsUsable() bool { return s != nil && s.DescribeFault() == "" }

// IsActive reports whether hints are in force.
func (s *Status) IsActive() bool { return s != nil && s.State == Active }

// MayHaveHints reports whether there may be hints to clear.
func (s *Status) MayHaveHints() bool { return s.GetOwner() != "" || s != nil && s.State == Forbidden }

// GetOwner returns the owner of the hints in force, or "" if there are none.
func (s *Status) GetOwner() string {
	if s == nil {
		return ""
	}
	return s.Owner
}

// GetRemainingTTL returns the time until the hints in force expire.
func (s *Status) GetRemainingTTL() time.Duration {
	return time.Duration(s.ExpiresInMillis) * time.Millisecond
}

// DescribeFault says why an installed plug-in cannot follow hints, or returns "".
func (s *Status) DescribeFault() string {
	switch {
	case s == nil || s.State == Forbidden:
		return ""
	case s.Version != Version:
		return fmt.Sprintf("the plug-in reads hints of version %d and this fairlead writes version %d; install this fairlead's jar", s.Version, Version)
	case s.State == Active || s.State == NoHints || s.State == Expired:
		return ""
	}
	return fmt.Sprintf("the plug-in is %s: %s", s.State, s.Cause)
}

// GetTTL returns the time for which the hints stay in force after their receipt.
func (h *Hints) GetTTL() time.Duration { return time.Duration(h.TTLMillis) * time.Millisecond }

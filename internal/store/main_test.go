package store

import (
	"flag"
	"testing"
)

// TestMain makes the property tests repeatable. -rapid.seed=0 and -rapid.checks explore further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	m.Run()
}

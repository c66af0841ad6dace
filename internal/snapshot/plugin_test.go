package snapshot

import (
	"net/http"
	"testing"
	"time"

	"fairlead/internal/hints"
)

func TestPluginIsAbsentOnlyOnEvidence(t *testing.T) {
	const configured = `{"properties":[{"key":"yarn.http.rmwebapp.external.classes","value":"fairlead.HintsResource"}]}`
	for _, test := range []struct {
		name                 string
		configured, answered bool
		status               int
		expected             string
	}{
		{"loaded", true, false, http.StatusOK, string(hints.NoHints)},
		{"not installed", false, false, http.StatusNotFound, "absent"},
		{"not installed, behind a gateway", false, false, http.StatusForbidden, "absent"},
		{"refused", true, false, http.StatusForbidden, string(hints.Forbidden)},
		{"unavailable", true, false, http.StatusServiceUnavailable, "error"},
		{"gateway timeout", false, false, http.StatusGatewayTimeout, "error"},
		{"404 after an answer", true, true, http.StatusNotFound, "error"},
	} {
		t.Run(test.name, func(t *testing.T) {
			rm := smallCluster()
			rm.replies["fairlead"] = []byte(`{"version":1,"state":"no-hints"}`)
			if test.configured {
				rm.replies["conf"] = []byte(configured)
			}
			observer := rm.observer(t, time.Now)
			if test.answered {
				observe(t, observer)
			}
			if test.status != http.StatusOK {
				rm.failures = map[string]int{"fairlead": test.status}
			}
			snap, err := observer.Observe(t.Context())
			actual := "error"
			if err == nil && snap.Plugin == nil {
				actual = "absent"
			} else if err == nil {
				actual = string(snap.Plugin.State)
			}
			if actual != test.expected {
				t.Errorf("got %s (%v), expected %s", actual, err, test.expected)
			}
		})
	}
}

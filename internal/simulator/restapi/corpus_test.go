package restapi_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRepliesHaveEveryFieldOfRealOnes(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is not set")
	}
	// fairlead asks for no timeouts, no simulated node has a label at first, and the scheduler's health comes only once.
	absent := regexp.MustCompile(`timeout|expiryTime|remainingTimeInSeconds|"type"|nodeLabels`)
	health := regexp.MustCompile(`(?s)"health":.*?"lastRunDetails":\[.*\]`)
	_, handler := busyCluster(t)
	for _, name := range []string{"apps", "nodes", "scheduler"} {
		captured, err := os.ReadFile(filepath.Join(corpus, "..", "hadoop", "replies", "capacity", "3.4.2", name+".json"))
		check(t, err)
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/ws/v1/cluster/"+name, nil))
		for _, field := range regexp.MustCompile(`"\w+":`).FindAllString(health.ReplaceAllString(string(captured), ""), -1) {
			if !strings.Contains(reply.Body.String(), field) && !absent.MatchString(field) {
				t.Errorf("%s lacks %s", name, field)
			}
		}
	}
}

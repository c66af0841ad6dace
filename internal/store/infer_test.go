package store

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fairlead/internal/must"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// TestInferredSettingsGiveTheReportedShares reads captured replies as if the scheduler's file were out of reach.
func TestInferredSettingsGiveTheReportedShares(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is unset")
	}
	files := must.Get(filepath.Glob(filepath.Join(corpus, "replies", "scheduler-*.json")))
	for _, file := range append(files, must.Get(filepath.Glob(filepath.Join(corpus, "../hadoop/replies/*/*/scheduler*.json")))...) {
		if name := filepath.Base(file); strings.Contains(name, "-conf") || strings.Contains(name, "overview") || strings.Contains(name, "fifo") {
			continue
		}
		t.Run(strings.TrimPrefix(file, filepath.Dir(corpus)), func(t *testing.T) { checkInferred(t, file) })
	}
}

func checkInferred(t *testing.T, file string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) }))
	defer server.Close()
	rm := must.Get(yarnclient.New(yarnclient.Options{Endpoints: []string{server.URL}}))
	live, reported := must.Get(rm.Scheduler(t.Context())), must.Get(rm.ReportedQueues(t.Context()))
	scheduler, settings := queues.Scheduler(live.Kind), inferCapacity(reported, nil)
	if scheduler == queues.Fair {
		settings = inferFair(reported)
	}
	sizes := map[string]yarnclient.Resources{}
	for _, usage := range live.Queues[0].Partitions {
		sizes[usage.Partition] = usage.Guaranteed
	}
	tree := must.Get(queues.NewTree(scheduler, settings, queues.Cluster{Live: live.Queues, Partitions: sizes}))
	if len(tree.All()) != len(live.Queues) {
		t.Fatalf("%d queues, and the reply has %d", len(tree.All()), len(live.Queues))
	}
	if scheduler == queues.Fair {
		return // Its steady shares still count dynamic queues that are gone.
	}
	for _, q := range live.Queues {
		for _, usage := range q.Partitions {
			size := float64(sizes[usage.Partition].MemoryMB)
			got := tree.Get(q.Path).GuaranteeOf(usage.Partition, yarnclient.Memory)
			if want := float64(usage.Guaranteed.MemoryMB) / size; size > 0 && math.Abs(got-want) > 0.005 {
				t.Errorf("%s has %.3f of %q, and the reply says %.3f", q.Path, got, usage.Partition, want)
			}
		}
	}
}

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/testbed"
)

// TestDaemonHints gives fairlead nothing but the addresses of an HA pair with the file store.
func TestDaemonHints(t *testing.T) {
	skipWithoutPluginSupport(t)
	cluster := startCluster(t, testbed.Options{Plugin: true, HA: true, Store: testbed.StoreFile})
	schedulerFile := filepath.Join(cluster.ConfDir, "capacity-scheduler.xml")
	original := string(sure(os.ReadFile(schedulerFile))(t))
	plugin := pluginResource{cluster.URL, testbed.DefaultUser}
	state := t.TempDir()
	start := func(t *testing.T, args ...string) *instance {
		return launch(t, slices.Concat(args[:1], []string{"--rm", strings.Join(cluster.URLs, ","), "--state", state}, args[1:])...)
	}
	startDaemon := func(t *testing.T, args ...string) *instance {
		daemon := start(t, append([]string{"run", "--interval", "200ms", "--listen", "0"}, args...)...)
		daemon.ready(true)
		return daemon
	}
	waitForState := func(t *testing.T, expected hints.State) {
		until(t, "the plug-in's state is "+string(expected), func() bool { return plugin.getStatus(t).State == expected })
	}

	t.Run("the first cycle sends hints, and a stop clears them", func(t *testing.T) {
		daemon := startDaemon(t, "--apply", "--interval", "1h")
		if status := plugin.getStatus(t); !status.IsActive() || !strings.HasSuffix(status.Owner, state) {
			t.Errorf("on a cluster with no nodes: %+v", status)
		}
		daemon.signal(syscall.SIGTERM)
		daemon.exits(0, "The hints are cleared")
		assertPluginState(t, plugin.getStatus(t), hints.NoHints, "")
	})
	load := startShortTasks(t, cluster)
	t.Run("a dry run sends none", func(t *testing.T) {
		waitForAllocations(t, load)
		startDaemon(t).cycles(3)
		start(t, "plan", "--detailed-exitcode").exits(2, "Hints for the plug-in")
		start(t, "doctor").exits(0, "the plug-in is loaded")
		assertPluginState(t, plugin.getStatus(t), hints.NoHints, "")
	})
	t.Run("hints expire after SIGKILL", func(t *testing.T) {
		daemon := startDaemon(t, "--apply")
		plugin.waitForDecisions(t)
		if daemon.cycles(2); !strings.Contains(daemon.get("/metrics").String(), "\nfairlead_plugin_decisions_total{") {
			t.Error("the plug-in's counters are not in /metrics")
		}
		start(t, "apply", "--yes", "--state", t.TempDir()).exits(1, "--take-over")
		daemon.kill()
		waitForState(t, hints.Expired)
		waitForAllocations(t, load)
	})
	t.Run("apply sends hints for the stated time, and release clears them", func(t *testing.T) {
		start(t, "apply", "--yes", "--hints-ttl", "2h").exits(0, "in force for 2h")
		if status := plugin.getStatus(t); status.GetRemainingTTL().Round(time.Hour) != 2*time.Hour {
			t.Errorf("got %+v", status)
		}
		start(t, "plan", "--detailed-exitcode").exits(0, "follows hints")
		start(t, "release", "--yes").exits(0, "The hints are cleared")
		assertPluginState(t, plugin.getStatus(t), hints.NoHints, "")
	})
	t.Run("hints are sent again after a failover", func(t *testing.T) {
		daemon := startDaemon(t, "--apply")
		plugin.url = cluster.URLs[1-slices.Index(cluster.URLs, cluster.URL)]
		noError(t, cluster.KillRM(t.Context()))
		until(t, "the daemon has sent hints twice", func() bool { return strings.Count(daemon.log(), "hints are in force") > 1 })
		waitForState(t, hints.Active)
		plugin.waitForDecisions(t)
		daemon.stop(syscall.SIGTERM)
	})
	if string(sure(os.ReadFile(schedulerFile))(t)) != original {
		t.Error("the scheduler's file was changed")
	}
	if journal, _ := os.ReadFile(filepath.Join(state, "journal.jsonl")); len(journal) > 0 {
		t.Errorf("hints were journalled: %s", journal)
	}
}

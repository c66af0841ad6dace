package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/connect"
	"fairlead/internal/doctor"
	"fairlead/internal/hints"
	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

func TestKerberosOverTLS(t *testing.T) {
	cluster := startCluster(t, testbed.Options{
		Kerberos: true, HDFS: true, Plugin: true,
		CapacityScheduler: testbed.Properties{testbed.CapacityPrefix + "root.acl_administer_queue": " "},
	})
	load, err := cluster.Load()
	noError(t, err)
	_, err = load.AddNodes(t.Context(), testbed.Nodes{Size: testbed.Size{VCores: 4, MemoryMB: 4096}})
	noError(t, err)
	_, err = load.StartApp(t.Context(), endless("default", testbed.Size{VCores: 1, MemoryMB: 1024}, 1))
	noError(t, err)

	realm := cluster.Kerberos
	as := func(t *testing.T, credentials connect.Kerberos) *connect.Cluster {
		t.Helper()
		credentials.Config = realm.Config
		clients, _ := connectTo(t, connect.Options{HadoopConf: cluster.ConfDir, Kerberos: credentials, TLS: connect.TLS{CA: realm.CA}})
		return clients
	}

	t.Run("keytab", func(t *testing.T) {
		writesEverywhere(t, as(t, connect.Kerberos{Keytab: realm.Keytab, Principal: realm.Principal}), "11")
	})
	t.Run("ticket cache", func(t *testing.T) {
		const lifetime = 15 * time.Second
		cache := filepath.Join(t.TempDir(), "cache")
		clients := as(t, connect.Kerberos{TicketCache: cache})
		if _, err := clients.RM.Info(t.Context()); err == nil || !strings.Contains(err.Error(), "run kinit") {
			t.Errorf("without a ticket: %v", err)
		}
		noError(t, realm.Kinit(t.Context(), cache, lifetime))
		expired := time.After(lifetime + time.Second)
		writesEverywhere(t, clients, "12")
		<-expired
		noError(t, realm.Kinit(t.Context(), cache, time.Hour))
		writesEverywhere(t, clients, "13")
	})
	t.Run("a user who is no administrator", func(t *testing.T) {
		rm := as(t, connect.Kerberos{Keytab: realm.Keytab, Principal: realm.Guest}).RM
		if err := rm.UpdateSchedulerConf(t.Context(), yarnclient.ConfUpdate{}); err == nil || !strings.Contains(err.Error(), "yarn.admin.acl") {
			t.Errorf("a write gave %v", err)
		}
		guestHints := &hints.Hints{Version: hints.Version, Owner: "guest", TTLMillis: 60_000, Parameters: hints.DefaultParameters()}
		if _, err := rm.PutHints(t.Context(), guestHints, true); err == nil || !strings.Contains(err.Error(), "yarn.admin.acl") {
			t.Errorf("sending hints gave %v", err)
		}
		if status, err := rm.GetPluginStatus(t.Context()); err != nil || status.State != hints.NoHints {
			t.Errorf("got %+v, %v; expected no hints", status, err)
		}
		apps, err := rm.Apps(t.Context(), []yarnclient.Queue{{Path: "root.default", Leaf: true}})
		if err != nil || len(apps) != 1 || !apps[0].Hidden {
			t.Errorf("got %+v, %v; want one hidden application", apps, err)
		}
	})
	t.Run("fairlead.yaml", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "fairlead.yaml")
		noError(t, os.WriteFile(file, fmt.Appendf(nil, "connection:\n  hadoop_conf: %s\n  tls: {ca: %s}\n  kerberos: {keytab: %s, config: %s}\n",
			cluster.ConfDir, realm.CA, realm.Keytab, realm.Config), 0o600))
		var report doctor.Report
		if runFairleadJSON(t, &report, "doctor", "--config", file); !report.CanSteer || report.Cluster.Apps != 1 {
			t.Errorf("got %+v", report)
		}

		getPluginState := func() hints.State {
			var status hints.Status
			noError(t, cluster.Get(t.Context(), "/fairlead", &status))
			return status.State
		}
		daemon := launch(t, "run", "--apply", "--config", file, "--interval", "1s")
		until(t, "the daemon has sent hints", func() bool { return getPluginState() == hints.Active })
		daemon.stop(syscall.SIGTERM)
		if state := getPluginState(); state != hints.NoHints {
			t.Errorf("the plug-in is %s after the daemon stopped", state)
		}
	})
}

// writesEverywhere writes a value to the scheduler's configuration and over an HDFS file, and reads both back.
func writesEverywhere(t *testing.T, clients *connect.Cluster, value string) {
	t.Helper()
	ctx, key := t.Context(), testbed.CapacityPrefix+"root.default.maximum-applications"
	noError(t, clients.RM.UpdateSchedulerConf(ctx, yarnclient.ConfUpdate{Global: map[string]string{key: value}}))
	if conf, err := clients.RM.SchedulerConf(ctx); err != nil || conf[key] != value {
		t.Errorf("the scheduler has %q, %v", conf[key], err)
	}

	hdfs, path, err := clients.HDFS("hdfs:///" + value + "/file")
	noError(t, err)
	noError(t, hdfs.MkdirAll("/"+value, 0o755))
	noError(t, connect.WriteHDFS(ctx, hdfs, path, []byte("old")))
	noError(t, hdfs.Chmod(path, 0o640))
	noError(t, connect.WriteHDFS(ctx, hdfs, path, []byte(value)))
	if text, err := hdfs.ReadFile(path); err != nil || string(text) != value {
		t.Errorf("HDFS has %q, %v", text, err)
	}
	if files, err := hdfs.ReadDir("/" + value); err != nil || len(files) != 1 || files[0].Mode().Perm() != 0o640 {
		t.Errorf("the folder holds %v, %v; want one file with its mode kept", files, err)
	}
}

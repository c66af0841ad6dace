package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-resty/resty/v2"
	"golang.org/x/sys/unix"

	"fairlead/internal/testbed"
)

const entitledQueues = "queues: {root.a: {entitlement: 75%}}\n"

func getAdminACL(t *testing.T) string {
	return testbed.DefaultUser + "," + sure(user.Current())(t).Username
}

func (s *scene) applyEntitlement() {
	s.t.Helper()
	s.fairlead("apply", "--yes").exits(0, "Applied")
}

func (s *scene) release(args ...string) *instance {
	return s.fairlead("release", append([]string{"--yes"}, args...)...)
}

func TestMutableStoreSafety(t *testing.T) {
	st := newStage(t, time.Second, testbed.Options{
		Queues:            []testbed.Queue{{Path: "a"}, {Path: "b"}, {Path: "old"}},
		YarnSite:          testbed.Properties{"yarn.admin.acl": getAdminACL(t)},
		CapacityScheduler: parseKeys("root.a.capacity=50; root.b.capacity=50; root.old.capacity=0"),
	})
	st.addNodes(t, testbed.Nodes{Count: 4, Size: gib(16, 16)})
	for _, part := range []struct {
		name   string
		script func(*scene)
	}{
		{"a write leaves the metrics alone", checkCapabilityMetric},
		{"a denial is reported as one", checkMutationDenial},
		{"a write that is not persisted fails", checkUnpersistedWrite},
		{"a staged edit of yarn-site.xml stays staged", checkStagedSiteEdit},
		{"an empty or damaged state file", checkBrokenStateFile},
		{"a queue is removed while settings are applied", checkRemovedQueue},
	} {
		st.play(t, part.name, func(s *scene) {
			s.configure(entitledQueues)
			s.start("a", testbed.Tasks{Size: gib(1, 1)})
			s.start("b", testbed.Tasks{Size: gib(1, 1)})
			s.checkProgress()
			part.script(s)
		})
	}
}

// checkCapabilityMetric relies on /scheduler-conf/validate adding every node to this metric again.
func checkCapabilityMetric(s *scene) {
	s.applyEntitlement()
	var reply struct{ Beans []struct{ CapabilityMB int } }
	sure(resty.New().R().SetContext(s.t.Context()).SetResult(&reply).Get(s.URL + "/jmx?qry=Hadoop:service=ResourceManager,name=ClusterMetrics"))(s.t)
	if len(reply.Beans) != 1 || reply.Beans[0].CapabilityMB != 64<<10 {
		s.t.Errorf("the metrics of a cluster of 64 GiB: %+v", reply)
	}
}

func checkMutationDenial(s *scene) {
	s.configure(entitledQueues + "connection: {user: mallory}")
	s.fairlead("apply", "--yes").exits(1, "its user is in yarn.admin.acl")
	s.checkReleased()
}

func checkUnpersistedWrite(s *scene) {
	s.proxy.inject(pathEnds("/scheduler-conf/version"), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, `{"versionID":"1"}`)
	})
	s.fairlead("apply", "--yes").exits(1, "has not persisted it")
	s.checkReleased()
}

func checkStagedSiteEdit(s *scene) {
	path := filepath.Join(s.ConfDir, "yarn-site.xml")
	original := sure(os.ReadFile(path))(s.t)
	const edit = "<property><name>yarn.resourcemanager.scheduler.monitor.enable</name><value>true</value></property></configuration>"
	s.check(os.WriteFile(path, []byte(strings.Replace(string(original), "</configuration>", edit, 1)), 0o600))
	defer func() { s.check(os.WriteFile(path, original, 0o600)) }()
	s.fairlead("apply", "--yes", "--hadoop-conf", s.ConfDir).exits(1, "has changed yarn.resourcemanager.scheduler.monitor.enable")
	if sure(s.observer.Observe(s.t.Context()))(s.t).Site.Preemption {
		s.t.Error("preemption is on")
	}
}

func checkBrokenStateFile(s *scene) {
	s.check(os.MkdirAll(s.state, 0o700))
	writeState := func(content string) {
		s.check(os.WriteFile(filepath.Join(s.state, "state.json"), []byte(content), 0o600))
	}
	for _, content := range []string{"", `{"version":1,"id":"x","mem`} {
		writeState("")
		s.applyEntitlement()
		writeState(content)
		s.fairlead("release", "--if-abandoned").exits(0, "")
		s.checkReleased()
	}
}

func checkRemovedQueue(s *scene) {
	s.applyEntitlement()
	s.edit(map[string]string{"root.old.state": "STOPPED"})
	s.check(s.Send(s.t.Context(), http.MethodPut, "/scheduler-conf", map[string]any{"remove-queue": []string{"root.old"}}, nil))
	s.release().exits(0, "")
	for key := range s.operators {
		if strings.Contains(key, ".root.old.") {
			delete(s.operators, key)
		}
	}
	s.operators[testbed.CapacityPrefix+"root.queues"] = "a,b"
}

// TestFileStoreSafety has its scheduler file in a configuration provider's directory, and one capacity in yarn-site.xml.
func TestFileStoreSafety(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "capacity-scheduler.xml")
	text := capacityKeys("root.queues=a,b; root.b.capacity=50", "root.a", "root.b").XML()
	noError(t, os.WriteFile(path, []byte(text), 0o600))
	noError(t, os.WriteFile(filepath.Join(directory, "resource-types.xml"), []byte("<configuration/>"), 0o600))
	st := newStage(t, time.Second, testbed.Options{Store: testbed.StoreFile, Plugin: true, YarnSite: testbed.Properties{
		"yarn.resourcemanager.configuration.provider-class":          "org.apache.hadoop.yarn.FileSystemBasedConfigurationProvider",
		"yarn.resourcemanager.configuration.file-system-based-store": "file://" + directory,
		testbed.CapacityPrefix + "root.a.capacity":                   "50",
	}})
	noError(t, os.WriteFile(filepath.Join(directory, "yarn-site.xml"), sure(os.ReadFile(filepath.Join(st.ConfDir, "yarn-site.xml")))(t), 0o600))
	noError(t, unix.Setxattr(path, "user.team", []byte("platform"), 0))
	st.addNodes(t, testbed.Nodes{Count: 4, Size: gib(16, 16)})
	s := st.newScene(t, "--hadoop-conf", st.ConfDir)
	s.configure(fmt.Sprintf("%sscheduler: {refresh_command: %s}", entitledQueues, sure(json.Marshal(st.RefreshCommand()))(t)))
	s.start("a", testbed.Tasks{Size: gib(1, 1)})
	s.start("b", testbed.Tasks{Size: gib(1, 1)})
	s.checkProgress()
	checkGuarantee := func(expected float64) {
		t.Helper()
		if tree, _ := s.tree(); tree.Get("root.a").Guarantee("") != expected {
			t.Errorf("root.a is guaranteed %v, not %v", tree.Get("root.a").Guarantee(""), expected)
		}
	}

	s.applyEntitlement()
	checkGuarantee(0.75)
	noError(t, os.Rename(path, path+".hidden"))
	for _, state := range []string{s.state, t.TempDir()} {
		s.release("--state", state).exits(1, "cannot read the scheduler's file")
	}
	noError(t, os.Rename(path+".hidden", path))

	s.release().exits(0, "")
	checkGuarantee(0.5)
	if got := string(sure(os.ReadFile(path))(t)); got != text {
		t.Errorf("after the release the file holds\n%s", got)
	}
	if size, err := unix.Getxattr(path, "user.team", nil); err != nil || size != len("platform") {
		t.Errorf("the extended attribute has size %d: %v", size, err)
	}

	// Hints need no access to the file, and neither does their release.
	noError(t, os.Rename(path, path+".hidden"))
	remote := st.newScene(t, "--rm", st.URL)
	remote.fairlead("apply", "--yes").exits(0, "")
	remote.release().exits(0, "The hints are cleared. No scheduler setting was left changed")
	d := remote.daemon()
	d.says("hints are in force")
	d.stop(syscall.SIGTERM)
	d.says("The hints are cleared")
}

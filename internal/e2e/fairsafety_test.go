package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/google/go-cmp/cmp"

	"fairlead/internal/connect"
	"fairlead/internal/store"
	"fairlead/internal/testbed"
	"fairlead/queues"
)

const cappedAllocations = `<allocations>
  <queue name="a"/>
  <queue name="users" type="parent"><maxChildResources>8192 mb, 8 vcores</maxChildResources></queue>
</allocations>
`

func TestFairStoreSafety(t *testing.T) {
	st := newStage(t, time.Second, testbed.Options{Scheduler: testbed.Fair, SchedulerFile: cappedAllocations, HDFS: true, AllocationsOnHDFS: true})
	st.addNodes(t, testbed.Nodes{Count: 4, Size: gib(16, 16)})
	s := st.newScene(t, "--hadoop-conf", st.ConfDir)
	s.configure(entitledQueues)
	s.start("root.users.ann", testbed.Tasks{Size: gib(1, 1)})
	s.start("root.a", testbed.Tasks{Size: gib(1, 1)})
	s.checkProgress()
	for _, part := range []struct {
		name   string
		script func(*scene)
	}{
		{"a rollback outlasts a lost NameNode connection", checkRollbackOnHDFS},
		{"reloads keep maxChildResources and the file's metadata", checkChildMaximum},
		{"a queue that a placement rule could match is not declared", checkPlacementRule},
		{"a release fails without a readable file", checkReleaseWithoutFile},
	} {
		t.Run(part.name, func(t *testing.T) {
			inner := *s
			inner.t = t
			part.script(&inner)
		})
	}
}

func (s *scene) openAllocationFile() (*hdfs.Client, string) {
	filesystem, path, err := s.clients.HDFS(s.SchedulerFile)
	s.check(err)
	return filesystem, path
}

// loadAllocations replaces the allocation file, and has the scheduler load it at once.
func (s *scene) loadAllocations(text string) {
	filesystem, path := s.openAllocationFile()
	s.check(connect.WriteHDFS(s.t.Context(), filesystem, path, []byte(text)))
	command := s.RefreshCommand()
	if output, err := exec.CommandContext(s.t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
}

func checkChildMaximum(s *scene) {
	filesystem, path := s.openAllocationFile()
	s.check(filesystem.SetXAttr(path, "user.team", "platform"))
	s.check(filesystem.ModifyAclEntries(path, []hdfs.AclEntry{{Type: hdfs.AclUserEntry, Name: "auditor", Permissions: 6}}))
	getMetadata := func() []any {
		return []any{sure(filesystem.GetAclStatus(path))(s.t), sure(filesystem.ListXAttrs(path))(s.t), s.allocationFile()}
	}
	before := getMetadata()
	checkCap := func(when string) {
		for _, q := range sure(s.clients.RM.ReportedQueues(s.t.Context()))(s.t) {
			if q.Path == "root.users.ann" && q.Max.MemoryMB != 8192 {
				s.t.Errorf("%s, the maximum of %s is %d MB", when, q.Path, q.Max.MemoryMB)
			}
		}
	}
	s.applyEntitlement()
	checkCap("after apply")
	s.release().exits(0, "")
	checkCap("after release")
	if diff := cmp.Diff(before, getMetadata()); diff != "" {
		s.t.Error(diff)
	}
}

func checkPlacementRule(s *scene) {
	s.loadAllocations(`<allocations><queue name="a"/><queue name="users" type="parent"/><queuePlacementPolicy>
		<rule name="specified" create="false"/><rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
		</queuePlacementPolicy></allocations>`)
	for _, name := range []string{"bob", "eve"} {
		sure(s.load.StartApp(s.t.Context(), testbed.App{Queue: "default", User: name, Tasks: []testbed.Tasks{{Size: gib(1, 1)}}}))(s.t)
	}
	s.configure("queues: {root.a: {entitlement: 75%}, root.users.bob: {entitlement: 80%}}")
	in := s.fairlead("plan")
	if in.exitCode(); strings.Contains(in.log(), "root.users.bob.weight") || !strings.Contains(in.log(), "placement rule") {
		s.t.Errorf("the plan:\n%s", in.log())
	}
}

func checkReleaseWithoutFile(s *scene) {
	filesystem, path := s.openAllocationFile()
	s.check(connect.WriteHDFS(s.t.Context(), filesystem, path, []byte("<allocations><queue")))
	s.release().exits(1, path)
	s.check(filesystem.Remove(path))
	s.release().exits(1, "cannot read the scheduler's file")
}

// droppingClock skips the store's waits for a reload, and drops the NameNode connections during them.
type droppingClock struct {
	skipped time.Duration
	drop    func()
}

func (c *droppingClock) Now() time.Time { return time.Now().Add(c.skipped) }

func (c *droppingClock) After(d time.Duration) <-chan time.Time {
	if d == time.Second {
		c.drop()
	} else if c.skipped > 20*time.Second { // The client's back-off follows the real clock.
		return time.After(d)
	}
	c.skipped += d
	return time.After(0)
}

// checkRollbackOnHDFS writes a copy of the allocation file, which the scheduler never loads.
func checkRollbackOnHDFS(s *scene) {
	const text = `<allocations><queue name="a"/><queue name="users" type="parent"/></allocations>`
	filesystem, path := s.openAllocationFile()
	s.check(connect.WriteHDFS(s.t.Context(), filesystem, path+".copy", []byte(text)))
	address, drop := startTCPProxy(s.t, strings.TrimPrefix(s.HDFS, "hdfs://"))
	settings := store.New(s.clients, store.Options{File: fmt.Sprintf("hdfs://%s%s.copy", address, path), Clock: &droppingClock{drop: drop}})
	changes := sure(queues.Reconcile(queues.Fair, sure(settings.Read(s.t.Context()))(s.t), queues.Overlay{"root.a": {"weight": "3"}}, "me"))(s.t)
	err := settings.Write(s.t.Context(), changes)
	if got := string(sure(filesystem.ReadFile(path + ".copy"))(s.t)); got != text || !strings.Contains(fmt.Sprint(err), "as they were") {
		s.t.Errorf("%v; the file holds %s", err, got)
	}
}

// startTCPProxy returns its address, and a function that closes its open connections.
func startTCPProxy(t *testing.T, target string) (address string, drop func()) {
	listener := sure(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	var open sync.Map
	drop = func() {
		for connection := range open.Range {
			_ = connection.(net.Conn).Close() //nolint:forcetypeassert // The map holds nothing else.
		}
	}
	t.Cleanup(func() { _ = listener.Close(); drop() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			open.Store(client, nil)
			if server, err := new(net.Dialer).DialContext(context.WithoutCancel(t.Context()), "tcp", target); err == nil {
				open.Store(server, nil)
				go func() { _, _ = io.Copy(server, client) }()
				go func() { _, _ = io.Copy(client, server) }()
			}
		}
	}()
	return listener.Addr().String(), drop
}

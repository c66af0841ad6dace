package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-resty/resty/v2"

	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

const deadlineConfig = `connection: {user: tester}
queues: {root: {exclude: true}}
deadlines: {users: [tester, ann, mallory], workflows: flow.yaml}
`

const deadlineWorkflow = `name: flow
queues: [steered, spare]
jobs:
  load: {runtime: 10m}
  barred: {runtime: 10m, queues: [steered, closed]}
  capped: {runtime: 10m, queues: [steered, limited]}
  quick: {runtime: 1h, after: load}
`

// newDeadlineStage adds five queues that each hold eight tasks and cannot borrow.
func newDeadlineStage(t *testing.T, options testbed.Options) *stage {
	const root = testbed.CapacityPrefix + "root."
	options.YarnSite["yarn.admin.acl"] = getAdminACL(t)
	// Even an unmanaged AM counts against maximum-am-resource-percent.
	options.CapacityScheduler = parseKeys("maximum-am-resource-percent=1; root.disable_preemption=true; root.acl_submit_applications=nobody; " +
		"root.acl_administer_queue=" + testbed.DefaultUser)
	for _, name := range []string{"stock", "steered", "limited", "spare", "closed"} {
		options.Queues = append(options.Queues, testbed.Queue{Path: name})
		options.CapacityScheduler[root+name+".maximum-capacity"] = "20"
		options.CapacityScheduler[root+name+".acl_submit_applications"] = "*"
	}
	options.CapacityScheduler[root+"limited.max-parallel-apps"] = "1"
	// Only the ResourceManager can tell that ann is not in this group.
	options.CapacityScheduler[root+"closed.acl_submit_applications"] = "nobody auditors"
	st := newStage(t, 300*time.Millisecond, options)
	st.addNodes(t, testbed.Nodes{Count: 5, Size: gib(8, 8)})
	return st
}

func playDeadlines(t *testing.T, st *stage, name string, script func(*scene)) {
	st.play(t, name, func(s *scene) {
		s.configure(deadlineConfig)
		s.check(os.WriteFile(s.workflowFile(), []byte(deadlineWorkflow), 0o600))
		script(s)
		s.stopApps(0)
	})
}

// TestDeadlines has the plug-in, ACLs on, and the default maximum priority of 0.
func TestDeadlines(t *testing.T) {
	st := newDeadlineStage(t, testbed.Options{Plugin: true, YarnSite: testbed.Properties{"yarn.acl.enable": "true"}})
	playDeadlines(t, st, "fewer deadlines are missed than under FIFO", func(s *scene) { timed(s.t, func() error { return deadlinesAgainstFIFO(s) }) })
	playDeadlines(t, st, "untagged work is not starved, and the order ends with the daemon", checkUntaggedWorkRuns)
	playDeadlines(t, st, "waiting jobs move and run times are learned", jobsMoveAndAreLearned)
	playDeadlines(t, st, "only an administrator can release", func(s *scene) {
		s.configure("connection: {user: mallory}")
		s.release().exits(1, "administrator")
	})
}

// TestDeadlinesWithoutThePlugin has priorities, intra-queue preemption and the cache of /apps, and ACLs off.
func TestDeadlinesWithoutThePlugin(t *testing.T) {
	const preemption = "yarn.resourcemanager.monitor.capacity.preemption."
	st := newDeadlineStage(t, testbed.Options{YarnSite: testbed.Properties{
		"yarn.cluster.max-application-priority":                       "10",
		"yarn.apps.cache.enable":                                      "true",
		"yarn.apps.cache.expire":                                      "3s",
		"yarn.resourcemanager.scheduler.monitor.enable":               "true",
		preemption + "intra-queue-preemption.enabled":                 "true",
		preemption + "intra-queue-preemption.preemption-order-policy": "priority_first",
		preemption + "monitoring_interval":                            "200",
		preemption + "max_wait_before_kill":                           "200",
	}})
	playDeadlines(t, st, "no priority is raised", checkNoPriorityIsRaised)
	playDeadlines(t, st, "a priority from the first release is taken back", checkVersion1Priority)
	playDeadlines(t, st, "moves follow yarn.acl.enable and max-parallel-apps", checkMoveLimits)
}

func (s *scene) workflowFile() string { return filepath.Join(filepath.Dir(s.config), "flow.yaml") }

// tagged starts tasks of one second, for ever if there are none.
func (s *scene) tagged(queue, user string, tasks int, tags ...string) string {
	id := sure(s.load.StartApp(s.t.Context(), testbed.App{
		Queue: queue, User: user, Tags: tags, MinTask: time.Second, Tasks: []testbed.Tasks{{Size: gib(1, 1), Total: tasks}},
	}))(s.t)
	s.apps = append(s.apps, id)
	return id
}

type appReport struct {
	Queue, State              string
	Priority                  int
	StartedTime, FinishedTime int64
}

func (s *scene) appReport(id string) appReport {
	var reply struct{ App appReport }
	s.check(s.Get(s.t.Context(), "/apps/"+id, &reply))
	return reply.App
}

func (s *scene) awaitPriorities(ids []string, want ...int) {
	s.t.Helper()
	eventually(s.t, patience, func() error {
		var got []int
		for _, id := range ids {
			got = append(got, s.appReport(id).Priority)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("priorities %v, want %v", got, want)
		}
		return nil
	})
}

// awaitTasks waits until an application has finished a whole queue's worth more.
func (s *scene) awaitTasks(id string) {
	s.t.Helper()
	before := s.usage()[id]
	until(s.t, id+" is served", func() bool { return s.usage()[id].Finished >= before.Finished+before.Running+8 })
}

// deadlinesAgainstFIFO sends one seeded mix to two like queues at once. The tags in "stock" are bob's, and do not count.
func deadlinesAgainstFIFO(s *scene) error {
	type job struct {
		id      string
		allowed time.Duration
	}
	d, random, jobs := s.daemon(), rand.New(rand.NewPCG(1, 1)), map[string][]job{}
	d.cycles(1)
	start := time.Now()
	for i := range 18 {
		time.Sleep(time.Until(start.Add(time.Duration(i) * 1200 * time.Millisecond)))
		tasks, allowed, tags := 20+random.IntN(9), time.Duration(0), []string(nil)
		if i%3 != 0 {
			tasks, allowed = 4+random.IntN(5), time.Duration(3+random.IntN(6))*time.Second
			tags = []string{"FairLead.Deadline=" + allowed.String()}
		}
		for queue, user := range map[string]string{"stock": "bob", "steered": "ann"} {
			jobs[queue] = append(jobs[queue], job{s.tagged(queue, user, tasks, tags...), allowed})
		}
	}
	missed := map[string]int{}
	for queue, list := range jobs {
		var bestEffort time.Duration
		for _, j := range list {
			until(s.t, j.id+" finishes", func() bool { return s.appReport(j.id).FinishedTime > 0 })
			report := s.appReport(j.id)
			if took := time.Duration(report.FinishedTime-report.StartedTime) * time.Millisecond; j.allowed == 0 {
				bestEffort += took / 6
			} else if took > j.allowed {
				missed[queue]++
			}
		}
		s.t.Logf("%s: %d of 12 deadlines missed; best-effort jobs took %.1f s on average", queue, missed[queue], bestEffort.Seconds())
	}
	d.stop(syscall.SIGTERM)
	if missed["stock"] == 0 || 2*missed["steered"] > missed["stock"] {
		return fmt.Errorf("missed deadlines: %v", missed)
	}
	return nil
}

func checkUntaggedWorkRuns(s *scene) {
	batch := s.tagged("steered", "ann", 0)
	s.awaitTasks(batch)
	urgent := s.tagged("steered", "ann", 0, "fairlead.deadline=1h")
	d := s.daemon()
	until(s.t, "the tagged application holds most of the queue", func() bool { return s.usage()[urgent].Running >= 6 })
	s.awaitTasks(batch)
	d.kill()
	s.awaitWholeQueue(batch)
}

func (s *scene) awaitWholeQueue(id string) {
	s.t.Helper()
	until(s.t, id+" holds its whole queue", func() bool { return s.usage()[id].Running == 8 })
}

// awaitListed waits until plan, whose list of applications may be cached, has them all.
func (s *scene) awaitListed(ids ...string) {
	s.t.Helper()
	until(s.t, "plan lists the applications", func() bool {
		listed := fmt.Sprint(s.plan("plan").Deadlines)
		return !slices.ContainsFunc(ids, func(id string) bool { return !strings.Contains(listed, id) })
	})
}

func checkNoPriorityIsRaised(s *scene) {
	s.edit(map[string]string{"root.disable_preemption": "false"})
	defer s.edit(map[string]string{"root.disable_preemption": "true"})
	batch := s.tagged("steered", "ann", 0)
	s.awaitWholeQueue(batch)
	urgent := s.tagged("steered", "ann", 0, "fairlead.deadline=2h")
	s.tagged("limited", "ann", 0)
	held := s.submitWaiting("limited", "fairlead.deadline=2h")
	s.awaitListed(urgent, held)
	snap := sure(s.observer.Observe(s.t.Context()))(s.t)
	if !slices.ContainsFunc(snap.Queues, func(q yarnclient.Queue) bool { return q.IntraQueuePreemption }) {
		s.t.Error("no queue reports intra-queue preemption")
	}

	writeCount := s.proxy.writes.Load()
	s.fairlead("apply", "--yes").exits(0, "fairlead plugin-config")
	s.release().exits(0, "")
	if got := s.proxy.writes.Load() - writeCount; got != 0 {
		s.t.Errorf("%d writes", got)
	}
	s.awaitTasks(batch)
	if usage := s.usage(); usage[batch].Lost > 0 || usage[urgent].Finished > 0 {
		s.t.Errorf("untagged: %+v; tagged: %+v", usage[batch], usage[urgent])
	}
}

func checkVersion1Priority(s *scene) {
	batch, urgent := s.tagged("steered", "ann", 0), s.tagged("steered", "ann", 0, "fairlead.deadline=2h")
	s.awaitListed(urgent)
	s.check(s.Send(s.t.Context(), http.MethodPut, "/apps/"+urgent+"/priority", map[string]int{"priority": 1}, nil))
	s.awaitWholeQueue(urgent)
	until(s.t, "the priority is listed", func() bool { return s.plan("plan").Deadlines[0].Priority == 1 })
	state := fmt.Sprintf(`{"version":1,"id":"x","memory":{"deadlines":{"apps":{%q:{"original":0,"low":0,"high":1}}}}}`, urgent)
	s.check(os.MkdirAll(s.state, 0o700))
	s.check(os.WriteFile(filepath.Join(s.state, "state.json"), []byte(state), 0o600))
	s.release().exits(0, "")
	s.awaitPriorities([]string{batch, urgent}, 0, 0)
	s.awaitWholeQueue(batch)
}

func checkMoveLimits(s *scene) {
	s.tagged("steered", "ann", 0)
	barred, capped := s.submitWaiting("steered", "fairlead.job=flow/barred"), s.submitWaiting("steered", "fairlead.job=flow/capped")
	s.awaitListed(barred, capped)
	s.apply("--yes").exits(0, "max-parallel-apps")
	checkQueue := func(id, expected string) {
		s.t.Helper()
		if got := s.appReport(id).Queue; !strings.HasSuffix(got, expected) {
			s.t.Errorf("%s is in %s, not %s", id, got, expected)
		}
	}
	checkQueue(barred, "closed")
	checkQueue(capped, "steered")
	s.release().exits(0, "") // The cached list predates the move.
	checkQueue(barred, "steered")
}

// submitWaiting submits an application of ann's whose AM never registers.
func (s *scene) submitWaiting(queue, tag string) string {
	var fresh map[string]any
	s.check(s.Send(s.t.Context(), http.MethodPost, "/apps/new-application", nil, &fresh))
	id := fmt.Sprint(fresh["application-id"])
	reply := sure(resty.New().R().SetContext(s.t.Context()).SetQueryParam("user.name", "ann").SetBody(map[string]any{
		"application-id": id, "queue": queue, "priority": 0, "unmanaged-AM": true, "application-tags": map[string]any{"tag": []string{tag}},
		"am-container-spec": map[string]any{}, "resource": map[string]int{"memory": 1024, "vCores": 1},
	}).Post(s.URL + "/ws/v1/cluster/apps"))(s.t)
	if !reply.IsSuccess() {
		s.t.Fatal(reply.Status(), reply)
	}
	s.t.Cleanup(func() { s.check(s.KillJob(context.WithoutCancel(s.t.Context()), id)) })
	return id
}

func jobsMoveAndAreLearned(s *scene) {
	quick := s.tagged("spare", "ann", 1, "fairlead.job=flow/quick")
	s.tagged("steered", "ann", 0)
	load, barred := s.submitWaiting("steered", "fairlead.job=flow/load"), s.submitWaiting("steered", "fairlead.job=flow/barred")
	d := s.daemon()
	d.says("ann may not submit to root.closed")
	until(s.t, "the job moves", func() bool { return strings.HasSuffix(s.appReport(load).Queue, "spare") })
	d.stop(syscall.SIGTERM)
	for _, id := range []string{load, barred} {
		if got := s.appReport(id); !strings.HasSuffix(got.Queue, "steered") || got.Priority != 0 {
			s.t.Errorf("after the release: %+v", got)
		}
	}

	until(s.t, "the quick job finishes", func() bool { return s.appReport(quick).State == "FINISHED" })
	var forecast struct {
		Jobs []struct {
			Name, Queue string
			Runs        int
		}
	}
	runFairleadJSON(s.t, &forecast, "workflow", "plan", s.workflowFile(), "--rm", s.URL, "--config", s.config)
	if got := fmt.Sprint(forecast.Jobs); !strings.Contains(got, "{quick root.spare 1}") {
		s.t.Errorf("workflow plan: %s", got)
	}
}

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/journal"
	"fairlead/internal/planner"
	"fairlead/internal/testbed"
)

// scene is one test on a stage, with a state folder and a fairlead.yaml of its own.
type scene struct {
	*stage
	t             *testing.T
	state, config string
	// connection is the flags that point a command at the cluster.
	connection []string
	// operators is what a release must leave.
	operators testbed.Properties
	apps      []string
	// losesContainers is set by a scene that takes nodes away.
	losesContainers bool
}

func (st *stage) newScene(t *testing.T, connection ...string) *scene {
	dir := t.TempDir()
	s := &scene{stage: st, t: t, connection: connection, state: filepath.Join(dir, "state"), config: filepath.Join(dir, "fairlead.yaml")}
	s.configure("")
	return s
}

// tidy runs after the scene's processes are killed, and keeps one failure from spoiling the scenes after it.
func (s *scene) tidy() {
	s.proxy.heal()
	if s.t.Failed() {
		s.t.Logf("history:\n%s", s.salvage("history", "--state", s.state))
		s.t.Logf("plan:\n%s", s.salvage("plan", "--follow", "--state", s.state))
	}
	s.stopApps(0)
	if s.t.Failed() {
		s.salvage("release", "--yes", "--wait", "10s", "--state", s.state+"-tidy")
	}
}

func (s *scene) salvage(args ...string) []byte {
	ctx := context.WithoutCancel(s.t.Context())
	output, _ := testbed.Fairlead(ctx, os.Getenv(binaryVariable), filepath.Dir(s.config), append(args, "--rm", s.URL)...).CombinedOutput()
	return output
}

func (s *scene) check(err error) {
	s.t.Helper()
	noError(s.t, err)
}

func (s *scene) configure(yaml string) {
	s.check(os.WriteFile(s.config, []byte(yaml), 0o600))
}

// command gives a command the scene's flags. A later flag overrides them.
func (s *scene) command(name string, args ...string) []string {
	return slices.Concat([]string{name, "--state", s.state, "--config", s.config}, s.connection, args)
}

func (s *scene) fairlead(name string, args ...string) *instance {
	return launch(s.t, s.command(name, args...)...)
}

func (s *scene) apply(args ...string) *instance {
	s.t.Helper()
	return firstChange(s.t, func() *instance { return s.fairlead("apply", args...) })
}

// plan is the result of plan or apply.
func (s *scene) plan(name string, args ...string) (plan planner.Plan) {
	s.t.Helper()
	runFairleadJSON(s.t, &plan, s.command(name, args...)...)
	return plan
}

func (s *scene) daemon(args ...string) *instance {
	return s.fairlead("run", append([]string{"--apply", "--interval", s.interval.String(), "--listen", "127.0.0.1:0", "--log-level", "debug"}, args...)...)
}

// start runs an application, for ever if tasks has no total.
func (s *scene) start(queue string, tasks testbed.Tasks) string {
	app := testbed.App{Queue: queue, Tasks: []testbed.Tasks{tasks}, MinTask: s.task / 2, MaxTask: s.task * 3 / 2, Seed: int64(len(s.apps))}
	id := sure(s.load.StartApp(s.t.Context(), app))(s.t)
	s.apps = append(s.apps, id)
	return id
}

func (s *scene) backlog(queues ...string) {
	for _, queue := range queues {
		s.start(queue, testbed.Tasks{Size: taskSize()})
	}
}

// stopApps ends the scene's applications, but for the first few.
func (s *scene) stopApps(keep int) {
	for _, id := range s.apps[keep:] {
		_ = s.load.StopApp(context.WithoutCancel(s.t.Context()), id) // it may have ended
	}
	s.apps = s.apps[:keep]
}

// needsWeights is a policy that the stock scheduler misses while the equal queues a and b both have a backlog.
const needsWeights = "queues: {root.a: {minimum: 70%}}\n"

// startContention adds needsWeights to the configuration, and backlogs the queues. b starts first, so that a is
// below its target from the beginning.
func (s *scene) startContention() {
	s.configure(needsWeights + string(sure(os.ReadFile(s.config))(s.t)))
	s.backlog("b")
	until(s.t, "b runs", func() bool { return s.usage()[s.apps[len(s.apps)-1]].Running > 0 })
	s.backlog("a")
}

// contend starts the contention, and waits until a plan has weights.
func (s *scene) contend() {
	s.t.Helper()
	s.startContention()
	s.checkProgress()
	until(s.t, "plan proposes weights", func() bool { return len(s.plan("plan").Steps) > 0 })
}

// steered returns a daemon that steers the backlogged queues a and b with weights.
func (s *scene) steered(args ...string) *instance {
	s.t.Helper()
	s.startContention()
	d := s.daemon(args...)
	s.awaitGain(d)
	return d
}

// awaitGain waits for shares that are well beyond the stock scheduler's 0.71 of the target.
func (s *scene) awaitGain(d *instance) {
	s.t.Helper()
	until(s.t, "the queues reach their targets under weights", func() bool {
		return d.metric(`fairlead_attainment_ratio{kind="measured"}`) > 0.85 && d.metric("fairlead_plan_steps") == 0 && s.isSteered()
	})
}

func (s *scene) conf() testbed.Properties { return sure(s.SchedulerConf(s.t.Context()))(s.t) }

// isSteered reports whether root.a has a capacity of fairlead's.
func (s *scene) isSteered() bool {
	return strings.Contains(s.conf()[testbed.CapacityPrefix+"root.a.fairlead-mark"], ";capacity=")
}

// labels is the ResourceManager's list of labels, as JSON.
func (s *scene) labels() string {
	var reply json.RawMessage
	s.check(s.Get(s.t.Context(), "/get-node-labels", &reply))
	return string(reply)
}

// edit changes settings as another tool would. Keys begin with root, and an empty value deletes one.
func (s *scene) edit(values map[string]string) {
	s.t.Helper()
	s.check(s.tryEdit(values))
}

func (s *scene) tryEdit(values map[string]string) error {
	entries := []map[string]string{}
	for key, value := range values {
		entries = append(entries, map[string]string{"key": strings.TrimPrefix(key, "root."), "value": value})
	}
	update := map[string]any{"queue-name": "root", "params": map[string]any{"entry": entries}}
	return s.Send(s.t.Context(), http.MethodPut, "/scheduler-conf", map[string]any{"update-queue": []any{update}}, nil)
}

func (s *scene) history() []journal.Change {
	var history journal.History
	in := s.fairlead("history", "--output", "json", "--all", "--log-level", "error")
	in.exits(0, "")
	s.check(json.Unmarshal([]byte(in.log()), &history))
	return history.Changes
}

// checkValid has the scheduler rebuild its queues from the store, and looks for queues whose label has no node.
func (s *scene) checkValid() {
	s.t.Helper()
	s.edit(nil)
	inUse := slices.Collect(maps.Values(sure(s.NodeLabels(s.t.Context()))(s.t)))
	for key, label := range s.conf() {
		if strings.HasSuffix(key, ".default-node-label-expression") && !slices.Contains(inUse, label) {
			s.t.Errorf("%s is %s, which has no node", key, label)
		}
	}
}

func (s *scene) checkReleased() {
	s.t.Helper()
	if err := s.released(); err != nil {
		s.t.Error(err)
	}
}

func (s *scene) released() error {
	if diff := cmp.Diff(s.operators, s.conf()); diff != "" {
		return fmt.Errorf("the settings are not the operator's:\n%s", diff)
	}
	if labels := s.labels(); strings.Contains(labels, "fairlead-") {
		return fmt.Errorf("labels remain: %s", labels)
	}
	return nil
}

// shares measures each queue's dominant share, as its applications count their containers.
func (s *scene) shares(period time.Duration, nodes ...testbed.Nodes) map[string]float64 {
	shares := map[string]float64{}
	for queue, held := range sure(s.load.Measure(s.t.Context(), period))(s.t) {
		shares[queue] = held.DominantShare(nodes...)
	}
	return shares
}

func (s *scene) usage() map[string]testbed.AppUsage {
	apps := map[string]testbed.AppUsage{}
	for _, app := range sure(s.load.Usage(s.t.Context()))(s.t).Apps {
		apps[app.ID] = app
	}
	return apps
}

// checkProgress wants each application to finish, or to finish tasks that it starts from now on.
func (s *scene) checkProgress() {
	s.t.Helper()
	before := s.usage()
	for _, id := range s.apps {
		until(s.t, fmt.Sprintf("%s in %s gets on", id, before[id].Queue), func() bool {
			app := s.usage()[id]
			if app.State == "FAILED" || app.Lost > 0 && !s.losesContainers {
				s.t.Fatalf("an application was harmed: %+v", app)
			}
			return app.State == "SUCCEEDED" || app.Finished > before[id].Finished+before[id].Running
		})
	}
}

package web

import (
	"cmp"
	"slices"
	"time"
	"unique"

	"fairlead/internal/amount"
	"fairlead/internal/controller"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

const (
	// maxSamples is two hours at the default interval. maxPoints holds the queues' part of them to 8 MB.
	maxSamples = 480
	maxPoints  = 500_000
	// meanOf is the most cycles that are averaged into one figure of the gain.
	meanOf = 8
	// charted is how many queues a timeline has unless one is asked for.
	charted = 6
)

// timeline is the recent cycles, oldest first. It is never changed in place, so readers need no lock.
type timeline struct {
	samples []sample
	// before is what was measured just before steering began, while that is among the samples.
	before *reading
	// beforeQueues has the targets at that time.
	beforeQueues []point
}

type sample struct {
	Time time.Time `json:"time"`
	// Attainment is nil for a cycle that set no targets.
	Attainment *planner.Attainment `json:"attainment"`
	Use        map[string]float64  `json:"use"`
	Steered    bool                `json:"steered"`
	// Change describes what the daemon wrote at the end of the cycle.
	Change string `json:"change,omitempty"`

	busy []point
	// reshared is true if the change was to queues or nodes, and not only to applications.
	reshared bool
}

type queueKey struct {
	Name      string `json:"name"`
	Partition string `json:"partition,omitempty"`
}

type point struct {
	queue         unique.Handle[queueKey]
	share, target float32
}

func (t timeline) with(status controller.Status) timeline {
	s := sampleOf(status)
	if last := len(t.samples) - 1; !s.Steered {
		t.before = nil
	} else if last >= 0 && !t.samples[last].Steered {
		t.before, t.beforeQueues = t.recent(), t.samples[last].busy
	}
	keep, points := 0, len(s.busy)
	for _, old := range slices.Backward(t.samples) {
		if points += len(old.busy); points > maxPoints || keep == maxSamples-1 {
			break
		}
		keep++
	}
	t.samples = slices.Concat(t.samples[len(t.samples)-keep:], []sample{s})
	if t.before != nil && (t.before.Time.Before(t.samples[0].Time) || !hasSimilarTargets(t.beforeQueues, s.busy)) {
		t.before = nil // the load has moved on too far for a comparison
	}
	return t
}

func sampleOf(status controller.Status) sample {
	plan := status.Plan
	s := sample{Time: plan.Time, Use: useOf(status.Snapshot), Steered: status.Snapshot.GetOwner() != ""}
	if status.Writer && status.Err == nil {
		s.Change, s.reshared = summarise(plan.Steps), len(plan.Steps) > 0 && plan.Verdict != planner.Reorder
	}
	for _, q := range plan.Queues {
		if q.Share > 0 || q.Target > 0 {
			s.busy = append(s.busy, point{unique.Make(queueKey{q.Name, q.Partition}), float32(q.Share), float32(q.Target)})
		}
		if q.Target > 0 && s.Attainment == nil {
			s.Attainment = new(plan.Attainment)
		}
	}
	return s
}

// hasSimilarTargets reports whether two cycles had about the same load, so that their measurements can be compared.
func hasSimilarTargets(a, b []point) bool {
	const tolerance = 0.1
	differences := map[unique.Handle[queueKey]]float32{}
	var sum, distance float32
	for _, p := range a {
		differences[p.queue], sum = p.target, sum+p.target
	}
	for _, p := range b {
		differences[p.queue], sum = differences[p.queue]-p.target, sum+p.target
	}
	for _, difference := range differences {
		distance += max(difference, -difference)
	}
	return distance <= tolerance*sum
}

// useOf is the fraction of each resource that is allocated on running nodes.
func useOf(snap *snapshot.Snapshot) map[string]float64 {
	space := amount.SpaceOf(snap.Nodes, false)
	used, total := make(amount.Vector, len(space)), make(amount.Vector, len(space))
	for i := range snap.Nodes {
		if node := &snap.Nodes[i]; node.State == yarnclient.Running {
			space.AddTo(used, 1, node.Used)
			space.AddTo(total, 1, node.Total)
		}
	}
	use := map[string]float64{}
	for r, name := range space {
		use[name] = used[r] / max(total[r], 1)
	}
	return use
}

// reading is a mean over a few cycles.
type reading struct {
	// Time is that of the last of them.
	Time       time.Time          `json:"time"`
	Cycles     int                `json:"cycles"`
	Attainment float64            `json:"attainment"`
	Use        map[string]float64 `json:"use"`

	stock float64
}

// recent averages the last cycles, back to the latest change. It is nil if the last one set no targets.
func (t timeline) recent() *reading {
	var run []sample
	for _, s := range slices.Backward(t.samples) {
		if s.Attainment == nil || len(run) == meanOf || len(run) > 0 && (s.reshared || s.Steered != run[0].Steered) {
			break
		}
		run = append(run, s)
	}
	if len(run) == 0 {
		return nil
	}
	mean, n := &reading{Time: run[0].Time, Cycles: len(run), Use: map[string]float64{}}, float64(len(run))
	for _, s := range run {
		mean.Attainment += s.Attainment.Now / n
		mean.stock += s.Attainment.Stock / n
		for name, use := range s.Use {
			mean.Use[name] += use / n
		}
	}
	return mean
}

// series has one value for each sample.
type series struct {
	queueKey
	Share  []float32 `json:"share"`
	Target []float32 `json:"target"`
}

func (t timeline) series(keys []queueKey) []series {
	all := []series{}
	for _, key := range keys {
		line, handle := series{key, make([]float32, len(t.samples)), make([]float32, len(t.samples))}, unique.Make(key)
		for i, s := range t.samples {
			if at := slices.IndexFunc(s.busy, func(p point) bool { return p.queue == handle }); at >= 0 {
				line.Share[i], line.Target[i] = s.busy[at].share, s.busy[at].target
			}
		}
		all = append(all, line)
	}
	return all
}

// largest picks the queues with the highest targets, and lists them by name so that their colours stay put.
func largest(plan *planner.Plan) []queueKey {
	busy := slices.DeleteFunc(slices.Clone(plan.Queues), func(q planner.QueuePlan) bool { return q.Target == 0 })
	slices.SortStableFunc(busy, func(a, b planner.QueuePlan) int { return cmp.Compare(b.Target, a.Target) })
	var keys []queueKey
	for _, q := range busy[:min(charted, len(busy))] {
		keys = append(keys, queueKey{q.Name, q.Partition})
	}
	slices.SortStableFunc(keys, func(a, b queueKey) int { return cmp.Compare(a.Name, b.Name) })
	return keys
}

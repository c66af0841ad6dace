package workload

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/config"
	"fairlead/internal/problem"
	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// maxRunning is the most containers of one queue that a problem may have room for.
const maxRunning = 50_000_000

// unit says how one of a problem's resources is counted in YARN.
type unit struct {
	name  string
	scale float64
}

func (s *Scenario) readProblem(in input) error {
	p, err := problem.Parse(in.head)
	if err != nil {
		return err
	}
	s.Policy = p.Policy
	units, err := s.unitsOf(p)
	if err != nil {
		return err
	}
	size := func(amounts []float64) (size yarnclient.Resources) {
		for r, amount := range amounts {
			size = withAmount(size, units[r].name, int64(math.Round(amount*units[r].scale)))
		}
		return size
	}
	var total yarnclient.Resources
	for i, shape := range p.Shapes {
		group := simulator.NodeGroup{Name: cmp.Or(shape.Name, fmt.Sprint("shape", i+1)), Count: shape.Count, Size: size(shape.Capacity)}
		s.Cluster.Nodes, total = append(s.Cluster.Nodes, group), total.Plus(group.Size.Times(float64(group.Count)))
	}
	var jobs []simulator.Job
	least := simulator.Size(1, 1)
	for _, q := range p.Queues {
		if q.Task == nil {
			continue
		}
		job := simulator.Backlog("root."+q.Name, size(q.Task), 0, 0)
		tasks := &job.Tasks[0]
		s.leaves = append(s.leaves, job.Queue)
		least.MemoryMB, least.VCores = min(least.MemoryMB, lowestBit(tasks.Size.MemoryMB)), min(least.VCores, tasks.Size.VCores)
		share := partOf(total, tasks.Size)
		if min(1/share, q.MaxTasks) > maxRunning {
			return fmt.Errorf("queue %s could run over %d tasks at once; make its task larger, or use solve", q.Name, maxRunning)
		}
		s.steerAs(q, share)
		if q.MaxTasks <= maxRunning {
			tasks.Parallel = int(math.Round(q.MaxTasks))
		}
		if q.MaxTasks >= 0.5 {
			jobs = append(jobs, job)
		}
	}
	s.jobs = func(*rand.Rand) []simulator.Job { return jobs }
	if err := s.problemQueues(p); err != nil {
		return err
	}
	s.Cluster.MinAllocation, s.Cluster.Heartbeat = &least, 100*time.Millisecond
	s.Warmup, s.Duration, s.ShortNames = 5*time.Minute, 10*time.Minute, true
	s.assumef("Queues are elastic and always busy with tasks of 3 to 9 s. Nodes report every 100 ms, and there are no masters.")
	return nil
}

// lowestBit is the largest power of two that divides n. As the minimum allocation, it leaves n as it is.
func lowestBit(n int64) int64 { return n & -n }

// steerAs passes on what only fairlead's configuration can say of a queue.
func (s *Scenario) steerAs(q policy.Queue, taskShare float64) {
	options := config.Queue{Policy: q.Policy}
	if q.MinTasks > 0 {
		options.Minimum = new(config.Fraction(min(1, q.MinTasks*taskShare)))
	}
	if options != (config.Queue{}) {
		if s.Steering == nil {
			s.Steering = map[string]config.Queue{}
		}
		s.Steering["root."+q.Name] = options
	}
}

func (s *Scenario) problemQueues(p policy.Problem) error {
	list, ceilings := make([]simulator.Weighted, len(p.Queues)), map[string]float64{}
	for i, q := range p.Queues {
		list[i] = simulator.Weighted{Path: "root." + q.Name, Weight: q.Weight}
		s.listed = append(s.listed, list[i].Path)
		if q.Task == nil {
			s.steerAs(q, 0)
		}
		if q.MaxShare > 0 && q.MaxShare < 1 {
			ceilings[list[i].Path] = q.MaxShare
		}
	}
	if err := s.setQueues(list); err != nil {
		return err
	}
	percent := func(fraction float64) string { return strconv.FormatFloat(100*min(fraction, 1), 'f', -1, 32) }
	for path, ceiling := range ceilings {
		if s.scheduler() == queues.Fair {
			s.Cluster.Settings[path+"."+queues.PropMaxResources] = percent(ceiling) + "%"
			continue
		}
		above := 1.0
		for parent := path; strings.Contains(parent, "."); {
			parent = parent[:strings.LastIndexByte(parent, '.')]
			above = min(above, cmp.Or(ceilings[parent], 1))
		}
		s.Cluster.Settings[path+"."+queues.PropMaxCapacity] = percent(ceiling / above)
	}
	return nil
}

// unitsOf casts two of a problem's resources as memory and vcores, by name if it can, and scales each to whole numbers.
func (s *Scenario) unitsOf(p policy.Problem) ([]unit, error) {
	units := make([]unit, len(p.Resources))
	roles := []struct {
		unit
		aliases []string
	}{
		{unit{yarnclient.Memory, 1024}, []string{"memory", "mem", "ram"}},
		{unit{yarnclient.VCores, 1}, []string{"vcores", "cpu", "cpus", "cores"}},
	}
	for _, role := range roles {
		if r := slices.IndexFunc(p.Resources, func(name string) bool { return slices.Contains(role.aliases, strings.ToLower(name)) }); r >= 0 {
			units[r] = role.unit
		}
	}
	for _, role := range roles {
		if free := slices.Index(units, unit{}); free >= 0 && !slices.Contains(units, role.unit) {
			units[free] = role.unit
		}
	}
	s.ResourceNames = map[string]string{}
	for r, name := range p.Resources {
		if units[r] == (unit{}) {
			units[r] = unit{"custom/" + name, 1}
		}
		if !units[r].fit(p, r) {
			return nil, fmt.Errorf("the amounts of %s are too far apart to be counted in whole numbers, as YARN needs", name)
		}
		if s.ResourceNames[units[r].name] = name; name == p.Resource {
			s.Resource = units[r].name
		}
	}
	return units, nil
}

// fit scales a unit by tens until every amount is a whole number of it, to a thousandth.
func (u *unit) fit(p policy.Problem, r int) bool {
	var amounts []float64
	for _, shape := range p.Shapes {
		amounts = append(amounts, shape.Capacity[r])
	}
	for _, q := range p.Queues {
		if q.Task != nil {
			amounts = append(amounts, q.Task[r])
		}
	}
	for slices.ContainsFunc(amounts, func(a float64) bool { return math.Abs(a*u.scale-math.Round(a*u.scale)) > a*u.scale/1000 }) {
		u.scale *= 10
	}
	return slices.Max(amounts)*u.scale <= maxAmount
}

package simulator_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"fairlead/internal/simulator"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func nodes(count int, vcores, gib int64) simulator.NodeGroup {
	return simulator.NodeGroup{Count: count, Size: simulator.Size(vcores, gib)}
}

// backlogged is a cluster of equal, elastic queues root.a, root.b and so on, each always busy with one size of task.
func backlogged(scheduler queues.Scheduler, groups []simulator.NodeGroup, sizes ...[2]int64) simulator.Config {
	config := simulator.Config{Scheduler: scheduler, Nodes: groups, Heartbeat: 100 * time.Millisecond, FairFill: 1, Seed: 1}
	var list []simulator.Weighted
	for i, size := range sizes {
		path := fmt.Sprintf("root.%c", 'a'+i%26) + strings.Repeat("x", i/26)
		list = append(list, simulator.Weighted{Path: path, Weight: 1})
		config.Jobs = append(config.Jobs, simulator.Backlog(path, simulator.Size(size[0], size[1]), 0, 0))
	}
	config.Settings = simulator.Elastic(scheduler, list...)
	return config
}

func build(t testing.TB, config simulator.Config) *simulator.Cluster {
	t.Helper()
	cluster, err := simulator.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

// optimum is the highest dominant share that all queues can have at once, with divisible tasks.
func optimum(t *testing.T, config simulator.Config) float64 {
	t.Helper()
	var total yarnclient.Resources
	for _, g := range config.Nodes {
		total.MemoryMB += int64(g.Count) * g.Size.MemoryMB
		total.VCores += int64(g.Count) * g.Size.VCores
	}
	n, shapes := len(config.Jobs), len(config.Nodes)
	a, b := mat.NewDense(2*shapes+n, n*shapes+1+2*shapes, nil), make([]float64, 2*shapes+n)
	for s, g := range config.Nodes {
		b[2*s], b[2*s+1] = float64(int64(g.Count)*g.Size.VCores), float64(int64(g.Count)*g.Size.MemoryMB)/1024
		a.Set(2*s, n*shapes+1+2*s, 1)
		a.Set(2*s+1, n*shapes+2+2*s, 1)
		for q, job := range config.Jobs {
			size := job.Tasks[0].Size
			a.Set(2*s, q*shapes+s, float64(size.VCores))
			a.Set(2*s+1, q*shapes+s, float64(size.MemoryMB)/1024)
			a.Set(2*shapes+q, q*shapes+s, max(float64(size.VCores)/float64(total.VCores), float64(size.MemoryMB)/float64(total.MemoryMB)))
			a.Set(2*shapes+q, n*shapes, -1)
		}
	}
	cost := make([]float64, n*shapes+1+2*shapes)
	cost[n*shapes] = -1
	best, _, err := lp.Simplex(cost, a, b, 1e-9, nil)
	if err != nil {
		t.Fatal(err)
	}
	return -best
}

// lowestShare is the mean over several seeds of the lowest share in a window.
func lowestShare(t *testing.T, config simulator.Config, warmup, window time.Duration) (mean float64) {
	t.Helper()
	const seeds = 8
	for config.Seed = range seeds {
		cluster, lowest := build(t, config), 1.0
		cluster.Advance(warmup)
		for _, usage := range cluster.Measure(window).Queues {
			lowest = min(lowest, usage.Share)
		}
		mean += lowest / seeds
	}
	return mean
}

// The expected figures come from short runs on a real Hadoop 3.4.2 ResourceManager.
func TestStockSchedulersMatchHadoop(t *testing.T) {
	type groups = []simulator.NodeGroup
	type sizes = [][2]int64
	for _, c := range []struct {
		name           string
		nodes          groups
		tasks          sizes
		capacity, fair float64
	}{
		{"opposite", groups{nodes(10, 8, 48), nodes(10, 48, 8)}, sizes{{1, 5}, {5, 1}}, 0.18, 0},
		{"fog", groups{nodes(10, 20, 88), nodes(10, 44, 40)}, sizes{{2, 2}, {1, 4}}, 0.63, 0.79},
		{"families", groups{nodes(12, 32, 64), nodes(8, 32, 256), nodes(4, 32, 128)}, sizes{{2, 16}, {4, 8}}, 0.67, 0.84},
		{"cloud", groups{nodes(8, 64, 128), nodes(8, 32, 256), nodes(8, 32, 128)}, sizes{{1, 8}, {4, 4}, {2, 8}, {2, 2}}, 0.79, 0},
		{
			"mixed", groups{nodes(21, 32, 128), nodes(12, 32, 64), nodes(4, 32, 192), nodes(3, 64, 256)},
			sizes{{1, 8}, {4, 4}, {2, 4}, {2, 12}, {6, 8}, {1, 2}}, 0.82, 0,
		},
	} {
		for scheduler, want := range map[queues.Scheduler]float64{queues.Capacity: c.capacity, queues.Fair: c.fair} {
			if want == 0 {
				continue
			}
			config := backlogged(scheduler, c.nodes, c.tasks...)
			got := lowestShare(t, config, 8*time.Second, 12*time.Second) / optimum(t, config)
			t.Logf("%s, %s: %.3f of the optimum, Hadoop %.2f", c.name, scheduler, got, want)
			if math.Abs(got/want-1) > 0.05 {
				t.Errorf("%s, %s: the lowest share is %.3f of the optimum, but %.2f on Hadoop", c.name, scheduler, got, want)
			}
		}
	}
}

// Without reservations to hold it back, the Fair Scheduler slowly sorts tasks onto the nodes that suit them. The
// expected lowest shares were measured on Hadoop 3.4.2 over successive windows of one run.
func TestFairSchedulerImprovesAsHadoopsDoes(t *testing.T) {
	opposite := backlogged(queues.Fair, []simulator.NodeGroup{nodes(10, 8, 48), nodes(10, 48, 8)}, [2]int64{1, 5}, [2]int64{5, 1})
	fog := backlogged(queues.Fair, []simulator.NodeGroup{nodes(10, 20, 88), nodes(10, 44, 40)}, [2]int64{2, 2}, [2]int64{1, 4})
	for _, c := range []struct {
		config       simulator.Config
		from, length time.Duration
		want         float64
	}{
		{fog, 5 * time.Second, 5 * time.Second, 0.455},
		{fog, 10 * time.Second, 10 * time.Second, 0.499},
		{fog, 30 * time.Second, 15 * time.Second, 0.544},
		{opposite, 20 * time.Second, 10 * time.Second, 0.664},
		{opposite, 30 * time.Second, 15 * time.Second, 0.697},
	} {
		if got := lowestShare(t, c.config, c.from, c.length); math.Abs(got/c.want-1) > 0.1 {
			t.Errorf("from %v the lowest share is %.3f, but %.3f on Hadoop", c.from, got, c.want)
		}
	}
}

func BenchmarkContainerEvents(b *testing.B) {
	sizes := [][2]int64{{1, 8}, {4, 4}, {2, 4}, {2, 12}, {6, 8}}
	for _, c := range []struct {
		scheduler queues.Scheduler
		queues    int
	}{{queues.Capacity, 10}, {queues.Capacity, 1000}, {queues.Fair, 10}, {queues.Fair, 1000}} {
		b.Run(fmt.Sprintf("%s/queues=%d", c.scheduler, c.queues), func(b *testing.B) {
			config := backlogged(c.scheduler, []simulator.NodeGroup{nodes(500, 32, 128), nodes(300, 32, 64), nodes(200, 64, 256)},
				slices.Repeat(sizes, c.queues/len(sizes))...)
			config.Heartbeat = time.Second
			cluster := build(b, config)
			for b.Loop() {
				cluster.Advance(time.Minute)
			}
			b.ReportMetric(float64(cluster.Events())/b.Elapsed().Seconds(), "events/s")
		})
	}
}

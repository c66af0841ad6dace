package simulator

import (
	"cmp"
	"slices"
	"time"
)

// State is where a job stands.
type State int

// A job is Waiting from its submission until its first task starts.
const (
	Unsubmitted State = iota
	Waiting
	Running
	Finished
	Stopped
	Failed
)

// Outcome is what has become of one job.
type Outcome struct {
	Queue string
	State State
	// Ran is true once the first task has started, at Started.
	Ran                       bool
	Submitted, Started, Ended time.Duration
	// Failure is why the ResourceManager refused the job or one of its requests.
	Failure string
}

// Outcomes lists the jobs in the order of Config.Jobs.
func (c *Cluster) Outcomes() []Outcome { return slices.Clone(c.outcomes) }

// meter integrates a queue's running containers over time. A container adds size x (end - start) to the
// integral, so it is enough to sum size x time at either end.
type meter struct {
	held       vector
	containers int
	offset     integral
}

type integral struct {
	resources  [maxResources]float64
	containers float64
}

func (m *meter) begin(size *vector, now time.Duration) {
	m.held.add(size)
	m.containers++
	m.offset.add(size, 1, -float64(now))
}

func (m *meter) end(size *vector, now time.Duration) {
	m.held.sub(size)
	m.containers--
	m.offset.add(size, 1, float64(now))
}

func (i *integral) add(size *vector, containers int, nanoseconds float64) {
	for r, amount := range size {
		i.resources[r] += float64(amount) * nanoseconds
	}
	i.containers += float64(containers) * nanoseconds
}

func (i *integral) addTimes(other *integral, factor float64) {
	for r, amount := range other.resources {
		i.resources[r] += amount * factor
	}
	i.containers += other.containers * factor
}

// Mark is a reading of the meters, from which Since measures.
type Mark struct {
	at     time.Duration
	queues []integral
}

// Usage is the mean over a window of what running containers held. Reservations do not count.
type Usage struct {
	// Queues has every leaf by full path, and Parents the other queues.
	Queues, Parents map[string]QueueUsage
	// Resources is the fraction in use of each resource.
	Resources map[string]float64
}

// Of looks up a leaf or a parent.
func (u Usage) Of(path string) QueueUsage { return cmp.Or(u.Queues[path], u.Parents[path]) }

// QueueUsage is one queue's mean number of containers and its dominant share of the whole cluster.
type QueueUsage struct {
	Containers float64
	Share      float64
}

// Mark reads the meters now.
func (c *Cluster) Mark() Mark {
	mark := Mark{at: c.now, queues: make([]integral, len(c.queues))}
	for i, q := range c.queues {
		mark.queues[i] = q.meter.offset
		mark.queues[i].add(&q.meter.held, q.meter.containers, float64(c.now))
	}
	return mark
}

// Since is the mean use from a mark until now.
func (c *Cluster) Since(from Mark) Usage { return c.Between(from, c.Mark()) }

// Between is the mean use from one mark to a later one.
func (c *Cluster) Between(from, to Mark) Usage {
	window := float64(max(to.at-from.at, 1))
	usage := Usage{Queues: map[string]QueueUsage{}, Parents: map[string]QueueUsage{}, Resources: map[string]float64{}}
	sums := slices.Clone(to.queues)
	for i, q := range slices.Backward(c.queues[:len(sums)]) {
		if i < len(from.queues) {
			sums[i].addTimes(&from.queues[i], -1)
		}
		mean := QueueUsage{Containers: max(0, sums[i].containers) / window}
		for r, name := range c.names {
			if c.total[r] > 0 {
				share := max(0, sums[i].resources[r]) / window / float64(c.total[r])
				// The root comes last, and its shares are the cluster's use.
				usage.Resources[name], mean.Share = share, max(mean.Share, share)
			}
		}
		if q.parent != nil {
			sums[q.parent.index].addTimes(&sums[i], 1)
		}
		if q.leaf {
			usage.Queues[q.path] = mean
		} else {
			usage.Parents[q.path] = mean
		}
	}
	return usage
}

// Measure advances by the given time and returns the mean use during it.
func (c *Cluster) Measure(window time.Duration) Usage {
	from := c.Mark()
	c.Advance(window)
	return c.Since(from)
}

// BusyShares lists the dominant share that each leaf with work holds now.
func (c *Cluster) BusyShares() (shares []float64) {
	for _, q := range c.queues {
		if q.leaf && (len(q.apps) > 0 || q.meter.containers > 0) {
			shares = append(shares, calculator(len(c.names)).share(&q.meter.held, &c.total))
		}
	}
	return shares
}

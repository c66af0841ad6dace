package planner

import (
	"maps"
	"math"
	"time"
)

const (
	// turnoverAges is how many median container ages a change takes to show: about one and a half lifetimes.
	turnoverAges = 3
	// leastSamples is the number of independent samples from which a mean share is believed.
	leastSamples = 4
	// shifted is the change in targets, over their sum, that makes earlier measurements useless.
	shifted = 0.1
	// maxCorrections bounds the corrections for one set of targets, so that writes come to a stop. Each one needs
	// twice the samples of the one before.
	maxCorrections = 5
	// damping is the part of a miss that one correction makes up.
	damping = 0.8
	// maxBias bounds what measurement may do to a queue's rank, either way.
	maxBias = 1.5
	// worseBy is the fall in score at which a change is undone.
	worseBy = 0.1
	// firstBackOff is in cooldowns, and maxDoublings bounds its growth.
	firstBackOff = 10
	maxDoublings = 6
)

// watch averages the shares measured while targets and settings stand still.
type watch struct {
	Since   time.Time          `json:"since,omitzero"`
	Targets map[string]float64 `json:"targets,omitempty"`
	Samples int                `json:"samples,omitempty"`
	// Independent discounts samples taken before the containers of the last one had finished.
	Independent float64            `json:"independent,omitempty"`
	Shares      map[string]samples `json:"shares,omitempty"`
	Corrections int                `json:"corrections,omitempty"`
}

type samples struct {
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
	// Backlogged counts the samples in which the queue wanted more.
	Backlogged int `json:"backlogged"`
}

// trial is how well the cluster did before a change.
type trial struct {
	Scores []float64 `json:"scores"`
}

func (c *cluster) targets() map[string]float64 {
	targets := map[string]float64{}
	for l := range c.loads() {
		targets[l.key()] = l.target
	}
	return targets
}

func (c *cluster) targetsShifted(from map[string]float64) bool {
	var before, now, common float64
	for _, target := range from {
		before += target
	}
	for l := range c.loads() {
		now, common = now+l.target, common+min(l.target, from[l.key()])
	}
	return from == nil || before+now-2*common > shifted*max(before, now)
}

// observe adds this cycle's shares to the watch, once containers have turned over since it began.
func (c *cluster) observe(m *Memory) {
	if !c.opts.Following || c.snap.Time.Sub(m.Time) > 10*c.opts.Interval || c.targetsShifted(m.Watch.Targets) {
		m.Watch, m.Trial = watch{Since: c.snap.Time, Targets: c.targets()}, nil
		for l := range c.loads() {
			l.bias = 1
		}
		return
	}
	if m.Watch.Samples == 0 && c.snap.Time.Sub(m.Watch.Since) < turnoverAges*c.age {
		return
	}
	shares := make(map[string]samples, len(m.Watch.Shares))
	maps.Copy(shares, m.Watch.Shares)
	for l := range c.loads() {
		s, share := shares[l.key()], l.share()
		s.Sum, s.Squares = s.Sum+share, s.Squares+share*share
		if l.backlogged() {
			s.Backlogged++
		}
		shares[l.key()] = s
	}
	m.Watch.Shares = shares
	m.Watch.Samples++
	m.Watch.Independent += min(1, c.snap.Time.Sub(m.Time).Seconds()/max(c.age.Seconds(), 1e-3))
}

// steady is the mean of the watched shares, or this cycle's while there are none.
func (c *cluster) steady(w watch) outcome {
	if w.Samples == 0 {
		return c.measured((*load).share)
	}
	return c.measured(func(l *load) float64 { return w.Shares[l.key()].Sum / float64(w.Samples) })
}

// madeWorse ends the trial once there is enough to judge it by, and returns it if the change did harm.
func (c *cluster) madeWorse(m *Memory) *trial {
	t := m.Trial
	if t == nil || m.Watch.Independent < leastSamples || m.Unfinished {
		return nil
	}
	now := c.measured(func(l *load) float64 {
		if s := m.Watch.Shares[l.key()]; 2*s.Backlogged >= m.Watch.Samples {
			return s.Sum / float64(m.Watch.Samples)
		}
		return l.target // a queue that has only just asked says nothing about the change
	})
	for r := range min(len(now.scores), len(t.Scores)) {
		if now.scores[r] < (1-worseBy)*t.Scores[r] {
			return t
		}
	}
	m.Trial, m.Reverts = nil, 0
	return nil
}

// correct shifts the bias of queues whose share is clearly not what was predicted, relative to the others.
// It reports whether any changed.
func (c *cluster) correct(m *Memory) bool {
	w := &m.Watch
	if w.Independent < float64(int(leastSamples)<<w.Corrections) || w.Corrections >= maxCorrections {
		return false
	}
	n := float64(w.Samples)
	var loads []*load
	var measured, predicted float64
	for l := range c.loads() {
		if s := w.Shares[l.key()]; s.Backlogged == w.Samples && s.Sum > 0 && c.live.outcome.shares[l] > 0 && l.contends() {
			loads = append(loads, l)
			measured, predicted = measured+s.Sum/n, predicted+c.live.outcome.shares[l]
		}
	}
	miss := func(l *load) float64 {
		return w.Shares[l.key()].Sum / n / c.live.outcome.shares[l] * predicted / measured
	}
	corrected := false
	for _, l := range loads {
		s := w.Shares[l.key()]
		mean := s.Sum / n
		noise := max(3*math.Sqrt(max(0, s.Squares/n-mean*mean)/(w.Independent-1)), l.unit/2) / mean
		if math.Abs(miss(l)-1) > max(c.opts.DeadBand/2, noise) {
			l.bias, corrected = min(max(l.bias*math.Pow(miss(l), damping), 1/maxBias), maxBias), true
		}
	}
	if corrected {
		w.Corrections++
	}
	return corrected
}

// wokeUp reports whether some queue's target has leapt since the last write.
func (c *cluster) wokeUp(m Memory) bool {
	const leap = 1.25
	for l := range c.loads() {
		if l.backlogged() && l.target > leap*m.WrittenFor[l.key()]+l.unit {
			return true
		}
	}
	return false
}

func (o Options) backOff(reverts int) time.Duration {
	return firstBackOff * max(o.Cooldown, o.Interval) << min(reverts, maxDoublings)
}

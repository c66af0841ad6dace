package bench

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

const (
	// minStockDelay is the least delay of the best stock scheduler, as a fraction of the time on one node, for which a
	// delay ratio is given. Repeats of a real run differ by about this much.
	minStockDelay = 0.03
	// minDelayRatio replaces any lower ratio in the geometric mean, which one ratio near zero would dominate.
	minDelayRatio = 0.1
	// wakeFraction is how much of its share a waking queue must reach.
	wakeFraction = 0.9
)

// row holds one workload's results.
type row struct {
	workload string
	results  map[Variant]Result
}

// getJobs returns NaN figures for a variant that was not run.
func (r row) getJobs(variant Variant) JobStats {
	if stats := r.results[variant].Jobs; stats != nil {
		return *stats
	}
	return JobStats{Mean: math.NaN(), Longest: math.NaN()}
}

func (r row) getBestStockMean() float64 {
	return min(r.getJobs(Capacity).Mean, r.getJobs(Fair).Mean, r.getJobs(MultiNode).Mean)
}

// computeDelays returns the mean job times of the variant and of the best stock scheduler, less that on one node.
func (r row) computeDelays(variant Variant) (delay, stockDelay float64) {
	oneNode := r.getJobs(OneNode).Mean
	return r.getJobs(variant).Mean - oneNode, r.getBestStockMean() - oneNode
}

// computeDelayRatio returns NaN if a variant is missing, or if the stock delay is under minStockDelay.
func (r row) computeDelayRatio(variant Variant) float64 {
	delay, stockDelay := r.computeDelays(variant)
	if stockDelay < minStockDelay*r.getJobs(OneNode).Mean {
		return math.NaN()
	}
	return delay / stockDelay
}

// summarizeDelayRatios returns the geometric mean of the days' ratios, and the ratio of the sums of their delays.
// Both leave out the days without a ratio.
func summarizeDelayRatios(rows []row, variant Variant) (geometricMean, ratioOfSums float64, dayCount int) {
	var ratios []float64
	var delaySum, stockDelaySum float64
	for _, r := range rows {
		if ratio := r.computeDelayRatio(variant); !math.IsNaN(ratio) {
			ratios = append(ratios, max(ratio, minDelayRatio))
			delay, stockDelay := r.computeDelays(variant)
			delaySum, stockDelaySum = delaySum+delay, stockDelaySum+stockDelay
		}
	}
	return stat.GeometricMean(ratios, nil), delaySum / stockDelaySum, len(ratios)
}

// computeWorstQueueRatio returns the highest ratio of a queue's mean job time to that under stock Capacity.
func (r row) computeWorstQueueRatio(variant Variant) float64 {
	stock, means := r.getJobs(Capacity).QueueMeans, r.getJobs(variant).QueueMeans
	if stock == nil || means == nil {
		return math.NaN()
	}
	worst := 0.0
	for queue, mean := range means {
		worst = max(worst, mean/stock[queue])
	}
	return worst
}

// computeWakeSeconds interpolates when the waking queue first held wakeFraction of share. It is +Inf if it never did.
func (b BacklogStats) computeWakeSeconds(share float64) float64 {
	level, previous := wakeFraction*share, [2]float64{}
	for _, point := range b.WakeShares {
		if point[1] >= level && point[1] > 0 {
			return previous[0] + (point[0]-previous[0])*(level-previous[1])/(point[1]-previous[1])
		}
		previous = point
	}
	return math.Inf(1)
}

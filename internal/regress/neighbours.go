package regress

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/vptree"
)

const (
	// maxK is the most neighbours that are averaged, and trialRecords the most records on which each K is tried.
	maxK         = 10
	trialRecords = 2000
)

// neighbours predicts the mean target of the K nearest records.
type neighbours struct {
	K      int     `json:"k"`
	Points []point `json:"points"`

	planted sync.Once
	tree    *vptree.Tree
}

// point stands for all records with the same features. Traces repeat themselves, and a search of the tree would
// visit every copy.
type point struct {
	At    []float64 `json:"at"`
	Mean  float64   `json:"mean"`
	Count int       `json:"count"`
}

func fitNeighbours(d Data, k int) *neighbours {
	points := make([]point, d.Len())
	for i, target := range d.Targets {
		points[i] = point{d.Row(i), target, 1}
	}
	slices.SortFunc(points, func(a, b point) int { return slices.Compare(a.At, b.At) })
	merged := points[:1]
	for _, p := range points[1:] {
		if last := &merged[len(merged)-1]; slices.Equal(last.At, p.At) {
			last.Count++
			last.Mean += (p.Mean - last.Mean) / float64(last.Count)
		} else {
			merged = append(merged, p)
		}
	}
	return &neighbours{K: k, Points: merged}
}

// bestK is the number of neighbours with which the first four fifths of the records best predict the rest.
func bestK(d Data) int {
	split := d.Len() * 4 / 5
	if split == 0 {
		return 1
	}
	known, trial := fitNeighbours(d.Slice(0, split), maxK), d.Slice(split, d.Len()).Thinned(trialRecords)
	errs := make([]float64, maxK)
	for i, target := range trial.Targets {
		nearest := known.nearest(trial.Row(i))
		for k := range errs {
			miss := meanOf(nearest, k+1) - target
			errs[k] += miss * miss
		}
	}
	return floats.MinIdx(errs) + 1
}

func (n *neighbours) predict(x []float64) float64 { return meanOf(n.nearest(x), n.K) }

// nearest returns up to K points, nearest first.
func (n *neighbours) nearest(x []float64) vptree.Heap {
	n.planted.Do(func() {
		points := make([]vptree.Comparable, len(n.Points))
		for i := range points {
			points[i] = &n.Points[i]
		}
		n.tree, _ = vptree.New(points, 0, newRandom()) // It fails only for an infinite point.
	})
	keeper := vptree.NewNKeeper(n.K)
	n.tree.NearestSet(keeper, &point{At: x})
	return keeper.Heap
}

func meanOf(nearest vptree.Heap, k int) float64 {
	sum, counted := 0.0, 0
	for _, found := range nearest {
		if p, ok := found.Comparable.(*point); ok {
			taken := min(p.Count, k-counted)
			sum, counted = sum+float64(taken)*p.Mean, counted+taken
		}
	}
	return sum / float64(counted)
}

func (n *neighbours) takes(width int) bool {
	broken := func(p point) bool { return len(p.At) != width || p.Count < 1 || slices.ContainsFunc(p.At, unusable) }
	return n.K >= 1 && n.K <= maxK && len(n.Points) > 0 && !slices.ContainsFunc(n.Points, broken)
}

// Distance makes a point a vptree.Comparable.
func (p *point) Distance(other vptree.Comparable) float64 {
	return math.Sqrt(squaredDistance(p.At, other.(*point).At))
}

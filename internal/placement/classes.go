package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxClasses bounds the linear programs. Rarer classes are treated as the nearest common one.
const maxClasses = 5

// class is a set of claims whose containers fit the same shapes, written as one byte per shape.
// The scheduler passes over a queue on nodes that could never hold it, so classes do not block each other there.
type class string

const fitsShape, missesShape = '1', '0'

func (c class) fits(shape int) bool { return c[shape] == fitsShape }

func (c class) breadth() int { return strings.Count(string(c), string(fitsShape)) }

func (c class) distance(other class) int {
	differences := 0
	for s := range len(c) {
		if c[s] != other[s] {
			differences++
		}
	}
	return differences
}

// classOf lists the shapes that hold most of the claim's containers.
func classOf(claim Claim, shapes []Shape) class {
	marks := make([]byte, len(shapes))
	for s, shape := range shapes {
		fitting := 0.0
		for _, size := range claim.Sizes {
			if size.Amount.FitsIn(shape.Capacity) {
				fitting += size.Fraction
			}
		}
		marks[s] = missesShape
		if fitting > 0.5 {
			marks[s] = fitsShape
		}
	}
	return class(marks)
}

// classify returns the classes, narrowest first, and each claim's index among them. A claim that runs nothing gets -1.
func classify(p Problem) (classes []class, ofClaim []int) {
	total := p.total()
	own := make([]class, len(p.Claims))
	weight := map[class]float64{}
	for i, claim := range p.Claims {
		if c := classOf(claim, p.Shapes); claim.Target > 0 && c.breadth() > 0 {
			own[i] = c
			weight[c] += claim.Target * claim.Mean().ShareOf(total)
		}
	}
	classes = slices.Sorted(maps.Keys(weight))
	slices.SortStableFunc(classes, func(a, b class) int { return cmp.Compare(weight[b], weight[a]) })
	classes = classes[:min(len(classes), maxClasses)]
	slices.SortStableFunc(classes, func(a, b class) int { return a.breadth() - b.breadth() })

	ofClaim = make([]int, len(own))
	for i, c := range own {
		ofClaim[i] = -1
		if c != "" {
			nearest := slices.MinFunc(classes, func(a, b class) int { return c.distance(a) - c.distance(b) })
			ofClaim[i] = slices.Index(classes, nearest)
		}
	}
	return classes, ofClaim
}

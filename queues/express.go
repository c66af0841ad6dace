package queues

import (
	"fmt"
	"math"
	"slices"
)

// divideResource gives each child's new term for one resource.
func (d *division) divideResource(r int) ([]term, error) {
	name := d.parent.tree.resources[r]
	terms, old := make([]term, len(d.before)), make([]float64, len(d.before))
	for i, child := range d.parent.Children {
		terms[i] = d.before[i].of(name)
		if a := child.partitions[d.partition]; a != nil {
			old[i] = a.relative[r]
		}
	}
	parts, err := d.targets(r, terms, old)
	if err != nil {
		return nil, err
	}
	unchanged := slices.EqualFunc(parts, old, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 })
	if unchanged && d.growth(r) == 1 || unchanged && !hasUnit(terms, Absolute) {
		return terms, nil
	}
	left := 1 - d.expressAbsolute(r, terms, parts)
	if d.parent.tree.legacy {
		left = 1
	}
	if err := d.expressPercents(terms, parts, left); err != nil {
		return nil, err
	}
	d.expressWeights(terms, parts)
	return terms, nil
}

func hasUnit(terms []term, unit Mode) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.unit == unit })
}

func (d *division) listed(i int) bool { return d.fractions[i] >= 0 }

// growth is the factor by which the overlay has resized the parent.
func (d *division) growth(r int) float64 {
	growth := ratio(d.guarantee[r], d.parent.GuaranteeOf(d.partition, d.parent.tree.resources[r]))
	if growth == 0 || math.Abs(growth-1) < 1e-9 {
		return 1
	}
	return growth
}

// targets gives every child's fraction of the parent, so that together they fit.
func (d *division) targets(r int, terms []term, old []float64) ([]float64, error) {
	parts, growth := make([]float64, len(terms)), d.growth(r)
	var kept, wanted float64
	for i, t := range terms {
		if !d.listed(i) {
			parts[i] = old[i] / growth
			kept += parts[i]
		} else if t.unit != "" {
			parts[i] = d.fractions[i]
			wanted += parts[i]
		}
	}
	if kept > 1+roundingSlack && r == 0 {
		return nil, fmt.Errorf("%s has shrunk below the guarantees that its other children keep", d.parent.Path)
	}
	mustFill := hasUnit(terms, Weight) || d.parent.tree.legacy && !hasUnit(terms, Absolute)
	if !mustFill && kept+wanted <= 1 {
		return parts, nil
	}
	for i := range parts {
		if wanted == 0 || kept >= 1 {
			parts[i] = ratio(parts[i], kept+wanted)
		} else if d.listed(i) {
			parts[i] *= (1 - kept) / wanted
		}
	}
	return parts, nil
}

// expressAbsolute rewrites the absolute terms and returns the fraction of the parent that they take.
func (d *division) expressAbsolute(r int, terms []term, parts []float64) (taken float64) {
	name := d.parent.tree.resources[r]
	if !hasUnit(terms, Absolute) || d.size[r] == 0 {
		return 0
	}
	whole := d.guarantee[r] * d.size[r]
	if !hasUnit(terms, Percent) && !hasUnit(terms, Weight) {
		// Where the operator promised more than exists, Hadoop scales every amount down. Stay on that scale.
		whole *= max(1, ratio(total(d.before).of(name).value, d.parent.GuaranteeOf(d.partition, name)*d.size[r]))
	}
	if d.parent.tree.legacy && d.capacity.mode() == Absolute {
		whole = min(whole, d.capacity.of(name).value)
	}
	carry := 1e-6
	for i, child := range d.parent.Children {
		if terms[i].unit != Absolute {
			continue
		}
		want := parts[i] * whole
		if d.listed(i) {
			// Carrying the remainders hands out every core, without exceeding the sum.
			terms[i].value = math.Floor(want + carry)
			carry += want - terms[i].value
			if limit := child.absoluteMaximum(d.partition).of(name).value; limit > 0 {
				terms[i].value = min(terms[i].value, limit)
			}
			if r == 0 && terms[i].value < 1 {
				terms[i].value, carry = 1, carry-1
			}
		} else if terms[i].value > want+1 {
			terms[i].value = math.Ceil(want)
		}
		taken += ratio(terms[i].value, whole)
	}
	trimTo(terms, whole, r == 0)
	return min(1, taken)
}

// trimTo takes any excess that rounding caused from the largest absolute terms.
func trimTo(terms []term, whole float64, keepOne bool) {
	for range terms {
		largest, excess := -1, -math.Floor(whole+1e-6)
		for i, t := range terms {
			if t.unit == Absolute {
				if excess += t.value; largest < 0 || t.value > terms[largest].value {
					largest = i
				}
			}
		}
		if excess <= 0 {
			return
		}
		if terms[largest].value = max(0, terms[largest].value-excess); keepOne {
			terms[largest].value = max(1, terms[largest].value)
		}
	}
}

// expressPercents rewrites the percentages, which apply to the fraction of the parent that is left.
func (d *division) expressPercents(terms []term, parts []float64, left float64) error {
	if !hasUnit(terms, Percent) || left <= 0 {
		return nil
	}
	exact, caps := make([]float64, len(terms)), make([]float64, len(terms))
	for i, child := range d.parent.Children {
		if terms[i].unit == Percent {
			exact[i], caps[i] = 100*parts[i]/left, d.percentCap(child)
		}
	}
	goal := min(100, sum(exact))
	if goal == 0 && d.parent.tree.legacy {
		return nil
	}
	if !d.holdUnderCaps(exact, caps) {
		return fmt.Errorf("the maximum-capacity of the children of %s leaves no way to add up to 100", d.parent.Path)
	}
	for i, child := range d.parent.Children {
		if terms[i].unit != Percent || !d.listed(i) && math.Abs(exact[i]-terms[i].value) <= min(0.001, exact[i]/1000) {
			exact[i] = -1
			continue
		}
		had := terms[i].value
		terms[i].value = min(significant(exact[i], 5, 3), caps[i])
		// Hadoop refuses a parent at zero whose children are not.
		if exact[i] > 0 || had > 0 && !child.Leaf {
			terms[i].value = max(terms[i].value, leastPercent)
		}
	}
	if goal > 100-percentSlack/10 {
		settle(terms, caps, func(i int) bool { return exact[i] > 0 })
	}
	return nil
}

// percentCap is the largest percentage that Hadoop accepts for a queue.
func (d *division) percentCap(q *Queue) float64 {
	limit := q.in(d.partition).maximum
	if text, ok := d.overlay[q.Path][InPartition(d.partition, PropMaxCapacity)]; ok {
		limit, _ = parseAmount(text) // NewTree reports a bad one.
	}
	if q.tree.before34 && limit.mode() == Percent && limit.all.value >= 0 {
		return limit.all.value
	}
	return 100
}

// holdUnderCaps passes what exceeds a cap to the other listed children and, failing those, to the rest.
func (d *division) holdUnderCaps(values, caps []float64) bool {
	goal := min(100, sum(values))
	listed := make([]float64, len(values))
	for i, value := range values {
		if d.listed(i) {
			listed[i] = value
		}
	}
	for i, value := range apportion(sum(listed), listed, caps) {
		if d.listed(i) {
			values[i] = value
		}
	}
	copy(values, apportion(goal, values, caps))
	return sum(values) > goal-percentSlack/2
}

// settle makes the percentages add up to exactly 100 by adjusting the largest that may move.
func settle(terms []term, caps []float64, movable func(i int) bool) {
	missing := 100.0
	var order []int
	for i, t := range terms {
		if t.unit == Percent {
			if missing -= t.value; movable(i) {
				order = append(order, i)
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(1e6 * (terms[b].value - terms[a].value)) })
	for _, i := range order {
		value := roundTo(min(max(terms[i].value+missing, leastPercent), caps[i]), 6)
		missing -= value - terms[i].value
		terms[i].value = value
	}
}

// expressWeights rewrites the weights on the scale of the unlisted ones, which then need no change.
func (d *division) expressWeights(terms []term, parts []float64) {
	var weights, shares, keptWeights, keptShares, largest float64
	for i, t := range terms {
		if t.unit != Weight {
			continue
		}
		weights, shares, largest = weights+t.value, shares+parts[i], max(largest, parts[i])
		if !d.listed(i) && parts[i] > 0 {
			keptWeights, keptShares = keptWeights+t.value, keptShares+parts[i]
		}
	}
	if shares == 0 {
		return
	}
	scale := weights / shares
	if keptWeights > 0 && keptShares > 0 {
		scale = keptWeights / keptShares
	} else if weights == 0 {
		scale = newWeightTotal
	}
	rescaled := largest*scale > maxWeight
	if rescaled {
		scale = maxWeight / largest
	}
	for i, t := range terms {
		if t.unit == Weight && (d.listed(i) || (rescaled || parts[i] == 0) && t.value > 0) {
			// Hadoop applies a weight of zero late, or not at all.
			terms[i].value = min(max(significant(parts[i]*scale, 5, 0), leastWeight), maxWeight)
		}
	}
}

// significant rounds to a number of digits, but to no fewer than some decimals and no more than six.
func significant(value float64, digits, decimals int) float64 {
	if value <= 0 {
		return 0
	}
	return roundTo(value, min(6, max(decimals, digits-1-int(math.Floor(math.Log10(value))))))
}

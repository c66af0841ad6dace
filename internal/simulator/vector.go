package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fairlead/yarnclient"
)

// maxResources keeps vectors fixed in size, so that scheduling allocates nothing.
const maxResources = 6

// Positions of the resources that every cluster has.
const (
	memory = iota
	vcores
)

type vector [maxResources]int64

func (v *vector) add(w *vector) {
	v[0] += w[0]
	v[1] += w[1]
	v[2] += w[2]
	v[3] += w[3]
	v[4] += w[4]
	v[5] += w[5]
}

func (v *vector) sub(w *vector) {
	v[0] -= w[0]
	v[1] -= w[1]
	v[2] -= w[2]
	v[3] -= w[3]
	v[4] -= w[4]
	v[5] -= w[5]
}

func (v *vector) addTimes(w *vector, n int) {
	for i := range v {
		v[i] += w[i] * int64(n)
	}
}

func (v *vector) scaled(factor float64) vector {
	var out vector
	for i, amount := range v {
		out[i] = int64(min(float64(amount)*factor, 1<<60))
	}
	return out
}

// roundUp rounds to multiples of step, in the resources that have one.
func (v *vector) roundUp(step *vector) {
	for i, unit := range step {
		if unit > 1 {
			v[i] = (v[i] + unit - 1) / unit * unit
		}
	}
}

func (v *vector) roundDown(step *vector) {
	for i, unit := range step {
		if unit > 1 {
			v[i] -= v[i] % unit
		}
	}
}

// calculator compares vectors as YARN's resource calculators do. Its value is the number of resources that count:
// one for the default calculator, all for the dominant one.
type calculator int

func (n calculator) fits(small, big *vector) bool {
	for i, amount := range small[:n] {
		if amount > big[i] {
			return false
		}
	}
	return true
}

func (n calculator) anyPositive(v *vector) bool {
	var none vector
	return !n.fits(v, &none)
}

// share is the largest fraction of total that v takes of any resource.
func (n calculator) share(v, total *vector) float64 {
	largest := 0.0
	for i, whole := range total[:n] {
		if whole > 0 {
			if part := float64(v[i]) / float64(whole); part > largest {
				largest = part
			}
		}
	}
	return largest
}

// compare orders by dominant share, then by the next largest share, and so on.
func (n calculator) compare(a, b, total *vector) int {
	if order := cmp.Compare(n.share(a, total), n.share(b, total)); order != 0 || *a == *b {
		return order
	}
	left, right := n.sortedShares(a, total), n.sortedShares(b, total)
	return slices.Compare(left[:n], right[:n])
}

func (n calculator) sortedShares(v, total *vector) (shares [maxResources]float64) {
	for i, whole := range total[:n] {
		if whole > 0 {
			shares[i] = float64(v[i]) / float64(whole)
		}
		for j := i; j > 0 && shares[j] > shares[j-1]; j-- {
			shares[j], shares[j-1] = shares[j-1], shares[j]
		}
	}
	return shares
}

// lesser picks one of the two vectors whole, as YARN does, rather than the least of each resource.
func (n calculator) lesser(a, b, total *vector) *vector {
	if n.fits(a, b) || n.compare(a, b, total) <= 0 {
		return a
	}
	return b
}

// resourceNames gives each position of a vector its name.
type resourceNames []string

func namesOf(groups []NodeGroup) (resourceNames, error) {
	others := map[string]int64{}
	for _, group := range groups {
		maps.Copy(others, group.Size.Other)
	}
	names := append(resourceNames{yarnclient.Memory, yarnclient.VCores}, slices.Sorted(maps.Keys(others))...)
	if len(names) > maxResources {
		return nil, fmt.Errorf("the nodes have %d kinds of resource; at most %d can be simulated", len(names), maxResources)
	}
	return names, nil
}

// vector converts r. It reports false if r has some of a resource that no node has.
func (names resourceNames) vector(r yarnclient.Resources) (v vector, known bool) {
	v[memory], v[vcores], known = r.MemoryMB, r.VCores, true
	for name, amount := range r.Other {
		if i := slices.Index(names, name); i >= 0 {
			v[i] = amount
		} else if amount > 0 {
			known = false
		}
	}
	return v, known
}

func (names resourceNames) resources(v *vector) yarnclient.Resources {
	r := yarnclient.Resources{MemoryMB: v[memory], VCores: v[vcores]}
	for i := vcores + 1; i < len(names); i++ {
		if v[i] != 0 {
			if r.Other == nil {
				r.Other = map[string]int64{}
			}
			r.Other[names[i]] = v[i]
		}
	}
	return r
}

package amount

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"fairlead/yarnclient"
)

// Space names the resources that count, memory first.
type Space []string

// SpaceOf lists every resource that one of the nodes has, or memory alone.
func SpaceOf(nodes []yarnclient.Node, memoryOnly bool) Space {
	if memoryOnly {
		return Space{yarnclient.Memory}
	}
	others := map[string]int64{}
	for i := range nodes {
		maps.Copy(others, nodes[i].Total.Other)
	}
	return append(Space{yarnclient.Memory, yarnclient.VCores}, slices.Sorted(maps.Keys(others))...)
}

// Vector keeps the resources that count.
func (s Space) Vector(resources yarnclient.Resources) Vector {
	v := make(Vector, len(s))
	s.AddTo(v, 1, resources)
	return v
}

// AddTo adds factor times the resources to v in place, for loops too hot to allocate in.
func (s Space) AddTo(v Vector, factor float64, resources yarnclient.Resources) {
	for r, name := range s {
		switch name {
		case yarnclient.Memory:
			v[r] += factor * float64(resources.MemoryMB)
		case yarnclient.VCores:
			v[r] += factor * float64(resources.VCores)
		default:
			v[r] += factor * float64(resources.Other[name])
		}
	}
}

// Resources is the inverse of Vector.
func (s Space) Resources(v Vector) yarnclient.Resources {
	var resources yarnclient.Resources
	for r, x := range v {
		switch {
		case s[r] == yarnclient.Memory:
			resources.MemoryMB = int64(x)
		case s[r] == yarnclient.VCores:
			resources.VCores = int64(x)
		case x > 0:
			if resources.Other == nil {
				resources.Other = map[string]int64{}
			}
			resources.Other[s[r]] = int64(x)
		}
	}
	return resources
}

// Describe writes v for a person, as in "64 GiB, 8 vcores", leaving out what it has none of.
func (s Space) Describe(v Vector) string {
	var parts []string
	for r, x := range v {
		switch {
		case x <= 0:
		case s[r] == yarnclient.Memory:
			parts = append(parts, oneDecimal(x/1024)+" GiB")
		case s[r] == yarnclient.VCores && oneDecimal(x) == "1":
			parts = append(parts, "1 vcore")
		default:
			parts = append(parts, oneDecimal(x)+" "+s[r])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "0 GiB")
}

// Describe is Space.Describe for every resource that there is some of.
func Describe(resources yarnclient.Resources) string {
	space := SpaceOf([]yarnclient.Node{{Total: resources}}, false)
	return space.Describe(space.Vector(resources))
}

func oneDecimal(x float64) string { return strconv.FormatFloat(math.Round(10*x)/10, 'f', -1, 64) }

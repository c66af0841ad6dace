package yarnclient

import "maps"

// IsZero reports whether there is none of any resource.
func (r Resources) IsZero() bool { return r.MemoryMB == 0 && r.VCores == 0 && len(r.Other) == 0 }

// Equal reports whether two amounts are the same in every resource.
func (r Resources) Equal(other Resources) bool {
	return r.MemoryMB == other.MemoryMB && r.VCores == other.VCores && maps.Equal(r.Other, other.Other)
}

// Plus adds two amounts.
func (r Resources) Plus(other Resources) Resources {
	return r.combine(other, func(a, b int64) int64 { return a + b })
}

// Minus subtracts an amount, stopping at zero in each resource.
func (r Resources) Minus(other Resources) Resources {
	return r.combine(other, func(a, b int64) int64 { return max(a-b, 0) })
}

// Min is the lesser of two amounts in each resource.
func (r Resources) Min(other Resources) Resources {
	return r.combine(other, func(a, b int64) int64 { return min(a, b) })
}

// Times scales an amount, rounding down.
func (r Resources) Times(factor float64) Resources {
	return r.combine(Resources{}, func(a, _ int64) int64 { return int64(float64(a) * factor) })
}

// Fits reports whether the amount is within room in every resource.
func (r Resources) Fits(room Resources) bool { return r.Minus(room).IsZero() }

func (r Resources) combine(other Resources, operation func(a, b int64) int64) Resources {
	result := Resources{MemoryMB: operation(r.MemoryMB, other.MemoryMB), VCores: operation(r.VCores, other.VCores)}
	for _, named := range [...]map[string]int64{r.Other, other.Other} {
		for name := range named {
			result.setOther(name, operation(r.Other[name], other.Other[name]))
		}
	}
	return result
}

func (r *Resources) setOther(name string, amount int64) {
	if amount == 0 {
		return
	}
	if r.Other == nil {
		r.Other = map[string]int64{}
	}
	r.Other[name] = amount
}

// wireResources needs no conversion of units: the ResourceManager converts whatever nodes and applications
// send to the unit of the resource's type.
type wireResources struct {
	Memory int64 `json:"memory"`
	VCores int64 `json:"vCores"`
	// GPUs comes from OpenPAI's build of Hadoop 2.9, which predates resource types.
	GPUs  int64 `json:"GPUs"`
	Types struct {
		List []struct {
			Name  string `json:"name"`
			Value int64  `json:"value"`
		} `json:"resourceInformation"`
	} `json:"resourceInformations"`
}

func (w *wireResources) resources() Resources {
	r := Resources{MemoryMB: w.Memory, VCores: w.VCores}
	r.setOther("yarn.io/gpu", w.GPUs)
	for _, resource := range w.Types.List {
		if resource.Name != Memory && resource.Name != VCores {
			r.setOther(resource.Name, resource.Value)
		}
	}
	return r
}

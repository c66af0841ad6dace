package amount

import (
	"slices"
	"testing"

	"fairlead/yarnclient"
)

func TestShareIgnoresResourcesThatDoNotExist(t *testing.T) {
	if got := (Vector{2, 30, 1}).ShareOf(Vector{8, 60, 0}); got != 0.5 {
		t.Errorf("share = %v, want 0.5", got)
	}
}

func TestNilIsZero(t *testing.T) {
	var none Vector
	if !none.IsZero() || !none.FitsIn(Vector{1}) || (Vector{1}).FitsIn(none) {
		t.Error("nil should hold nothing and fit anywhere")
	}
	if got := none.Add(Vector{1, 2}).Less(Vector{3, 1}); !slices.Equal(got, Vector{0, 1}) {
		t.Errorf("got %v, want [0 1]", got)
	}
}

func TestSpaceKeepsOnlyWhatBinds(t *testing.T) {
	gpuNode := yarnclient.Resources{MemoryMB: 65536, VCores: 8, Other: map[string]int64{"yarn.io/gpu": 4}}
	nodes := []yarnclient.Node{{Total: yarnclient.Resources{MemoryMB: 1024, VCores: 1}}, {Total: gpuNode}}
	space := SpaceOf(nodes, false)
	if got := space.Describe(space.Vector(space.Resources(space.Vector(gpuNode)))); got != "64 GiB, 8 vcores, 4 yarn.io/gpu" {
		t.Errorf("got %q", got)
	}
	if got := SpaceOf(nodes, true).Vector(gpuNode); !slices.Equal(got, Vector{65536}) {
		t.Errorf("memory alone = %v", got)
	}
}

func TestDescribe(t *testing.T) {
	for want, resources := range map[string]yarnclient.Resources{
		"0 GiB":            {},
		"1.5 GiB, 1 vcore": {MemoryMB: 1536, VCores: 1},
		"7 vcores, 2 fpga": {VCores: 7, Other: map[string]int64{"fpga": 2}},
	} {
		if got := Describe(resources); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

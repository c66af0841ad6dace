package journal

import (
	"fmt"
	"slices"
	"testing"

	"fairlead/internal/folder"
)

func TestRecentReadsOnlyTheEnd(t *testing.T) {
	dir, err := folder.Local(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const format = `{"version":1,"id":%d,"intent":{"plan":{}}}` + "\n"
	for name, first := range map[string]int{previousFile: 1, currentFile: 3} {
		if err := dir.Replace(name, fmt.Appendf(nil, format+format, first, first+1)); err != nil {
			t.Fatal(err)
		}
	}
	for size, want := range map[int][]int{1: {4}, 100: {2, 3, 4}, 1000: {1, 2, 3, 4}} {
		history, err := Recent(dir, size)
		var ids []int
		for _, c := range history.Changes {
			ids = append(ids, c.ID)
		}
		if err != nil || !slices.Equal(ids, want) {
			t.Errorf("%d bytes: %v, %v", size, ids, err)
		}
	}
}

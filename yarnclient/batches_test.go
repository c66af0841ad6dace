package yarnclient

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type batchItem struct {
	ID    int   `json:"id"`
	Extra []int `json:"extra"`
}

func readItems(reply string) (items []string, err error) {
	err = readList(strings.NewReader(reply), "apps", "app", func(item *batchItem) error {
		items = append(items, fmt.Sprint(*item))
		return nil
	})
	return items, err
}

// FuzzBatchesAgreeWithTheStream relies on a leading space to keep a reply from being read in batches.
func FuzzBatchesAgreeWithTheStream(f *testing.F) {
	for _, odd := range []string{
		`{"id":7,"extra":[1]}`, `{"id":7,"name":"},{\"id\":"}`, `{"id":7,"nested":[{"id":1},{"id":2}]}`, `{"extra":[2],"id":7}`,
		`{"id":7,"name":"` + strings.Repeat("x", 2*readBuffer) + `"}`, `{"id":"text"}`, `{"id":7}]},"other":{"app":[{"id":8}`, `{"id":7},`, `null`,
	} {
		f.Add(odd, uint16(3))
		f.Add(odd, uint16(9000))
	}
	f.Fuzz(func(t *testing.T, odd string, before uint16) {
		plain := `{"id":1,"name":"an ordinary application"},`
		reply := `{"apps":{"app":[` + strings.Repeat(plain, int(before)) + odd + "," + strings.Repeat(plain, 4000) + odd + `]}}`
		got, err := readItems(reply)
		want, wantErr := readItems(" " + reply)
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("got %d items and %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

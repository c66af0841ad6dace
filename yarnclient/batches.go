package yarnclient

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/goccy/go-json"
)

// batchesAtOnce is how many buffers of a list are decoded side by side.
const batchesAtOnce = 16

// batch is a run of a list's items, as a JSON array and decoded.
type batch[T any] struct {
	text  []byte
	items []T
	err   error
}

// readBatches visits the leading items of a list, and returns the reply without them. Decoding whole buffers takes
// half the work of a stream and can use every core. They are cut where the first item's first key comes again after
// "},". A cut that is not between two items leaves brackets open, so it cannot decode, and the rest is left unread.
func readBatches[T any](body io.Reader, opening string, visit func(*T) error) (rest io.Reader, err error) {
	source := bufio.NewReaderSize(body, readBuffer)
	// Whatever ends a Peek early, the reader of the rest meets it again.
	start, _ := source.Peek(readBuffer)
	first, opens := bytes.CutPrefix(start, []byte(opening+`{"`))
	key, _, named := bytes.Cut(first, []byte(`":`))
	if !opens || !named {
		return source, nil
	}
	between := []byte(`},{"` + string(key) + `":`)
	_, _ = source.Discard(len(opening))

	unread, batches := []io.Reader{strings.NewReader(opening)}, make([]batch[T], batchesAtOnce)
	for len(batches) == batchesAtOnce && len(unread) == 1 {
		batches = decodeBatches(source, between, batches)
		for _, b := range batches {
			if b.err != nil || len(unread) > 1 {
				unread = append(unread, bytes.NewReader(b.text[1:len(b.text)-1]), strings.NewReader(","))
				continue
			}
			for i := range b.items {
				if err := visit(&b.items[i]); err != nil {
					return nil, err
				}
			}
		}
	}
	return io.MultiReader(append(unread, source)...), nil
}

// decodeBatches fills batches for as long as it finds a place to cut, and returns those.
func decodeBatches[T any](source *bufio.Reader, between []byte, batches []batch[T]) []batch[T] {
	var decoding sync.WaitGroup
	defer decoding.Wait()
	for i := range batches {
		data, _ := source.Peek(readBuffer)
		cut := bytes.LastIndex(data, between) + 1
		if cut == 0 {
			return batches[:i]
		}
		b := &batches[i]
		b.text = append(append(append(b.text[:0], '['), data[:cut]...), ']')
		_, _ = source.Discard(cut + 1)
		decoding.Go(func() {
			clear(b.items)
			b.err = json.Unmarshal(b.text, &b.items)
		})
	}
	return batches
}

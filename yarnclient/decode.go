package yarnclient

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// Limits on replies, far above those of the largest clusters.
const (
	// maxValue bounds what is held in memory at once: one application or node, or any other whole reply.
	maxValue = 128 << 20
	// maxTree bounds the queue tree. Most of it is skipped, and each queue takes tens of kilobytes.
	maxTree = 4 << 30
	// maxItems bounds the applications or nodes in one reply.
	maxItems = 1_000_000
)

var errNotJSON = errors.New("the reply is not a ResourceManager's JSON")

// stream reads one JSON reply a piece at a time.
type stream struct {
	*json.Decoder
	source *io.LimitedReader
}

// readObject decodes a reply that must be one whole JSON object, giving the value of key to decode.
// Where the ResourceManager leaves out the key of an empty list, optional admits an empty reply.
func readObject(body io.Reader, limit int64, key string, optional bool, decode func(stream) error) error {
	s := stream{source: &io.LimitedReader{R: quoteNonFinite(body), N: limit}}
	s.Decoder = json.NewDecoder(s.source)
	found, others, err := s.field(key, decode)
	if err == nil {
		if _, end := s.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("more follows the JSON value")
		}
	}
	switch {
	case s.source.N == 0:
		return fmt.Errorf("a value in the reply is larger than the limit of %d MiB", limit>>20)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the reply is cut short")
	case err != nil:
		return fmt.Errorf("%w: %w", errNotJSON, err)
	case !found && (others || !optional):
		return fmt.Errorf("%w: it has no %q", errNotJSON, key)
	}
	return nil
}

// readValue decodes the value of a reply's key whole.
func readValue[T any](body io.Reader, key string, optional bool) (T, error) {
	var value T
	err := readObject(body, maxValue, key, optional, func(s stream) error { return s.Decode(&value) })
	return value, err
}

// readTree decodes the reply about the scheduler.
func readTree[T any](body io.Reader) (T, error) {
	var wire struct {
		Info T `json:"schedulerInfo"`
	}
	err := readObject(body, maxTree, "scheduler", false, func(s stream) error { return s.Decode(&wire) })
	return wire.Info, err
}

// readList visits the items of a reply such as {"apps":{"app":[...]}}, holding only a few at a time.
func readList[T any](body io.Reader, outer, inner string, visit func(*T) error) error {
	count := 0
	counted := func(item *T) error {
		if count++; count > maxItems {
			return fmt.Errorf("more than the limit of %d %s", maxItems, outer)
		}
		return visit(item)
	}
	rest, err := readBatches(body, fmt.Sprintf(`{%q:{%q:[`, outer, inner), counted)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotJSON, err)
	}
	items := func(s stream) error {
		if present, err := s.open('['); !present {
			return err
		}
		for item := new(T); s.More(); {
			*item, s.source.N = *new(T), maxValue
			if err := s.Decode(item); err != nil {
				return err
			}
			if err := counted(item); err != nil {
				return err
			}
		}
		return s.close(']')
	}
	return readObject(rest, maxValue, outer, false, func(s stream) error {
		found, others, err := s.field(inner, items)
		if err == nil && others && !found {
			return fmt.Errorf("%q has no %q", outer, inner)
		}
		return err
	})
}

// gather copies items once, after their list has grown and been sorted as pointers, which are far smaller.
func gather[T any](items []*T) []T {
	values := slices.Grow([]T(nil), len(items))
	for _, item := range items {
		values = append(values, *item)
	}
	return values
}

// field walks an object, or null, and says whether it met key and whether it met any other.
func (s stream) field(key string, decode func(stream) error) (found, others bool, err error) {
	if present, err := s.open('{'); !present {
		return false, false, err
	}
	for s.More() {
		name, err := s.Token()
		if err != nil {
			return false, false, err
		}
		if name == key {
			found, err = true, decode(s)
		} else {
			others, err = true, s.Decode(new(json.RawMessage))
		}
		if err != nil {
			return false, false, err
		}
	}
	return found, others, s.close('}')
}

// open consumes an opening bracket, or the null that old versions send for anything empty.
func (s stream) open(bracket json.Delim) (present bool, err error) {
	token, err := s.Token()
	if err != nil || token == nil {
		return false, err
	}
	if token != bracket {
		return false, fmt.Errorf("expected %q", bracket)
	}
	return true, nil
}

func (s stream) close(bracket json.Delim) error {
	token, err := s.Token()
	if err == nil && token != bracket {
		return fmt.Errorf("expected %q", bracket)
	}
	return err
}

// list is an array that, before Hadoop 3.5, loses its brackets when it has one element.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make([]T, 1)
	return json.Unmarshal(data, &(*l)[0])
}

// scalar is a string, number or boolean. Which of them a reply uses for the same field depends on the version.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if bytes.ContainsAny(data[:min(len(data), 1)], `"n{[`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func (s scalar) int64() (int64, error) { return strconv.ParseInt(string(s), 10, 64) }

// names makes equal strings share their bytes, and lets go of the decoder's.
type names map[string]string

func (n names) share(name string) string {
	shared, ok := n[name]
	if !ok {
		shared = strings.Clone(name)
		n[shared] = shared
	}
	return shared
}

// readWhole decodes a reply whose top-level keys differ between versions.
func readWhole(body io.Reader, value any) error {
	if err := json.NewDecoder(io.LimitReader(body, maxValue)).Decode(value); err != nil {
		return fmt.Errorf("%w: %w", errNotJSON, err)
	}
	return nil
}

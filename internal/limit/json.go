package limit

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"

	"github.com/klauspost/compress/s2"
)

// MaxDepth bounds the nesting of JSON arrays and objects.
const MaxDepth = 100

// JSON holds the limits of a format. A record is a value at the top level, or an item of an array that is the whole input.
type JSON struct {
	// MaxBytes bounds the input. MaxRecordBytes, unless it is zero, bounds one record without its indentation.
	MaxBytes, MaxRecordBytes int64
	// MaxValues bounds the values in one record, at any depth, and MaxItems those in one of its arrays or objects.
	MaxValues, MaxItems int
}

// NewReader passes source on until it exceeds a limit. It drops indentation, which decoders would keep in memory.
// It leaves the check of the syntax to them.
func (l JSON) NewReader(source io.Reader) io.Reader {
	return &jsonScanner{limits: l, source: Bytes(source, l.MaxBytes)}
}

// Buffer checks all of source before it returns any, for a format that is one large record. It holds the text
// compressed, and frees it as it is read.
func (l JSON) Buffer(source io.Reader) (io.Reader, error) {
	var blocks blockList
	compressor := s2.NewWriter(&blocks, s2.WriterConcurrency(1), s2.WriterBlockSize(64<<10))
	// The compressor's ReadFrom would take io.ErrUnexpectedEOF, from a truncated gzip file, for the end.
	_, err := io.Copy(struct{ io.Writer }{compressor}, l.NewReader(source))
	return s2.NewReader(&blocks), cmp.Or(err, compressor.Close())
}

// ReadAll returns what Buffer does, as one slice.
func (l JSON) ReadAll(source io.Reader) ([]byte, error) {
	text, err := l.Buffer(source)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(text)
}

// blockList is a buffer that never copies what it holds in order to grow.
type blockList struct{ net.Buffers }

func (b *blockList) Write(data []byte) (int, error) {
	b.Buffers = append(b.Buffers, bytes.Clone(data))
	return len(data), nil
}

type jsonScanner struct {
	limits JSON
	source io.Reader
	err    error

	started, inString, escaped, afterSpace bool
	// recordDepth is 1 inside an array that is the whole input.
	depth, recordDepth int
	itemCounts         [MaxDepth + 1]int
	valueCount         int
	recordBytes        int64
}

func (s *jsonScanner) Read(buffer []byte) (n int, _ error) {
	for n == 0 && s.err == nil && len(buffer) > 0 {
		n, s.err = s.source.Read(buffer)
		n = s.scan(buffer[:n])
	}
	if n > 0 {
		return n, nil
	}
	return 0, s.err
}

// scan compacts text in place and returns its new length. At a limit it sets err and stops.
func (s *jsonScanner) scan(text []byte) (length int) {
	for _, char := range text {
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = char != '"', char == '\\'
		case char == ' ' || char == '\n' || char == '\t' || char == '\r':
			if s.afterSpace {
				continue
			}
			s.afterSpace = true
		default:
			if err := s.follow(char); err != nil {
				s.err = err
				return length
			}
		}
		text[length] = char
		length++
		s.recordBytes++
	}
	if maxBytes := s.limits.MaxRecordBytes; maxBytes > 0 && s.recordBytes > maxBytes {
		s.err = fmt.Errorf("one record is larger than the limit of %s", FormatSize(maxBytes))
	}
	return length
}

// follow takes a character that is neither white space nor inside a string.
func (s *jsonScanner) follow(char byte) error {
	if !s.started && char == '[' {
		s.recordDepth = 1
	}
	s.started, s.afterSpace = true, false
	switch char {
	case '"':
		s.inString = true
	case '[', '{':
		if s.depth++; s.depth > MaxDepth {
			return fmt.Errorf("values are nested deeper than the limit of %d", MaxDepth)
		}
		s.itemCounts[s.depth] = 0
		return s.countValue()
	case ',':
		return s.countValue()
	case ']', '}':
		if s.depth = max(s.depth-1, 0); s.depth <= s.recordDepth {
			s.valueCount, s.recordBytes, s.recordDepth = 0, 0, min(s.recordDepth, s.depth)
		}
	}
	return nil
}

func (s *jsonScanner) countValue() error {
	if s.depth <= s.recordDepth {
		return nil
	}
	if s.itemCounts[s.depth]++; s.itemCounts[s.depth] > s.limits.MaxItems {
		return fmt.Errorf("an array or object has more than the limit of %d items", s.limits.MaxItems)
	}
	if s.valueCount++; s.valueCount > s.limits.MaxValues {
		return fmt.Errorf("one record has more than the limit of %d values", s.limits.MaxValues)
	}
	return nil
}

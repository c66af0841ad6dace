// Package limit checks the size of input while it is read, before a decoder allocates memory for it.
package limit

import (
	"fmt"
	"io"
)

// Bytes returns a reader that fails once source has given more than maxBytes, a whole number of MiB.
func Bytes(source io.Reader, maxBytes int64) io.Reader {
	return &byteLimiter{source: source, maxBytes: maxBytes}
}

type byteLimiter struct {
	source              io.Reader
	byteCount, maxBytes int64
}

func (l *byteLimiter) Read(buffer []byte) (int, error) {
	n, err := l.source.Read(buffer)
	if l.byteCount += int64(n); l.byteCount > l.maxBytes {
		return 0, fmt.Errorf("the content is larger than the limit of %s", FormatSize(l.maxBytes))
	}
	return n, err
}

// FormatSize writes a limit in MiB or GiB.
func FormatSize(bytes int64) string {
	if bytes%(1<<30) == 0 {
		return fmt.Sprintf("%d GiB", bytes>>30)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}

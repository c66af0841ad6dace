package yarnclient

import (
	"bytes"
	"io"
	"math"
	"strconv"

	"golang.org/x/text/transform"
)

// wireFloat is a float in a reply. Where the scheduler divides by zero it is NaN or infinite, quoted or bare.
type wireFloat float64

func (n *wireFloat) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	*n = wireFloat(value)
	return err
}

// finiteOr returns fallback in place of NaN or an infinity.
func (n wireFloat) finiteOr(fallback float64) float64 {
	if value := float64(n); !math.IsNaN(value) && !math.IsInf(value, 0) {
		return value
	}
	return fallback
}

// quoteNonFinite puts quotes around a bare NaN, INF or Infinity, which JSON does not allow.
func quoteNonFinite(body io.Reader) io.Reader { return transform.NewReader(body, &nonFiniteQuoter{}) }

const (
	longestNonFinite = "-Infinity"
	// maxQuotedSize is the most that one step of Transform writes.
	maxQuotedSize = len(longestNonFinite) + len(`""`)
)

type nonFiniteQuoter struct {
	transform.NopResetter
	inString, escaped bool
}

func (q *nonFiniteQuoter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		room := len(dst) - written - maxQuotedSize
		if room <= 0 {
			return written, read, transform.ErrShortDst
		}
		rest := src[read:]
		if size := q.findCandidate(rest[:min(len(rest), room)]); size > 0 {
			written, read = written+copy(dst[written:], rest[:size]), read+size
			continue
		}
		if len(rest) < len(longestNonFinite) && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		text, size := rest[:1], 1
		for _, word := range []string{"NaN", "INF", "-INF", "Infinity", longestNonFinite} {
			if bytes.HasPrefix(rest, []byte(word)) {
				text, size = []byte(strconv.Quote(word)), len(word)
			}
		}
		written, read = written+copy(dst[written:], text), read+size
	}
	return written, read, nil
}

// findCandidate returns the index of the first byte outside a string that could start such a word, or len(text).
func (q *nonFiniteQuoter) findCandidate(text []byte) int {
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case q.escaped:
			q.escaped = false
		case q.inString:
			for char != '"' && char != '\\' && i+1 < len(text) {
				i++
				char = text[i]
			}
			q.inString, q.escaped = char != '"', char == '\\'
		case char == '"':
			q.inString = true
		case char == 'N' || char == 'I' || char == '-':
			return i
		}
	}
	return len(text)
}

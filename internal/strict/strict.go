// Package strict is the reader of every YAML file. It reports each fault with its line and key.
package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a file that is written by hand.
const (
	MaxFileSize = 4 << 20
	MaxEntries  = 200_000
)

// Format holds the rules that differ between kinds of file.
type Format struct {
	MaxBytes int
	// MaxEntries bounds the keys and list items, both as written and with aliases expanded.
	MaxEntries int
	// IgnoreCase matches the names of struct fields in any letter case.
	IgnoreCase bool
	// RetiredKeys are full paths that are accepted and skipped.
	RetiredKeys []string
}

// ReadFile reads a file, or just enough of one that is too large for Decode to refuse it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	return data, errors.Join(err, file.Close())
}

// Decode is Format.Decode for a file that is written by hand.
func Decode(name string, data []byte, target any, retiredKeys ...string) (*Decoder, error) {
	return Format{MaxBytes: MaxFileSize, MaxEntries: MaxEntries, RetiredKeys: retiredKeys}.Decode(name, data, target)
}

// Decode fills target from YAML or JSON. It fails only if data is neither, or is over a limit: other faults stay in
// the Decoder, for the caller to add its own to before it calls Err. name may be empty.
func (f Format) Decode(name string, data []byte, target any) (*Decoder, error) {
	d := &Decoder{format: f, file: name, faulty: map[string]bool{}, structs: map[reflect.Type]*structFields{}}
	err := d.parse(data)
	if err == nil && d.root != nil {
		d.decode(d.root, reflect.ValueOf(target).Elem(), 0)
		if d.entryCount > f.MaxEntries {
			err = fmt.Errorf("with its aliases expanded, the file has more than the limit of %d entries", f.MaxEntries)
		}
	}
	switch {
	case err == nil:
		return d, nil
	case name == "":
		return nil, err
	}
	return nil, fmt.Errorf("%s: %w", name, err)
}

// parse sets root to the one document in data, if there is any.
func (d *Decoder) parse(data []byte) error {
	if len(data) > d.format.MaxBytes {
		return fmt.Errorf("the file is larger than the limit of %d MiB", d.format.MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	if countEntries(data) > d.format.MaxEntries {
		return fmt.Errorf("the file has more than the limit of %d entries (keys, list items and comments)", d.format.MaxEntries)
	}
	for documents := yaml.NewDecoder(bytes.NewReader(replaceJSONEscapes(data))); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("not valid JSON or YAML: %w; check for tabs, non-breaking spaces and stray characters", err)
		case isNull(document.Content[0]):
		case d.root != nil:
			d.FaultAt(document.Line, "", "a second YAML document starts here; remove the ---")
			return nil
		default:
			d.root = document.Content[0]
		}
	}
}

// countEntries returns an upper bound on the keys, list items and comments in text. The parser takes some 400 bytes
// for each and cannot be stopped, so this goes by punctuation alone, and also counts that inside strings.
func countEntries(text []byte) (count int) {
	var brackets []byte
	// keyCounted is true after the comma or brace that starts an entry of a flow mapping.
	keyCounted := false
	for i, char := range text {
		switch char {
		case '{', '[':
			brackets = append(brackets, char)
			fallthrough
		case ',':
			count, keyCounted = count+1, len(brackets) > 0 && brackets[len(brackets)-1] == '{'
		case '}', ']':
			brackets, keyCounted = brackets[:max(len(brackets)-1, 0)], false
		case ':':
			if !keyCounted {
				count++
			}
			keyCounted = false
		case '-', '?':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= 0x80 {
				count++
			}
		case '#':
			if i == 0 || text[i-1] != '#' {
				count++
			}
		}
	}
	return count
}

var jsonEscape = regexp.MustCompile(`\\\\|\\/|\\u[dD][89abAB]..\\u[dD]...`)

// replaceJSONEscapes spells out the escapes that JSON has and the YAML parser lacks: the solidus and surrogate pairs.
func replaceJSONEscapes(data []byte) []byte {
	if !bytes.ContainsRune(data, '\\') || !json.Valid(data) {
		return data
	}
	return jsonEscape.ReplaceAllFunc(data, func(escape []byte) []byte {
		var text string
		if json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &text) != nil || text == `\` {
			return escape
		}
		return []byte(text)
	})
}

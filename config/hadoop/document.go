// Package hadoop reads Hadoop's XML configuration files as Hadoop's Configuration class does, and records
// where each value stands so that it can be edited in place.
package hadoop

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// Limits on input, far above any real configuration.
const (
	// MaxSize bounds, in bytes, a file together with everything it includes.
	MaxSize = 64 << 20
	// MaxDepth bounds the nesting of elements.
	MaxDepth = 100
	// maxAttributes bounds those of one file. The decoder holds all of an element's before it returns any.
	maxAttributes = 1_000_000
)

var (
	declaredEncoding = regexp.MustCompile(`^<\?xml\s[^>]*?encoding\s*=\s*["']([^"']*)["']`)
	declaredVersion  = regexp.MustCompile(`^(<\?xml\s+version\s*=\s*["']1\.)1`)
	internalEntity   = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"<&]*)"|'([^'<&]*)')\s*>`)
)

// Span is a range of bytes in a Document's Text.
type Span struct{ Start, End int }

// Document is an XML file decoded to UTF-8. Line ends, comments and the declaration are untouched.
type Document struct {
	Path string
	Text []byte
	// RootEnd is the root's end tag, known after Walk. It is empty when the root closes itself.
	RootEnd Span

	bom      []byte
	encoding encoding.Encoding
}

// ReadDocument reads and decodes a local file.
func ReadDocument(path string) (*Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	return NewDocument(path, raw)
}

// NewDocument decodes a file's bytes by their byte order mark or, without one, their declared encoding.
func NewDocument(path string, raw []byte) (*Document, error) {
	if len(raw) > MaxSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, MaxSize>>20)
	}
	d := &Document{Path: path}
	var err error
	if d.bom, d.encoding, err = encodingOf(raw); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if d.Text, err = d.encoding.NewDecoder().Bytes(raw[len(d.bom):]); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if quoteCount := bytes.Count(d.Text, []byte(`"`)) + bytes.Count(d.Text, []byte("'")); quoteCount/2 > maxAttributes {
		return nil, fmt.Errorf("%s: more than the limit of %d attributes and other quoted strings", path, maxAttributes)
	}
	// Decoders replace what they cannot read, which would corrupt the file when it is written back.
	if again, err := d.Encode(d.Text); err != nil || !bytes.Equal(again, raw) {
		line := d.line(bytes.IndexRune(d.Text, '\uFFFD'))
		return nil, fmt.Errorf("%s:%d: bytes that are not valid %v; save the file in the encoding that its first line declares",
			path, line, d.encoding)
	}
	return d, nil
}

// encodingOf follows appendix F of the XML specification.
func encodingOf(raw []byte) (bom []byte, enc encoding.Encoding, err error) {
	little := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	big := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, mark := range []struct {
		prefix   string
		bomSize  int
		encoding encoding.Encoding
	}{
		{"\xef\xbb\xbf", 3, unicode.UTF8}, {"\xff\xfe", 2, little}, {"\xfe\xff", 2, big}, {"<\x00", 0, little}, {"\x00<", 0, big},
	} {
		if bytes.HasPrefix(raw, []byte(mark.prefix)) {
			return raw[:mark.bomSize], mark.encoding, nil
		}
	}
	declared := declaredEncoding.FindSubmatch(raw)
	if declared == nil {
		return nil, unicode.UTF8, nil
	}
	if enc, _ = ianaindex.IANA.Encoding(string(declared[1])); enc != nil {
		return nil, enc, nil
	}
	// Java also knows names such as GB2312, Cp1252 and UTF8, which only the web's list has.
	if enc, err = htmlindex.Get(string(declared[1])); err != nil {
		return nil, nil, fmt.Errorf("the declared encoding %q is not supported; save the file as UTF-8", declared[1])
	}
	return nil, enc, nil
}

// Encode turns an edited Text back into bytes, in the file's own encoding.
func (d *Document) Encode(text []byte) ([]byte, error) {
	encoded, err := d.encoding.NewEncoder().Bytes(text)
	if err != nil {
		return nil, fmt.Errorf("%s: encoding as %v: %w", d.Path, d.encoding, err)
	}
	return append(bytes.Clone(d.bom), encoded...), nil
}

// Walk checks that the document is well formed and visits each token, which is valid only during the call.
// The end of an element that closes itself has an empty span. Errors name the file and line.
func (d *Document) Walk(visit func(token xml.Token, at Span) error) error {
	decoder := d.decoder()
	var shape outline
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		at := Span{start, int(decoder.InputOffset())}
		var syntax *xml.SyntaxError
		switch {
		case errors.Is(err, io.EOF) && shape.rooted:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("%s: holds no XML element", d.Path)
		case errors.As(err, &syntax):
			return fmt.Errorf("%s:%d: malformed XML: %s", d.Path, syntax.Line, describeSyntaxError(syntax))
		case err == nil:
			if err = d.follow(&shape, decoder, token, at); err == nil {
				err = visit(token, at)
			}
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", d.Path, d.line(start), err)
		}
	}
}

// describeSyntaxError leaves out the text after a bare ampersand, which may be part of a password.
func describeSyntaxError(err *xml.SyntaxError) string {
	if strings.HasPrefix(err.Msg, "invalid character entity") {
		return "an & does not start a known entity; write it as &amp;"
	}
	return err.Msg
}

func (d *Document) decoder() *xml.Decoder {
	text := d.Text
	if declaredVersion.Match(text) { // Hadoop reads XML 1.1, which Go refuses by its number alone.
		text = declaredVersion.ReplaceAll(text, []byte("${1}0"))
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Entity = map[string]string{}
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder
}

type outline struct {
	depth  int
	rooted bool
}

// follow enforces the rules of well-formed XML that encoding/xml leaves out and Hadoop's parser does not.
func (d *Document) follow(shape *outline, decoder *xml.Decoder, token xml.Token, at Span) error {
	switch token := token.(type) {
	case xml.StartElement:
		if shape.depth == 0 && shape.rooted {
			return fmt.Errorf("malformed XML: a second root element <%s>", token.Name.Local)
		}
		if name, repeated := repeatedAttribute(token.Attr); repeated {
			return fmt.Errorf("malformed XML: <%s> has two attributes named %s", token.Name.Local, name)
		}
		shape.rooted = true
		if shape.depth++; shape.depth > MaxDepth {
			return fmt.Errorf("elements are nested deeper than the limit of %d", MaxDepth)
		}
	case xml.EndElement:
		if shape.depth--; shape.depth == 0 {
			d.RootEnd = at
		}
	case xml.CharData:
		if shape.depth == 0 && len(bytes.Trim(token, " \t\r\n")) > 0 {
			return errors.New("malformed XML: text outside the root element")
		}
	case xml.ProcInst:
		if token.Target == "xml" && at.Start > 0 {
			return errors.New("malformed XML: the <?xml ...?> declaration must be the very first thing in the file")
		}
	case xml.Directive:
		return d.declareEntities(decoder, token)
	}
	return nil
}

func repeatedAttribute(attrs []xml.Attr) (string, bool) {
	seen := map[xml.Name]bool{}
	for _, attr := range attrs {
		if seen[attr.Name] {
			return attr.Name.Local, true
		}
		seen[attr.Name] = true
	}
	return "", false
}

// declareEntities admits entities that are plain text. They cannot nest, so their growth is easy to bound.
func (d *Document) declareEntities(decoder *xml.Decoder, doctype xml.Directive) error {
	references := bytes.Count(d.Text, []byte("&"))
	for _, entity := range internalEntity.FindAllSubmatch(doctype, -1) {
		text := string(entity[2]) + string(entity[3])
		if len(text)*references > MaxSize {
			return fmt.Errorf("entity %s could expand past the limit of %d MiB", entity[1], MaxSize>>20)
		}
		decoder.Entity[string(entity[1])] = text
	}
	return nil
}

func (d *Document) line(offset int) int {
	return 1 + bytes.Count(d.Text[:max(offset, 0)], []byte("\n"))
}

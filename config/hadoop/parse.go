package hadoop

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxFiles bounds the number of files that one configuration reads, includes and all.
const MaxFiles = 1000

// maxProperties bounds the definitions in those files.
const maxProperties = 500_000

var attribute = regexp.MustCompile(`\s(?:[^\s=:]+:)?([^\s=]+)\s*=\s*("[^"]*"|'[^']*')`)

// Property is one definition of a key.
type Property struct {
	Name string
	// Value is as written, with variables unexpanded.
	Value string
	Final bool
	// Attribute is true for the form <property name="..." value="..."/>.
	Attribute bool
	// Unset is true when the element has no value. Hadoop then keeps any earlier one.
	Unset    bool
	Document *Document
	// Element is the whole <property> element, and ValueSpan the value inside its tags or quotes.
	Element, ValueSpan Span
}

// parser mirrors Configuration.Parser, which goes by local names alone and ignores how elements nest.
type parser struct {
	config   *Config
	document *Document
	// chain lists the files that are being read, outermost first.
	chain []string
	// namespaces holds those declared so far. The decoder passes off an undeclared prefix as one.
	namespaces map[string]bool

	property  Property
	text      strings.Builder
	textStart int
	// missing is the error of an include that was not found, and inFallback says that it has a fallback.
	missing    error
	inFallback bool
}

func (c *Config) parse(document *Document, outer []string) error {
	c.Documents = append(c.Documents, document)
	if c.size += len(document.Text); c.size > MaxSize || len(c.Documents) > MaxFiles {
		return fmt.Errorf("%s: the configuration is past the limit of %d MiB or %d files", document.Path, MaxSize>>20, MaxFiles)
	}
	p := parser{config: c, document: document, chain: append(slices.Clip(outer), filepath.Clean(document.Path))}
	p.namespaces = map[string]bool{"": true}
	return document.Walk(func(token xml.Token, at Span) error {
		switch token := token.(type) {
		case xml.StartElement:
			return p.start(token, at)
		case xml.CharData:
			p.text.Write(token)
		case xml.EndElement:
			return p.end(token.Name.Local, at)
		}
		return nil
	})
}

func (p *parser) start(element xml.StartElement, at Span) error {
	for _, attr := range element.Attr {
		if attr.Name.Space == "xmlns" || attr.Name.Local == "xmlns" {
			p.namespaces[attr.Value] = true
		}
	}
	if prefix := element.Name.Space; !p.namespaces[prefix] {
		return fmt.Errorf("malformed XML: <%s:%s> needs an xmlns:%[1]s attribute on the root element", prefix, element.Name.Local)
	}
	switch element.Name.Local {
	case "property":
		p.startProperty(element.Attr, at)
	case "name", "value", "final", "source", "tag":
		p.text.Reset()
		p.textStart = at.End
	case "fallback":
		p.inFallback = true
	case "include":
		for _, attr := range element.Attr {
			if attr.Name.Local == "href" {
				return p.include(attr.Value)
			}
		}
	}
	return nil
}

func (p *parser) startProperty(attrs []xml.Attr, at Span) {
	p.property = Property{Document: p.document, Element: at, Unset: true}
	for _, attr := range attrs {
		switch attr.Name.Local {
		case "name":
			p.property.Name = attr.Value
		case "final":
			p.property.Final = attr.Value == "true"
		case "value":
			p.property.Value, p.property.Unset, p.property.Attribute = strings.Map(spaceForBreak, attr.Value), false, true
			p.property.ValueSpan = valueAttribute(p.document.Text, at)
		}
	}
}

// spaceForBreak is XML's normalisation of attribute values, which encoding/xml leaves out.
func spaceForBreak(r rune) rune {
	if r == '\n' || r == '\t' {
		return ' '
	}
	return r
}

func valueAttribute(text []byte, tag Span) Span {
	var value Span
	for _, match := range attribute.FindAllSubmatchIndex(text[tag.Start:tag.End], -1) {
		if string(text[tag.Start+match[2]:tag.Start+match[3]]) == "value" {
			value = Span{tag.Start + match[4] + 1, tag.Start + match[5] - 1}
		}
	}
	return value
}

func (p *parser) end(name string, at Span) error {
	text := p.text.String()
	switch {
	case name == "name" && text != "":
		p.property.Name = trim(text)
	case name == "value" && text != "":
		p.property.Value, p.property.Unset, p.property.Attribute = text, false, false
		p.property.ValueSpan = Span{p.textStart, at.Start}
	case name == "final":
		p.property.Final = text == "true"
	case name == "include":
		if p.missing != nil && !p.inFallback {
			return fmt.Errorf("an include has no fallback: %w", p.missing)
		}
		p.missing, p.inFallback = nil, false
	case name == "property" && p.property.Name != "" && (p.missing != nil || !p.inFallback):
		if len(p.config.Properties) == maxProperties {
			return fmt.Errorf("the configuration has more than the limit of %d properties", maxProperties)
		}
		p.property.Element.End = at.End
		p.config.add(p.property)
	}
	return nil
}

// include looks where Hadoop does: on the class path, which holds the top file's folder, then beside this file.
func (p *parser) include(href string) error {
	if location, err := url.Parse(href); err == nil && location.Scheme == "file" {
		href = location.Path + location.Opaque
	} else if err == nil && location.Host != "" {
		return fmt.Errorf("only local files can be included, not %s", location.Redacted())
	}
	candidates := []string{href}
	if !filepath.IsAbs(href) {
		candidates = []string{filepath.Join(filepath.Dir(p.chain[0]), href), filepath.Join(filepath.Dir(p.document.Path), href)}
	}
	for _, path := range candidates {
		if slices.Contains(p.chain, path) {
			return fmt.Errorf("%s includes itself", path)
		}
		document, err := ReadDocument(path)
		if errors.Is(err, fs.ErrNotExist) {
			p.missing = err
			continue
		} else if err != nil {
			return err
		}
		p.missing = nil
		return p.config.parse(document, p.chain)
	}
	return nil
}

// trim is Java's String.trim.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

// Package console prints text and tables for people. Names come from users and clusters, so every control
// character is shown as an escape and never reaches the terminal.
package console

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Style is an ANSI graphic rendition. It has no effect unless the output is a terminal.
type Style string

// The styles, named for what they mean.
const (
	Normal Style = ""
	Strong Style = "1"
	Faint  Style = "2"
	Bad    Style = "31"
	Good   Style = "32"
	Warn   Style = "33"
)

// Printer buffers output until Flush, which reports any write error.
type Printer struct {
	out    *bufio.Writer
	colour bool
}

// New returns a Printer that uses colour only when w is a terminal and NO_COLOR is unset.
func New(w io.Writer) *Printer {
	return &Printer{out: bufio.NewWriter(w), colour: IsTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Linef prints exactly one line.
func (p *Printer) Linef(format string, args ...any) { p.Styledf(Normal, format, args...) }

// Styledf prints exactly one line in a style.
func (p *Printer) Styledf(style Style, format string, args ...any) {
	p.write(p.paint(style, Plain(fmt.Sprintf(format, args...))))
}

// Blank prints an empty line.
func (p *Printer) Blank() { p.write("") }

// Headingf starts a section.
func (p *Printer) Headingf(format string, args ...any) {
	p.Blank()
	p.Styledf(Strong, format, args...)
}

// Flush writes what is buffered.
func (p *Printer) Flush() error { return p.out.Flush() }

func (p *Printer) write(line string) {
	_, _ = p.out.WriteString(line + "\n") // bufio keeps the error for Flush
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Normal {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Plain replaces each character that could move the cursor, restyle or reorder text with its Go escape.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Percent formats a fraction with one decimal.
func Percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// Count formats a number with a regular noun: "1 node", "2 nodes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

package console

import (
	"bufio"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTableAlignsAndKeepsNamesAsText(t *testing.T) {
	var out strings.Builder
	table := NewTable("QUEUE", ">SHARE", "NOTE")
	table.Row("队列", "5.0%", "wide")
	table.StyledRow(Bad, "a\x1b[2J\n\u202e", "100.0%")
	p := New(&out)
	p.Table(table)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	want := `QUEUE              SHARE  NOTE
队列                5.0%  wide
a\x1b[2J\n\u202e  100.0%
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestColourWrapsTheEscapedText(t *testing.T) {
	var out strings.Builder
	p := &Printer{out: bufio.NewWriter(&out), colour: true}
	p.Styledf(Good, "%s", "a\rb")
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := "\x1b[32ma\\rb\x1b[0m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

package console

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table collects rows to be printed in aligned columns.
type Table struct {
	right  []bool
	widths []int
	rows   []row
}

type row struct {
	style Style
	cells []string
}

// NewTable starts a table. A heading that begins with ">" makes a right-aligned column, as numbers want.
func NewTable(headings ...string) *Table {
	t := &Table{right: make([]bool, len(headings)), widths: make([]int, len(headings))}
	titles := make([]string, len(headings))
	for i, heading := range headings {
		titles[i], t.right[i] = strings.CutPrefix(heading, ">")
	}
	t.StyledRow(Faint, titles...)
	return t
}

// Row adds a row of at most one cell per heading.
func (t *Table) Row(cells ...string) { t.StyledRow(Normal, cells...) }

// StyledRow adds a row in a style.
func (t *Table) StyledRow(style Style, cells ...string) {
	plain := make([]string, len(cells))
	for i, cell := range cells {
		plain[i] = Plain(cell)
		t.widths[i] = max(t.widths[i], runewidth.StringWidth(plain[i]))
	}
	t.rows = append(t.rows, row{style, plain})
}

// Table prints a table.
func (p *Printer) Table(t *Table) {
	for _, r := range t.rows {
		padded := make([]string, len(r.cells))
		for i, cell := range r.cells {
			if t.right[i] {
				padded[i] = runewidth.FillLeft(cell, t.widths[i])
			} else {
				padded[i] = runewidth.FillRight(cell, t.widths[i])
			}
		}
		p.write(p.paint(r.style, strings.TrimRight(strings.Join(padded, "  "), " ")))
	}
}

package workload

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"fairlead/internal/limit"
)

// headLength is how far into a file its separator and its header are looked for.
const headLength = 4096

func head(data []byte) []byte { return data[:min(len(data), headLength)] }

// row is one line of a table. It keeps the first fault found in it.
type row struct {
	cells   []string
	columns []string
	err     error
}

func (r *row) text(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r *row) number(column string) float64 {
	text := r.text(column)
	number, err := strconv.ParseFloat(text, 64)
	// In 16.000 the point may be grouping thousands.
	grouped := strings.IndexByte(text, '.') > 0 && strings.IndexByte(text, '.') == len(text)-4 && len(text) <= 7 && text[0] != '0'
	if err != nil || grouped || !(number >= 0 && number < 1<<55) {
		if r.err == nil {
			r.err = fmt.Errorf("%s is %.40q; write a number from zero up, without thousands separators", column, text)
		}
		return 0
	}
	return number
}

func (r *row) seconds(column string) time.Duration {
	d, err := span(r.number(column), time.Second)
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s: %w", column, err)
	}
	return d
}

// eachRow visits the lines of a table that are neither blank nor totals, whichever of the usual separators it has.
func eachRow(in input, visit func(cells []string) error) error {
	data, text := in.head, &io.LimitedReader{R: in}
	if !bytes.Contains(head(data), []byte("\n")) {
		text.R = transform.NewReader(in, runes.Map(replaceCarriageReturn))
	}
	reader := csv.NewReader(text)
	reader.FieldsPerRecord, reader.Comment, reader.ReuseRecord = -1, '#', true
	reader.Comma = slices.MaxFunc([]rune(",\t;|"), func(a, b rune) int {
		return bytes.Count(head(data), []byte(string(a))) - bytes.Count(head(data), []byte(string(b)))
	})
	reader.TrimLeadingSpace = reader.Comma != '\t'
	for {
		text.N = maxRowSize
		cells, err := reader.Read()
		switch {
		case text.N == 0:
			return fmt.Errorf("a row is longer than the limit of %s", limit.FormatSize(maxRowSize))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if slices.Max(cells) == "" || strings.EqualFold(strings.TrimRight(cells[0], "sS:"), "total") {
			continue
		}
		if len(cells) == 1 && reader.Comma == ',' {
			cells = strings.Fields(cells[0])
		}
		if err := visit(cells); err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func replaceCarriageReturn(char rune) rune {
	if char == '\r' {
		return '\n'
	}
	return char
}

// eachRecord visits the rows below the header, which is the first row to have the first of the needed columns.
func eachRecord(in input, needed []string, visit func(*row) error) error {
	var columns []string
	err := eachRow(in, func(cells []string) error {
		if !slices.ContainsFunc(cells, func(cell string) bool { return columnName(cell) == needed[0] }) {
			if columns == nil {
				return nil
			}
			r := row{cells: cells, columns: columns}
			err := visit(&r)
			return cmp.Or(r.err, err)
		}
		columns = columns[:0:0]
		for _, cell := range cells {
			columns = append(columns, columnName(cell))
		}
		for _, column := range needed {
			if !slices.Contains(columns, column) {
				return fmt.Errorf("the header lacks the column %s", column)
			}
		}
		return nil
	})
	if err == nil && columns == nil {
		return fmt.Errorf("no header has the columns %s", strings.Join(needed, ", "))
	}
	return err
}

func columnName(cell string) string {
	return strings.ReplaceAll(strings.ToLower(cell), " ", "_")
}

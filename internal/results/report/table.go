package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Table serves both the page and the terminal. Columns of numbers align right.
type Table struct {
	Caption string   // on the page only
	Header  []string // may be nil
	Rows    [][]string
	// Shades, unless nil, colour each cell on the page: from 0 for none to 1 for the deepest.
	Shades [][]float64
}

// shade returns a cell's in percent, or 0.
func (t Table) shade(row, column int) int {
	if t.Shades == nil || !(t.Shades[row][column] > 0) {
		return 0
	}
	const deepest = 65 // on which dark text is still easy to read
	return int(deepest * min(t.Shades[row][column], 1))
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// numberOrGap matches a cell that starts as a number does, or stands for none.
var numberOrGap = regexp.MustCompile(`^([-+]?\.?\d|[-–]?$)`)

func (t Table) numeric(column int) bool {
	for _, row := range t.Rows {
		if column < len(row) && !numberOrGap.MatchString(row[column]) {
			return false
		}
	}
	return true
}

// WriteText writes the table in aligned columns of plain text.
func (t Table) WriteText(w io.Writer) error {
	rows := t.Rows
	if t.Header != nil {
		rows = append([][]string{t.Header}, rows...)
	}
	rows = printable(rows)
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for i := range widths {
		if !t.numeric(i) {
			widths[i] = -widths[i] // fmt pads on the right
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += fmt.Sprintf("%*s  ", widths[i], cell)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// printable returns a copy of rows in which nothing steers a terminal, since cells may hold a user's text.
func printable(rows [][]string) [][]string {
	replace := func(c rune) rune {
		if unicode.IsGraphic(c) {
			return c
		}
		return unicode.ReplacementChar
	}
	clean := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			clean[i] = append(clean[i], strings.Map(replace, cell))
		}
	}
	return clean
}

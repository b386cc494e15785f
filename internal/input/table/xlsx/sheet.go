package xlsx

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A Row is a row of a sheet, up to its last value.
type Row struct {
	Number  int // from 1
	Texts   []string
	Numeric []bool // which cells are stored as numbers
}

func (r *Row) set(column int, text string, numeric bool) {
	for len(r.Texts) <= column {
		r.Texts, r.Numeric = append(r.Texts, ""), append(r.Numeric, false)
	}
	r.Texts[column], r.Numeric[column] = text, numeric
}

// Head returns the rows of a sheet up to the given number.
func (f *File) Head(sheet Sheet, last int) (head []Row, err error) {
	err = f.read(sheet.part, func(p *part) error {
		if _, err := p.find("worksheet"); err != nil {
			return err
		}
		for rows := (Rows{file: f, part: p}); ; {
			row, err := rows.decode()
			if err == io.EOF || err == nil && row.Number > last {
				return nil
			} else if err != nil {
				return err
			}
			head = append(head, row)
		}
	})
	return head, err
}

// Rows steps through the rows of a sheet.
type Rows struct {
	file    *File
	name    string // of the part
	part    *part
	header  int
	number  int             // of the last row
	merges  map[int][]merge // by first row
	running []merge         // those that may cover the next row
}

// A merge is the first column of a range of merged cells.
type merge struct {
	column, lastRow int
	text            string
	numeric         bool
}

// Body returns the rows below a header row, once it has found the whole sheet
// to be intact. A cell that is merged down over several rows stands in each of
// them that has values of its own. One that is merged across stands in its
// first column only, so that a count is not added to itself.
func (f *File) Body(sheet Sheet, header int) (*Rows, error) {
	rows := &Rows{file: f, name: sheet.part, header: header, merges: map[int][]merge{}}
	err := f.read(sheet.part, rows.findMerges) // they are listed after the cells
	if err == nil {
		rows.part, err = f.open(sheet.part)
	}
	return rows, err
}

func (r *Rows) findMerges(p *part) error {
	for {
		var merged struct {
			Range string `xml:"ref,attr"`
		}
		err := p.next("mergeCell", &merged)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		from, to, _ := strings.Cut(merged.Range, ":")
		column, first, fromErr := parseAddress(from)
		_, last, toErr := parseAddress(cmp.Or(to, from))
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		if last > first {
			r.merges[first] = append(r.merges[first], merge{column: column - 1, lastRow: last})
		}
	}
}

// Next returns the next row that holds a value, or io.EOF.
func (r *Rows) Next() (Row, error) {
	for {
		row, err := r.decode()
		switch {
		case err == io.EOF:
			return row, err
		case err != nil:
			return row, damaged(r.name, err)
		case row.Number > r.header && row.Texts != nil:
			r.fill(&row)
			return row, nil
		}
	}
}

// fill gives a row's empty cells the values that are merged down into them.
func (r *Rows) fill(row *Row) {
	r.running = slices.DeleteFunc(r.running, func(m merge) bool { return m.lastRow < row.Number })
	for _, m := range r.running {
		if m.column >= len(row.Texts) || row.Texts[m.column] == "" {
			row.set(m.column, m.text, m.numeric)
		}
	}
	for _, m := range r.merges[row.Number] {
		if m.column < len(row.Texts) {
			m.text, m.numeric = row.Texts[m.column], row.Numeric[m.column]
			r.running = append(r.running, m)
		}
	}
}

// decode reads the next row as it is stored. Rows and cells without an address
// follow the one before.
func (r *Rows) decode() (Row, error) {
	var stored struct {
		Number int    `xml:"r,attr"`
		Cells  []cell `xml:"c"`
	}
	err := r.part.next("row", &stored)
	if err != nil {
		return Row{}, err
	}
	previous := r.number
	if r.number = cmp.Or(stored.Number, previous+1); r.number <= r.header && r.header <= previous {
		return Row{}, fmt.Errorf("row %d follows row %d", r.number, previous)
	}
	row, column := Row{Number: r.number}, 0
	for _, c := range stored.Cells {
		if column++; c.Address != "" {
			column, _, err = parseAddress(c.Address)
		}
		text, numeric, textErr := r.file.text(c)
		if err := cmp.Or(err, textErr); err != nil {
			return row, fmt.Errorf("row %d: %w", r.number, err)
		}
		if text != "" {
			row.set(column-1, text, numeric)
		}
	}
	return row, nil
}

// parseAddress returns the column and the row of an address such as AB12, both from 1.
func parseAddress(address string) (column, row int, err error) {
	const lastColumn = 1 << 14 // XFD
	rest := strings.ToUpper(address)
	for ; rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' && column <= lastColumn; rest = rest[1:] {
		column = 26*column + int(rest[0]-'A') + 1
	}
	row, err = strconv.Atoi(rest)
	if err != nil || row < 1 || column < 1 || column > lastColumn {
		return 0, 0, fmt.Errorf("no cell has the address %.20q", address)
	}
	return column, row, nil
}

type cell struct {
	Address string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Style   uint      `xml:"s,attr"`
	Value   string    `xml:"v"` // of a formula, the last one saved
	Inline  *richText `xml:"is"`
}

// text returns a cell as text, and whether it is stored as a number.
func (f *File) text(c cell) (text string, isNumber bool, err error) {
	value := strings.TrimSpace(c.Value)
	switch {
	case c.Inline != nil:
		return c.Inline.String(), false, nil
	case value == "":
		return "", false, nil
	case c.Type == "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(f.strings) {
			return "", false, fmt.Errorf("no shared string %q", value)
		}
		return f.strings[i], false, nil
	case c.Type == "b":
		truth, err := strconv.ParseBool(value)
		return strings.ToUpper(strconv.FormatBool(truth)), false, err
	}
	number, err := strconv.ParseFloat(value, 64)
	switch {
	case c.Type != "" && c.Type != "n", err != nil, !numeric.Finite(number):
		return richText{Text: value}.String(), false, nil // a formula's text, an error or an ISO 8601 date
	case c.Style >= uint(len(f.formats)):
		return "", false, fmt.Errorf("no style %d", c.Style)
	}
	return cmp.Or(f.formats[c.Style].text(number, f.Date1904), value), true, nil
}

// richText is a string, whole or in runs of different fonts.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

// escaped matches a character that XML cannot hold, such as _x000D_.
var escaped = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func (t richText) String() string {
	text := t.Text + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		c, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(c))
	})
}

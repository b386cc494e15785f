package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table/xlsx"
)

// workbook is the source for one sheet of an xlsx file.
type workbook struct {
	file   *xlsx.File
	sheet  string
	hidden []string // the sheets that were passed over
	rows   *xlsx.Rows
	row    xlsx.Row
}

func (r *Reader) startWorkbook(in io.Reader) (err error) {
	content := r.input.whole()
	if !r.input.regular() || r.packed { // a zip archive is read from its end
		piped, err := io.ReadAll(io.LimitReader(in, xlsx.MaxBytes))
		if err != nil {
			return err
		}
		content = io.NewSectionReader(bytes.NewReader(piped), 0, int64(len(piped)))
	}
	w := new(workbook)
	if w.file, err = xlsx.Open(r.input.ctx, content, content.Size()); err != nil {
		return err
	}
	best, err := w.chooseSheet(r.options.Sheet, r.wanted)
	if err != nil {
		return err
	}
	if w.rows, err = w.file.Body(best.sheet, best.header.Number); err != nil {
		return err
	}
	r.setHeader(best.header.Texts)
	w.row = best.header
	r.source, r.book, w.sheet = w, w, best.sheet.Name
	return nil
}

// A candidate is a sheet with the row of it that is most like a header.
type candidate struct {
	likeness
	sheet   xlsx.Sheet
	header  xlsx.Row
	numbers bool // its first rows hold any
}

// chooseSheet returns the named sheet, or else the visible one with the best
// header. Hidden sheets compete only if the visible ones hold no data at all.
func (w *workbook) chooseSheet(name string, wanted []string) (best candidate, err error) {
	var names []string
	var visible []xlsx.Sheet
	for _, sheet := range w.file.Sheets {
		names = append(names, sheet.Name)
		switch {
		case name != "" && Fold(sheet.Name) == Fold(name):
			w.hidden = nil
			return w.bestOf([]xlsx.Sheet{sheet}, wanted)
		case sheet.Hidden:
			w.hidden = append(w.hidden, sheet.Name)
		default:
			visible = append(visible, sheet)
		}
	}
	if name != "" {
		return best, fmt.Errorf("no sheet %s; the sheets are %s", Quote(name), List(names))
	}
	best, err = w.bestOf(visible, wanted)
	if w.hidden != nil && (err == errNoHeader || err == nil && best.wanted == 0) && !best.numbers {
		w.hidden = nil
		return w.bestOf(w.file.Sheets, wanted)
	}
	return best, err
}

// bestOf returns the sheet with the best header. Its numbers tells of all the sheets.
func (w *workbook) bestOf(sheets []xlsx.Sheet, wanted []string) (best candidate, err error) {
	var rivals []string
	numbers := false
	for _, sheet := range sheets {
		c, err := w.findHeader(sheet, wanted)
		switch {
		case err != nil:
			return best, err
		case c.wanted > best.wanted || rivals == nil && c.header.Number > 0:
			best, rivals = c, []string{sheet.Name}
		case c.wanted == best.wanted && c.wanted > 1:
			rivals = append(rivals, sheet.Name)
		}
		numbers = numbers || c.numbers
	}
	best.numbers = numbers
	switch {
	case rivals == nil:
		return best, errNoHeader
	case len(rivals) > 1:
		return best, advice.Errorf("the sheets %s all have the columns; {sheet=NAME} to choose one", List(rivals))
	}
	return best, nil
}

func (w *workbook) findHeader(sheet xlsx.Sheet, wanted []string) (candidate, error) {
	c := candidate{sheet: sheet}
	rows, err := w.file.Head(sheet, maxTitle)
	for _, row := range rows {
		if l := likenessOf(row.Texts, wanted); l.beats(c.likeness) {
			c.likeness, c.header = l, row
		}
		c.numbers = c.numbers || slices.Contains(row.Numeric, true)
	}
	return c, err
}

func (w *workbook) next() (cells []string, line int, err error) {
	w.row, err = w.rows.Next()
	return w.row.Texts, w.row.Number, err
}

// holdsNumber reports whether a cell of the current row is stored as a number. w may be nil.
func (w *workbook) holdsNumber(column int) bool {
	return w != nil && column < len(w.row.Numeric) && w.row.Numeric[column]
}

// hiddenHint says where else a missing column may be. w may be nil.
func (w *workbook) hiddenHint() any {
	if w == nil || w.hidden == nil {
		return ""
	}
	return advice.Errorf(" in the sheet %s (name a hidden sheet with {sheet} to read it: %s)",
		Quote(w.sheet), List(w.hidden))
}

// EpochShift returns the days to add to a day number in this table, so that it
// counts from 1900 as in most spreadsheets: 1462 in a workbook that counts
// from 1904, and otherwise 0.
func (r *Reader) EpochShift() float64 {
	if r.book != nil && r.book.file.Date1904 {
		return 1462
	}
	return 0
}

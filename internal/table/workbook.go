package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes limits the size of a workbook once unzipped.
const maxWorkbookBytes = 2 << 30

// workbook is the source for one sheet of an xlsx file. It reads the sheet
// twice in step: as stored, for all the digits, and as shown, because only a
// cell's format tells a date or a percentage from a plain number.
type workbook struct {
	file          *excelize.File
	stored, shown *excelize.Rows
	row           int
	date1904      bool
}

func (r *Reader) startWorkbook(in io.Reader) error {
	file, err := excelize.OpenReader(in, excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if err != nil {
		return fmt.Errorf("not a readable xlsx workbook (%w); save it again as xlsx or CSV", err)
	}
	w := &workbook{file: file}
	r.source = w
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return err
	}
	w.date1904 = properties.Date1904 != nil && *properties.Date1904

	sheet, headerRow, err := w.chooseSheet(r.options.Sheet, r.wanted)
	if err != nil {
		return err
	}
	if err := w.rewind(sheet); err != nil {
		return err
	}
	var header []string
	for w.row < headerRow {
		if header, _, err = w.next(); err != nil {
			return err
		}
	}
	r.setHeader(header)
	r.sheet = sheet
	return nil
}

// chooseSheet returns the sheet with the best header, and that header's row.
func (w *workbook) chooseSheet(name string, wanted []string) (sheet string, headerRow int, err error) {
	sheets := w.file.GetSheetList()
	if name != "" {
		i := slices.IndexFunc(sheets, func(s string) bool { return Fold(s) == Fold(name) })
		if i < 0 {
			return "", 0, fmt.Errorf("no sheet %s; the sheets are %s", Quote(name), List(sheets))
		}
		sheets = sheets[i : i+1]
	}
	var best likeness
	var rivals []string
	for _, candidate := range sheets {
		l, row, err := w.findHeader(candidate, wanted)
		switch {
		case err != nil:
			return "", 0, fmt.Errorf("sheet %s: %w", Quote(candidate), err)
		case l.wanted > best.wanted || sheet == "" && row > 0:
			best, sheet, headerRow, rivals = l, candidate, row, []string{candidate}
		case l.wanted == best.wanted && l.wanted > 1:
			rivals = append(rivals, candidate)
		}
	}
	if sheet == "" {
		return "", 0, errNoHeader
	}
	if len(rivals) > 1 {
		return "", 0, fmt.Errorf("the sheets %s all have the columns; choose one with --sheet", List(rivals))
	}
	return sheet, headerRow, nil
}

func (w *workbook) findHeader(sheet string, wanted []string) (best likeness, row int, err error) {
	if err := w.rewind(sheet); err != nil {
		return best, 0, err
	}
	for range maxTitle {
		cells, line, err := w.next()
		if err == io.EOF {
			break
		} else if err != nil {
			return best, 0, err
		}
		if l := likenessOf(cells, wanted); l.beats(best) {
			best, row = l, line
		}
	}
	return best, row, nil
}

// rewind moves to the top of a sheet.
func (w *workbook) rewind(sheet string) (err error) {
	if err := w.closeSheet(); err != nil {
		return err
	}
	w.row = 0
	if w.stored, err = w.file.Rows(sheet); err != nil {
		return err
	}
	w.shown, err = w.file.Rows(sheet)
	return err
}

func (w *workbook) next() ([]string, int, error) {
	if !w.stored.Next() || !w.shown.Next() {
		if err := w.stored.Error(); err != nil {
			return nil, w.row, err
		}
		return nil, w.row, io.EOF
	}
	w.row++
	cells, err := w.stored.Columns(excelize.Options{RawCellValue: true})
	if err != nil {
		return nil, w.row, err
	}
	shown, err := w.shown.Columns()
	for i := range min(len(cells), len(shown)) {
		cells[i] = w.cellText(cells[i], shown[i])
	}
	return cells, w.row, err
}

var shownAsDate = regexp.MustCompile(`\d:\d|\d[-/.]\d+[-/.]\d|(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

// cellText writes a cell as text that means the same and is not ambiguous.
func (w *workbook) cellText(stored, shown string) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || stored == shown:
		return stored
	case shown == "TRUE" || shown == "FALSE":
		return shown
	case strings.HasSuffix(shown, "%"):
		return strconv.FormatFloat(100*value, 'g', 15, 64) + "%"
	case !shownAsDate.MatchString(shown) || !(0 <= value && value < 3e6):
		return stored
	}
	const day = 24 * 60 * 60 * 1000
	ms := int64(math.Round(value * day))
	if value < 366 { // a time of day or a duration
		return fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3600_000, ms/60_000%60, ms/1000%60, ms%1000)
	}
	origin := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.date1904 {
		origin = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.UnixMilli(origin.UnixMilli() + ms).UTC().Format("2006-01-02T15:04:05.999")
}

func (w *workbook) closeSheet() (err error) {
	for _, rows := range []*excelize.Rows{w.stored, w.shown} {
		if rows != nil {
			err = errors.Join(err, rows.Close())
		}
	}
	w.stored, w.shown = nil, nil
	return err
}

func (w *workbook) close() error { return errors.Join(w.closeSheet(), w.file.Close()) }

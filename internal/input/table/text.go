package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how much of a text file is searched for the header.
const headBytes = 256 << 10

const separators = ",;\t| "

// text is the source for delimited text.
type text struct {
	csv   *csv.Reader
	limit *io.LimitedReader // renewed for each row, so that an open quote cannot swallow the file
	above int               // lines up to the end of the header
}

var errRowTooLong = fmt.Errorf("the row is longer than %d bytes, which is the limit; "+
	"look for a quote that is never closed", maxRowBytes)

func (r *Reader) startText(raw io.Reader) error {
	decoded := transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	in := bufio.NewReaderSize(&lineFeeds{in: decoded}, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && err != io.EOF {
		return err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return errors.New("this is not UTF-8 text or an xlsx workbook; save it as CSV in UTF-8")
	}
	if isXML(head) {
		return r.startSUMO(in)
	}
	if err := refuseText(head); err != nil {
		return err
	}
	header, separator, end := findHeader(head, r.wanted)
	if own, start, ok := findPeMSRows(head); ok {
		header, separator, end = pemsHeader, own, start
		r.layout, r.dates.orders = PeMS, []string{cmp.Or(r.options.DateOrder, "mdy")}
	} else if header == nil {
		return errNoHeader
	}
	t := &text{limit: &io.LimitedReader{R: in}, above: bytes.Count(head[:end], []byte{'\n'})}
	if separator == '\t' {
		t.limit.R = &bareQuotes{in: in, fields: len(header)}
	}
	t.csv = newCSV(t.limit, separator)
	t.csv.ReuseRecord = true
	r.setHeader(header)
	r.source, r.separator, r.line = t, separator, t.above
	_, err = in.Discard(end)
	return err
}

// findHeader tries each separator on the first rows, and returns the row most
// like a header with the offset of its end.
func findHeader(head []byte, wanted []string) (header []string, separator rune, end int) {
	var best likeness
	for _, candidate := range separators {
		rows := newCSV(bytes.NewReader(head), candidate)
		for range maxTitle {
			cells, err := rows.Read()
			if err == io.EOF {
				break
			}
			if err != nil {
				continue // a title need not be valid CSV
			}
			if candidate == ' ' && cells[0] == "#" {
				cells = cells[1:]
			}
			decode(cells)
			l := likenessOf(cells, wanted)
			if candidate == ' ' && (l.wanted < 2 || l.wanted <= best.wanted) {
				continue // any sentence splits into words
			}
			if l.beats(best) {
				best, header, separator, end = l, slices.Clone(cells), candidate, int(rows.InputOffset())
			}
		}
	}
	return header, separator, end
}

func newCSV(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma = separator
	rows.FieldsPerRecord = -1
	rows.TrimLeadingSpace = separator != '\t' // trimming would swallow empty cells between tabs
	return rows
}

func (t *text) next() ([]string, int, error) {
	t.limit.N = maxRowBytes
	cells, err := t.csv.Read()
	line := t.above
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		line += parseErr.StartLine
	} else if err == nil {
		first, _ := t.csv.FieldPos(0)
		line += first
	}
	if t.limit.N == 0 {
		err = errRowTooLong
	}
	decode(cells)
	return cells, line, err
}

// decode takes the cells that are not UTF-8 for Windows-1252, in which Excel saves CSV.
func decode(cells []string) {
	for i, cell := range cells {
		if !utf8.ValidString(cell) {
			cells[i], _ = charmap.Windows1252.NewDecoder().String(cell) // every byte has a meaning
		}
	}
}

// rowError places an error from the source.
func (r *Reader) rowError(err error) error {
	switch {
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote):
		// encoding/csv returns the fields before the broken one.
		return r.Errorf(len(r.cells),
			`a quote is stray or never closed; put the whole field in quotes and write " inside it as ""`)
	case err == errRowTooLong:
		return r.Errorf(-1, "%w", err)
	}
	return fmt.Errorf("%s: %w", r.path, err)
}

// lineFeeds turns CR and CRLF into LF: encoding/csv does not end a line at a lone CR.
type lineFeeds struct {
	in      io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.in.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !l.afterCR:
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

// countLines counts line feeds, and refuses a file past the limit before any of it is parsed.
func countLines(in io.Reader) (int, error) {
	buffer := make([]byte, 64<<10)
	for lines, unbroken := 0, 0; ; {
		n, err := in.Read(buffer)
		found := bytes.Count(buffer[:n], []byte{'\n'})
		if lines, unbroken = lines+found, unbroken+n; found > 0 {
			unbroken = 0
		}
		switch {
		case lines > MaxRows:
			return 0, errTooLong
		case err == io.EOF, unbroken > maxRowBytes: // which parsing refuses, unless lines end in CR
			return lines, nil
		case err != nil:
			return 0, err
		}
	}
}

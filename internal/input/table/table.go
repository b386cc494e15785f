// Package table reads tables as people save them, one row at a time: delimited
// text, xlsx workbooks and the XML of SUMO's induction loops, plain or in gzip.
//
// A title above the header, the separator, quotes, line ends, header case and
// empty rows make no difference. A number or date that could mean two things
// is an error that names the setting which settles it, and every error names the
// file and the place.
package table

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/notice"
)

// Limits on a table.
const (
	MaxRows     = 30_000_000 // lines in a file
	maxRowBytes = 1 << 20
	maxTitle    = 100 // rows searched for the header
)

// Options settle what a file leaves ambiguous. The zero value settles nothing.
type Options struct {
	Decimal   string // "point" or "comma"
	DateOrder string // "dmy", "mdy" or "ymd"
	Sheet     string // the name of a workbook's sheet
}

// Validate reports an option that has none of its allowed values.
func (o Options) Validate() error {
	if !slices.Contains([]string{"", "point", "comma"}, o.Decimal) {
		return advice.Errorf("unknown {decimal} %q; choose point or comma", o.Decimal)
	}
	if o.DateOrder != "" && !slices.Contains(dateOrders, o.DateOrder) {
		return advice.Errorf("unknown {date-order} %q; choose dmy, mdy or ymd", o.DateOrder)
	}
	return nil
}

// A source yields the rows below a header, then io.EOF.
// A row is valid until the next call.
type source interface {
	next() (cells []string, line int, err error)
}

// A Reader steps through the rows of a table, in constant memory for text.
// As with bufio.Scanner, call Next until it returns false, then Err.
type Reader struct {
	path    string
	options Options
	wanted  []string
	input   *input
	source  source

	header    []string  // trimmed, up to the last named column
	width     int       // of the header row as saved
	separator rune      // 0 in a workbook
	book      *workbook // nil for text
	lines     int
	packed    bool // in gzip
	layout    Layout

	cells []string
	line  int
	rows  int
	done  bool
	err   error

	marks   marks
	dates   dates
	numbers timeNumbers
	notices notice.List
}

// Open opens the table at path and finds its header: the row, among the
// first hundred, that has the most of the wanted column names. It is not an
// error for some to be absent; Column says so. Once ctx is done, opening and
// reading end with its error, even while they wait on a pipe.
func Open(ctx context.Context, path string, options Options, wanted ...string) (*Reader, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r := &Reader{path: Name(path), options: options, wanted: wanted, input: in}
	r.dates = dates{orders: dateOrders, midnights: map[string]int64{}}
	if options.DateOrder != "" {
		r.dates.orders = []string{options.DateOrder}
	}
	if err := r.start(); err != nil {
		r.Close()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", r.path, err))
	}
	return r, nil
}

func (r *Reader) start() (err error) {
	in := bufio.NewReader(r.input)
	if r.packed = startsWith(in, gzipMagic); r.packed {
		unpacked, err := gunzip(in)
		if err != nil {
			return err
		}
		in = bufio.NewReader(unpacked)
	}
	if startsWith(in, "PK\x03\x04") {
		return r.startWorkbook(in)
	}
	if err := refuseBinary(in); err != nil {
		return err
	}
	if err := r.startText(in); err != nil || !r.input.regular() {
		return err
	}
	var whole io.Reader = r.input.whole()
	if r.packed {
		if whole, err = gunzip(whole); err != nil {
			return err
		}
	}
	r.lines, err = countLines(whole)
	return err
}

var errTooLong = fmt.Errorf("more than %d lines, which is the limit; split the file", MaxRows)

// Close releases the file.
func (r *Reader) Close() error { return r.input.Close() }

// Path returns the [Name] of the path that the table was opened with.
func (r *Reader) Path() string { return r.path }

// SizeHint estimates the number of rows, for sizing a slice. It is 0 if unknown.
func (r *Reader) SizeHint() int { return r.lines }

// Next moves to the next row that holds data. It returns false at the end of
// the table or after an error.
func (r *Reader) Next() bool {
	for !r.done {
		cells, line, err := r.source.next()
		r.cells, r.line = cells, line
		switch {
		case err == io.EOF:
			return r.stop(r.checkMarks())
		case err != nil:
			return r.stop(r.rowError(err))
		case r.rows == MaxRows || line > MaxRows:
			return r.stop(fmt.Errorf("%s: %w", r.path, errTooLong))
		case r.isFiller(cells):
			continue
		}
		if err := r.checkWidth(); err != nil {
			return r.stop(err)
		}
		r.rows++
		return true
	}
	return false
}

func (r *Reader) stop(err error) bool {
	// An interrupt also ends the writer of a pipe, which looks like a whole or a broken table.
	r.done, r.err = true, cmp.Or(r.input.ctx.Err(), err)
	return false
}

// Err returns the error that stopped Next. The values read so far stand only
// if it is nil: a late row can show that an early number was ambiguous.
func (r *Reader) Err() error { return r.err }

// Notices returns the doubts that did not stop the reading, once Next has returned false.
func (r *Reader) Notices() notice.List { return r.notices }

// isFiller reports whether a row is empty, a comment, the end of a code
// fence, or the header again, as in files joined end to end.
func (r *Reader) isFiller(cells []string) bool {
	switch n := filled(cells); {
	case n == 0:
		return true
	case len(cells) < len(r.header):
		first := strings.TrimSpace(cells[0])
		return first == "```" || strings.HasPrefix(first, "# ")
	}
	return slices.EqualFunc(cells[:len(r.header)], r.header, func(cell, name string) bool {
		return strings.Trim(cell, " \t\ufeff") == name
	})
}

// filled returns the length of a row without its empty tail.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

func (r *Reader) checkWidth() error {
	if r.book != nil {
		return nil // a workbook's cells cannot shift
	}
	if n := len(r.cells); n < len(r.header) {
		return r.Errorf(n, "the row ends after %d of %d fields; complete or delete it", n, len(r.header))
	}
	if n := filled(r.cells); n > r.width && r.layout != PeMS {
		return r.Errorf(r.width, "the row has %d fields and the header %d; put quotes around a field that contains %q",
			n, r.width, r.separator)
	}
	return nil
}

// Text returns a cell of the current row, without surrounding space.
func (r *Reader) Text(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}

// Line returns the current row's line in the file, or its row in the sheet.
func (r *Reader) Line() int { return r.line }

// Errorf returns an error about a cell of the current row, prefixed by its place.
// The format is one for [advice.Errorf].
func (r *Reader) Errorf(column int, format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.place(r.line, column), advice.Errorf(format, args...))
}

// place names a cell, or a whole row if column is negative.
func (r *Reader) place(line, column int) string {
	place := fmt.Sprintf("%s: line %d", r.path, line)
	if r.book != nil {
		place = fmt.Sprintf("%s: sheet %q, row %d", r.path, r.book.sheet, line)
	}
	if column >= 0 {
		place += fmt.Sprintf(", column %d", column+1)
	}
	if column >= 0 && column < len(r.header) {
		place += fmt.Sprintf(" (%s)", Quote(r.header[column]))
	}
	return place
}

// Quote quotes a user's text for a one-line message, shortening it if long.
func Quote(text string) string {
	const longest = 60
	if short := fmt.Sprintf("%.*s", longest, text); short != text {
		text = short + "…"
	}
	return fmt.Sprintf("%q", text)
}

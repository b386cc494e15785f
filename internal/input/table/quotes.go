package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
)

// bareQuotes reads tab-separated text, in which a spreadsheet quotes fields and a
// database does not. A line that is a whole row as it stands, and is not valid CSV,
// is a database's. It is passed on with its fields quoted, so that its quotes stay text.
type bareQuotes struct {
	in     *bufio.Reader
	fields int

	line []byte // what is left to pass on
	open bool   // a quoted field runs on into the next line
	err  error
}

func (b *bareQuotes) Read(p []byte) (int, error) {
	if len(b.line) == 0 && b.err == nil {
		b.nextLine()
	}
	if len(b.line) == 0 {
		return 0, b.err
	}
	n := copy(p, b.line)
	b.line = b.line[n:]
	return n, nil
}

func (b *bareQuotes) nextLine() {
	b.line, b.err = b.in.ReadSlice('\n')
	if b.err == bufio.ErrBufferFull {
		b.err = nil
	}
	quotes := bytes.Count(b.line, []byte{'"'})
	if quotes == 0 {
		return
	}
	if b.open || !b.isBare() {
		b.open = b.open != (quotes%2 == 1)
		return
	}
	line := bytes.ReplaceAll(bytes.TrimSuffix(b.line, []byte("\n")), []byte(`"`), []byte(`""`))
	line = bytes.ReplaceAll(line, []byte("\t"), []byte("\"\t\""))
	b.line = slices.Concat([]byte(`"`), line, []byte("\"\n"))
}

func (b *bareQuotes) isBare() bool {
	if bytes.Count(b.line, []byte{'\t'}) != b.fields-1 {
		return false
	}
	before, err := newCSV(bytes.NewReader(b.line), '\t').Read()
	// A last field that opens a quote may well close it on a later line.
	runsOn := errors.Is(err, csv.ErrQuote) && len(before) == b.fields-1 && bytes.Count(b.line, []byte{'"'})%2 == 1
	return err != nil && !runsOn
}

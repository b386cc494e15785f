package table

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// A Layout is a publisher's way to write a table without a row of names. The reader supplies them.
type Layout int

const (
	Headed Layout = iota // any table that has its own
	// PeMS is the station export of Caltrans's Performance Measurement System, by five minutes or by the hour.
	PeMS
	// SUMO is the output of that simulator's induction loops, or the file that declares them.
	SUMO
)

// Layout returns the table's.
func (r *Reader) Layout() Layout { return r.layout }

// pemsHeader has the names of the Data Clearinghouse's field specification. The
// fields that follow are by lane, and differ in number from row to row.
var pemsHeader = []string{
	"Timestamp", "Station", "District", "Freeway", "Direction", "Lane Type",
	"Station Length", "Samples", "% Observed", "Total Flow", "Avg Occupancy", "Avg Speed",
}

// findPeMSRows reports whether the first long row is one of PeMS's, and where it starts.
func findPeMSRows(head []byte) (separator rune, start int, ok bool) {
	for _, separator := range strings.TrimRight(separators, " ") {
		rows := newCSV(bytes.NewReader(head), separator)
		for range maxTitle {
			start = int(rows.InputOffset())
			cells, err := rows.Read()
			if err == io.EOF {
				break
			}
			if len(cells) < len(pemsHeader) || filled(cells) < 2 {
				continue
			}
			for i := range cells {
				cells[i] = strings.ToUpper(strings.TrimSuffix(strings.TrimSpace(cells[i]), ".0")) // as data frames add
			}
			if strings.Contains(cells[0], ":") && isDigits(cells[1]) && isDigits(cells[2]) && isDigits(cells[3]) &&
				slices.Contains([]string{"N", "S", "E", "W"}, cells[4]) && len(cells[5]) == len("ML") {
				return separator, start, true
			}
			break
		}
	}
	return 0, 0, false
}

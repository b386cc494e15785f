package table

import (
	"math"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/notice"
)

// marks is what the numbers read so far say of the decimal mark. A number
// such as 1.500 is read as 1.5 on trust, and the doubt becomes an error as
// soon as the other mark turns up, so the order of the rows does not matter.
type marks struct {
	point, comma evidence
	columns      []grouping
}

type evidence struct {
	certain bool  // a number has shown this to be a decimal mark
	doubt   error // about the first number in which it could group thousands
}

// A grouping holds the two signs that a column's mark groups thousands: a
// program that pads 1.26 to 1.260 would not write 980 without decimals.
type grouping struct {
	hundreds bool  // the column has a number like 980
	padded   error // the doubt about its first number like 1.260
}

// weigh adds a number of the current row to the evidence.
func (r *Reader) weigh(n number, column int) error {
	m := &r.marks
	for len(m.columns) <= column {
		m.columns = append(m.columns, grouping{})
	}
	g, seen := &m.columns[column], &m.point
	if n.mark == ',' {
		seen = &m.comma
	}
	switch size := math.Abs(n.value); {
	case n.mark == 0:
		g.hundreds = g.hundreds || 100 <= size && size < 1000
		return nil
	case !n.doubtful:
		seen.certain = true
	case seen.doubt == nil:
		seen.doubt = r.doubt(column, n.mark)
	}
	if n.padded && g.padded == nil {
		g.padded = r.doubt(column, n.mark)
	}
	return m.conflict()
}

func (m *marks) conflict() error {
	switch {
	case m.point.doubt != nil && (m.comma.certain || m.comma.doubt != nil && !m.point.certain):
		return m.point.doubt
	case m.comma.doubt != nil && m.point.certain:
		return m.comma.doubt
	}
	return nil
}

// checkMarks settles the doubts left at the end of the file by its separator:
// semicolons go with decimal commas, and all others with points.
func (r *Reader) checkMarks() error {
	if err := r.marks.conflict(); err != nil {
		return err
	}
	usual, unusual := r.marks.point, r.marks.comma
	if r.separator == ';' {
		usual, unusual = unusual, usual
	}
	if unusual.doubt != nil && !unusual.certain {
		return unusual.doubt
	}
	if usual.doubt == nil || usual.certain {
		return nil
	}
	for _, g := range r.marks.columns {
		if g.hundreds && g.padded != nil {
			return g.padded
		}
	}
	if !strings.ContainsRune(",; ", r.separator) { // tabs, bars and workbooks serve either mark
		doubt := advice.Errorf("the point was taken to mark decimals, but %w", usual.doubt)
		r.notices = append(r.notices, notice.Notice{
			Level: notice.Warning, Kind: notice.DecimalMarkAssumed, Text: doubt.Error(), Cause: doubt,
		})
	}
	return nil
}

func (r *Reader) doubt(column int, mark byte) error {
	text := r.Text(column)
	asFraction, asThousands := "point", "comma"
	if mark == ',' {
		asFraction, asThousands = asThousands, asFraction
	}
	return r.Errorf(column, "%s is ambiguous in this file: its %s may mark decimals or thousands; "+
		"{decimal=%s} for %s or {decimal=%s} for %s", Quote(text), asFraction,
		asFraction, strings.Replace(text, ",", ".", 1), asThousands, strings.Replace(text, string(mark), "", 1))
}

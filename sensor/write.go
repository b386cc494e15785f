package sensor

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A Writer writes readings as CSV in the native format. Numbers read back
// exactly, and NaN is left blank.
type Writer struct {
	out        *csv.Writer
	quantities []Quantity
	sensors    []string
	cells      []string
}

// NewWriter returns a Writer of time, position and the given quantities. The
// header is written with the first rows, or by Flush.
func NewWriter(w io.Writer, quantities ...Quantity) *Writer {
	return newWriter(w, quantities, nil)
}

func newWriter(out io.Writer, quantities []Quantity, sensors []string) *Writer {
	w := &Writer{out: csv.NewWriter(out), quantities: quantities, sensors: sensors}
	header := []string{"time [s]", "position [m]"}
	for _, q := range quantities {
		header = append(header, Unit{Name: measures[q].native}.Label(q.String()))
	}
	if len(sensors) > 0 {
		header = append(header, "sensor")
	}
	w.out.Write(header) // an error comes again from Write or Flush
	return w
}

// Write writes one row.
func (w *Writer) Write(r Reading) error {
	w.cells = append(w.cells[:0], numberCell(r.Time), numberCell(r.Position))
	for _, q := range w.quantities {
		w.cells = append(w.cells, numberCell(r.Value(q)))
	}
	if len(w.sensors) > 0 {
		w.cells = append(w.cells, textCell(w.sensors[r.Sensor]))
	}
	return w.out.Write(w.cells)
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}

// WriteCSV writes the readings in the native format, with the quantities that they have.
func (s *Set) WriteCSV(out io.Writer) error {
	w := newWriter(out, s.Quantities(), s.Sensors)
	for _, r := range s.Readings {
		if err := w.Write(r); err != nil {
			return err
		}
	}
	return w.Flush()
}

func numberCell(v float64) string {
	if !numeric.Finite(v) {
		return ""
	}
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}

// textCell keeps a spreadsheet from running a name as a formula, and a terminal from obeying it.
func textCell(name string) string {
	name = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' {
			return unicode.ReplacementChar
		}
		return c
	}, name)
	if strings.IndexAny(name, "=+-@") == 0 {
		return "'" + name
	}
	return name
}

package sensor

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"
)

// A Writer writes readings as CSV in the native format. Numbers read back
// exactly, and NaN is left blank.
type Writer struct {
	out        *bufio.Writer
	quantities []Quantity
	sensors    []string // as cells
}

// NewWriter returns a Writer of time, position and the given quantities. The
// header is written with the first rows, or by Flush.
func NewWriter(w io.Writer, quantities ...Quantity) *Writer {
	return newWriter(w, quantities, nil)
}

func newWriter(out io.Writer, quantities []Quantity, sensors []string) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10), quantities: quantities}
	header := "time [s],position [m]"
	for _, q := range quantities {
		header += "," + Unit{Name: measures[q].native}.Label(q.String())
	}
	if len(sensors) > 0 {
		header += ",sensor"
	}
	for _, name := range sensors {
		w.sensors = append(w.sensors, textCell(name))
	}
	w.out.WriteString(header + "\n") // an error comes again from Write or Flush
	return w
}

// Write writes one row.
func (w *Writer) Write(r Reading) error {
	line := appendNumber(w.out.AvailableBuffer(), r.Time)
	line = appendNumber(append(line, ','), r.Position)
	for _, q := range w.quantities {
		line = appendNumber(append(line, ','), r.Value(q))
	}
	if w.sensors != nil {
		line = append(append(line, ','), w.sensors[r.Sensor]...)
	}
	_, err := w.out.Write(append(line, '\n'))
	return err
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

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

func appendNumber(line []byte, v float64) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return line
	}
	return strconv.AppendFloat(line, v+0, 'f', -1, 64)
}

// textCell quotes a name for CSV, and keeps a spreadsheet from running it as a formula.
func textCell(name string) string {
	if strings.IndexAny(name, "=+-@") == 0 {
		name = "'" + name
	}
	if strings.ContainsAny(name, ",;\t\"\r\n") {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

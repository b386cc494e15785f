package output

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
)

// Summary is what every summary.json starts with. Commands embed it in their own.
type Summary struct {
	Command         string             `json:"command"`
	Version         string             `json:"version"`
	Parameters      map[string]float64 `json:"parameters"`
	ResumedFromStep int                `json:"resumed_from_step"`

	// Warnings and Notes repeat the texts of Notices.
	Warnings []string    `json:"warnings"`
	Notes    []string    `json:"notes"`
	Notices  notice.List `json:"notices"`
}

// Shared returns s, from whichever summary embeds it.
func (s Summary) Shared() Summary { return s }

// A Float is a float64 that JSON can always hold: NaN and infinities become null.
type Float float64

// MarshalJSON implements json.Marshaler.
func (v Float) MarshalJSON() ([]byte, error) {
	if !numeric.Finite(float64(v)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// WriteJSON writes v, indented.
func (f *Folder) WriteJSON(name string, v any) error {
	return f.Write(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return cmp.Or(f.Interrupted(), encoder.Encode(v))
	})
}

// Number returns a CSV cell that reads back as exactly v, or an empty one if v is not finite.
func Number(v float64) string { return string(appendNumber(make([]byte, 0, 32), v)) }

func appendNumber(text []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case !numeric.Finite(v):
		return text
	case size == 0:
		return append(text, '0')
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(text, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, v, 'f', -1, 64)
}

// Text returns a CSV cell that a spreadsheet shows as text: an apostrophe goes
// before anything but a number that it would take for a formula.
func Text(s string) string {
	start := strings.TrimSpace(s)
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return s
	}
	if v, err := strconv.ParseFloat(start, 64); err == nil && numeric.Finite(v) {
		return s
	}
	return "'" + s
}

// WriteCSV writes a table, with every cell passed through Text. The iterator may reuse its row.
func (f *Folder) WriteCSV(name string, header []string, rows iter.Seq[[]string]) error {
	return f.Write(name, func(w io.Writer) error {
		table := csv.NewWriter(w)
		var safe []string
		write := func(row []string) error {
			safe = safe[:0]
			for _, cell := range row {
				safe = append(safe, Text(cell))
			}
			return cmp.Or(f.Interrupted(), table.Write(safe))
		}
		if err := write(header); err != nil {
			return err
		}
		for row := range rows {
			if err := write(row); err != nil {
				return err
			}
		}
		table.Flush()
		return table.Error()
	})
}

// WriteFields writes a CSV row for each point of a grid, in order of time: its time,
// its position, and the value there of each named field. The fields share that grid.
// Numbers need no quoting, so this skips the costly care that [Folder.WriteCSV] takes.
// The dates must need none either.
func (f *Folder) WriteFields(
	name string, date func(float64) string, names []string, fields ...*field.Field,
) error {
	return f.Write(name, func(w io.Writer) error {
		header := []string{"t", "x"}
		for _, name := range names {
			header = append(header, Text(name))
		}
		if err := csv.NewWriter(w).WriteAll([][]string{header}); err != nil {
			return err
		}
		var positions []string
		for _, x := range fields[0].X {
			positions = append(positions, ","+Number(x))
		}
		var text []byte
		for i, t := range fields[0].T {
			time := date(t)
			text = text[:0]
			for j, x := range positions {
				text = append(append(text, time...), x...)
				for _, values := range fields {
					text = appendNumber(append(text, ','), values.At(i, j))
				}
				text = append(text, '\n')
			}
			_, err := w.Write(text)
			if err := cmp.Or(err, f.Interrupted()); err != nil {
				return err
			}
		}
		return nil
	})
}

// WriteNPZ writes a NumPy archive of fields that share a grid: the vectors t
// and x, and an array indexed [time, position] under each field's name.
func (f *Folder) WriteNPZ(name string, fields map[string]*field.Field) error {
	return f.Write(name, func(w io.Writer) error {
		arrays := make(map[string]any)
		for name, values := range fields {
			arrays["t"], arrays["x"] = values.T, values.X
			arrays[name] = mat.NewDense(len(values.T), len(values.X), values.U)
		}
		// As in numpy.savez, nothing is compressed: that is slow, and gains little on such numbers.
		archive := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(arrays)) {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
			if err != nil {
				return err
			}
			buffer := bufio.NewWriterSize(entry, 1<<16) // npy writes one number at a time
			if err := cmp.Or(f.Interrupted(), npy.Write(buffer, arrays[name]), buffer.Flush()); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

package pinn

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// grid holds components at evenly spaced times, and at the ends and the centres of equal cells.
// It is bilinear between them. docs/model-format.md describes how they are packed.
type grid struct {
	Components []string `json:"components"`
	Times      int      `json:"times"`
	Cells      int      `json:"cells"`
	// Each value is its component's Least plus a whole number of its Step.
	Least  []float64 `json:"least"`
	Step   []float64 `json:"step"`
	Packed []byte    `json:"packed"`
	// Viscosity is the equation's own.
	Viscosity float64 `json:"viscosity"`

	fields []*field.Field
}

// mostGridValues limits the memory of a grid that is read.
const mostGridValues = 1 << 27

// gridFor returns an empty field on which waves that cross the domain so many times move by little
// from row to row. Its places and times include those of the results' field.
func gridFor(d law.Domain, crossings float64) *field.Field {
	const (
		rowsEach, mostRows = 400, 4000 // for a crossing, and in all
		times, cells       = 200, 500
		fewRows            = 800 // with which three times the cells are affordable
	)
	rows := times * int(min(max(math.Ceil(rowsEach*crossings/times), 2), mostRows/times))
	if rows <= fewRows {
		return newGridField(d, rows+1, 3*cells)
	}
	return newGridField(d, rows+1, cells)
}

// gridForReadings is gridFor, with rows enough to show a long record.
func gridForReadings(d law.Domain, crossings float64) *field.Field {
	const rowsEach, times, cells, mostRows = 40, 200, 500, 20_000
	like := gridFor(d, crossings)
	if rows := times * int(min(math.Ceil(rowsEach*crossings/times), mostRows/times)); rows > len(like.T) {
		return newGridField(d, rows+1, cells)
	}
	return like
}

func newGridField(d law.Domain, times, cells int) *field.Field {
	places := slices.Concat([]float64{d.X.Min}, field.Centres(d.X.Min, d.X.Max, cells), []float64{d.X.Max})
	return field.New(field.Nodes(d.T.Min, d.T.Max, times), places)
}

// newGrid takes each component's finite values on a field from gridFor. It rounds them in place, to
// a millionth of their range, so that a loaded model gives the same numbers.
func newGrid(names []string, like *field.Field, values [][]float64, viscosity float64) *grid {
	const levels = 1 << 20
	g := &grid{Components: names, Times: len(like.T), Cells: len(like.X) - 2, Viscosity: viscosity}
	var packed bytes.Buffer
	compressor, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // The level is valid.
	for _, u := range values {
		least := floats.Min(u)
		step := (floats.Max(u) - least) / levels
		g.Least, g.Step = append(g.Least, least), append(g.Step, step)
		g.fields = append(g.fields, &field.Field{T: like.T, X: like.X, U: u})

		var differences []byte
		before := make([]int64, len(like.X))
		for i := range u {
			var level int64
			if step > 0 {
				level = int64(math.Round((u[i] - least) / step))
			}
			u[i] = least + float64(step*float64(level))
			differences = binary.AppendVarint(differences, level-before[i%len(before)])
			before[i%len(before)] = level
		}
		compressor.Write(differences) // A buffer takes everything.
	}
	compressor.Close()
	g.Packed = packed.Bytes()
	return g
}

// unpack fills the fields of a grid that was read.
func (g *grid) unpack(d law.Domain) error {
	m := len(g.Components)
	switch {
	case m == 0 || len(g.Least) != m || len(g.Step) != m || g.Times < 2 || g.Cells < 1:
		return errors.New("the parts of its grid do not fit together")
	case float64(m)*float64(g.Times)*float64(g.Cells) > mostGridValues:
		return fmt.Errorf("its grid is past the limit of %d values", mostGridValues)
	}
	decompressor, err := zlib.NewReader(bytes.NewReader(g.Packed))
	if err != nil {
		return fmt.Errorf("its grid: %w", err)
	}
	differences := bufio.NewReader(decompressor)
	for k := range m {
		f := newGridField(d, g.Times, g.Cells)
		levels := make([]int64, len(f.X))
		for i := range f.U {
			difference, err := binary.ReadVarint(differences)
			if err != nil {
				return fmt.Errorf("its grid: %w", err)
			}
			levels[i%len(levels)] += difference
			f.U[i] = g.Least[k] + float64(g.Step[k]*float64(levels[i%len(levels)]))
		}
		g.fields = append(g.fields, f)
	}
	return nil
}

// tabulate returns the networks' components on a grid. They stand still after a network that diverged.
func (m *Model) tabulate() *grid {
	like := gridFor(m.domain, 1.5*float64(len(m.windows))) // A window is about that many crossings.
	values := make([][]float64, len(m.names))
	for k := range values {
		values[k] = m.Component(k).Field(m.Stages()-1, like.T, like.X).U
		for i, w := range values[k] {
			if math.IsNaN(w) {
				values[k][i] = values[k][max(i-len(like.X), 0)]
			}
		}
	}
	return newGrid(m.names, like, values, m.Viscosities()[m.Stages()-1])
}

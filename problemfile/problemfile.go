// Package problemfile loads the problem files of the stackpinn command: a
// conservation law, its domain, its conditions and its readings, in TOML.
// docs/problem-files.md describes them.
package problemfile

import (
	"context"
	"io"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// File is a problem file with the tables that it names. Get one from [Load].
type File struct {
	// System is the problem, with one component or many. It is valid, and its readings lie in the domain.
	System *pinn.SystemProblem
	// Problem is the same, if there is only one equation, and it has no steady start, no end that depends on its state,
	// no varying viscosity and no readings of derived quantities. Otherwise it is zero. Only System can fit a function.
	Problem pinn.Problem
	// Notices tell of input that is usable but may not be what was meant.
	Notices notice.List

	source *problem.File
}

// Load reads the problem file at path, and the tables that it names. An error is
// one line with the file, the place and a remedy.
func Load(ctx context.Context, path string) (*File, error) {
	f, err := problem.Load(ctx, path, table.Options{})
	if err != nil {
		return nil, advice.Keys.Word(err)
	}
	file := &File{System: &f.Problem, Notices: f.Notices, source: f}
	derived := func(r system.Reading) bool { return r.Component != f.Components()[0] }
	resolved := f.Resolved()
	plain := resolved.Explicit() && resolved.VaryingViscosity == nil &&
		!slices.ContainsFunc(f.Problem.Readings, derived)
	if scalar, ok := resolved.Scalar(); ok && plain {
		file.Problem = pinn.Problem{Problem: scalar, Fit: f.Problem.Fit}
		for _, r := range f.Problem.Readings {
			file.Problem.Readings = append(file.Problem.Readings, law.Reading{T: r.T, X: r.X, U: r.Value})
		}
	}
	return file, nil
}

// Settings returns a preset, such as [pinn.Sharp] of the problem, with the changes
// of the file's [train] section. It is an error if the result is out of range.
func (f *File) Settings(preset pinn.Settings) (pinn.Settings, error) {
	return f.source.Settings(preset)
}

// Truth returns the answer that the file's [truth] section gives, for scoring a
// solution: a table's at its own points, or a formula's at those of grid where it
// is finite. Without that section it returns no points.
func (f *File) Truth(grid []field.Point) (points []field.Point, values []float64) {
	return f.ComponentTruth(0, grid)
}

// ComponentTruth is Truth for a system's component, or a derived quantity, by its index in
// [system.Problem.Quantities]. It panics if there is none.
func (f *File) ComponentTruth(component int, grid []field.Point) (points []field.Point, values []float64) {
	return f.source.Truths[f.source.Quantities()[component]].Sample(grid)
}

// SaveModel stores a model of the file's problem, with the formulas of its derived quantities.
func (f *File) SaveModel(w io.Writer, m *pinn.Model) error {
	return m.WithFormulas(f.source.Formulas()).Save(w)
}

// LoadModel is [pinn.Load] for a model from SaveModel or from the command. It has its derived quantities again.
func LoadModel(r io.Reader) (*pinn.Model, error) {
	m, err := pinn.Load(r)
	if err != nil {
		return nil, err
	}
	return problem.Derive(m)
}

package problem

import (
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/formula"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Truth is the user's own answer, which scores a run and never trains it.
type Truth struct {
	formula *formula.Formula // in t and x
	table   []law.Reading
}

// TruthOf returns the answer that a field gives at its own points.
func TruthOf(f *field.Field) *Truth {
	t := new(Truth)
	for i, p := range f.Points() {
		t.table = append(t.table, law.Reading{T: p.T, X: p.X, U: f.U[i]})
	}
	return t
}

// Sample returns points and the answer at each: a table's own points, or those of
// grid at which a formula is finite, as x/t is not at the origin. A nil Truth has none.
func (t *Truth) Sample(grid []field.Point) (points []field.Point, values []float64) {
	if t == nil {
		return nil, nil
	}
	for _, r := range t.table {
		points, values = append(points, field.Point{T: r.T, X: r.X}), append(values, r.U)
	}
	if t.formula == nil {
		return points, values
	}
	for _, p := range grid {
		if u := t.at(p); numeric.Finite(u) {
			points, values = append(points, p), append(values, u)
		}
	}
	return points, values
}

func (t *Truth) at(p field.Point) float64 {
	return t.formula.Eval(dual.Const(p.T), []dual.Number{dual.Const(p.X)}).Real
}

// readTruths reads a table like that of the readings, or a formula or a table for any of the components.
func (f *File) readTruths(doc *document) {
	if !doc.root.has("truth") {
		return
	}
	s, names := doc.section("truth"), f.Quantities()
	f.Truths = map[string]*Truth{}
	if f.Scalar && !slices.ContainsFunc(names, s.has) || s.has("file") {
		f.readTruth(s, names)
		return
	}
	s.allow(append(names, "file")...)
	for _, name := range names {
		if s.has(name) {
			f.readTruth(s.inner(name), []string{name})
		}
	}
	if len(f.Truths) == 0 {
		s.fail("", `no answer is given; add file = "...", or a section like [truth.%s] with a formula in t and x`,
			names[0])
	}
}

func (f *File) readTruth(s *section, components []string) {
	s.allow(append([]string{"formula", "component", "x", "gauges"}, tableKeys...)...)
	remedy := `no answer is given; ` +
		`add formula = "..." in t and x, or file = "..." with columns t, x and ` + components[0]
	form := s.oneOf(remedy, "formula", "file")
	allowTableKeys(s, form)
	if form != "file" {
		f.Truths[components[0]] = f.readTruthFormula(s)
		return
	}
	m := f.readMeasurements(s, components)
	if s.doc.err != nil {
		return
	}
	sortReadings(m.readings)
	for _, r := range m.readings {
		if f.Truths[r.Component] == nil {
			f.Truths[r.Component] = new(Truth)
		}
		truth := f.Truths[r.Component]
		truth.table = append(truth.table, law.Reading{T: r.T, X: r.X, U: r.Value})
	}
}

func (f *File) readTruthFormula(s *section) *Truth {
	truth := new(Truth)
	var err error
	truth.formula, err = formula.Compile(s.text("formula"), "t", "x")
	s.check("formula", err)
	if s.doc.err != nil {
		return nil
	}
	const nodes = 64
	t, x := f.Problem.Domain.T, f.Problem.Domain.X
	inside := field.New(field.Centres(t.Min, t.Max, nodes), field.Centres(x.Min, x.Max, nodes)).Points()
	if i := slices.IndexFunc(inside, func(p field.Point) bool { return !numeric.Finite(truth.at(p)) }); i >= 0 {
		p := inside[i]
		s.fail("formula", "this is %g at t = %g, x = %g; it must be finite inside the domain", truth.at(p), p.T, p.X)
	}
	return truth
}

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

// Sample returns points and the answer at each: a table's own points, or those of
// grid at which a formula is finite, as x/t is not at the origin.
func (t *Truth) Sample(grid []field.Point) (points []field.Point, values []float64) {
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

func (f *File) readTruth(doc *document) {
	if doc.root.has("truth") {
		f.Truth = f.truthIn(doc.section("truth"), "u")
	}
}

// truthIn reads the answer for the state of the given name.
func (f *File) truthIn(s *section, state string) *Truth {
	s.allow(append([]string{"formula"}, tableKeys...)...)
	form := s.oneOf(`no answer is given; add formula = "..." in t and x, or file = "..." with columns t, x and `+state, "formula", "file")
	allowTableKeys(s, form)
	truth := new(Truth)
	if form == "file" {
		truth.table = f.readRows(s, state).readings
		sortReadings(truth.table)
		return truth
	}
	var err error
	truth.formula, err = formula.Compile(s.text("formula"), "t", "x")
	if s.check("formula", err); s.doc.err != nil {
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

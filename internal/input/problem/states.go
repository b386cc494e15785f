package problem

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// checkScalarLaw fails unless one equation's flux has finite waves, and its source finite
// values, for all the states between those of the data. It looks at a few times and places.
func (f *File) checkScalarLaw(doc *document) {
	p, ok := f.Resolved().Scalar()
	if !ok {
		return
	}
	lo, hi, _ := p.Range() // readConditions has reported any error
	// Noise can take a reading to where the law is not defined, so only the middle half of them count.
	var read []float64
	for _, r := range f.Problem.Readings {
		if r.Component == f.Components()[0] {
			read = append(read, r.Value)
		}
	}
	if len(read) > 0 {
		slices.Sort(read)
		lo, hi = min(lo, read[len(read)/4]), max(hi, read[3*len(read)/4])
	}
	if lo > hi {
		return // Only a flux or a gradient is given.
	}
	// An even number of centres leaves out the ends and the middle, where 1/x may be singular.
	const nodes = 6
	t, x := p.Domain.T, p.Domain.X
	s, flux, params := doc.section("law"), p.FluxFunction(), law.Values(p.Params())
	for i, at := range field.New(field.Centres(t.Min, t.Max, nodes), field.Centres(x.Min, x.Max, nodes)).Points() {
		t, x := dual.Const(at.T), dual.Const(at.X)
		if i == 0 || p.FluxVaries() {
			checkFlux(s, func(u dual.Number) dual.Number { return flux.At(u, t, x, params) }, lo, hi)
		}
		if p.Source == nil {
			continue
		}
		for _, u := range field.Nodes(lo, hi, nodes) {
			if value := p.Source.At(dual.Const(u), t, x, params).Real; !numeric.Finite(value) {
				s.fail("source",
					"the source is %g at u = %g, t = %g, x = %g; it must be finite for the states of the data",
					value, u, at.T, at.X)
			}
		}
	}
}

func checkFlux(s *section, flux law.FluxFunc, lo, hi float64) {
	key, speed := s.oneOf("", "name", "flux"), flux.MaxSpeed(lo, hi)
	states := field.Nodes(lo, hi, 1000)
	for i, u := range states[1:] {
		before, value := flux(dual.Const(states[i])).Real, flux(dual.Const(u)).Real
		switch roundoff := 1e-9 * max(math.Abs(value), speed*math.Abs(u)); {
		case !numeric.Finite(before + value + speed):
			s.fail(key, "the flux or its slope is not finite for some u in [%g, %g], which the data span; "+
				"change the flux or the data", lo, hi)
			return
		case math.Abs(value-before) > 2*speed*(u-states[i])+roundoff:
			s.fail(key, "the flux jumps near u = %.3g, which makes its waves infinitely fast; join its pieces", u)
			return
		}
	}
}

// possibleStates returns the values of a component that make physical sense under the
// law, with its parameters as given and with any value of those to be fitted.
func (f *File) possibleStates(component int) (given, fitted law.Interval) {
	p := f.Problem
	bounded, ok := p.Law.(law.Bounded)
	if !ok {
		all := law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
		if p.Law.Components()[component].Positive {
			all.Min = 0
		}
		return all, all
	}
	var values, widest []float64
	for i, param := range p.Params() {
		values, widest = append(values, param.Value), append(widest, param.Value)
		if slices.Contains(p.Fit, param.Name) {
			widest[i] = math.Inf(1)
		}
	}
	given.Min, given.Max = bounded.Bounds(values)
	fitted.Min, fitted.Max = bounded.Bounds(widest)
	return given, fitted
}

// noteImpossibleConditions is for one equation, whose law works beyond its range. A system's refuses such states.
func (f *File) noteImpossibleConditions(doc *document) {
	p, ok := f.Resolved().Scalar()
	if !ok {
		return
	}
	lo, hi, _ := p.Range()
	if _, possible := f.possibleStates(0); lo < possible.Min || hi > possible.Max {
		doc.root.note(notice.ImpossibleStates, "",
			"the conditions span [%g, %g], but this law's states lie in %v; check their units", lo, hi, possible)
	}
}

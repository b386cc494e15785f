package godunov

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

const (
	// mostSamples is how finely a survey looks along a side of the domain, at best.
	mostSamples = 1 << 14
	// traceTolerance is the share of its range within which a function is followed.
	traceTolerance = 1e-3
	// bedTolerance is finer, since a weir may be low beside the fall of a whole river.
	bedTolerance = 1e-6
)

// A survey holds the traces of all that a problem gives as a function. Several grids share one.
type survey struct {
	initial *trace
	ends    traces // of the left and the right one
	bed     *trace // or nil

	// Those of the law are along a few lines. They are empty if there is nothing to follow.
	fluxInT, fluxInX, sourceInT, sourceInX traces
}

// newSurvey takes a valid problem that has an initial state.
func newSurvey(p system.Problem, samples int) *survey {
	d, structure := p.Domain, p.Structure()
	v := &survey{initial: traceConditions(p.Initial.Ordered(p.Law), d.X, traceTolerance, samples)}
	for _, side := range p.Ends() {
		v.ends = append(v.ends, traceConditions(side.State.Ordered(p.Law), d.T, traceTolerance, samples))
	}
	if bed, ok := p.Law.(system.Bedded); ok && !bed.Level() {
		at := func(b []float64, x float64) { b[0] = bed.Elevation(x) }
		v.bed = tracer{span: d.X, at: at, m: 1, breaks: structure.Source.X, tolerance: bedTolerance}.trace(samples)
	}
	u, params := ordinaryState(p, v), p.Evaluator().Params
	if !structure.Uniform {
		v.fluxInT, v.fluxInX = traceLaw(p.Law.Flux, u, params, d, structure.Flux, samples)
	}
	if source := system.LevelSource(p.Law); source != nil {
		v.sourceInT, v.sourceInX = traceLaw(source, u, params, d, structure.Source, samples)
	}
	return v
}

// traceConditions takes a condition that is nil to be zero.
func traceConditions(all system.Conditions, span law.Interval, tolerance float64, samples int) *trace {
	r := tracer{span: span, m: len(all), tolerance: tolerance}
	straight := true
	for _, c := range all {
		switch c := c.(type) {
		case nil, law.Constant, law.Piecewise:
		case law.Sampled:
			r.hints = append(r.hints, c.Knots...)
		default:
			straight = false
		}
		r.breaks = union(r.breaks, law.Breaks(c, span))
	}
	if straight {
		samples = 2
	}
	r.at = func(w []float64, s float64) {
		for k, c := range all {
			if w[k] = 0; c != nil {
				w[k] = c.At(s)
			}
		}
	}
	return r.trace(samples)
}

// ordinaryState returns a conserved state among those that are given, with no special value such
// as zero, at which a term of the law would vanish.
func ordinaryState(p system.Problem, v *survey) []dual.Number {
	e := p.Evaluator()
	w := make([]float64, len(p.Law.Components()))
	p.Initial.Ordered(p.Law).At(w, p.Domain.X.Min+p.Domain.X.Length()/math.Phi)
	for k := range w {
		if v.initial.values != nil {
			w[k] = floats.Min(v.initial.values[k]) + v.initial.ranges[k]/math.Phi
		}
		if w[k] == 0 {
			w[k] = 0.1 / math.Phi
		}
	}
	e.Conserved(w, w)
	u := make([]dual.Number, len(w))
	for k := range u {
		u[k] = dual.Const(w[k])
	}
	return u
}

// traceLaw follows a flux or a source at one state, along a few lines in each direction.
func traceLaw(
	f system.Func, u, params []dual.Number, d law.Domain, breaks system.Breaks, samples int,
) (inT, inX traces) {
	out := make([]dual.Number, len(u))
	at := func(dst []float64, t, x float64) {
		clear(out)
		f(out, u, dual.Const(t), dual.Const(x), params)
		for k := range dst {
			dst[k] = out[k].Real
		}
	}
	// along traces the lines through the given places, but for those that are like one before.
	along := func(span law.Interval, own, places []float64, at func(dst []float64, s, place float64)) (all traces) {
		glances := slices.Concat(field.Centres(span.Min, span.Max, 7), fewPlaces(span, own))
		var seen [][]float64
		for _, place := range places {
			glance := make([]float64, len(glances)*len(u))
			for i, s := range glances {
				at(glance[i*len(u):][:len(u)], s, place)
			}
			if slices.ContainsFunc(seen, func(other []float64) bool { return floats.Same(other, glance) }) {
				continue
			}
			seen = append(seen, glance)
			line := func(dst []float64, s float64) { at(dst, s, place) }
			r := tracer{span: span, at: line, m: len(u), breaks: own, tolerance: traceTolerance}
			all = append(all, r.trace(samples))
		}
		return all
	}
	inX = along(d.X, breaks.X, fewPlaces(d.T, breaks.T), func(dst []float64, x, t float64) { at(dst, t, x) })
	return along(d.T, breaks.T, fewPlaces(d.X, inX.breaks()), at), inX
}

// inTime returns the traces along t.
func (v *survey) inTime() traces { return slices.Concat(v.ends, v.fluxInT, v.sourceInT) }

// varies reports whether any value of the traces is not constant.
func (all traces) varies() bool {
	for _, t := range all {
		for k, row := range t.values {
			if floats.Max(row)-floats.Min(row) > traceTolerance*t.ranges[k] {
				return true
			}
		}
		if t.values == nil {
			return true
		}
	}
	return false
}

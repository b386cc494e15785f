package system

import (
	"math"
	"slices"
	"sync"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// ScalarName is the name of the only component of a scalar law.
const ScalarName = "u"

// FromScalar returns a scalar problem as a system whose one component is named
// [ScalarName]. It is valid if p is.
func FromScalar(p law.Problem) Problem {
	lifted := Problem{
		Viscosity: p.Viscosity,
		Domain:    p.Domain,
		Initial:   scalarState(p.Initial),
		Left:      End{Kind: p.LeftKind, State: scalarState(p.Left)},
		Right:     End{Kind: p.RightKind, State: scalarState(p.Right)},
	}
	if p.Flux != nil {
		lifted.Law = &scalarLaw{flux: p.Flux, source: p.Source, own: len(p.Flux.Params())}
	}
	return lifted
}

// FromScalarReadings returns the readings of a scalar law as those of [FromScalar]'s system.
func FromScalarReadings(readings []law.Reading) []Reading {
	var lifted []Reading
	for _, r := range readings {
		lifted = append(lifted, Reading{T: r.T, X: r.X, Component: ScalarName, Value: r.U})
	}
	return lifted
}

func scalarState(c law.Condition) State {
	if c == nil {
		return nil
	}
	return State{ScalarName: c}
}

// scalarLaw is a scalar law as a system of one component.
type scalarLaw struct {
	flux   law.Flux
	source *law.Function // or nil
	own    int           // how many of the parameters are the flux's
}

var scalarComponents = []Component{{Name: ScalarName}}

func (*scalarLaw) Components() []Component { return scalarComponents }

func (l *scalarLaw) Params() []law.Param {
	return law.Problem{Flux: l.flux, Source: l.source}.Params()
}

func (l *scalarLaw) Flux(f, u []dual.Number, t, x dual.Number, params []dual.Number) {
	if varying, ok := l.flux.(*law.Function); ok {
		f[0] = varying.At(u[0], t, x, params)
		return
	}
	f[0] = l.flux.Eval(u[0], params[:l.own])
}

func (l *scalarLaw) Source() Func {
	if l.source == nil {
		return nil
	}
	return func(s, u []dual.Number, t, x dual.Number, params []dual.Number) {
		s[0] = l.source.At(u[0], t, x, params)
	}
}

func (l *scalarLaw) FluxRows(x []float64, params []dual.Number) RowFunc {
	own := params[:l.own]
	switch flux := l.flux.(type) {
	case *law.Function:
		return functionRows(flux, x, params)
	case law.Rowwise:
		return flux.Rows(x, own)
	}
	return law.RowsOf(func(u float64) (f, speed float64) {
		flow := l.flux.Eval(dual.Number{Real: u, E1: 1}, own)
		return flow.Real, flow.E1
	})
}

func (l *scalarLaw) SourceRows(x []float64, params []dual.Number) RowFunc {
	return functionRows(l.source, x, params)
}

func functionRows(f *law.Function, x []float64, params []dual.Number) RowFunc {
	if f.Rows == nil {
		return nil
	}
	return f.Rows(x, params)
}

func (*scalarLaw) Conserved(u, w, _ []dual.Number) { u[0] = w[0] }
func (*scalarLaw) Primitive(w, u, _ []dual.Number) { w[0] = u[0] }

func (l *scalarLaw) Structure(law.Domain) Structure {
	s := Structure{Uniform: true}
	if varying, ok := l.flux.(*law.Function); ok {
		s = Structure{Flux: Breaks{T: varying.BreaksT, X: varying.BreaksX}}
	}
	if l.source != nil {
		s.Source = Breaks{T: l.source.BreaksT, X: l.source.BreaksX}
	}
	return s
}

// Bounds makes the law [law.Bounded]. They are infinite unless the flux has its own.
func (l *scalarLaw) Bounds(params []float64) (lo, hi float64) {
	if bounded, ok := l.flux.(law.Bounded); ok {
		return bounded.Bounds(params[:l.own])
	}
	return math.Inf(-1), math.Inf(1)
}

func (l *scalarLaw) Validate() error {
	unit := law.Interval{Max: 1}
	return law.Problem{Flux: l.flux, Source: l.source, Domain: law.Domain{T: unit, X: unit}}.Validate()
}

// Scalar is the inverse of [FromScalar], for the theory that only one equation has,
// such as its exact Riemann solver. It reports whether p has one component, and
// that is the conserved variable.
func (p Problem) Scalar() (law.Problem, bool) {
	if p.Law == nil || len(p.Law.Components()) != 1 || !ConservesComponents(p.Law) {
		return law.Problem{}, false
	}
	name := p.Law.Components()[0].Name
	scalar := law.Problem{
		Viscosity: p.Viscosity,
		Domain:    p.Domain,
		Initial:   p.Initial[name],
		Left:      p.Left.State[name],
		LeftKind:  p.Left.Kind,
		Right:     p.Right.State[name],
		RightKind: p.Right.Kind,
	}
	l, ok := p.Law.(*scalarLaw)
	if !ok {
		l = lower(p)
	}
	scalar.Flux, scalar.Source = l.flux, l.source
	if p.Values != nil {
		scalar = withValues(scalar, p.Params())
	}
	return scalar, true
}

// ConservesComponents reports whether the components of l are its conserved variables.
func ConservesComponents(l Law) bool {
	e := NewEvaluator(l)
	w, u := make([]float64, len(l.Components())), make([]float64, len(l.Components()))
	for k := range w {
		w[k] = math.Phi / float64(k+3) // no special value
	}
	e.Conserved(u, w)
	return slices.Equal(u, w)
}

// lower returns the flux and the source of any law of one component.
func lower(p Problem) *scalarLaw {
	pairs := sync.Pool{New: func() any { return new([2]dual.Number) }}
	function := func(f Func, breaks Breaks) *law.Function {
		at := func(u, t, x dual.Number, params []dual.Number) dual.Number {
			pair := pairs.Get().(*[2]dual.Number)
			defer pairs.Put(pair)
			*pair = [2]dual.Number{u}
			f(pair[1:], pair[:1], t, x, params)
			return pair[1]
		}
		return &law.Function{At: at, BreaksT: breaks.T, BreaksX: breaks.X}
	}
	structure := p.Structure()
	flux := function(p.Law.Flux, structure.Flux)
	flux.Parameters = p.Law.Params()
	l := &scalarLaw{flux: flux}
	if structure.Uniform {
		l.flux = uniformFlux{flux}
	}
	if source := p.Law.Source(); source != nil {
		l.source = function(source, structure.Source)
	}
	return l
}

// uniformFlux is a function that is known to depend on neither t nor x.
type uniformFlux struct{ *law.Function }

func (f uniformFlux) Eval(u dual.Number, params []dual.Number) dual.Number {
	return f.At(u, dual.Number{}, dual.Number{}, params)
}

// withValues returns p with other values of its parameters, which are in their order.
func withValues(p law.Problem, params []law.Param) law.Problem {
	own := len(p.Flux.Params())
	if p.Source != nil {
		source := *p.Source
		source.Parameters = params[own:]
		p.Source = &source
	}
	switch flux := p.Flux.(type) {
	case *law.Function:
		varying := *flux
		varying.Parameters = params[:own]
		p.Flux = &varying
	case law.Bounded:
		p.Flux = boundedFluxAt{fluxAt{p.Flux, params[:own]}, flux}
	default:
		p.Flux = fluxAt{p.Flux, params[:own]}
	}
	return p
}

// fluxAt is a flux at other values of its parameters.
type fluxAt struct {
	law.Flux
	params []law.Param
}

func (f fluxAt) Params() []law.Param { return f.params }

type boundedFluxAt struct {
	fluxAt
	law.Bounded
}

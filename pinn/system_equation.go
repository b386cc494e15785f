package pinn

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// systemEquation is the scaled system in potential form. For each conserved variable,
//
//	N_τ + g(N_ξ) - γ N_ξξ = M,  M_ξ = σ(N_ξ)
//
// where g is the flux and σ the source. Only a variable with a source has an output M.
// Those outputs follow the potentials.
type systemEquation struct {
	*systemFrame
	source   system.Func
	params   []law.Param
	fitted   []*fittedParam
	unknowns unknowns

	origin      []float64 // the flux at which g is zero
	sourced     []int     // the variables that have an M
	viscosities []float64 // γ of each stage

	// The thrust of a bed on still water is known, and no part of the output M. It is tabulated
	// at the nodes of the Hollow. Both are nil without a bed.
	thrust     []float64
	thrustRate func(x float64) float64
}

// work is the memory in which a law is evaluated.
type work struct {
	u, out [MostComponents]dual.Number
	params []dual.Number
}

var spareWork = sync.Pool{New: func() any { return new(work) }}

func newSystemEquation(p SystemProblem, f *systemFrame, stages int) *systemEquation {
	m, evaluator := len(f.Units), system.NewEvaluator(f.law)
	e := &systemEquation{systemFrame: f, source: f.law.Source(), params: p.Params(), origin: make([]float64, m), viscosities: make([]float64, stages)}
	for i, param := range e.params {
		if slices.Contains(p.Fit, param.Name) {
			e.fitted = append(e.fitted, &fittedParam{unknown: e.unknowns.add(unknown{name: param.Name, prior: guessPrior}), index: i, unit: cmp.Or(math.Abs(param.Value), 1)})
		}
	}
	out, u := make([]float64, m), make([]float64, m)
	for _, s := range f.typical {
		t, x := f.place(s.Point)
		evaluator.Flux(out, s.u, t, x)
		for k, flux := range out {
			e.origin[k] += flux / float64(len(f.typical))
		}
	}
	for i, at := range append(lattice(1024), placesBeside(p)...) {
		for k := range u {
			u[k] = f.typical[i%len(f.typical)].u[k] + f.Units[k]*math.Sin(float64(i*(k+2)))/10
		}
		t, x := f.place(at)
		evaluator.Source(out, u, t, x)
		for k, rate := range out {
			if rate != 0 && !slices.Contains(e.sourced, k) {
				e.sourced = append(e.sourced, k)
			}
		}
	}
	slices.Sort(e.sourced)
	e.findThrust(p)
	return e
}

// placesBeside returns scaled points on each side of the places where the law jumps or bends.
func placesBeside(p SystemProblem) (places []field.Point) {
	for _, x := range besideEach(scaledPlaces(p.Breaks(), p.Domain.X), side) {
		for _, t := range field.Centres(side.Min, side.Max, 8) {
			places = append(places, field.Point{T: t, X: x})
		}
	}
	return places
}

// findThrust takes the still water that stands, over the slopes, about as high as the data do.
func (e *systemEquation) findThrust(p SystemProblem) {
	water, ok := p.Law.(system.ShallowWater)
	if !ok || e.Hollow == nil {
		return
	}
	levels := []float64{e.Centres[0]}
	for _, s := range e.typical {
		if _, x := e.place(s.Point); s.u[0] > 0 && water.Slope(x) != 0 {
			levels = append(levels, s.u[0]-e.hollow(s.X))
		}
	}
	level, nodes := stats.Median(levels), e.Hollow.Knots
	depth := func(x float64) float64 { return max(level+e.hollow(x), 0) }
	e.thrustRate = func(x float64) float64 {
		return -water.Gravity * depth(x) * water.Slope(fromSide(x, p.Domain.X)) * e.sourceFactor(1)
	}
	e.thrust = make([]float64, len(nodes))
	for i := 1; i < len(nodes); i++ {
		rise := water.Elevation(fromSide(nodes[i], p.Domain.X)) - water.Elevation(fromSide(nodes[i-1], p.Domain.X))
		e.thrust[i] = e.thrust[i-1] - water.Gravity*(depth(nodes[i-1])+depth(nodes[i]))/2*rise*e.speed()/e.Units[1]
	}
	e.origin[1] = water.Gravity / 2 * depth(side.Min) * depth(side.Min)
}

func (e *systemEquation) outputs() int { return len(e.Units) + len(e.sourced) }

// sourceFactor scales the source of a variable.
func (e *systemEquation) sourceFactor(k int) float64 { return e.Domain.T.Length() / 2 / e.Units[k] }

// load returns work that holds the parameters, and the conserved state at a sample's point i.
// The caller puts it back among the spareWork.
func (e *systemEquation) load(s *stack.Sample, i int) (w *work, u []dual.Number) {
	w, jets := spareWork.Get().(*work), s.Jets[i*e.outputs():]
	w.params = w.params[:0]
	for _, param := range e.params {
		w.params = append(w.params, dual.Const(param.Value))
	}
	for _, p := range e.fitted {
		w.params[p.index] = p.shiftedBy(p.in(s), e.params[p.index])
	}
	u = w.u[:len(e.Units)]
	e.conserved(u, func(k int) dual.Number { return jets[k].X }, s.Points[i].X)
	return w, u
}

// flow returns M - N_τ of a variable at a sample's point i. Where the law holds, that is g.
func (e *systemEquation) flow(s *stack.Sample, i, k int) dual.Number {
	jets := s.Jets[i*e.outputs():]
	flow := dual.Neg(jets[k].T)
	if j := slices.Index(e.sourced, k); j >= 0 {
		flow = dual.Add(flow, jets[len(e.Units)+j].U)
	}
	if e.thrust != nil && k == 1 {
		flow.Real += numeric.Polyline(e.Hollow.Knots, e.thrust, s.Points[i].X)
	}
	return flow
}

// scaledFlux returns g for a variable's flux.
func (e *systemEquation) scaledFlux(flux dual.Number, k int) dual.Number {
	return dual.Scale(e.speed()/e.Units[k], dual.Shift(-e.origin[k], flux))
}

// residuals stores the law's at a sample's only point: one for each output.
func (e *systemEquation) residuals(r []dual.Number, s *stack.Sample) {
	w, u := e.load(s, 0)
	defer spareWork.Put(w)
	t, x := e.place(s.Points[0])
	out := w.out[:len(u)]
	e.law.Flux(out, u, dual.Const(t), dual.Const(x), w.params)
	for k, flux := range out {
		if r[k] = dual.Sub(e.scaledFlux(flux, k), e.flow(s, 0, k)); e.viscosities[s.Stage] != 0 {
			r[k] = dual.Sub(r[k], dual.Scale(e.viscosities[s.Stage], s.Jets[k].XX))
		}
	}
	if len(e.sourced) == 0 {
		return
	}
	const sourceWeight = 0.3 // beside that of a flux
	clear(out)
	e.source(out, u, dual.Const(t), dual.Const(x), w.params)
	for j, k := range e.sourced {
		rate := dual.Scale(e.sourceFactor(k), out[k])
		if e.thrust != nil && k == 1 {
			rate.Real -= e.thrustRate(s.Points[0].X)
		}
		r[len(u)+j] = dual.Scale(sourceWeight, dual.Sub(s.Jets[len(u)+j].X, rate))
	}
}

// component returns one at a sample's only point.
func (e *systemEquation) component(s *stack.Sample, k int) dual.Number {
	w, u := e.load(s, 0)
	defer spareWork.Put(w)
	e.law.Primitive(w.out[:len(u)], u, w.params)
	return w.out[k]
}

// sampleAt returns a sample without derivatives, of a stage's outputs at a point.
func (e *systemEquation) sampleAt(jets []dual.Jet, at field.Point, stage int) *stack.Sample {
	s := &stack.Sample{Stage: stage, Points: []field.Point{at}}
	for _, j := range jets {
		s.Jets = append(s.Jets, stack.Jet{U: dual.Const(j.U), T: dual.Const(j.T), X: dual.Const(j.X), XX: dual.Const(j.XX)})
	}
	for _, u := range e.unknowns {
		s.Unknowns = append(s.Unknowns, dual.Const(u.value))
	}
	return s
}

// named returns every parameter's current value.
func (e *systemEquation) named() map[string]float64 {
	values := map[string]float64{}
	for _, param := range e.params {
		values[param.Name] = param.Value
	}
	for _, p := range e.fitted {
		values[p.name] = p.shifted(e.params[p.index]).Real
	}
	return values
}

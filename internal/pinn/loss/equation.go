package loss

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// equation is the scaled system, as the terms of the loss share it.
type equation struct {
	scaledLaw
	form      network.Form
	structure system.Structure
	names     []string // of the parameters
	unknowns  unknowns
	junctions []float64 // the scaled positions at which the flux jumps

	// viscosity is the equation's own, and added the artificial one of each stage.
	viscosity       float64
	fittedViscosity *fittedParam // or nil
	added           []float64

	// A potential's M is an integral, where the variable has a source, and any remainder.
	integrals  []*sourceIntegral
	remainders []remainder

	// A stack with periodic inputs leaves out the mean state of a potential. Elsewhere this is nil.
	meanState *unknown

	// speeds is the range of the scaled wave speeds, and carrying is as in carryingSpeed. Like
	// laggedViscosity, they change only when the loss is renewed.
	speeds                    law.Interval
	carrying, laggedViscosity float64

	normaliser *normaliser // or nil
}

func newEquation(s *plan.Survey, settings Settings, span float64) (*equation, error) {
	if err := checkBed(s.Problem); err != nil {
		return nil, err
	}
	m, params := len(s.States), s.Params()
	e := &equation{
		form:      settings.Shape.Form,
		structure: s.Structure(),
		added:     make([]float64, settings.Shape.Blocks+1),
		integrals: make([]*sourceIntegral, m),
	}
	e.Scaling = s.Scaling
	e.Units = slices.Clone(e.Units)
	for k := range e.Units {
		e.Units[k] *= 2 / span
	}
	e.model = system.WithFloor(s.Law, s.Floor)
	e.source, e.values, e.guesses = e.model.Source(), law.Values(params), law.Values(params)
	e.trusted = law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
	e.spare = work{m: m, memory: make([]dual.Number, vectors*m+len(params))}
	e.speeds = law.Interval{Min: s.Speeds.Min * e.SpeedFactor(), Max: s.Speeds.Max * e.SpeedFactor()}

	fit := func(param law.Param, index int, prior float64) *fittedParam {
		shift := e.unknowns.add(unknown{name: param.Name, prior: prior})
		return &fittedParam{unknown: shift, guess: param, index: index, unit: cmp.Or(math.Abs(param.Value), 1)}
	}
	for i, param := range params {
		e.names = append(e.names, param.Name)
		if slices.Contains(s.Fit, param.Name) {
			e.fitted = append(e.fitted, fit(param, i, settings.prior()))
		}
	}
	if s.Domain.Periodic && s.Single() && e.form == network.Potential {
		e.meanState = e.unknowns.add(unknown{name: "mean state", first: e.Scale(0, meanState(s), 0)})
	}
	e.viscosity = s.Viscosity * e.ViscosityFactor()
	if s.FitsViscosity() {
		e.fittedViscosity = fit(law.Param{Name: system.Viscosity, Value: e.viscosity, Positive: true}, -1, guessPrior)
	}

	e.offsets = make([]float64, m)
	for range m {
		e.ofOffset = append(e.ofOffset, make([]float64, len(e.fitted)))
	}
	e.update()
	e.carrying = e.carryingSpeed()
	e.junctions = e.findJunctions(span)
	if len(e.junctions) > network.MostFolds {
		return nil, fmt.Errorf(
			"the flux jumps at %d places, past the limit of %d; make it continuous in x, or use finite volumes",
			len(e.junctions),
			network.MostFolds,
		)
	}
	return e, nil
}

// prior returns the weight that holds a parameter near its first guess. Under noise a potential
// gains by bending the law to it, which a scheme that obeys the law exactly cannot do.
func (s Settings) prior() float64 {
	const evenNoise = 0.02 // at which the weight is 1
	if s.Classical == nil || s.Shape.Form == network.Strong {
		return guessPrior
	}
	return guessPrior + math.Pow(s.Classical.Noise/evenNoise, 2)
}

// checkBed refuses a bed that jumps, whose thrust no collocation point would see.
func checkBed(p system.Problem) error {
	bed, ok := p.Law.(system.Bedded)
	if !ok {
		return nil
	}
	const steepest = 1e4
	step := network.Hair * p.Domain.X.Length()
	for _, x := range p.Breaks() {
		if math.Abs(bed.Elevation(x+step)-bed.Elevation(x-step)) > steepest*step {
			return fmt.Errorf("the bed jumps at x = %g; give it a slope, or use finite volumes", x)
		}
	}
	return nil
}

// set takes the values of the unknowns from the end of a parameter vector.
func (e *equation) set(params []float64) {
	if len(e.unknowns) == 0 {
		return
	}
	for i, value := range params[len(params)-len(e.unknowns):] {
		e.unknowns[i].value = value
	}
	e.update()
	if p := e.fittedViscosity; p != nil {
		p.update()
		e.viscosity = p.now.Real
	}
	if e.normaliser != nil {
		e.normaliser.update()
	}
}

// named returns every parameter's present value, with a fitted viscosity.
func (e *equation) named() map[string]float64 {
	values := map[string]float64{}
	for i, name := range e.names {
		values[name] = e.values[i].Real
	}
	if e.fittedViscosity != nil {
		values[system.Viscosity] = e.viscosity / e.ViscosityFactor()
	}
	return values
}

// carryingSpeed returns the ratio of an error in a flow to the error in the state that it causes,
// as waves and diffusion carry it off. They cover some of the domain at least.
func (e *equation) carryingSpeed() float64 {
	return max(plan.TopSpeed(e.speeds)+math.Sqrt(e.viscosity), 0.01)
}

func (e *equation) outputs() int { return len(e.Units) + len(e.remainders) }

// viscosityIn returns the equation's own viscosity as a sample has it.
func (e *equation) viscosityIn(s *stack.Sample) dual.Number {
	if e.fittedViscosity == nil {
		return dual.Const(e.viscosity)
	}
	return e.fittedViscosity.valueIn(s)
}

// meanIn returns the mean state that periodic inputs leave out at a time, as a sample has it.
func (e *equation) meanIn(s *stack.Sample, time float64) dual.Number {
	if e.integrals[0].movesMean() {
		return dual.Add(e.meanState.in(s), e.integrals[0].gainIn(s, time))
	}
	return e.meanState.in(s)
}

// variableIn returns the scaled variable k at a sample's point i.
func (e *equation) variableIn(s *stack.Sample, i, k int) dual.Number {
	w := e.form.State(&s.Jets[i*e.outputs()+k])
	if e.meanState != nil {
		return dual.Add(w, e.meanIn(s, s.Points[i].T))
	}
	return w
}

// stateIn returns all of them, in the state vector of work.
func (e *equation) stateIn(s *stack.Sample, i int, w work) []dual.Number {
	state := w.vector(stateVector)
	for k := range state {
		state[k] = e.variableIn(s, i, k)
	}
	return state
}

// componentsIn returns the components at a sample's only point, in the problem's units.
func (e *equation) componentsIn(s *stack.Sample, w work) []dual.Number {
	components := w.vector(outVector)
	e.model.Primitive(components, e.conserved(e.stateIn(s, 0, w), s.Points[0].X, w), w.params)
	return components
}

// flowIn returns the whole flow of the variable k at a sample's point i. A potential gives it
// without the law, as M - N_τ.
func (e *equation) flowIn(s *stack.Sample, i, k int) dual.Number {
	jets := s.Jets[i*e.outputs():]
	if e.form == network.Strong {
		w := e.workIn(s)
		e.flux(w.vector(outVector), e.stateIn(s, i, w), s.Points[i], 0, w)
		diffusion := dual.Mul(dual.Shift(e.added[s.Stage], e.viscosityIn(s)), jets[k].X)
		return dual.Sub(w.vector(outVector)[k], diffusion)
	}
	flow := dual.Sub(e.offsetIn(s, k), jets[k].T)
	if integral := e.integrals[k]; integral != nil {
		flow = dual.Add(flow, integral.valueIn(s, jets[k].U, s.Points[i]))
	}
	for j, r := range e.remainders {
		if r.variable == k {
			flow = dual.Add(flow, jets[len(e.Units)+j].U)
		}
	}
	return flow
}

// inviscid stores the residuals without viscosity at a sample's only point, one for each output.
func (e *equation) inviscid(r []dual.Number, s *stack.Sample) {
	w, at := e.workIn(s), s.Points[0]
	state, out := e.stateIn(s, 0, w), w.vector(outVector)
	if e.form == network.Potential {
		e.flux(out, state, at, 0, w)
		for k, g := range out {
			r[k] = dual.Sub(g, e.flowIn(s, 0, k))
		}
		e.remainderResiduals(r[len(out):], s, state, w)
		return
	}
	slopes := w.vector(slopeVector)
	for k := range slopes {
		slopes[k] = s.Jets[k].X
	}
	e.fluxSlope(r[:len(out)], state, slopes, at, 1, w)
	e.sources(out, state, at, w)
	for k, source := range out {
		r[k] = dual.Sub(dual.Add(s.Jets[k].T, r[k]), source)
	}
}

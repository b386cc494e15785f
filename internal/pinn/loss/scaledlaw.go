package loss

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// scaledLaw is the flux g and the source σ in scaled units, at the present values of the
// fitted parameters.
type scaledLaw struct {
	network.Scaling
	model  system.Law
	source system.Func // or nil

	values  []dual.Number // of the parameters
	guesses []dual.Number
	fitted  []*fittedParam

	// An untrained network strays to states where the law of one equation may be undefined.
	// Beyond trusted, g goes on as a straight line, and σ stays level.
	trusted law.Interval

	// offsets holds g for w = 0 at the left end, which a potential leaves out. Each has its
	// derivative in every fitted parameter.
	offsets  []float64
	ofOffset [][]float64

	spare work // for the code that runs on one goroutine
}

// work is the memory in which a law is evaluated.
type work struct {
	params []dual.Number
	memory []dual.Number
	m      int
}

// The vectors of work. Each function below uses only those before the ones that it is given.
const (
	conservedVector = iota
	edgeVector
	seededVector
	resultVector
	stateVector
	slopeVector
	outVector
	otherVector
	residualVectors // two, since there are up to twice as many outputs
	vectors         = residualVectors + 2
)

func (w work) vector(which int) []dual.Number { return w.memory[which*w.m:][:w.m] }

func (w work) residuals(outputs int) []dual.Number { return w.memory[residualVectors*w.m:][:outputs] }

// seeds returns room for a copy of the parameters.
func (w work) seeds() []dual.Number { return w.memory[vectors*w.m:][:len(w.params)] }

// workIn returns work with the parameters as a sample has them.
func (l *scaledLaw) workIn(s *stack.Sample) work {
	m, count := len(l.Units), len(l.values)
	w := work{params: l.values, m: m, memory: s.Scratch(vectors*m + 2*count)}
	if len(l.fitted) > 0 {
		w.params = w.memory[vectors*m+count:]
		copy(w.params, l.values)
		for _, p := range l.fitted {
			w.params[p.index] = p.valueIn(s)
		}
	}
	return w
}

// workFor returns the spare work, with ε₂ on the shift of p unless that is nil.
func (l *scaledLaw) workFor(p *fittedParam) work {
	w := l.spare
	if w.params = l.values; p != nil {
		w.params = p.seeded
	}
	return w
}

// update moves the fitted parameters to their shifts' values.
func (l *scaledLaw) update() {
	for _, p := range l.fitted {
		p.update()
		l.values[p.index].Real = p.now.Real
	}
	offsets := func(p *fittedParam) []dual.Number {
		w := l.workFor(p)
		clear(w.vector(stateVector))
		l.flux(w.vector(outVector), w.vector(stateVector), field.Point{X: -1}, 0, w)
		return w.vector(outVector)
	}
	for k, g := range offsets(nil) {
		l.offsets[k] = g.Real
	}
	for i, p := range l.fitted {
		p.seeded = append(p.seeded[:0], l.values...)
		p.seeded[p.index] = p.now
		for k, g := range offsets(p) {
			l.ofOffset[k][i] = g.E2
		}
	}
}

// offsetIn returns that of a variable as a sample has it. The fitted parameters have the first slots.
func (l *scaledLaw) offsetIn(s *stack.Sample, k int) dual.Number {
	return s.Lift(l.offsets[k], l.ofOffset[k])
}

// conserved returns the variables of a scaled state at a scaled position.
func (l *scaledLaw) conserved(state []dual.Number, x float64, w work) []dual.Number {
	u := w.vector(conservedVector)
	for k := range u {
		u[k] = dual.Shift(l.Origin(k, x), dual.Scale(l.Units[k], state[k]))
	}
	return u
}

// flux stores g for a scaled state. The position moves with ε₁ at the rate along.
func (l *scaledLaw) flux(g, state []dual.Number, at field.Point, along float64, w work) {
	if first := state[0].Real; first < l.trusted.Min || first > l.trusted.Max {
		g[0] = l.continued(state[0], at, along, w)
		return
	}
	t, x := l.Place(at)
	position := dual.Number{Real: x, E1: along * l.Domain.X.Length() / 2}
	u := l.conserved(state, at.X, w)
	for k := 0; k < len(u) && along != 0; k++ {
		u[k].E1 += along * l.OriginSlope(k, at.X)
	}
	l.model.Flux(g, u, dual.Const(t), position, w.params)
	speed := l.SpeedFactor()
	for k := range g {
		g[k] = dual.Scale(speed/l.Units[k], g[k])
	}
}

// continued returns the flux of one equation beyond the trusted states, along the last chord.
func (l *scaledLaw) continued(state dual.Number, at field.Point, along float64, w work) dual.Number {
	edge := network.Clamp(state.Real, l.trusted)
	step := math.Copysign(min(1e-4, l.trusted.Length()), state.Real-edge)
	g := w.vector(edgeVector)
	fluxAt := func(trusted float64) dual.Number {
		g[0] = dual.Const(network.Clamp(trusted, l.trusted))
		l.flux(g, g, at, along, w)
		return g[0]
	}
	last := fluxAt(edge)
	if step == 0 {
		return last
	}
	slope := dual.Scale(1/step, dual.Sub(last, fluxAt(edge-step)))
	return dual.Add(last, dual.Mul(slope, dual.Shift(-edge, state)))
}

// fluxSlope stores the derivative of g as the state changes at the given rates, and the position
// at the rate along. Like its arguments, the result carries a sample's two derivatives.
func (l *scaledLaw) fluxSlope(dst, state, rates []dual.Number, at field.Point, along float64, w work) {
	// With ε₁ along that change and one of the sample's directions on ε₂, E12 is the derivative sought.
	seeded, result, inner := w.vector(seededVector), w.vector(resultVector), w
	inner.params = w.seeds()
	seed := func(part func(dual.Number) float64) (moves bool) {
		for k := range seeded {
			seeded[k] = dual.Number{Real: state[k].Real, E1: rates[k].Real, E2: part(state[k]), E12: part(rates[k])}
			moves = moves || seeded[k].E2 != 0 || seeded[k].E12 != 0
		}
		for i, p := range w.params {
			inner.params[i] = dual.Number{Real: p.Real, E2: part(p)}
			moves = moves || part(p) != 0
		}
		return moves
	}
	seed(func(n dual.Number) float64 { return n.E1 })
	l.flux(result, seeded, at, along, inner)
	for k, g := range result {
		dst[k] = dual.Number{Real: g.E1, E1: g.E12}
	}
	if seed(func(n dual.Number) float64 { return n.E2 }) {
		l.flux(result, seeded, at, along, inner)
		for k, g := range result {
			dst[k].E2 = g.E12
		}
	}
}

// sources stores σ for a scaled state.
func (l *scaledLaw) sources(dst, state []dual.Number, at field.Point, w work) {
	if first := state[0].Real; first < l.trusted.Min || first > l.trusted.Max {
		state = w.vector(edgeVector)
		state[0] = dual.Const(network.Clamp(first, l.trusted))
	}
	clear(dst)
	if l.source == nil {
		return
	}
	t, x := l.Place(at)
	l.source(dst, l.conserved(state, at.X, w), dual.Const(t), dual.Const(x), w.params)
	for k := range dst {
		dst[k] = dual.Scale(l.Domain.T.Length()/2/l.Units[k], dst[k])
	}
}

// sourcesAtOrigin stores σ for w = 0 and the first guesses.
func (l *scaledLaw) sourcesAtOrigin(dst []dual.Number, at field.Point, w work) {
	w.params = l.guesses
	clear(w.vector(seededVector))
	l.sources(dst, w.vector(seededVector), at, w)
}

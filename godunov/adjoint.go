package godunov

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// Adjoint stores the gradient of Σ weights[i]·u(points[i]) in the inputs of the last run,
// where u is as in [Tape.Sample]. It is the discrete adjoint: the exact derivative of the
// scheme, at the cost of about one more run.
//
// The points must be in order of time. The gradient has the shape of the inputs. Of
// its Params, only those with the indices in wanted are computed, and the rest are zero.
func (t *Tape) Adjoint(gradient Inputs, wanted []int, points []field.Point, weights []float64) {
	s, n := t.setup, t.setup.n
	a := adjoint{Tape: t, gradient: gradient, after: make([]float64, n+2), before: make([]float64, n+2),
		ofFaces: make([]float64, n+1)}
	for _, part := range [][]float64{gradient.Ends[0], gradient.Ends[1], gradient.Params} {
		clear(part)
	}
	for _, i := range wanted {
		if i == len(s.params) {
			a.wantsViscosity = true
			continue
		}
		seeded := slices.Clone(s.params)
		seeded[i].E2 = 1
		a.seeds = append(a.seeds, seed{i, seeded})
	}
	if t.polygon != nil {
		clear(t.polygon.weights[:])
	}

	stencils := make([]stencil, len(points))
	for i, p := range points {
		stencils[i] = t.stencil(p)
	}
	for step, last := t.steps-1, len(points); step >= 0; step-- {
		first := last
		for first > 0 && stencils[first-1].step == step {
			first--
		}
		for i := first; i < last; i++ {
			stencils[i].spread(a.after[1:], weights[i]*stencils[i].later)
		}
		a.stepBack(step)
		for i := first; i < last; i++ {
			stencils[i].spread(a.before[1:], weights[i]*(1-stencils[i].later))
		}
		a.after, a.before, last = a.before, a.after, first
	}
	copy(gradient.Initial, a.after[1:n+1])
	for i := 0; i < len(a.seeds) && t.polygon != nil; i++ {
		gradient.Params[a.seeds[i].index] += t.polygon.derivative(s.flux, a.seeds[i].params)
	}
}

func (s stencil) spread(cells []float64, weight float64) {
	cells[s.left] += (1 - s.toRight) * weight
	cells[s.right] += s.toRight * weight
}

// adjoint is a reverse pass over a tape.
type adjoint struct {
	*Tape
	gradient       Inputs
	seeds          []seed
	wantsViscosity bool

	// The derivatives in the padded cells after and before a step, and in the faces' fluxes.
	after, before, ofFaces []float64
}

// A seed is the law's parameters, with ε₂ on one.
type seed struct {
	index  int
	params []dual.Number
}

// stepBack is the transpose of [Tape.step].
func (a *adjoint) stepBack(step int) {
	s, n := a.setup, a.setup.n
	var ofEnds [2]float64
	if a.viscosity > 0 {
		a.diffuseBack(step, &ofEnds)
	}
	after, before := a.after[:n+2], a.before[:n+2]
	after[0], after[n+1] = 0, 0

	// A face's flux depends on the state that its wave comes from.
	_, speeds := a.faces(step)
	ratio, carried, ofFaces := a.dt/s.dx, 0.0, a.ofFaces[:len(speeds)]
	for j, speed := range speeds {
		ofFaces[j] = ratio * (after[j+1] - after[j])
		if change := speed * ofFaces[j]; speed > 0 {
			before[j], carried = after[j]+carried+change, 0
		} else {
			before[j], carried = after[j]+carried, change
		}
	}
	before[n+1] = carried
	if s.problem.Domain.Periodic {
		before[n] += before[0]
		before[1] += before[n+1]
	}
	for i, e := range s.ends {
		switch {
		case e.Kind == law.GivenGradient:
			before[e.cell+1] += before[e.ghost]
		case e.Value == nil:
			states := a.gradient.Ends[i]
			earlier, later, share := a.between(step, len(states))
			stencil{left: earlier, right: later, toRight: share}.spread(states, ofEnds[i]+before[e.ghost])
		}
	}
	if len(a.seeds) > 0 {
		a.addFluxParams(step)
	}
	if s.problem.Source != nil {
		a.addSource(step)
	}
	if step%16 == 0 {
		for j, v := range before {
			before[j] = flush(v)
		}
	}
}

// diffuseBack takes the derivatives back through the implicit step, whose matrix is symmetric.
func (a *adjoint) diffuseBack(step int, ofEnds *[2]float64) {
	s, n := a.setup, a.setup.n
	ofCells, u := a.after[1:n+1], a.padded(step + 1)[1:n+1]
	a.system.solve(ofCells)
	sum := 0.0
	for i, e := range s.ends {
		ofEnds[i] = 2 * a.system.coupling * ofCells[e.cell]
		sum += ofCells[e.cell] * a.viscousGain(e, a.given[i][step], u[e.cell])
	}
	if !a.wantsViscosity {
		return
	}
	for j := range n - 1 {
		sum -= (ofCells[j+1] - ofCells[j]) * (u[j+1] - u[j])
	}
	if s.problem.Domain.Periodic {
		sum -= (ofCells[0] - ofCells[n-1]) * (u[0] - u[n-1])
	}
	a.gradient.Params[len(s.params)] += sum * a.system.coupling / a.viscosity
}

// addFluxParams needs no derivative of a sonic state, since the flux is level there.
func (a *adjoint) addFluxParams(step int) {
	attaining, _ := a.faces(step)
	for j, u := range attaining {
		switch weight := a.ofFaces[j]; {
		case weight == 0 || math.IsNaN(u):
		case a.polygon != nil:
			a.polygon.weigh(u, weight)
		default:
			c := a.curveOnFace(a.middle(step), j)
			a.addParams(a.setup.flux, u, c.t, c.x, weight)
		}
	}
}

func (a *adjoint) addSource(step int) {
	src, time := a.setup, a.middle(step)
	for j, u := range a.padded(step)[1 : len(src.nodes)+1] {
		weight := a.dt * a.after[j+1]
		if weight == 0 {
			continue
		}
		if _, slope := src.meanSource(j, time, u); numeric.Finite(slope) {
			a.before[j+1] += weight * slope
		}
		for _, node := range src.nodes[j] {
			a.addParams(a.setup.problem.Source, u, time, node.x, weight*node.share)
		}
	}
}

func (a *adjoint) addParams(f *law.Function, u, t, x, weight float64) {
	for _, seed := range a.seeds {
		if d := f.At(dual.Const(u), dual.Const(t), dual.Const(x), seed.params).E2; numeric.Finite(d) {
			a.gradient.Params[seed.index] += weight * d
		}
	}
}

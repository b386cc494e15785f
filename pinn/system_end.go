package pinn

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// systemEnd is the condition at an end that is open or has a given state. Only the entering
// waves' part of the difference from the state outside must vanish (Dubois and LeFloch, 1988):
//
//	P (U_outside - U) = 0
//
// P projects on those waves, for the Jacobian averaged between the two states, so that a
// shock can leave. It is lagged.
type systemEnd struct {
	*systemEquation
	*stack.ResidualTerm
	side    system.Side
	given   system.Conditions
	held    []law.Sampled // the components outside an open end, over scaled time
	entered bool          // whether waves did, at the last draw

	outside    [][]float64  // at each point, the components; NaN for those that follow the inside
	projectors []*mat.Dense // at each point, in scaled units
}

func newSystemEnd(e *systemEquation, p SystemProblem, side system.Side) *systemEnd {
	end := &systemEnd{systemEquation: e, side: side, given: side.State.Ordered(p.Law)}
	end.ResidualTerm = e.unknowns.newTerm(side.Name+" end", mlp.Slope, end.misses)
	if end.Count = len(e.Units); len(side.State) == 0 {
		end.hold(p)
	}
	return end
}

// hold continues the initial state beyond an open end as a constant, on which only the source acts.
func (e *systemEnd) hold(p SystemProblem) {
	const steps = 4096
	m, evaluator := len(e.Units), system.NewEvaluator(e.law)
	u, rate, w := make([]float64, m), make([]float64, m), make([]float64, m)
	p.Initial.Ordered(p.Law).At(u, e.side.X)
	evaluator.Conserved(u, u)
	water, _ := p.Law.(system.ShallowWater)
	times, jacobian := field.Nodes(side.Min, side.Max, steps+1), make([]float64, m*m)
	e.held = make([]law.Sampled, m)
	for _, at := range times {
		evaluator.Primitive(w, u)
		for k := range e.held {
			e.held[k] = law.Sampled{Knots: times, Values: append(e.held[k].Values, w[k])}
		}
		if e.source == nil || water.Slope(e.side.X) != 0 { // On a slope the water beyond is taken to be steady.
			continue
		}
		t, dt := fromSide(at, p.Domain.T), p.Domain.T.Length()/steps
		evaluator.Source(rate, u, t, e.side.X)
		evaluator.Jacobian(jacobian, e.source, u, t, e.side.X)
		for k := range u { // implicit in each variable's own decay
			u[k] += dt * rate[k] / (1 - dt*min(jacobian[k*m+k], 0))
		}
	}
}

// update takes new points, and the conserved state at each.
func (e *systemEnd) update(points []field.Point, inside [][]float64, params map[string]float64) {
	m, evaluator := len(e.Units), system.NewEvaluator(e.law)
	for i, param := range e.params {
		evaluator.Params[i] = dual.Const(params[param.Name])
	}
	e.Points, e.outside, e.projectors, e.entered = points, e.outside[:0], e.projectors[:0], false
	beyond, between, jacobian := make([]float64, m), make([]float64, m), make([]float64, m*m)
	for i, at := range points {
		t, x := e.place(at)
		outside := make([]float64, m)
		e.given.At(outside, t)
		evaluator.Primitive(beyond, inside[i])
		for k := range outside {
			if e.held != nil {
				outside[k] = e.held[k].At(at.T)
			}
			if !math.IsNaN(outside[k]) {
				beyond[k] = outside[k]
			}
		}
		evaluator.Conserved(beyond, beyond)
		mean := mat.NewDense(m, m, nil)
		for _, share := range field.Centres(0, 1, 4) {
			floats.AddScaledTo(between, inside[i], share, floats.SubTo(between, beyond, inside[i]))
			evaluator.Jacobian(jacobian, e.law.Flux, between, t, x)
			for n, a := range jacobian {
				mean.RawMatrix().Data[n] += a * e.Units[n%m] / e.Units[n/m] * e.speed() / 4
			}
		}
		projector := entering(mean, e.side.Inward, max(topSpeed(e.speeds), 1e-9))
		e.outside, e.projectors, e.entered = append(e.outside, outside), append(e.projectors, projector), e.entered || projector.Norm(1) > 0.1
	}
}

// entering returns the projector on the eigenvectors of a whose waves move inward. A wave much
// slower than the top speed counts in part. Where the eigenvectors fail, as on a dry bed, all count.
func entering(a *mat.Dense, inward, top float64) *mat.Dense {
	const slow = 0.1
	m, _ := a.Dims()
	projector := mat.NewDense(m, m, nil)
	var (
		eigen   mat.Eigen
		vectors mat.CDense
	)
	if !slices.ContainsFunc(a.RawMatrix().Data, func(v float64) bool { return math.IsNaN(v - v) }) && eigen.Factorize(a, mat.EigenRight) {
		eigen.VectorsTo(&vectors)
		values, basis, weighted := eigen.Values(nil), mat.NewDense(m, m, nil), mat.NewDense(m, m, nil)
		for n := range m * m {
			k, j := n/m, n%m
			basis.Set(j, k, real(vectors.At(k, j)))
			weighted.Set(j, k, basis.At(j, k)*clamp(inward*real(values[j])/(slow*top), law.Interval{Max: 1}))
		}
		if projector.Solve(basis, weighted) == nil && projector.Norm(1) < 50 {
			return mat.DenseCopyOf(projector.T())
		}
		if !slices.ContainsFunc(values, func(v complex128) bool { return inward*real(v) > -slow*top || cmplx.IsNaN(v) }) {
			return mat.NewDense(m, m, nil)
		}
	}
	projector.Zero()
	for k := range m {
		projector.Set(k, k, 1)
	}
	return projector
}

func (e *systemEnd) misses(r []dual.Number, s *stack.Sample) {
	w, u := e.load(s, 0)
	defer spareWork.Put(w)
	var memory [MostComponents]dual.Number
	components, inside := w.out[:len(u)], memory[:copy(memory[:], u)]
	e.law.Primitive(components, u, w.params)
	for k, given := range e.outside[s.Index] {
		if !math.IsNaN(given) {
			components[k] = dual.Const(given)
		}
	}
	e.law.Conserved(u, components, w.params)
	for j := range u {
		difference := dual.Scale(1/e.Units[j], dual.Sub(u[j], inside[j]))
		for k := range r {
			r[k] = dual.Add(r[k], dual.Scale(e.projectors[s.Index].At(k, j), difference))
		}
	}
}

// newWallTerm has nothing flow through a wall, and the odd variables vanish on it.
func newWallTerm(e *systemEquation) *stack.ResidualTerm {
	t := e.unknowns.newTerm("walls", mlp.Gradient, func(r []dual.Number, s *stack.Sample) {
		for k, c := range e.Components {
			if c.Odd {
				r[k] = dual.Scale(topSpeed(e.speeds), dual.Shift(e.Centres[k]/e.Units[k], s.Jets[k].X))
			} else {
				r[k] = dual.Sub(e.flow(s, 0, k), e.scaledFlux(dual.Number{}, k))
			}
		}
	})
	t.Count = len(e.Units)
	return t
}

// newSeamTerm closes a ring: pairs of points on its two ends have one flow and one state.
func newSeamTerm(e *systemEquation) *stack.ResidualTerm {
	m := len(e.Units)
	t := e.unknowns.newTerm("ring", mlp.Gradient, func(r []dual.Number, s *stack.Sample) {
		for k := range m {
			r[k] = dual.Sub(e.flow(s, 0, k), e.flow(s, 1, k))
			step := dual.Sub(s.Jets[k].X, s.Jets[e.outputs()+k].X)
			if k == 0 {
				step.Real += (e.hollow(side.Min) - e.hollow(side.Max)) / e.Units[0]
			}
			r[m+k] = dual.Scale(topSpeed(e.speeds)/4, step)
		}
	})
	t.Group, t.Count = 2, 2*m
	return t
}

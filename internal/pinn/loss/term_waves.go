package loss

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// waveEnd is the condition on coupled equations at an end that is open or has a given state.
// Only the entering waves' part of the difference from the state outside must vanish (Dubois
// and LeFloch, 1988):
//
//	P (U_outside - U) = 0
//
// P projects on those waves, for the Jacobian averaged between the two states, so that a
// shock can leave. It is lagged.
type waveEnd struct {
	*Objective
	term  *stack.ResidualTerm
	end   system.Side
	given system.Conditions // the components outside; nil for those that follow the inside

	outside    [][]float64  // at each point
	projectors []*mat.Dense // at each point, in scaled units
}

func newWaveEnd(o *Objective, end system.Side) *waveEnd {
	e := &waveEnd{Objective: o, end: end, given: end.State.Ordered(o.model)}
	e.term = o.unknowns.newTerm(end.Name, o.form.Channels(), e.misses)
	e.term.Count, e.term.Weight, e.term.Threshold = len(o.Units), o.tuning.end, o.tuning.threshold
	if end.Kind != law.GivenState {
		e.given = e.continuation(e.given)
	}
	return e
}

func (e *waveEnd) residualTerm() *stack.ResidualTerm { return e.term }

// evaluator returns one of the law at the present parameters.
func (e *equation) evaluator() *system.Evaluator {
	evaluator := system.NewEvaluator(e.model)
	evaluator.Params = e.values
	return evaluator
}

// continuation returns the components beyond an end with the given gradients. They start as the
// initial state on the end. The source then acts on them, but for the part that the initial
// slope of the flux balances, so that a steady flow stays as it is.
func (e *waveEnd) continuation(gradients system.Conditions) system.Conditions {
	const steps, inset = 4096, 1e-3
	m, d, evaluator := len(e.Units), e.Domain, e.evaluator()
	initial := e.survey.Initial.Ordered(e.model)
	stateAt := func(x float64) []float64 {
		u := make([]float64, m)
		initial.At(u, x)
		evaluator.Conserved(u, u)
		return u
	}
	_, x := e.Place(field.Point{X: -e.end.Inward})
	inner := x + e.end.Inward*inset*d.X.Length()
	u, balanced, rate := stateAt(x), stateAt(inner), make([]float64, m)
	evaluator.Flux(balanced, balanced, d.T.Min, inner)
	evaluator.Flux(rate, u, d.T.Min, x)
	floats.Sub(balanced, rate)
	floats.Scale(1/(inner-x), balanced)
	evaluator.Source(rate, u, d.T.Min, x)
	for k, source := range rate {
		balanced[k] = min(max(balanced[k], min(source, 0)), max(source, 0))
	}

	times, dt := field.Nodes(d.T.Min, d.T.Max, steps+1), d.T.Length()/steps
	values, w := make([][]float64, m), make([]float64, m)
	ofFlux, ofSource := make([]float64, m*m), make([]float64, m*m)
	for _, t := range times {
		evaluator.Primitive(w, u)
		evaluator.Source(rate, u, t, x)
		if e.source != nil {
			evaluator.Jacobian(ofSource, e.source, u, t, x)
		}
		if gradients[0] != nil {
			evaluator.Jacobian(ofFlux, e.model.Flux, u, t, x)
		}
		for k := range u {
			values[k] = append(values[k], w[k])
			for j := 0; j < m && gradients[0] != nil; j++ {
				rate[k] -= ofFlux[k*m+j] * gradients[j].At(t)
			}
			u[k] += dt * (rate[k] - balanced[k]) / (1 - dt*min(ofSource[k*m+k], 0)) // implicit in its own decay
		}
	}
	outside := make(system.Conditions, m)
	for k := range outside {
		outside[k] = law.Sampled{Knots: times, Values: values[k]}
	}
	return outside
}

// alongEnd returns count points, one in each of equal spans of time.
func alongEnd(x float64, count int, rng *rand.Rand) []field.Point {
	points := make([]field.Point, count)
	for i := range points {
		points[i] = field.Point{T: training.Along(training.Stratum(i, count, rng)), X: x}
	}
	return points
}

func (e *waveEnd) draw(b training.Batch, collocation *training.Points, rng *rand.Rand) {
	points := alongEnd(-e.end.Inward, (b.Data+1)/2, rng)
	weight := lawOnEnd
	if given := len(e.end.State); e.form == network.Potential && 0 < given && given < len(e.Units) {
		weight = lawOnReflectingEnd
	}
	addOnEnd(points, weight, b, collocation)
	e.term.Points, e.outside, e.projectors = points, e.outside[:0], e.projectors[:0]

	m, states, evaluator := len(e.Units), e.States(e.lagged, points), e.evaluator()
	inside, beyond := make([]float64, m), make([]float64, m)
	for i, at := range points {
		t, x := e.Place(at)
		for k := range inside {
			inside[k] = e.Origin(k, at.X) + e.Units[k]*states[k][i]
		}
		outside := make([]float64, m)
		e.given.At(outside, t)
		evaluator.Primitive(beyond, inside)
		for k, given := range outside {
			if !math.IsNaN(given) {
				beyond[k] = given
			}
		}
		evaluator.Conserved(beyond, beyond)
		jacobian := e.meanJacobian(evaluator, inside, beyond, t, x)
		e.outside = append(e.outside, outside)
		e.projectors = append(e.projectors, entering(jacobian, e.end.Inward, max(plan.TopSpeed(e.speeds), 1e-9)))
	}
}

// meanJacobian returns the scaled Jacobian of the flux, averaged between two conserved states.
func (e *waveEnd) meanJacobian(evaluator *system.Evaluator, from, to []float64, t, x float64) *mat.Dense {
	const nodes = 4
	m := len(from)
	mean, jacobian, between := make([]float64, m*m), make([]float64, m*m), make([]float64, m)
	for _, share := range field.Centres(0, 1, nodes) {
		floats.AddScaledTo(between, from, share, floats.SubTo(between, to, from))
		evaluator.Jacobian(jacobian, e.model.Flux, between, t, x)
		for n, a := range jacobian {
			mean[n] += a * e.Units[n%m] / e.Units[n/m] * e.SpeedFactor() / nodes
		}
	}
	return mat.NewDense(m, m, mean)
}

// entering returns the projector on the eigenvectors of a whose waves move inward. A wave much
// slower than the top speed counts in part. Where the eigenvectors fail, as on a dry bed, all count.
func entering(a *mat.Dense, inward, top float64) *mat.Dense {
	const slow, illConditioned = 0.1, 50
	m, _ := a.Dims()
	all := mat.DenseCopyOf(mat.NewDiagDense(m, slices.Repeat([]float64{1}, m)))
	var eigen mat.Eigen
	if !numeric.Finite(a.RawMatrix().Data...) || !eigen.Factorize(a, mat.EigenRight) {
		return all
	}
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	values, basis, weighted := eigen.Values(nil), mat.NewDense(m, m, nil), mat.NewDense(m, m, nil)
	for j, value := range values {
		share := network.Clamp(inward*real(value)/(slow*top), law.Interval{Max: 1})
		for k := range m {
			basis.Set(j, k, real(vectors.At(k, j)))
			weighted.Set(j, k, share*basis.At(j, k))
		}
	}
	var transposed mat.Dense
	if transposed.Solve(basis, weighted) == nil && transposed.Norm(1) < illConditioned {
		return mat.DenseCopyOf(transposed.T())
	}
	mayEnter := func(v complex128) bool { return inward*real(v) > -slow*top || cmplx.IsNaN(v) }
	if slices.ContainsFunc(values, mayEnter) {
		return all
	}
	return mat.NewDense(m, m, nil)
}

func (e *waveEnd) misses(r []dual.Number, s *stack.Sample) {
	w := e.workIn(s)
	components, inside, outside := e.componentsIn(s, w), w.vector(conservedVector), w.vector(otherVector)
	for k, given := range e.outside[s.Index] {
		if !math.IsNaN(given) {
			components[k] = dual.Const(given)
		}
	}
	e.model.Conserved(outside, components, w.params)
	for j := range outside {
		difference := dual.Scale(1/e.Units[j], dual.Sub(outside[j], inside[j]))
		for k := range r {
			r[k] = dual.Add(r[k], dual.Scale(e.projectors[s.Index].At(k, j), difference))
		}
	}
}

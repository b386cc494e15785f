package loss

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

const endKnots = 513

// riemannEnd is an end of one equation without viscosity. It is a track too.
//
// Its state is that of the Riemann problem between the state outside and the model's own just
// inside. Where the model's own wins, waves are leaving, and the end imposes nothing. That is the
// boundary condition of Bardos, le Roux and Nédélec (1979), in the form of Dubois and LeFloch (1988).
type riemannEnd struct {
	track
	single  *single
	kind    law.EndKind             // a given state, flux or gradient
	given   func(t float64) float64 // scaled
	imposes [endKnots]bool
	first   float64 // the initial state on the end, or NaN
}

// addEnd adds an end without viscosity.
func (s *single) addEnd(side system.Side) {
	e := &riemannEnd{single: s, kind: side.Kind, first: math.NaN()}
	e.track = track{
		overTime: true,
		at:       -side.Inward,
		knots:    field.Nodes(-1, 1, endKnots),
		states:   make([]float64, endKnots),
	}
	if s.initial != nil {
		e.first = s.survey.InitialState()(e.at * (1 - 2*network.Hair))[0] * s.tuning.span / 2
	}
	given := side.State.Ordered(s.model)[0]
	switch side.Kind {
	case law.Open:
		e.kind, given = law.GivenGradient, law.Constant(0)
	case law.Wall:
		e.kind, given = law.GivenFlux, law.Constant(0)
	}
	time := func(t float64) float64 { return network.FromSide(t, s.Domain.T) }
	switch e.kind {
	case law.GivenState:
		e.given = func(t float64) float64 { return s.Scale(0, given.At(time(t)), e.at) }
	case law.GivenGradient:
		e.given = func(t float64) float64 { return given.At(time(t)) * s.Domain.X.Length() / 2 / s.Units[0] }
	case law.GivenFlux:
		// Means about the knots, so that a jump between two moves no mass.
		const halfStep = 1.0 / (endKnots - 1)
		for i, t := range e.knots {
			e.flows = append(e.flows, law.Mean(given, time(t-halfStep), time(t+halfStep))*s.SpeedFactor()/s.Units[0])
			e.imposes[i] = true
		}
	}
	s.riemanns = append(s.riemanns, e)
	s.targets.addEnd(side.Name, s.variable(), s.tuning.end, e.target)
}

// target returns the state at a knot near a time, if the end imposes one.
func (e *riemannEnd) target(time float64) (target, bool) {
	i := min(int((time+1)/2*endKnots), endKnots-1)
	return target{Point: e.point(e.knots[i]), Value: e.states[i]}, e.imposes[i] && !math.IsNaN(e.states[i])
}

// renew takes the model's own states, just inside the end.
func (e *riemannEnd) renew(params []float64) {
	const inset = 0.01
	inside := e.single.States(params, field.New(e.knots, []float64{e.at * (1 - inset)}).Points())[0]
	for i, w := range inside {
		inside[i] = network.Clamp(w, e.single.trusted)
	}
	if e.kind == law.GivenFlux {
		e.findCarriers(inside)
	} else {
		e.solve(inside)
	}
}

// solve sets the states on the end, given those inside.
//
// Outside an end with a given gradient lies the state that the end last had. While
// waves enter, the law and the gradient say how that changes: an open end holds it.
func (e *riemannEnd) solve(inside []float64) {
	const step = 2.0 / (endKnots - 1)
	s, riemann, held := e.single, e.single.riemann(), e.first
	if math.IsNaN(held) {
		held = inside[0]
	}
	for i, t := range e.knots {
		if e.kind == law.GivenState {
			held = e.given(t)
		}
		if e.at > 0 {
			e.states[i] = riemann(inside[i], held, e.point(t))
		} else {
			e.states[i] = riemann(held, inside[i], e.point(t))
		}
		// Entering waves must be held to their state even when they have it, or nothing keeps them there.
		e.imposes[i] = e.states[i] != inside[i] || e.at*s.fluxAt(inside[i], e.point(t)).E1 < 0
		if e.kind != law.GivenGradient {
			continue
		}
		held = e.states[i]
		at := e.point(t + step/2)
		if speed := s.fluxAt(held, at).E1; e.at*speed < 0 {
			// Along a characteristic the state changes by σ - ∂g/∂ξ.
			source, inPlace := s.sourceAt(held, at, nil), s.one(dual.Number{Real: held, E2: 1}, at, 1, nil)
			change := source.Real - inPlace.E1 - speed*e.given(at.T)
			held = network.Clamp(held+step*change/max(1-step*(source.E1-inPlace.E12)/2, 0.5), s.trusted)
		}
	}
}

// findCarriers sets the states on an end whose flux is given. Where the model's own just inside
// carries another flow, the surplus piles up or drains until a state carries it, as the jam at a
// wall does. Elsewhere the state is left open, as NaN.
func (e *riemannEnd) findCarriers(inside []float64) {
	const pieces, negligible = 128, 1e-3
	s := e.single
	for i, t := range e.knots {
		surplus := func(w float64) float64 { return e.at * (s.fluxAt(w, e.point(t)).Real - e.flows[i]) }
		from, to, first := inside[i], s.trusted.Max, surplus(inside[i])
		if first < 0 {
			to = s.trusted.Min
		}
		e.states[i] = math.NaN()
		if math.Abs(first) <= negligible*math.Abs(s.fluxAt(from, e.point(t)).E1) {
			continue
		}
		before := 1.0
		for k := 1.0; k <= pieces; k++ {
			w := from + (to-from)*k/pieces
			share := surplus(w) / first
			if share <= negligible {
				e.states[i] = w + (to-from)/pieces*min(share, 0)/(before-share)
				break
			}
			before = share
		}
	}
}

// stretches returns a track for each stretch of time in which the end imposes its state or flux.
func (e *riemannEnd) stretches() (tracks []*track) {
	for from := 0; from < endKnots; from++ {
		to := from
		for to < endKnots && e.imposes[to] {
			to++
		}
		if to-from >= fewestKnots {
			t := e.track
			t.knots, t.states = t.knots[from:to], t.states[from:to]
			t.pinned = t.pinned && t.nearly(t.pinAt)
			tracks = append(tracks, &t)
		}
		from = to
	}
	return tracks
}

// riemann returns the function that gives the state which attains Godunov's flux between two. It is
// exact if the solution keeps to its range. Otherwise it takes Osher's extremum among evenly
// spaced states.
func (s *single) riemann() func(left, right float64, at field.Point) float64 {
	if s.problem.KeepsRange() {
		flux := func(w dual.Number) dual.Number { return s.one(w, field.Point{}, 0, nil) }
		exact := law.NewRiemann(flux, s.states.Min, s.states.Max)
		return func(left, right float64, _ field.Point) float64 {
			_, state := exact.Flux(left, right)
			return state
		}
	}
	return func(left, right float64, at field.Point) float64 {
		const perUnit, most = 32, 256
		pieces := math.Ceil(min(perUnit*math.Abs(right-left), most))
		flux, state := s.fluxAt(left, at).Real, left
		for i := pieces - 1; i >= 0; i-- {
			w := right - (right-left)*i/pieces
			if f := s.fluxAt(w, at).Real; (right-left)*(f-flux) < 0 {
				flux, state = f, w
			}
		}
		return state
	}
}

// addNearEnds adds collocation points beside each given end, at full weight, since a thin layer
// there would cost too little. Their distances spread evenly over two orders of magnitude.
func (s *single) addNearEnds(b training.Batch, collocation *training.Points, rng *rand.Rand) {
	const nearest, farthest = 1e-3, 0.1
	if b.Exhaustive {
		return
	}
	count := int(s.settings.EndShare * float64(b.Collocation))
	for _, end := range s.riemanns {
		for i := range count {
			distance := nearest * math.Pow(farthest/nearest, rng.Float64())
			at := field.Point{T: training.Along(training.Stratum(i, count, rng)), X: end.at * (1 - distance)}
			collocation.Add(at, 1/float64(b.Collocation))
		}
	}
}

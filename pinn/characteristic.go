package pinn

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// characteristics follows the curves dx/dt = f_u, along which du/dt = s - f_x
// where the inviscid solution is smooth. It works in the problem's own units.
type characteristics struct {
	law.Problem
	flux   *law.Function
	params []dual.Number

	// The sides of the domain, with the source's breaks between their ends.
	times, places []float64
}

func newCharacteristics(p law.Problem) characteristics {
	source := cmp.Or(p.Source, new(law.Function))
	cut := func(span law.Interval, breaks []float64) []float64 {
		return slices.Concat([]float64{span.Min}, within(breaks, span), []float64{span.Max})
	}
	return characteristics{p, p.FluxFunction(), law.Values(p.Params()), cut(p.Domain.T, source.BreaksT), cut(p.Domain.X, source.BreaksX)}
}

// stride returns how far to go from a place in a direction, among rising cuts:
// a small part of the whole and of the piece that it is in, and barely past a cut.
func stride(cuts []float64, from, direction float64) float64 {
	const ofWhole, ofPiece = 256, 8
	whole := cuts[len(cuts)-1] - cuts[0]
	i, _ := slices.BinarySearch(cuts, from)
	i = min(max(i, 1), len(cuts)-1)
	ahead := cuts[i] - from
	if direction < 0 {
		ahead = from - cuts[i-1]
	}
	return min(whole/ofWhole, (cuts[i]-cuts[i-1])/ofPiece, ahead) + 2*hair*whole
}

// fluxAt returns f at a state and its place, with f_u in E1 and f_x in E2.
func (c characteristics) fluxAt(at law.Reading) dual.Number {
	return c.flux.At(dual.Number{Real: at.U, E1: 1}, dual.Const(at.T), dual.Number{Real: c.inside(at.X), E2: 1}, c.params)
}

// sourceAt returns s, with s_u in E1.
func (c characteristics) sourceAt(at law.Reading) dual.Number {
	if c.Source == nil {
		return dual.Number{}
	}
	return c.Source.At(dual.Number{Real: at.U, E1: 1}, dual.Const(at.T), dual.Const(c.inside(at.X)), c.params)
}

// inside wraps a position round a ring, and keeps it off the ends, beyond which the law may differ.
func (c characteristics) inside(x float64) float64 {
	span := c.Domain.X
	if c.Domain.Periodic {
		x -= span.Length() * math.Floor((x-span.Min)/span.Length())
	}
	return clamp(x, law.Interval{Min: span.Min + hair*span.Length(), Max: span.Max - hair*span.Length()})
}

// rates returns dx/dt and du/dt.
func (c characteristics) rates(at law.Reading) (speed, change float64) {
	f := c.fluxAt(at)
	return f.E1, c.sourceAt(at).Real - f.E2
}

// advance takes a step of the midpoint rule.
func (c characteristics) advance(at law.Reading, dt float64) law.Reading {
	speed, change := c.rates(at)
	speed, change = c.rates(law.Reading{T: at.T + dt/2, X: at.X + speed*dt/2, U: at.U + change*dt/2})
	return law.Reading{T: at.T + dt, X: at.X + speed*dt, U: at.U + change*dt}
}

// steps yields the time steps for a point that the caller moves. They resolve the
// domain and the source's own rate, and end once the point leaves the domain or the law.
func (c characteristics) steps(at *law.Reading) iter.Seq[float64] {
	const most, halvings = 4096, 30
	d := c.Domain
	return func(yield func(float64) bool) {
		for range most {
			speed, change := c.rates(*at)
			if at.T >= d.T.Max || !d.Periodic && !d.X.Contains(at.X) || !numeric.Finite(speed, change) {
				return
			}
			dt := min(d.T.Max-at.T, stride(c.times, at.T, 1), stride(c.places, c.inside(at.X), speed)/math.Abs(speed))
			if rate := math.Abs(c.sourceAt(*at).E1); numeric.Finite(rate) {
				dt = min(dt, 0.25/rate)
			}
			// A strong source may set a slow wave going within the step.
			for range halvings {
				later := c.fluxAt(law.Reading{T: at.T, X: at.X, U: at.U + change*dt}).E1
				if !(math.Abs(later-speed)*dt > stride(c.places, c.inside(at.X), later)) {
					break
				}
				dt /= 2
			}
			if !yield(dt) {
				return
			}
		}
	}
}

// staysSmooth reports whether the conditions of a valid problem fix a solution with
// no shock and no steep front, even without viscosity. It follows pairs of
// neighbouring characteristics: where a pair closes, a shock forms.
func staysSmooth(p Problem) bool {
	const (
		pairs    = 128
		apart    = 1e-6 // of the domain's length
		steepest = 80   // slope, in ranges of the state over a side of the domain
	)
	c, d := newCharacteristics(p.Problem), p.Domain
	states, err := p.states()
	if err != nil || p.Initial == nil || len(p.Fit) > 0 && !p.linearWhateverFits(states) || !smooth(p) {
		return false
	}
	gentle := func(a, b law.Reading) bool {
		for dt := range c.steps(&a) {
			slope := (b.U - a.U) / (b.X - a.X)
			speed, change := c.rates(a)
			steepness := max(math.Abs(slope)*d.X.Length(), math.Abs(change-speed*slope)*d.T.Length())
			if !(b.X > a.X && steepness <= steepest*states.Length()) {
				return false
			}
			a, b = c.advance(a, dt), c.advance(b, dt)
		}
		return a.T >= d.T.Max || !d.Periodic && !d.X.Contains(a.X)
	}
	gap := apart * d.X.Length()
	for _, x := range field.Centres(d.X.Min, d.X.Max, pairs) {
		if !gentle(law.Reading{T: d.T.Min, X: x, U: p.Initial.At(x)}, law.Reading{T: d.T.Min, X: x + gap, U: p.Initial.At(x + gap)}) {
			return false
		}
	}
	for _, e := range p.Ends() {
		for _, t := range field.Centres(d.T.Min, d.T.Max, pairs) {
			at := law.Reading{T: t, X: e.X}
			if e.Value == nil || e.Kind == law.GivenGradient {
				if !c.onlyLeave(e, t, states) {
					return false
				}
				continue
			}
			at.U = e.Value.At(t)
			inward := e.Inward * c.fluxAt(at).E1
			if e.Kind != law.GivenState || !(inward > 0) {
				return false // Such an end may turn a wave back as a shock.
			}
			dt := gap / inward
			left, right := law.Reading{T: t + dt, X: e.X, U: e.Value.At(t + dt)}, c.advance(at, dt)
			if e.Inward < 0 {
				left, right = right, left
			}
			if !gentle(left, right) {
				return false
			}
		}
	}
	return true
}

// onlyLeave reports whether none of the states has waves that enter through an end at time t.
func (c characteristics) onlyLeave(e law.End, t float64, states law.Interval) bool {
	for _, u := range field.Nodes(states.Min, states.Max, 65) {
		if e.Inward*c.fluxAt(law.Reading{T: t, X: e.X, U: u}).E1 > 0 {
			return false
		}
	}
	return true
}

// linearWhateverFits reports whether all states have one wave speed, at the first guesses and at others.
func (p Problem) linearWhateverFits(states law.Interval) bool {
	other := classicalStart{Parameters: map[string]float64{viscosityName: p.Viscosity}}
	for _, param := range p.Params() {
		if slices.Contains(p.Fit, param.Name) {
			other.Parameters[param.Name] = math.Phi*math.Abs(param.Value) + 1
		}
	}
	return !p.forced() && p.waveSpeeds(states).Length() == 0 && other.guessedIn(p).waveSpeeds(states).Length() == 0
}

package loss

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
)

// mostKnots is the most that a track takes from a dense condition or sensor.
const mostKnots = 4097

// track is a line along which a variable is known densely enough to integrate, which gives its
// potential there: N_ξ = w over x, and for one equation N_τ = M - g(w) over time.
type track struct {
	variable int
	overTime bool
	at       float64   // the position of a track over time, or else its time
	knots    []float64 // rising
	states   []float64 // at the knots
	flows    []float64 // if not nil, the scaled flux at the knots, in place of the states

	// A pinned track has the potential pinValue at pinAt. Any other gives the potential only up
	// to a constant.
	pinned          bool
	pinAt, pinValue float64

	// The potential at the knots, and over time its derivative in each fitted
	// parameter. They are out of date unless fresh.
	potential     []float64
	sensitivities [][]float64
	fresh         bool
}

// initialTracks returns one for each variable, or none without an initial state.
func (o *Objective) initialTracks() (tracks []*track) {
	s := o.survey
	if len(s.Initial) == 0 {
		return nil
	}
	initial := s.InitialState()
	knots := plan.Merged(field.Nodes(-1, 1, mostKnots), s.InitialCorners())
	for k := range o.Units {
		tracks = append(tracks, &track{variable: k, at: -1, knots: knots, pinned: true})
	}
	for _, x := range knots {
		for k, w := range initial(x) {
			tracks[k].states = append(tracks[k].states, w*o.tuning.span/2)
		}
	}
	return tracks
}

func (t *track) span() law.Interval {
	return law.Interval{Min: t.knots[0], Max: t.knots[len(t.knots)-1]}
}

func (t *track) point(s float64) field.Point {
	if t.overTime {
		return field.Point{T: s, X: t.at}
	}
	return field.Point{T: t.at, X: s}
}

// pinToAnchors chooses the constant of an initial track to suit a network that starts as its
// anchored kinks alone.
func (t *track) pinToAnchors(o *Objective) {
	t.pinAt = -1
	for _, a := range o.shape.Anchors {
		t.pinValue += a.Sizes[t.variable] * math.Abs(t.pinAt-a.X)
	}
}

// integrate brings the integrals up to date, by the trapezoid rule.
func (t *track) integrate(e *equation) {
	if t.fresh {
		return
	}
	t.fresh = true
	if !t.overTime {
		t.potential = t.accumulate(t.potential, t.pinValue, func(i int) float64 { return t.states[i] })
		return
	}
	t.potential = t.accumulate(t.potential, t.pinValue, func(i int) float64 {
		at := t.point(t.knots[i])
		rate := e.offsets[0] + e.integrals[0].alongTrack(0, at)
		if t.flows != nil {
			return rate - t.flows[i]
		}
		return rate - e.fluxAt(t.states[i], at).Real
	})
	t.sensitivities = slices.Grow(t.sensitivities[:0], len(e.fitted))[:len(e.fitted)]
	for k, p := range e.fitted {
		t.sensitivities[k] = t.accumulate(t.sensitivities[k], 0, func(i int) float64 {
			at := t.point(t.knots[i])
			rate := e.ofOffset[0][k] + e.integrals[0].alongTrack(1+k, at)
			if t.flows != nil {
				return rate
			}
			return rate - e.sensitivity(t.states[i], at, p).E2
		})
	}
}

// accumulate returns the integral of rate at the knots, in the memory of sums.
func (t *track) accumulate(sums []float64, atPin float64, rate func(knot int) float64) []float64 {
	sums = append(sums[:0], 0)
	before := rate(0)
	for i := 1; i < len(t.knots); i++ {
		here := rate(i)
		sums = append(sums, sums[i-1]+(t.knots[i]-t.knots[i-1])*(before+here)/2)
		before = here
	}
	floats.AddConst(atPin-t.value(sums, t.pinAt), sums)
	return sums
}

// value interpolates an integral, and extrapolates it.
func (t *track) value(sums []float64, s float64) float64 {
	piece, share := locate(t.knots, s)
	return between(sums[piece:], share)
}

package loss

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/stack"
)

// normaliser keeps a fit from gaining by slowing the waves, with which errors in a flow grow. It
// multiplies those by the root mean square speed at its last reset, over the present one. A nil
// one does nothing.
type normaliser struct {
	single       *single
	base, factor float64
	gradient     []float64 // of the factor in the fitted parameters, whose slots come first
}

// reset makes the factor 1 at the present parameters.
func (n *normaliser) reset() {
	if n != nil {
		n.base, _ = n.single.meanSquareSpeed()
		n.update()
	}
}

func (n *normaliser) update() {
	square, ofLog := n.single.meanSquareSpeed()
	n.factor, n.gradient = math.Sqrt(n.base/square), ofLog
	for k := range n.gradient {
		n.gradient[k] *= -n.factor / 2
	}
}

func (n *normaliser) apply(errors []dual.Number, s *stack.Sample) {
	if n == nil {
		return
	}
	factor := s.Lift(n.factor, n.gradient)
	for i := range errors {
		errors[i] = dual.Mul(factor, errors[i])
	}
}

// meanSquareSpeed returns the mean of g′² over the states, by the midpoint rule, and the
// derivatives of its logarithm in the fitted parameters' shifts.
func (s *single) meanSquareSpeed() (mean float64, ofLog []float64) {
	const nodes, flat = 16, 1e-12
	places, sum := s.fluxPlaces(), flat
	count := max(nodes, len(places))
	ofLog = make([]float64, len(s.fitted))
	for i := range count {
		w, at := s.states.Min+s.states.Length()*(float64(i%nodes)+0.5)/nodes, places[i%len(places)]
		speed := s.fluxAt(w, at).E1
		sum += speed * speed
		for k, p := range s.fitted {
			ofLog[k] += 2 * speed * s.sensitivity(w, at, p).E12
		}
	}
	for k := range ofLog {
		ofLog[k] /= sum
	}
	return sum / float64(count), ofLog
}

// widenUnits makes a shift of 1 change the wave speeds or the source by at least 1. A guess near
// zero says nothing of a parameter's size, and a damped step would hardly move it.
func (s *single) widenUnits() {
	for _, p := range s.fitted {
		var changes []float64
		for _, w := range field.Centres(s.states.Min, s.states.Max, 16) {
			for _, at := range s.places {
				changes = append(changes, math.Hypot(s.sensitivity(w, at, p).E12, s.sourceAt(w, at, p).E2))
			}
		}
		if size := numeric.RootMeanSquare(changes); size > 1e-12 && size < 1 {
			p.unit /= size
		}
	}
	s.update()
}

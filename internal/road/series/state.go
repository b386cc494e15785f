package series

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/sensor"
)

// State is the traffic at one time and place. What is unknown is NaN.
type State struct {
	Speed   float64 // km/h
	Density float64 // veh/km
	Flow    float64 // veh/h
}

// StateOf returns a reading's state, filled in by flow = density × speed.
func StateOf(r sensor.Reading) State {
	s := State{r.Speed, r.Density, r.Flow}
	if math.IsNaN(s.Speed) && s.Density > 0 && s.Flow > 0 {
		s.Speed = s.Flow / s.Density
	}
	if math.IsNaN(s.Density) && s.Speed >= Crawl {
		s.Density = s.Flow / s.Speed
	}
	if math.IsNaN(s.Flow) {
		s.Flow = s.Density * s.Speed
	}
	return s
}

// An Estimator gives the state of a road. Those of this package are safe for
// concurrent use.
type Estimator interface {
	// Predict stores the state at each point in dst, which has the same length.
	Predict(dst []State, points []field.Point)
}

func (s *State) Quantities() [3]*float64 {
	return [3]*float64{Speed: &s.Speed, Density: &s.Density, Flow: &s.Flow}
}

func (s *State) Add(weight float64, other State) {
	*s = State{s.Speed + weight*other.Speed, s.Density + weight*other.Density, s.Flow + weight*other.Flow}
}

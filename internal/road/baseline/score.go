package baseline

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// Errors say how far an estimate is from some known values.
// A measure for which there are no values is NaN.
type Errors struct {
	SpeedRMSE         float64 // km/h
	DensityRelativeL2 float64 // a fraction
	Speeds            int     // how many were compared
}

// Score compares estimates[i] with known[i], wherever both have a value.
// The readings are completed by [StateOf].
func Score(estimates []series.State, known []sensor.Reading) Errors {
	var speeds, densities pairs
	for i, r := range known {
		state := series.StateOf(r)
		speeds.add(estimates[i].Speed, state.Speed)
		densities.add(estimates[i].Density, state.Density)
	}
	return Errors{speeds.measure(field.RMSE), densities.measure(field.RelativeL2), len(speeds.known)}
}

type pairs struct{ estimated, known []float64 }

func (p *pairs) add(estimated, known float64) {
	if !math.IsNaN(estimated + known) {
		p.estimated, p.known = append(p.estimated, estimated), append(p.known, known)
	}
}

func (p *pairs) measure(distance func(estimate, truth []float64) float64) float64 {
	if len(p.known) == 0 {
		return math.NaN()
	}
	return distance(p.estimated, p.known)
}

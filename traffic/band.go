package traffic

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// An errorBand gives the half-width of a 90 % band for speed. That is the kriging
// error, times a factor for how slow the estimate is and how far the nearby
// readings lie from it. fitBand finds the factor's coefficients.
type errorBand struct {
	// T and X span a lattice, on which the next three are given time by time, in km/h.
	T []float64 `json:"t"`
	X []float64 `json:"x"`

	Kriging []float64 `json:"kriging"` // the standard error
	Mean    []float64 `json:"mean"`    // of the nearby readings
	Spread  []float64 `json:"spread"`  // their standard deviation

	Coefficients bandTerms `json:"coefficients"`
}

// bandTerms are those of the factor's logarithm.
type bandTerms [4]float64

// termsOf takes the RMS distance of the nearby readings from the estimate, over the kriging error, and the estimate over the free speed.
func termsOf(unrest, speed float64) bandTerms {
	u := min(max(speed, 0), 1.1) - 0.6
	return bandTerms{1, math.Log(unrest + 0.05), u, u * u}
}

func (c bandTerms) factor(terms bandTerms) float64 {
	return math.Exp(min(c[0]*terms[0]+c[1]*terms[1]+c[2]*terms[2]+c[3]*terms[3], 3))
}

// sharedError is the half-width, as a share of the speed, for what all sensors get
// wrong alike and so none can show: loops' time-mean speeds are about that much too high.
const sharedError = 0.03

// halfWidth returns that at a local point, about an estimate of v.
func (b *errorBand) halfWidth(p field.Point, v, freeSpeed float64) float64 {
	at := func(value func(node int) float64) float64 {
		return numeric.Interpolate(len(b.T), p.T, func(i int) float64 { return b.T[i] }, func(i int) float64 {
			return numeric.Interpolate(len(b.X), p.X, func(j int) float64 { return b.X[j] }, func(j int) float64 { return value(i*len(b.X) + j) })
		})
	}
	kriging := at(func(n int) float64 { return b.Kriging[n] })
	unrest := math.Sqrt(at(func(n int) float64 { return b.Spread[n]*b.Spread[n] + (b.Mean[n]-v)*(b.Mean[n]-v) }))
	return math.Hypot(kriging*b.Coefficients.factor(termsOf(unrest/kriging, v/freeSpeed)), sharedError*v)
}

func (b *errorBand) wellFormed() bool {
	if b == nil {
		return true
	}
	n := len(b.T) * len(b.X)
	return n > 0 && len(b.Kriging) == n && len(b.Mean) == n && len(b.Spread) == n && slices.Min(b.Kriging) > 0
}

// HasBand reports whether the model has a band. Those of format 1 have none.
func (m *Model) HasBand() bool { return m.road.Band != nil }

// Band stores the edges of a band that holds the true speed at about 90 % of all
// points, in km/h. They are NaN where the model has no estimate, and if it has
// no band. It panics if the lengths differ.
func (m *Model) Band(low, high []float64, points []field.Point) {
	states := make([]State, len(points))
	m.Predict(states, points)
	m.bandAround(low, high, points, states)
}

func (m *Model) bandAround(low, high []float64, points []field.Point, states []State) {
	if len(low) != len(points) || len(high) != len(points) {
		panic("traffic: destination does not match the points")
	}
	r := &m.road
	for i, p := range points {
		v, half := states[i].Speed, math.NaN()
		if r.Band != nil && !math.IsNaN(v) {
			half = r.Band.halfWidth(r.local(p), v, r.Diagram.FreeSpeed)
		}
		low[i], high[i] = max(v-half, 0), v+half
	}
}

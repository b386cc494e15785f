package estimate

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// An Band gives the half-width of a 90 % band for speed. That is the kriging
// error, times a factor for how slow the estimate is and how far the nearby
// readings lie from it. Fit finds the factor's coefficients.
type Band struct {
	// T and X span a lattice, on which the next three are given time by time, in km/h.
	T []float64 `json:"t"`
	X []float64 `json:"x"`

	Kriging []float64 `json:"kriging"` // the standard error
	Mean    []float64 `json:"mean"`    // of the nearby readings
	Spread  []float64 `json:"spread"`  // their standard deviation

	Coefficients BandTerms `json:"coefficients"`
}

// BandTerms are those of the factor's logarithm.
type BandTerms [4]float64

// TermsOf takes the RMS distance of the nearby readings from the estimate, over the kriging error, and
// the estimate over the free speed.
func TermsOf(unrest, speed float64) BandTerms {
	u := min(max(speed, 0), 1.1) - 0.6
	return BandTerms{1, math.Log(unrest + 0.05), u, u * u}
}

func (c BandTerms) Factor(terms BandTerms) float64 {
	return math.Exp(min(c[0]*terms[0]+c[1]*terms[1]+c[2]*terms[2]+c[3]*terms[3], 3))
}

// sharedError is the half-width, as a share of the speed, for what all sensors get
// wrong alike and so none can show: loops' time-mean speeds are about that much too high.
const sharedError = 0.03

// halfWidth returns that at a local point, about an estimate of v.
func (b *Band) halfWidth(p field.Point, v, freeSpeed float64) float64 {
	at := func(value func(node int) float64) float64 {
		return numeric.Interpolate(len(b.T), p.T, func(i int) float64 { return b.T[i] }, func(i int) float64 {
			return numeric.Interpolate(len(b.X), p.X, func(j int) float64 { return b.X[j] }, func(j int) float64 {
				return value(i*len(b.X) + j)
			})
		})
	}
	kriging := at(func(n int) float64 { return b.Kriging[n] })
	unrest := math.Sqrt(at(func(n int) float64 { return b.Spread[n]*b.Spread[n] + (b.Mean[n]-v)*(b.Mean[n]-v) }))
	return math.Hypot(kriging*b.Coefficients.Factor(TermsOf(unrest/kriging, v/freeSpeed)), sharedError*v)
}

func (b *Band) wellFormed() bool {
	if b == nil {
		return true
	}
	n := len(b.T) * len(b.X)
	return n > 0 && len(b.Kriging) == n && len(b.Mean) == n && len(b.Spread) == n && slices.Min(b.Kriging) > 0
}

func (m *Model) BandAround(low, high []float64, points []field.Point, states []series.State) {
	if len(low) != len(points) || len(high) != len(points) {
		panic("traffic: destination does not match the points")
	}
	r := &m.Road
	for i, p := range points {
		v, half := states[i].Speed, math.NaN()
		if r.Band != nil && !math.IsNaN(v) {
			half = r.Band.halfWidth(r.Local(p), v, r.Diagram.FreeSpeed)
		}
		low[i], high[i] = max(v-half, 0), v+half
	}
}

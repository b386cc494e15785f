package traffic

import "math"

// A pattern is one kind of variation that travels along the road at a fixed
// speed. Its covariance between points Δt and Δx apart is
//
//	Variance (1 + r) (1 - r/8)⁸,  r² = ((Δt - Pace Δx)/Duration)² + (Δx/Reach)²,
//
// and zero beyond r = 8. This function of Wendland's family is close to
// Matérn's 3/2, and needs no exponential.
type pattern struct {
	Variance float64 `json:"variance"`
	Duration float64 `json:"duration"` // s
	Reach    float64 `json:"reach"`    // m
	Pace     float64 `json:"pace"`     // s/m; negative upstream
}

// A shape is a pattern made ready for its many evaluations.
type shape struct{ variance, pace, perSecond, perMetre float64 }

func (p pattern) shape() shape { return shape{p.Variance, p.Pace, 1 / p.Duration, 1 / p.Reach} }

// separation returns the two terms of r, before squaring.
func (s shape) separation(dt, dx float64) (a, b float64) {
	return (dt - s.pace*dx) * s.perSecond, dx * s.perMetre
}

// at returns the covariance k at a separation, and -k′(r)/r.
func (s shape) at(a, b float64) (value, decay float64) {
	square := a*a + b*b
	if square >= 8*8 {
		return 0, 0
	}
	r := math.Sqrt(square)
	u := 1 - r/8
	u2 := u * u
	seventh := (u2 * u2) * (u2 * (u * s.variance))
	return seventh * u * (1 + r), 1.125 * seventh
}

// A covariance describes how one quantity varies over the road, and how its
// sensors err. Variances are in units of Spread².
type covariance struct {
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`

	Waves    pattern `json:"waves"`    // stop-and-go waves
	Trend    pattern `json:"trend"`    // the rise and fall of congestion
	Platoons pattern `json:"platoons"` // what vehicles carry downstream

	Bias  pattern `json:"bias"`  // a station's slowly changing error, shared with no other
	Noise float64 `json:"noise"` // variance of one reading's own error
}

const (
	levelVariance = 1    // lets a window's mean differ from the overall one by about one Spread
	leastNoise    = 1e-4 // keeps covariance matrices well conditioned
)

func (c *covariance) patterns() []*pattern {
	return []*pattern{&c.Waves, &c.Trend, &c.Platoons, &c.Bias}
}

// noiseOf returns the variance of a sample's own error in a quantity.
func (c *covariance) noiseOf(s sample, q quantity) float64 {
	if q == speed {
		return leastNoise + c.Noise*s.doubt
	}
	return leastNoise + c.Noise
}

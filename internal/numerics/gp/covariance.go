// Package gp is Gaussian-process regression (kriging) over time and one
// dimension of space, with covariances that travel along a road. It follows
// Rasmussen and Williams, Gaussian Processes for Machine Learning (2006),
// chapters 2 and 5. Its types are stored in road models, so their keys are fixed.
package gp

import "github.com/stackpinn/stackpinn/internal/numerics/kernel"

// A Kernel is the covariance of one kind of variation that travels at a fixed
// speed. Between points Δt and Δx apart it is
//
//	Variance (1 + r) (1 - r/8)⁸,  r² = ((Δt - Pace Δx)/TimeScale)² + (Δx/LengthScale)²,
//
// and zero beyond r = 8. This compactly supported function of Wendland's (1995)
// family is close to Matérn's 3/2, and needs no exponential.
type Kernel struct {
	Variance    float64 `json:"variance"`
	TimeScale   float64 `json:"duration"` // s
	LengthScale float64 `json:"reach"`    // m
	Pace        float64 `json:"pace"`     // s/m; negative upstream
}

// around returns the kernel's covariances with one point.
func (k *Kernel) around(t, x float64) kernel.Wendland {
	return kernel.Wendland{
		T: t, X: x, Pace: k.Pace, PerTime: 1 / k.TimeScale, PerLength: 1 / k.LengthScale, Variance: k.Variance,
	}
}

// A Covariance holds the hyperparameters of one quantity: how it varies over
// the road, and how its sensors err. Variances are in units of Spread².
type Covariance struct {
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`

	Waves    Kernel `json:"waves"`    // stop-and-go waves
	Trend    Kernel `json:"trend"`    // the rise and fall of congestion
	Platoons Kernel `json:"platoons"` // what vehicles carry downstream
	// Standing is what stays at a place, as a bottleneck or a ramp does. Format 1 has none.
	Standing Kernel `json:"standing,omitzero"`

	Bias  Kernel  `json:"bias"`  // a sensor's own slow deviation, which no estimate includes
	Noise float64 `json:"noise"` // variance of one observation's own error
}

const (
	levelVariance = 1    // lets the local mean differ from Mean by about one Spread
	jitter        = 1e-4 // keeps covariance matrices well conditioned
)

func (c *Covariance) kernels() [5]*Kernel {
	return [5]*Kernel{&c.Waves, &c.Trend, &c.Platoons, &c.Standing, &c.Bias}
}

// An Observation is a value of the quantity, with noise.
type Observation struct {
	T, X, Value    float64
	NoiseInflation float64 // factor on the covariance's Noise
}

// NoiseOf returns the variance of an observation's own error.
func (c *Covariance) NoiseOf(o Observation) float64 { return jitter + c.Noise*o.NoiseInflation }

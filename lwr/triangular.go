package lwr

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Triangular is the diagram min(a, b) with the free branch a = V u and the
// jammed branch b = W (J - u). Waves travel downstream at V in free flow, and
// upstream at W in a jam.
type Triangular struct {
	FreeSpeed  float64 // V
	WaveSpeed  float64 // W, a positive number
	JamDensity float64 // J

	// Smoothing δ, in [0, 1), rounds the corner: the flow q is then the lesser
	// root of (a - q)(b - q) = δ²q². That keeps the zeros and their slopes,
	// and divides the flow at the corner by 1 + δ.
	Smoothing float64
}

// Eval returns the flow at density u.
func (d Triangular) Eval(u dual.Number, params []dual.Number) dual.Number {
	free := dual.Mul(params[0], u)
	jammed := dual.Mul(params[1], dual.Sub(params[2], u))
	if d.Smoothing == 0 {
		return dual.Min(free, jammed)
	}
	gap, product := dual.Sub(free, jammed), dual.Mul(free, jammed)
	root := dual.Sqrt(dual.Add(dual.Mul(gap, gap), dual.Scale(4*d.Smoothing*d.Smoothing, product)))
	return dual.Div(dual.Scale(2, product), dual.Add(dual.Add(free, jammed), root))
}

// Rows makes the diagram [law.Rowwise].
func (d Triangular) Rows(_ []float64, params []dual.Number) law.RowFunc {
	free, wave, jam := params[0].Real, params[1].Real, params[2].Real
	return law.RowsOf(func(u float64) (f, speed float64) {
		switch {
		case d.Smoothing != 0:
			flow := d.Eval(dual.Var(u), params)
			return flow.Real, flow.E1
		case wave*(jam-u) < free*u:
			return wave * (jam - u), -wave
		}
		return free * u, free
	})
}

// Params returns free_speed, wave_speed and jam_density.
func (d Triangular) Params() []law.Param {
	return []law.Param{
		{Name: "free_speed", Value: d.FreeSpeed, Positive: true},
		{Name: "wave_speed", Value: d.WaveSpeed, Positive: true},
		{Name: "jam_density", Value: d.JamDensity, Positive: true},
	}
}

// Validate reports a smoothing outside [0, 1). [law.Problem.Validate] calls it,
// and checks the parameters itself.
func (d Triangular) Validate() error {
	if !(0 <= d.Smoothing && d.Smoothing < 1) {
		return fmt.Errorf("smoothing is %g; give a number from 0 to below 1", d.Smoothing)
	}
	return nil
}

// Bounds returns zero and the jam density.
func (Triangular) Bounds(params []float64) (lo, hi float64) { return 0, params[2] }

// Flow returns the flow at a density.
func (d Triangular) Flow(density float64) float64 {
	params := []dual.Number{dual.Const(d.FreeSpeed), dual.Const(d.WaveSpeed), dual.Const(d.JamDensity)}
	return d.Eval(dual.Const(density), params).Real
}

// Speed returns the vehicles' speed at a density.
func (d Triangular) Speed(density float64) float64 {
	if density == 0 {
		return d.FreeSpeed
	}
	return d.Flow(density) / density
}

// Capacity returns the greatest flow.
func (d Triangular) Capacity() float64 {
	v, w := d.FreeSpeed, d.WaveSpeed
	return v * w * d.JamDensity / (v + w + 2*d.Smoothing*math.Sqrt(v*w))
}

// CriticalDensity returns the density at which the flow is greatest.
func (d Triangular) CriticalDensity() float64 {
	return (d.JamDensity + d.Capacity()*(1/d.FreeSpeed-1/d.WaveSpeed)) / 2
}

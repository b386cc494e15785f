package network

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// Every misfit is divided by the size that the readings lead one to expect of it.
// The counts weigh so many times more, as held-out readings and simulated corridors
// suggest. The law and the counts take the pseudo-Huber loss, so that a front or a
// ramp, where a law in this form fails, does not rule.
const stockFactor = 4

// robust returns the residual whose square is weight times the pseudo-Huber loss of a standard score.
func robust(weight float64, score dual.Number) dual.Number {
	return dual.Scale(math.Sqrt(weight), dual.HuberRoot(score, 1))
}

// readingsTerm asks that the mean speed over each sample's interval be its
// reading, less the noise, the bias and the platoons that kriging found in it.
// What is left of the reading is the first guess at that point.
func readingsTerm(in *estimate.Inputs, samples []*series.Sample, interval float64) *term {
	var pool []field.Point
	targets, weights := make([]float64, len(samples)), make([]float64, len(samples))
	gauss := interval / math.Sqrt(12) // Gauss's two points give a cubic's mean exactly
	c := &in.Road.Speed
	brief := c.Platoons.Variance
	if c.Bias.Pace != 0 { // a probe's, which no reading nearby shares
		brief += c.Bias.Variance
	}
	for i, s := range samples {
		pool = append(pool, field.Point{T: s.T - gauss, X: s.X}, field.Point{T: s.T + gauss, X: s.X})
		targets[i] = in.Guess(field.Point{T: s.T, X: s.X}).Waves.U
		weights[i] = 1 / (c.NoiseOf(gp.Observation{NoiseInflation: s.NoiseInflation}) + brief)
	}
	const batch = 48
	return newTerm("readings", pool, 2, 1, batch, mlp.Value, func(r []dual.Number, i int, v []stack.Jet) {
		mean := dual.Scale(0.5, dual.Add(v[0].U, v[1].U))
		r[0] = dual.Scale(math.Sqrt(weights[i]), dual.Shift(-targets[i], mean))
	})
}

// lawTerm asks that v_t + c v_x = 0, with c taken at the first guess, and that v
// stay near that guess. The longer the waves keep their form, the more both count.
func lawTerm(in *estimate.Inputs, rng *rand.Rand, spacing float64) *term {
	const points = 2048
	var pool []field.Point
	c, diagram, frame := &in.Road.Speed, in.Road.Diagram, in.Window.Frame
	// drift is the usual change in speed per metre along a wave.
	drift := math.Sqrt(c.Waves.Variance/(c.Waves.LengthScale*c.Waves.LengthScale) +
		c.Trend.Variance/(c.Trend.LengthScale*c.Trend.LengthScale))
	// Each point stands for this many independent pieces of the window.
	pieces := frame.Area() / (c.Waves.TimeScale * spacing) / points
	guessWeight := pieces / min(drift*drift*spacing*spacing, c.Waves.Variance+c.Trend.Variance)

	// laws holds the first guess in U, and the residual's factors on v_t and v_x.
	laws := make([]dual.Jet, points)
	for i := range laws {
		pool = append(pool, frame.Random(rng))
		first := in.Guess(pool[i]).Waves.U
		wave := diagram.Characteristic(c.Mean + c.Spread*first)
		// Dividing by a speed makes the residual a change per metre on both branches.
		scale := 1 / (math.Hypot(wave, diagram.WaveSpeed) * drift)
		laws[i] = dual.Jet{U: first, T: series.Kmh * scale, X: wave * scale}
	}
	const batch = 96
	return newTerm("law", pool, 1, 2, batch, mlp.Gradient, func(r []dual.Number, i int, v []stack.Jet) {
		r[0] = robust(pieces, dual.Add(dual.Scale(laws[i].T, v[0].T), dual.Scale(laws[i].X, v[0].X)))
		r[1] = dual.Scale(math.Sqrt(guessWeight), dual.Shift(-laws[i].U, v[0].U))
	})
}

// stockTerm asks that the vehicles between two stations change as their counts
// say. A case is a row of points between them at each end of the span.
func stockTerm(in *estimate.Inputs, changes []stockChange) *term {
	const row = 8
	var pool []field.Point
	// Density is linearised about the first guess, so a change is one linear equation.
	targets, factors := make([]float64, len(changes)), make([]float64, 0, len(changes)*2*row)
	for i, b := range changes {
		// A point's length of road in km, over the gain's standard deviation.
		piece := (b.x[1] - b.x[0]) / 1000 / row / math.Sqrt(b.variance)
		targets[i] = b.gain / math.Sqrt(b.variance)
		for end, sign := range []float64{-1, 1} {
			for _, x := range field.Centres(b.x[0], b.x[1], row) {
				p := field.Point{T: b.t[end], X: x}
				first := in.Guess(p).Waves.U
				v, k := in.State(p, first)
				slope := -k / (max(v, 10) + in.Road.Rates.WaveSpeed) * in.Road.Speed.Spread
				pool, factors = append(pool, p), append(factors, sign*piece*slope)
				targets[i] -= sign * piece * (k - slope*first)
			}
		}
	}
	const batch = 6
	return newTerm("conservation", pool, 2*row, 1, batch, mlp.Value, func(r []dual.Number, i int, v []stack.Jet) {
		misfit := dual.Const(-targets[i])
		for j, factor := range factors[i*2*row:][:2*row] {
			misfit = dual.Add(misfit, dual.Scale(factor, v[j].U))
		}
		r[0] = robust(stockFactor, misfit)
	})
}

package traffic

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/mlp"
)

// Every misfit is divided by the size that the readings lead one to expect of it.
// These factors on top are the same for all roads. They were chosen on held-out
// readings and simulated corridors. Both terms take the pseudo-Huber loss, so that
// a front or a ramp, where a law in this form fails, does not rule.
const lawFactor, stockFactor = 1.5, 4

// A lossBuilder makes the terms of one window's loss. Speeds in them are standardised.
type lossBuilder struct{ *inputs }

// readingsTerm asks that the mean speed over each sample's interval be its
// reading, less the noise, the bias and the platoons that kriging found in it.
// What is left of the reading is the first guess at that point.
func (l lossBuilder) readingsTerm(samples []sample, interval float64) *term {
	t := &term{group: 2, batch: 48, channels: mlp.Value}
	targets, weights := make([]float64, len(samples)), make([]float64, len(samples))
	gauss := interval / math.Sqrt(12) // Gauss's two points give a cubic's mean exactly
	c := &l.road.Speed
	for i, s := range samples {
		t.pool = append(t.pool, field.Point{T: s.t - gauss, X: s.x}, field.Point{T: s.t + gauss, X: s.x})
		targets[i] = l.guess(field.Point{T: s.t, X: s.x}).waves.U
		weights[i] = 1 / (c.NoiseOf(gp.Observation{NoiseInflation: s.noiseInflation}) + c.Platoons.Variance)
	}
	t.loss = func(i int, jets, adjoints []dual.Jet) float64 {
		misfit := (jets[0].U+jets[1].U)/2 - targets[i]
		adjoints[0] = dual.Jet{U: weights[i] * misfit}
		adjoints[1] = adjoints[0]
		return weights[i] * misfit * misfit
	}
	return t
}

// lawTerm asks that v_t + c v_x = 0, with c taken at the first guess, and that v
// stay near that guess. The longer the waves keep their form, the more both count.
func (l lossBuilder) lawTerm(rng *rand.Rand, spacing float64) *term {
	const points = 2048
	t := &term{group: 1, batch: 96, channels: mlp.Gradient}
	c, diagram, frame := &l.road.Speed, l.road.Diagram, l.window.Frame
	// drift is the usual change in speed per metre along a wave.
	drift := math.Sqrt(c.Waves.Variance/(c.Waves.LengthScale*c.Waves.LengthScale) + c.Trend.Variance/(c.Trend.LengthScale*c.Trend.LengthScale))
	// Each point stands for this many independent pieces of the window.
	pieces := frame.area() / (c.Waves.TimeScale * spacing) / points
	lawWeight := lawFactor * pieces
	guessWeight := pieces / min(drift*drift*spacing*spacing, c.Waves.Variance+c.Trend.Variance)

	// laws holds the first guess in U, and the residual's factors on v_t and v_x.
	laws := make([]dual.Jet, points)
	for i := range laws {
		t.pool = append(t.pool, frame.random(rng))
		first := l.guess(t.pool[i]).waves.U
		wave := diagram.characteristic(c.Mean + c.Spread*first)
		// Dividing by a speed makes the residual a change per metre on both branches.
		scale := 1 / (math.Hypot(wave, diagram.WaveSpeed) * drift)
		laws[i] = dual.Jet{U: first, T: kmh * scale, X: wave * scale}
	}
	t.loss = func(i int, jets, adjoints []dual.Jet) float64 {
		v, law := jets[0], laws[i]
		value, slope := numeric.PseudoHuber(law.T*v.T+law.X*v.X, 1)
		change := v.U - law.U
		adjoints[0] = dual.Jet{U: 2 * guessWeight * change, T: lawWeight * slope * law.T, X: lawWeight * slope * law.X}
		return lawWeight*value + guessWeight*change*change
	}
	return t
}

// stockTerm asks that the vehicles between two stations change as their counts
// say. A case is a row of points between them at each end of the span.
func (l lossBuilder) stockTerm(changes []stockChange) *term {
	const row = largestGroup / 2
	t := &term{group: 2 * row, batch: 6, channels: mlp.Value}
	// Density is linearised about the first guess, so a change is one linear equation.
	targets, factors := make([]float64, len(changes)), make([]float64, 0, len(changes)*t.group)
	for i, b := range changes {
		// A point's length of road in km, over the gain's standard deviation.
		piece := (b.x[1] - b.x[0]) / 1000 / row / math.Sqrt(b.variance)
		targets[i] = b.gain / math.Sqrt(b.variance)
		for end, sign := range []float64{-1, 1} {
			for _, x := range field.Centres(b.x[0], b.x[1], row) {
				p := field.Point{T: b.t[end], X: x}
				first := l.guess(p).waves.U
				v, k := l.state(p, first)
				slope := -k / (max(v, 10) + l.road.Rates.WaveSpeed) * l.road.Speed.Spread
				t.pool, factors = append(t.pool, p), append(factors, sign*piece*slope)
				targets[i] -= sign * piece * (k - slope*first)
			}
		}
	}
	t.loss = func(i int, jets, adjoints []dual.Jet) float64 {
		gain := 0.0
		own := factors[i*t.group:][:t.group]
		for j, factor := range own {
			gain += factor * jets[j].U
		}
		value, slope := numeric.PseudoHuber(gain-targets[i], 1)
		for j, factor := range own {
			adjoints[j] = dual.Jet{U: stockFactor * slope * factor}
		}
		return stockFactor * value
	}
	return t
}

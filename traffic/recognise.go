package traffic

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
)

// Fingerprints hold within one release. What an earlier one stored is recognised by its content.

// MayHaveSaved reports whether an earlier release's checkpoint can come from the plan's readings.
// A damaged one can, and is refused when it is loaded.
func (p *Plan) MayHaveSaved(checkpoint []byte) bool {
	c, err := readCheckpoint(checkpoint)
	switch {
	case err == nil && c.Input != "":
		return c.Input == p.input && c.Steps == p.settings.Steps
	case err == nil && c.Window != nil:
		return p.wereRead(*c.Window)
	}
	return true
}

// MayHaveMade reports whether a model can come from the plan's readings: it covers the same
// road and time, rests on no reading that they lack, and follows them within its own noise.
func (p *Plan) MayHaveMade(m *Model) bool {
	if m.Domain() != p.Domain() || !p.wereRead(m.estimate.Windows...) {
		return false
	}
	r := &m.estimate.Road
	var points []field.Point
	var read [][2]float64 // as given, and as occupancy corrects it
	completed := detectors.WithOccupancy(p.set, p.settings.Layout, p.settings.VehicleLength)
	for i, reading := range completed.Readings {
		if detectors.VerdictAt(r.Distrusted, reading.Position-r.X[0]) == nil {
			points = append(points, field.Point{T: reading.Time, X: reading.Position})
			read = append(read, [2]float64{StateOf(p.set.Readings[i]).Speed, StateOf(reading).Speed})
		}
	}
	states := make([]State, len(points))
	m.estimate.FirstGuess().Predict(states, points)
	var squares, count float64
	for i, s := range states {
		miss := math.Abs(read[i][1] - s.Speed)
		if given := math.Abs(read[i][0] - s.Speed); given < miss {
			miss = given
		}
		if !math.IsNaN(miss) {
			squares += miss * miss
			count++
		}
	}
	const deviations = 3
	c := &r.Speed
	noise := c.Spread * math.Sqrt(c.Noise+c.Platoons.Variance+c.Bias.Variance)
	return math.Sqrt(squares/count) <= deviations*noise
}

// wereRead reports whether the plan has a reading at each time and place that the windows rest on.
// Averaged readings leave that open.
func (p *Plan) wereRead(windows ...estimate.Window) bool {
	if s := p.fit.Survey; s.Probes || s.Coarsened {
		return true
	}
	d := p.Domain()
	read := make(map[field.Point]bool, len(p.set.Readings))
	for _, r := range p.set.Readings {
		read[field.Point{T: r.Time - d.T.Min, X: r.Position - d.X.Min}] = true
	}
	for _, w := range windows {
		for i, t := range w.Speed.T {
			if i >= len(w.Speed.X) || !read[field.Point{T: t, X: w.Speed.X[i]}] {
				return false
			}
		}
	}
	return true
}

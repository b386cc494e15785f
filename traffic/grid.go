package traffic

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// Fields hold a model's states on a grid. Density and Flow are nil if it has none.
type Fields struct {
	Speed, Density, Flow *field.Field
	Low, High            *field.Field // the edges of the band for speed; nil without one
}

// Grid evaluates the model from end to end of the road, at round times about the
// given number of seconds apart. It is coarser where it would have over a million
// points, so that its rows fit a spreadsheet. Of a long gap in the readings it
// has only the first and the last of those times, at which all is NaN.
func (m *Model) Grid(seconds float64) Fields {
	const mostPoints = 1_000_000
	d := m.Domain()
	x := field.Nodes(d.X.Min, d.X.Max, min(max(int(d.X.Length()/100), 60), 400)+1)
	spans, covered := survey.Between(m.estimate.Road.Blanks, d.T.Length()), 0.0
	for _, span := range spans {
		covered += span.Length()
	}
	step := roundDuration(max(min(max(seconds, 2), covered/50),
		covered/float64(max(mostPoints/len(x)-3*len(spans), 100))))
	var t []float64
	for _, span := range spans {
		for i := math.Ceil((d.T.Min+span.Min)/step) - 1; (i-1)*step <= d.T.Min+span.Max; i++ {
			if d.T.Contains(i*step) && (t == nil || i*step > t[len(t)-1]) {
				t = append(t, i*step)
			}
		}
	}
	f := Fields{Speed: field.New(t, x), Density: field.New(t, x), Flow: field.New(t, x)}
	points, states := f.Speed.Points(), make([]series.State, len(f.Speed.U))
	m.Predict(states, points)
	for i, s := range states {
		f.Speed.U[i], f.Density.U[i], f.Flow.U[i] = s.Speed, s.Density, s.Flow
	}
	if !m.HasDensity() {
		f.Density, f.Flow = nil, nil
	}
	if m.HasBand() {
		f.Low, f.High = field.New(t, x), field.New(t, x)
		m.estimate.BandAround(f.Low.U, f.High.U, points, states)
	}
	return f
}

// roundDuration returns the least round number of seconds that is not below the given one.
func roundDuration(seconds float64) float64 {
	if seconds < 1 {
		return math.Exp2(math.Ceil(math.Log2(seconds)))
	}
	for _, round := range []float64{1, 2, 5, 10, 15, 30, 60, 120, 150, 300, 600, 900, 1800} {
		if round >= seconds {
			return round
		}
	}
	return math.Ceil(seconds/3600) * 3600
}

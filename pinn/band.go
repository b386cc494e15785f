package pinn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// The grid of a model's tables, and their rounding, which keeps the file small.
const (
	tableTimes, tableCells = 161, 320
	tableRounding          = 1e-4
)

// A table holds a number for each of evenly spaced times, from the first to the last,
// at the centres of equal cells. It is bilinear between them.
type table [][]float64

func tableGrid(d law.Domain) *field.Field {
	return field.New(field.Nodes(d.T.Min, d.T.Max, tableTimes), field.Centres(d.X.Min, d.X.Max, tableCells))
}

// newTable holds a function of each index into a tableGrid.
func newTable(value func(i int) float64) table {
	values := make([]float64, tableTimes*tableCells)
	for i := range values {
		values[i] = math.Round(value(i)*(1/tableRounding)) / (1 / tableRounding)
	}
	return slices.Collect(slices.Chunk(values, tableCells))
}

func (t table) at(d law.Domain, p field.Point) float64 {
	row := (network.ToSide(p.T, d.T) + 1) / 2 * float64(len(t)-1)
	column := (network.ToSide(p.X, d.X)+1)/2*float64(len(t[0])) - 0.5
	index := func(i int) float64 { return float64(i) }
	return numeric.Interpolate(len(t), row, index, func(i int) float64 {
		return numeric.Interpolate(len(t[i]), column, index, func(j int) float64 { return t[i][j] })
	})
}

func validateTables(tables ...table) error {
	for _, t := range tables {
		ragged := func(row []float64) bool { return len(row) == 0 || len(row) != len(t[0]) }
		if len(t) == 0 || slices.ContainsFunc(t, ragged) {
			return errors.New("it has a table that is empty or has rows of unequal length")
		}
	}
	return nil
}

// band holds the edges of a 90 % band, as states less centre, over unit.
type band struct {
	Low  table `json:"low"`
	High table `json:"high"`

	centre, unit float64
}

func (b *band) validate() error {
	if b == nil {
		return nil
	}
	return validateTables(b.Low, b.High)
}

// setBand takes its edges on the tableGrid, and widens each by a margin.
func (m *Model) setBand(survey *plan.Survey, low, high *field.Field, margin float64) {
	scaling := survey.Scaling
	if len(m.windows) > 0 {
		scaling = m.windows[0].Scaling
	}
	b := &band{centre: scaling.Centres[0], unit: scaling.Units[0]}
	b.Low = newTable(func(i int) float64 { return (low.U[i] - margin - b.centre) / b.unit })
	b.High = newTable(func(i int) float64 { return (high.U[i] + margin - b.centre) / b.unit })
	m.band = b
}

// bandOfReference gives a fully stated problem the band that reaches from the model to a
// finite-volume solution, and beyond by that solution's error. Its only error is the context's.
func (r *Result) bandOfReference(ctx context.Context, survey *plan.Survey) error {
	if !survey.FullyStated() {
		r.Verdict.Notices.Warnf(notice.NoBand, "there is no band: it needs readings, or a fully stated problem")
		return nil
	}
	grid := tableGrid(survey.Domain)
	reference, err := godunov.Refine(ctx, survey.Problem, godunov.DefaultAccuracy(), grid.Points())
	if err != nil {
		r.Verdict.Notices.Warnf(notice.NoBand, "there is no band: %v", err)
		return ctx.Err()
	}
	grid.U = reference.Values[0]
	r.Model.setBand(survey, grid, grid, reference.Error*reference.Scales[0]+tableRounding*survey.Ranges[0])
	return nil
}

// HasBand reports whether the model was made with [Settings.Bands], and got one.
func (m *Model) HasBand() bool { return m.band != nil }

// Band stores the edges of a band that holds the true state at about 90 % of the points of
// the domain, and always the model's own. They are NaN outside the domain, and for a model
// without a band. It panics if the lengths differ.
func (m *Model) Band(low, high []float64, points []field.Point) {
	m.Predict(low, points)
	if len(high) != len(low) {
		panic("pinn: destination does not match the points")
	}
	b := m.band
	for i, p := range points {
		u := low[i]
		if b == nil || math.IsNaN(u) {
			low[i], high[i] = math.NaN(), math.NaN()
			continue
		}
		low[i] = min(u, b.centre+b.unit*b.Low.at(m.domain, p))
		high[i] = max(u, b.centre+b.unit*b.High.at(m.domain, p))
		if len(m.windows) == 1 {
			low[i], high[i] = m.windows[0].Limit(low[i], 0), m.windows[0].Limit(high[i], 0)
		}
	}
}

// widestPlace returns the position about which the band is widest, in the mean over time.
// A sensor also tells of its neighbourhood, so that counts too.
func (b *band) widestPlace(d law.Domain) float64 {
	const reach = 0.03 // of the domain
	places := field.Centres(0, 1, len(b.Low[0]))
	widths, near := make([]float64, len(places)), make([]float64, len(places))
	for i := range b.Low {
		floats.Add(widths, b.High[i])
		floats.Sub(widths, b.Low[i])
	}
	for j, x := range places {
		for k, other := range places {
			near[j] += widths[k] * math.Exp(-math.Pow((x-other)/reach, 2))
		}
	}
	return d.X.Min + places[floats.MaxIdx(near)]*d.X.Length()
}

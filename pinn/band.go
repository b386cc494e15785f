package pinn

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// The grid of a model's tables.
const tableTimes, tableCells = 161, 320

// A table holds a number for each of evenly spaced times, from the first to the last,
// at the centres of equal cells. It is bilinear between them.
type table [][]float64

func tableGrid(d law.Domain) *field.Field {
	return field.New(field.Nodes(d.T.Min, d.T.Max, tableTimes), field.Centres(d.X.Min, d.X.Max, tableCells))
}

// newTable keeps four decimals of a function of each index into a tableGrid, which keeps the file small.
func newTable(value func(i int) float64) table {
	values := make([]float64, tableTimes*tableCells)
	for i := range values {
		values[i] = math.Round(1e4*value(i)) / 1e4
	}
	return slices.Collect(slices.Chunk(values, tableCells))
}

func (t table) at(d law.Domain, p field.Point) float64 {
	rows, cells := float64(len(t)-1), float64(len(t[0]))
	index := func(i int) float64 { return float64(i) }
	return numeric.Interpolate(len(t), (toSide(p.T, d.T)+1)/2*rows, index, func(i int) float64 {
		return numeric.Interpolate(len(t[i]), (toSide(p.X, d.X)+1)/2*cells-0.5, index, func(j int) float64 { return t[i][j] })
	})
}

func (t table) validate() error {
	if len(t) == 0 || slices.ContainsFunc(t, func(row []float64) bool { return len(row) == 0 || len(row) != len(t[0]) }) {
		return errors.New("it has a table that is empty or has rows of unequal length")
	}
	return nil
}

// band holds the edges of a 90 % band, as scaled states.
type band struct {
	Low  table `json:"low"`
	High table `json:"high"`
}

func (c *modelContent) validateTables() (err error) {
	if c.Lean != nil {
		err = errors.Join(c.Lean.Mean.validate(), c.Lean.Weight.validate())
	}
	if c.Band != nil && err == nil {
		err = errors.Join(c.Band.Low.validate(), c.Band.High.validate())
	}
	return err
}

// HasBand reports whether the model was trained with [Settings.Bands], and got one.
func (m *Model) HasBand() bool { return m.content.Band != nil }

// Band stores the edges of a band that holds the true state at about 90 % of the points of
// the domain, and always the model's own. They are NaN outside the domain, and for a model
// without a band. It panics if the lengths differ.
func (m *Model) Band(low, high []float64, points []field.Point) {
	m.Predict(low, points)
	if len(high) != len(low) {
		panic("pinn: destination does not match the points")
	}
	c, d := &m.content, m.Domain()
	for i, p := range points {
		if u := low[i]; c.Band == nil || math.IsNaN(u) {
			low[i], high[i] = math.NaN(), math.NaN()
		} else if low[i], high[i] = min(u, c.unscale(c.Band.Low.at(d, p))), max(u, c.unscale(c.Band.High.at(d, p))); c.Clip != nil && c.Whole == nil {
			low[i], high[i] = clamp(low[i], *c.Clip), clamp(high[i], *c.Clip)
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

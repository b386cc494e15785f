package pinn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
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

// band holds the edges of a 90 % band as version 2 has them: as states less centre, over unit.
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

// bands holds the edges of a 90 % band for each quantity.
type bands struct {
	// Grid has the components NAME_low and NAME_high.
	Grid *grid `json:"grid"`
	// Relative says that they are distances from the model's own value, which vary less than that does.
	Relative bool `json:"relative"`
	// Positive names the quantities that are never negative.
	Positive []string `json:"positive,omitempty"`
}

// bandGrid returns an empty field on which to find bands. A long record has more rows and fewer cells.
func bandGrid(d law.Domain, crossings float64) *field.Field {
	const rowsEach, mostRows, fewCells = 8, 2000, 80
	if rows := int(min(rowsEach*crossings, mostRows)); rows > tableTimes {
		return newGridField(d, rows+1, fewCells)
	}
	return newGridField(d, tableTimes, tableCells)
}

// setBands takes the edges of each quantity on a field from bandGrid.
func (m *Model) setBands(
	l system.Law, like *field.Field, relative bool, edges func(quantity int) (low, high []float64),
) {
	m.bands = &bands{Relative: relative}
	var names []string
	var values [][]float64
	for q, name := range m.Quantities() {
		low, high := edges(q)
		for i := range low {
			if !numeric.Finite(low[i], high[i]) { // A derived quantity need not be defined everywhere.
				low[i], high[i] = 0, 0
			}
		}
		names, values = append(names, name+"_low", name+"_high"), append(values, low, high)
	}
	for _, c := range l.Components() {
		if c.Positive {
			m.bands.Positive = append(m.bands.Positive, c.Name)
		}
	}
	m.bands.Grid = newGrid(names, like, values, 0)
}

// bandOfReference gives a fully stated problem the band that reaches from the model to a
// finite-volume solution, and beyond by that solution's error. Its only error is the context's.
func (r *Result) bandOfReference(ctx context.Context, task inverse.Task) error {
	if !task.FullyStated() {
		r.Verdict.Notices.Warnf(notice.NoBand, "there is no band: it needs readings, or a fully stated problem")
		return nil
	}
	m, like := r.Model, bandGrid(task.Domain, 0)
	points := like.Points()
	reference, err := godunov.Refine(ctx, task.Problem, godunov.DefaultAccuracy(), points)
	if err != nil {
		r.Verdict.Notices.Warnf(notice.NoBand, "there is no band: %v", err)
		return ctx.Err()
	}
	relative := m.grid != nil // Its rows may be far closer than the band's.
	m.setBands(task.Law, like, relative, func(q int) (low, high []float64) {
		values := task.Meter().ReadAll(q, reference.Values, points)
		margin := tableRounding*(floats.Max(values)-floats.Min(values)) + reference.Error*stat.StdDev(values, nil)
		if q < len(reference.Scales) {
			margin = max(margin, reference.Error*reference.Scales[q])
		}
		low = slices.Clone(values)
		if relative {
			floats.Sub(low, m.Component(q).Field(0, like.T, like.X).U)
		}
		high = slices.Clone(low)
		floats.AddConst(-margin, low)
		floats.AddConst(margin, high)
		return low, high
	})
	return nil
}

// HasBand reports whether the model was made with [Settings.Bands], and got one for the quantity that it predicts.
func (m *Model) HasBand() bool { return m.band != nil && m.component == 0 || m.edges() != nil }

// edges returns the lower and the upper one of bands, or nil.
func (m *Model) edges() []*field.Field {
	if m.bands == nil {
		return nil
	}
	i := slices.Index(m.bands.Grid.Components, m.Quantities()[m.component]+"_low")
	if i < 0 || i+2 > len(m.bands.Grid.fields) {
		return nil
	}
	return m.bands.Grid.fields[i : i+2]
}

// WithBandOf returns the model with the bands of another of the same problem.
func (m *Model) WithBandOf(other *Model) *Model {
	with := *m
	with.bands = other.bands
	return &with
}

// Band stores the edges of a band that holds the true value at about 90 % of the points of
// the domain, and always the model's own. They are NaN outside the domain, and for a model
// without a band. It panics if the lengths differ.
func (m *Model) Band(low, high []float64, points []field.Point) {
	m.Predict(low, points)
	if len(high) != len(low) {
		panic("pinn: destination does not match the points")
	}
	edges, known := m.edges(), m.HasBand()
	positive := edges != nil && slices.Contains(m.bands.Positive, m.Quantities()[m.component])
	for i, p := range points {
		u := low[i]
		switch b := m.band; {
		case !known || math.IsNaN(u):
			low[i], high[i] = math.NaN(), math.NaN()
			continue
		case edges == nil:
			low[i], high[i] = b.centre+b.unit*b.Low.at(m.domain, p), b.centre+b.unit*b.High.at(m.domain, p)
		case m.bands.Relative:
			low[i], high[i] = u+edges[0].Interpolate(p), u+edges[1].Interpolate(p)
		default:
			low[i], high[i] = edges[0].Interpolate(p), edges[1].Interpolate(p)
		}
		if positive {
			low[i] = max(low[i], 0)
		}
		low[i], high[i] = min(u, low[i]), max(u, high[i])
		if len(m.windows) == 1 && m.component < len(m.names) {
			low[i], high[i] = m.windows[0].Limit(low[i], m.component), m.windows[0].Limit(high[i], m.component)
		}
	}
}

// widestPlace returns the position about which the first component's band is widest, in the mean over time.
// A sensor also tells of its neighbourhood, so that counts too.
func (b *bands) widestPlace(d law.Domain) float64 {
	const reach = 0.03 // of the domain
	low, high := b.Grid.fields[0], b.Grid.fields[1]
	widths, near := make([]float64, len(low.X)), make([]float64, len(low.X))
	for i := range low.T {
		floats.Add(widths, high.Row(i))
		floats.Sub(widths, low.Row(i))
	}
	for j, x := range low.X {
		for k, other := range low.X {
			near[j] += widths[k] * math.Exp(-math.Pow((x-other)/(reach*d.X.Length()), 2))
		}
	}
	return low.X[floats.MaxIdx(near)]
}

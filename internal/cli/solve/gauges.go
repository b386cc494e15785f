package solve

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/system"
)

const gaugesPNG, longProfilePNG = "gauges.png", "long-profile.png"

// A gauge is a series of one quantity at one place. Its errors are the estimate's, less any outliers.
type gauge struct {
	Name     string       `json:"name"`
	X        float64      `json:"x"`
	Quantity string       `json:"quantity"`
	Truth    bool         `json:"truth"` // whether it is from [truth], which the estimate has not seen
	Readings int          `json:"readings"`
	Bias     output.Float `json:"bias"`
	RMS      output.Float `json:"rms_error"`

	of              *component
	times, values   []float64
	strayT, strayed []float64 // the outliers
}

// An outlier is a reading that was left out.
type outlier struct {
	T        float64 `json:"t"`
	X        float64 `json:"x"`
	Quantity string  `json:"quantity"`
	Value    float64 `json:"value"`
}

func (o *outcome) outliers() []outlier {
	all := []outlier{}
	if c := o.delivered.Classical; c != nil {
		for _, r := range c.Outliers {
			all = append(all, outlier{r.T, r.X, r.Component, r.Value})
		}
	}
	return all
}

// findGauges returns those of the readings and of the truth, unless there are too many to list.
func (o *outcome) findGauges() (gauges []*gauge) {
	const fewest, most = 8, 16 // readings of a gauge; gauges of a quantity
	stray := map[outlier]bool{}
	for _, r := range o.outliers() {
		stray[r] = true
	}
	for _, c := range o.delivered.components {
		read, known := map[float64]*gauge{}, map[float64]*gauge{}
		add := func(to map[float64]*gauge, t, x, value float64) {
			if to[x] == nil && len(to) < 1000*most {
				to[x] = &gauge{Name: o.file.Gauges[x], X: x, Quantity: c.Name, of: c}
			}
			switch g := to[x]; {
			case g == nil:
			case stray[outlier{t, x, c.Name, value}]:
				g.strayT, g.strayed = append(g.strayT, t), append(g.strayed, value)
			default:
				g.times, g.values = append(g.times, t), append(g.values, value)
			}
		}
		for _, r := range o.file.Problem.Readings {
			if r.Component == c.Name {
				add(read, r.T, r.X, r.Value)
			}
		}
		for i, at := range c.known {
			add(known, at.T, at.X, c.answers[i])
		}
		var own []*gauge
		for i, all := range []map[float64]*gauge{read, known} {
			maps.DeleteFunc(all, func(_ float64, g *gauge) bool { return len(g.times) < fewest })
			for _, g := range all {
				if len(all) <= most>>i {
					g.Truth, own = i == 1, append(own, g.scored())
				}
			}
		}
		slices.SortStableFunc(own, func(a, b *gauge) int { return cmp.Compare(a.X, b.X) })
		gauges = append(gauges, own...)
	}
	return gauges
}

func (g *gauge) scored() *gauge {
	misses := g.of.model.Field(g.of.last(), g.times, []float64{g.X}).U
	floats.Sub(misses, g.values)
	g.Readings, g.Bias, g.RMS = len(misses), output.Float(stats.Mean(misses)),
		output.Float(numeric.RootMeanSquare(misses))
	return g
}

func (g *gauge) title() string {
	title := fmt.Sprintf("x = %.8g", g.X)
	if g.Name != "" {
		title = g.Name + ", " + title
	}
	if g.Truth {
		title += ", not seen"
	}
	return title
}

func (o *outcome) gaugesTable() report.Table {
	table := report.Table{Header: []string{"gauge", "quantity", "readings", "estimate's bias", "RMS error"}}
	for _, g := range o.gauges {
		table.Add(g.title(), g.Quantity, strconv.Itoa(g.Readings), fmt.Sprintf("%.2g", g.Bias),
			fmt.Sprintf("%.2g", g.RMS))
	}
	return table
}

func (o *outcome) gaugePictures() (pictures []command.Picture) {
	for _, c := range o.delivered.components {
		charts := figure.Charts{Columns: 2}
		for _, g := range o.gauges {
			if g.of == c {
				charts.Panels = append(charts.Panels, g.chart())
			}
		}
		if charts.Panels != nil {
			caption := "The readings" + c.Of + " at each gauge, and the estimate there."
			pictures = append(pictures, command.Picture{Name: c.File(gaugesPNG), Caption: caption, Figure: charts})
		}
	}
	return pictures
}

// chart shows the whole time, unless the gauge read for only a small part of it.
func (g *gauge) chart() figure.Chart {
	const nodes, brief, margin = 2001, 0.25, 0.3
	c, span := g.of, g.of.model.Domain().T
	if first, last := g.times[0], g.times[len(g.times)-1]; first < last && last-first < brief*span.Length() {
		span.Min, span.Max = max(span.Min, first-margin*(last-first)), min(span.Max, last+margin*(last-first))
	}
	estimate := c.model.Field(c.last(), field.Nodes(span.Min, span.Max, nodes), []float64{g.X})
	chart := figure.Chart{Title: g.title(), X: c.TimeAxis(span), Y: figure.Axis{Label: c.Name}}
	if c.model.HasBand() {
		band := figure.Series{Name: "90 % band", X: estimate.T, Style: figure.Band}
		band.Y, band.Upper = make([]float64, nodes), make([]float64, nodes)
		c.model.Band(band.Y, band.Upper, estimate.Points())
		chart.Series = append(chart.Series, band)
	}
	dots := figure.Series{Name: "readings", X: g.times, Y: g.values, Style: figure.Dots}
	if g.Truth {
		dots.Name = "truth"
	}
	chart.Series = append(chart.Series, figure.Series{Name: "estimate", X: estimate.T, Y: estimate.U}, dots)
	// An outlier far off the chart would flatten all the rest.
	shown := slices.Concat(estimate.U, g.values)
	least, most := slices.Min(shown), slices.Max(shown)
	strayed := slices.Clone(g.strayed)
	for i, value := range strayed {
		strayed[i] = min(max(value, least-(most-least)/2), most+(most-least)/2)
	}
	if len(strayed) > 0 {
		chart.Series = append(chart.Series,
			figure.Series{Name: "outliers", X: g.strayT, Y: strayed, Style: figure.Dots})
	}
	return chart
}

// longProfile draws a channel's bed with the highest, the mean and the lowest water over it.
func (o *outcome) longProfile() []command.Picture {
	const times, places = 1001, 500
	model := o.delivered.Model
	level := slices.Index(model.Quantities(), "level")
	if channel, ok := o.file.Resolved().Law.(system.Bedded); !ok || channel.Level() || level < 0 {
		return nil
	}
	d := model.Domain()
	t, x := field.Nodes(d.T.Min, d.T.Max, times), field.Nodes(d.X.Min, d.X.Max, places)
	levels := model.Component(level).Field(model.Stages()-1, t, x)
	bed := floats.SubTo(make([]float64, places), levels.Row(0), model.Field(model.Stages()-1, t[:1], x).U)
	highest, mean, lowest := slices.Clone(levels.Row(0)), make([]float64, places), slices.Clone(levels.Row(0))
	for i := range t {
		for j, z := range levels.Row(i) {
			highest[j], mean[j], lowest[j] = math.Max(highest[j], z), mean[j]+z/times, math.Min(lowest[j], z)
		}
	}
	marks := figure.Series{Name: "gauges' extremes", Style: figure.Dots}
	for _, g := range o.gauges {
		if offset := numeric.Polyline(x, bed, g.X); !g.Truth && (g.of.Index == 0 || g.of.Index == level) {
			if g.of.Index == level {
				offset = 0
			}
			marks.X, marks.Y = append(marks.X, g.X, g.X),
				append(marks.Y, offset+slices.Min(g.values), offset+slices.Max(g.values))
		}
	}
	chart := figure.Chart{
		Title: "Long profile", X: solution.DomainAxis("position x", d.X), Y: figure.Axis{Label: "level"},
		Series: []figure.Series{
			{Name: "bed", X: x, Y: bed, Style: figure.Ground},
			{Name: "lowest to highest water", X: x, Y: lowest, Upper: highest, Style: figure.Band},
			{Name: "mean level", X: x, Y: mean},
		},
	}
	if marks.X != nil {
		chart.Series = append(chart.Series, marks)
	}
	return []command.Picture{{Name: longProfilePNG, Caption: "The bed and the water along the channel.", Figure: chart}}
}

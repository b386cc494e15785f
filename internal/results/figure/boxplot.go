package figure

import (
	"io"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A BoxPlot compares samples side by side. Each box spans the quartiles, with a
// line at the median and whiskers to the 5th and 95th percentiles.
type BoxPlot struct {
	Title string
	Y     Axis
	Boxes []Box
}

// A Box is one sample.
type Box struct {
	Name   string
	Values []float64
}

// WritePNG implements Figure.
func (b BoxPlot) WritePNG(w io.Writer) error {
	levels := make([][]float64, len(b.Boxes))
	names := make(plot.ConstantTicks, len(b.Boxes))
	for i, box := range b.Boxes {
		levels[i] = percentiles(box.Values)
		names[i] = plot.Tick{Value: float64(i), Label: box.Name}
	}
	y := b.Y.fitted(0.05, levels...)
	p := newPlot(Axis{Min: -0.5, Max: float64(max(len(b.Boxes), 1)) - 0.5}, y)
	p.X.Tick.Marker = names
	p.X.Tick.Label.Font = sans(11)
	p.Add(rules)
	for i, level := range levels {
		if level == nil {
			continue
		}
		colour := seriesColours[i%len(seriesColours)]
		line := draw.LineStyle{Color: colour, Width: 1}
		colour.A = 0x40
		width := min(80, pageWidth/vg.Length(2*len(levels)))
		box := &plotter.BoxPlot{
			Width:        width,
			CapWidth:     width / 3,
			FillColor:    colour,
			BoxStyle:     line,
			WhiskerStyle: line,
			MedianStyle:  line,
		}
		box.Location, box.MedianStyle.Width = float64(i), 2.2
		at := func(k int) float64 { return min(max(level[k], y.Min), y.Max) }
		box.AdjLow, box.Quartile1, box.Median, box.Quartile3, box.AdjHigh = at(0), at(1), at(2), at(3), at(4)
		p.Add(plotterFunc(box.Plot)) // the box itself would widen the axes
	}
	return render(w, panelHeight(1)+titleHeight+30+2*margin, func(page draw.Canvas) {
		drawTitled(p, draw.Crop(page, 0, 0, 0, -titleHeight), b.Title)
	})
}

// percentiles returns the five levels of a box, or nil if no value is finite.
func percentiles(values []float64) []float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !numeric.Finite(v) })
	if len(values) == 0 {
		return nil
	}
	return stats.Quantiles(values, 0.05, 0.25, 0.5, 0.75, 0.95)
}

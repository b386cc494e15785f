package figure

import (
	"io"
	"math"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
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
	p.Add(rules(y), plotterFunc(func(c draw.Canvas, p *plot.Plot) {
		toX, toY := p.Transforms(&c)
		halfWidth := min(40, c.Size().X/vg.Length(4*len(levels)))
		for i, values := range levels {
			if values == nil {
				continue
			}
			var heights [5]vg.Length
			for k, v := range values {
				heights[k] = toY(min(max(v, y.Min), y.Max))
			}
			drawBox(c, toX(float64(i)), halfWidth, heights, i)
		}
	}))

	return render(w, panelHeight(1)+titleHeight+30+2*margin, func(page draw.Canvas) {
		left, below := insets(p, page)
		area := draw.Crop(page, left, 0, below, -titleHeight)
		drawAround(p, area)
		drawTitle(area, b.Title)
	})
}

// percentiles returns the five levels of a box, or nil if no value is finite.
func percentiles(values []float64) []float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if len(values) == 0 {
		return nil
	}
	return stats.Quantiles(values, 0.05, 0.25, 0.5, 0.75, 0.95)
}

func drawBox(c draw.Canvas, x, halfWidth vg.Length, y [5]vg.Length, index int) {
	colour := seriesColours[index%len(seriesColours)]
	line := draw.LineStyle{Color: colour, Width: 1}
	box := vg.Rectangle{Min: vg.Point{X: x - halfWidth, Y: y[1]}, Max: vg.Point{X: x + halfWidth, Y: y[3]}}
	colour.A = 0x40
	c.SetColor(colour)
	c.Fill(box.Path())
	c.SetLineStyle(line)
	c.Stroke(box.Path())
	for _, whisker := range [][2]vg.Length{{y[1], y[0]}, {y[3], y[4]}} {
		c.StrokeLine2(line, x, whisker[0], x, whisker[1])
		c.StrokeLine2(line, x-halfWidth/3, whisker[1], x+halfWidth/3, whisker[1])
	}
	line.Width = 2.2
	c.StrokeLine2(line, x-halfWidth, y[2], x+halfWidth, y[2])
}

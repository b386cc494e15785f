package figure

import (
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart shows lines and scattered points on one pair of axes.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series // later ones are drawn on top
}

// A Series is one line, cloud of points or shaded area. Its slices have the same length.
type Series struct {
	Name  string // in the legend, unless empty
	X, Y  []float64
	Upper []float64 // the other edge of a Band
	Style Style
}

// A Style is a way to draw a series.
type Style int

func (s Style) isArea() bool { return s == Band || s == Ground }

const (
	Line      Style = iota
	Reference       // a dark dashed line, for the truth or a published figure
	Dots            // translucent points; any number
	Band            // a translucent area from Y to Upper, in the chart's first colour
	Ground          // a grey area under Y
)

// Charts is a grid of charts under one legend. Series with the same name have
// the same colour throughout.
type Charts struct {
	Panels  []Chart
	Columns int // at most; zero means three
}

// seriesColours are Okabe and Ito's, which colour-blind readers can tell apart.
var seriesColours = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff},
}

var groundColour = color.NRGBA{0xb8, 0xb0, 0xa4, 0xff}

// WritePNG implements Figure.
func (c Chart) WritePNG(w io.Writer) error {
	return Charts{Panels: []Chart{c}}.WritePNG(w)
}

// WritePNG implements Figure.
func (c Charts) WritePNG(w io.Writer) error {
	const axisRoom vg.Length = 40
	rows, columns := grid(len(c.Panels), c.Columns)
	key := newLegend(c.Panels)
	plots := make([]*plot.Plot, rows*columns)
	for i, chart := range c.Panels {
		plots[i] = chart.plot(key)
	}
	tiles := draw.Tiles{
		Rows:      rows,
		Cols:      columns,
		PadTop:    titleHeight,
		PadY:      titleHeight,
		PadX:      10,
		PadBottom: key.height(),
	}

	return render(
		w,
		vg.Length(rows)*(titleHeight+panelHeight(columns)+axisRoom)+key.height()+2*margin,
		func(page draw.Canvas) {
			cells := slices.Concat(plot.Align(slices.Collect(slices.Chunk(plots, columns)), tiles, page)...)
			for i, chart := range c.Panels {
				drawTitled(plots[i], cells[i], chart.Title)
			}
			key.draw(region(page, plots[0].DataCanvas(cells[0]).Min.X, page.Min.Y+key.height(), legendWidth, key.height()))
		},
	)
}

func (c Chart) plot(key *legend) *plot.Plot {
	var xs, ys [][]float64
	for _, s := range c.Series {
		if len(s.X) != len(s.Y) || s.Style == Band && len(s.X) != len(s.Upper) {
			panic("figure: series with unequal X and Y")
		}
		xs, ys = append(xs, s.X), append(ys, s.Y, s.Upper)
	}
	c.X, c.Y = c.X.fitted(0, xs...), c.Y.fitted(0.05, ys...)
	p := newPlot(c.X, c.Y)
	p.Add(rules, plotterFunc(func(area draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&area)
		for _, s := range c.Series {
			runs := [][]vg.Point{nil} // broken wherever a value cannot be shown
			for i := range s.X {
				if last := len(runs) - 1; c.X.shows(s.X[i]) && c.Y.shows(s.Y[i]) && (s.Style != Band || c.Y.shows(s.Upper[i])) {
					runs[last] = append(runs[last], vg.Point{X: x(s.X[i]), Y: y(s.Y[i])})
					switch s.Style {
					case Band:
						runs[last] = append(runs[last], vg.Point{X: x(s.X[i]), Y: y(s.Upper[i])})
					case Ground:
						runs[last] = append(runs[last], vg.Point{X: x(s.X[i]), Y: area.Min.Y})
					}
				} else if runs[last] != nil {
					runs = append(runs, nil)
				}
			}
			key.pen(s).draw(area, runs)
		}
	}))
	return p
}

// rules draws a faint line across a plot at each tick of y.
var rules = &plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.5}}

// A pen draws one series.
type pen struct {
	style  Style
	colour color.NRGBA
}

// draw takes an area's points in pairs, one from each of its edges.
func (p pen) draw(c draw.Canvas, runs [][]vg.Point) {
	dot := draw.GlyphStyle{Color: p.colour, Radius: 1.7, Shape: draw.CircleGlyph{}}
	line := draw.LineStyle{Color: p.colour, Width: 1.4}
	switch p.style {
	case Dots:
		dots := thinned(slices.Values(slices.Concat(runs...)), 1)
		if len(dots) > 200 {
			p.colour.A = 0x60
			dot.Color = p.colour
		}
		for _, at := range dots {
			c.DrawGlyph(dot, at)
		}
		return
	case Band, Ground:
		if p.colour.A = 0x48; p.style == Ground {
			p.colour = groundColour
		}
		for _, run := range runs {
			outline := make([]vg.Point, len(run))
			for i := range len(run) / 2 {
				outline[i], outline[len(run)-1-i] = run[2*i], run[2*i+1]
			}
			c.FillPolygon(p.colour, c.ClipPolygonXY(outline))
		}
		return
	case Reference:
		line = draw.LineStyle{Color: ink, Width: 1, Dashes: []vg.Length{4, 2}}
	}
	for _, run := range runs {
		if len(run) == 1 {
			c.DrawGlyph(dot, run[0])
		} else if len(run) > 1 {
			c.StrokeLines(line, c.ClipLinesXY(run)...)
		}
	}
}

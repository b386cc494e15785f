// Package figure draws the product's pictures as PNG: heat maps of space-time
// fields, line and scatter charts, and box plots.
//
// A figure is a plain value. Values that cannot be drawn, such as NaN or zero
// on a logarithmic axis, leave a gap and are never an error.
package figure

import (
	"image/color"
	"image/png"
	"io"
	"iter"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A Figure is a picture that can be saved.
type Figure interface {
	WritePNG(w io.Writer) error
}

// Every figure has the same width, so that text has one size across a report.
const (
	pageWidth vg.Length = 720
	margin    vg.Length = 10
	dpi                 = 144
)

var (
	ink   = color.RGBA{0x22, 0x28, 0x31, 0xff}
	muted = color.RGBA{0x6b, 0x74, 0x80, 0xff}
	faint = color.RGBA{0xe4, 0xe7, 0xeb, 0xff}
)

// render writes as PNG what paint draws on a white page of the given height.
func render(w io.Writer, height vg.Length, paint func(page draw.Canvas)) error {
	image := vgimg.NewWith(vgimg.UseWH(pageWidth, height), vgimg.UseDPI(dpi))
	paint(draw.Crop(draw.New(image), margin, -margin, margin, -margin))
	encoder := png.Encoder{CompressionLevel: png.BestSpeed} // or it takes longer than a simulation
	return encoder.Encode(w, image.Image())
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: sans(size), Handler: plot.DefaultTextHandler}
}

// newPlot returns an empty plot in the house style, over axes whose ranges are set.
func newPlot(x, y Axis) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.apply(&p.X)
	y.apply(&p.Y)
	return p
}

// titleHeight is the room that drawTitled needs above a plot.
const titleHeight vg.Length = 20

// drawTitled draws p in c, and a title above the left end of its data.
func drawTitled(p *plot.Plot, c draw.Canvas, title string) {
	p.Draw(c)
	data := p.DataCanvas(c)
	c.FillText(textStyle(12), vg.Point{X: data.Min.X, Y: data.Max.Y + 8}, title)
}

// around returns the canvas in which p's data fill area and its axes lie outside.
// Unlike plot.Align, that allows for colour bars between some panels and not others.
func around(p *plot.Plot, area draw.Canvas) draw.Canvas {
	outer := area
	for range 3 { // the padding for end labels depends slightly on the size
		data := p.DataCanvas(outer)
		outer.Min = outer.Min.Add(area.Min.Sub(data.Min))
		outer.Max = outer.Max.Add(area.Max.Sub(data.Max))
	}
	return outer
}

// region returns the part of page with the given top left corner and size.
func region(page draw.Canvas, left, top, width, height vg.Length) draw.Canvas {
	page.Min = vg.Point{X: left, Y: top - height}
	page.Max = vg.Point{X: left + width, Y: top}
	return page
}

// grid returns the shape of a grid of n panels with at most the given number of
// columns; zero means up to three.
func grid(n, most int) (rows, columns int) {
	if n == 0 {
		panic("figure: no panels")
	}
	if most == 0 {
		most = 3
	}
	rows = (n + most - 1) / most
	return rows, (n + rows - 1) / rows
}

// panelHeight returns the height of the data in one of so many columns.
func panelHeight(columns int) vg.Length {
	switch columns {
	case 1:
		return 250
	case 2:
		return 220
	}
	return 190
}

// A plotterFunc draws in a plot's data area.
type plotterFunc func(draw.Canvas, *plot.Plot)

func (f plotterFunc) Plot(c draw.Canvas, p *plot.Plot) { f(c, p) }

// thinned drops each point that is within spacing of one already kept, across
// and up, so that drawing a million markers costs no more than the area they cover.
func thinned(points iter.Seq[vg.Point], spacing vg.Length) []vg.Point {
	var kept []vg.Point
	squares := make(map[[2]int32]vg.Point) // each holds at most one kept point
	crowded := func(p vg.Point, i, j int32) bool {
		for _, di := range [...]int32{0, -1, 1} {
			for _, dj := range [...]int32{0, -1, 1} {
				q, taken := squares[[2]int32{i + di, j + dj}]
				if taken && max(p.X-q.X, q.X-p.X, p.Y-q.Y, q.Y-p.Y) < spacing {
					return true
				}
			}
		}
		return false
	}
	for p := range points {
		if i, j := int32(p.X/spacing), int32(p.Y/spacing); !crowded(p, i, j) {
			squares[[2]int32{i, j}] = p
			kept = append(kept, p)
		}
	}
	return kept
}

package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Palette is a run of colours from low values to high. All are Cynthia Brewer's.
type Palette int

const (
	Sequential Palette = iota // pale yellow to dark blue
	Diverging                 // blue through white at zero to red, for differences
	Speed                     // red in jams to green in free flow
)

// A Scale turns values into colours. Values beyond its range take the end colours.
type Scale struct {
	Label    string
	Palette  Palette
	Min, Max float64 // fitted to the panels that share the scale unless Min < Max
}

// NaN is left blank, except where white means zero.
var (
	blank = color.RGBA{0xff, 0xff, 0xff, 0xff}
	grey  = color.RGBA{0xb8, 0xbc, 0xc2, 0xff}
)

// A colourMap is a Scale whose range is settled.
type colourMap struct {
	axis    Axis
	colours [256]color.RGBA
	missing color.RGBA
}

// fitted returns the colour map of s for the given data. A fitted diverging
// range is centred on zero.
func (s Scale) fitted(data ...[]float64) *colourMap {
	axis := Axis{Label: s.Label, Min: s.Min, Max: s.Max}
	if s.Palette == Diverging && s.Min >= s.Max {
		axis = axis.fitted(0, append(data, []float64{0})...)
		axis.Max = max(-axis.Min, axis.Max)
		axis.Min = -axis.Max
	}
	m := &colourMap{axis: axis.fitted(0, data...), missing: blank}
	if s.Palette == Diverging {
		m.missing = grey
	}
	stops := s.Palette.stops()
	for i := range m.colours {
		at := float64(i*(len(stops)-1)) / float64(len(m.colours)-1)
		k := min(int(at), len(stops)-2)
		m.colours[i] = blend(stops[k], stops[k+1], at-float64(k))
	}
	return m
}

func (p Palette) stops() []color.Color {
	name := [...]string{Sequential: "YlGnBu", Diverging: "RdBu", Speed: "RdYlGn"}[p]
	palette, err := brewer.GetPalette(brewer.TypeAny, name, 9)
	if err != nil {
		panic(err)
	}
	stops := slices.Clone(palette.Colors())
	if p == Diverging {
		slices.Reverse(stops)
	}
	return stops
}

func blend(a, b color.Color, f float64) color.RGBA {
	mix := func(a, b uint32) uint8 { return uint8(math.Round(((1-f)*float64(a) + f*float64(b)) / 0x101)) }
	ar, ag, ab, _ := a.RGBA()
	br, bg, bb, _ := b.RGBA()
	return color.RGBA{mix(ar, br), mix(ag, bg), mix(ab, bb), 0xff}
}

func (m *colourMap) at(v float64) color.RGBA {
	if math.IsNaN(v) {
		return m.missing
	}
	f := min(max(m.fraction(v), 0), 1)
	return m.colours[int(f*float64(len(m.colours)-1)+0.5)]
}

func (m *colourMap) fraction(v float64) float64 {
	return (v - m.axis.Min) / (m.axis.Max - m.axis.Min)
}

const (
	barGap       vg.Length = 8
	barWidth     vg.Length = 10
	barTickSize  vg.Length = 9.5
	barLabelRoom vg.Length = 18
)

// tickRoom returns the width of the colour bar's ticks and their text.
func (m *colourMap) tickRoom() vg.Length {
	var widest vg.Length
	for _, tick := range m.axis.ticks() {
		widest = max(widest, textStyle(barTickSize).Width(tick.Label))
	}
	return widest + 5
}

// barRoom returns the width that drawBar needs.
func (m *colourMap) barRoom() vg.Length {
	return barGap + barWidth + m.tickRoom() + barLabelRoom
}

// drawBar draws the colour bar to the right of a panel.
func (m *colourMap) drawBar(panel draw.Canvas) {
	bar := region(panel, panel.Max.X+barGap, panel.Max.Y, barWidth, panel.Size().Y)
	strip := image.NewRGBA(image.Rect(0, 0, 1, len(m.colours)))
	for i, colour := range m.colours {
		strip.SetRGBA(0, len(m.colours)-1-i, colour)
	}
	bar.DrawImage(bar.Rectangle, strip)
	drawFrame(bar)

	style := textStyle(barTickSize)
	for _, tick := range m.axis.ticks() {
		y := bar.Y(m.fraction(tick.Value))
		bar.StrokeLine2(hairline, bar.Max.X, y, bar.Max.X+3, y)
		bar.FillText(style, vg.Point{X: bar.Max.X + 5, Y: y - barTickSize/2}, tick.Label)
	}
	style = textStyle(11)
	style.Rotation, style.XAlign, style.YAlign = math.Pi/2, draw.XCenter, draw.YTop
	bar.FillText(style, vg.Point{X: bar.Max.X + m.tickRoom() + 3, Y: bar.Center().Y}, m.axis.Label)
}

var hairline = draw.LineStyle{Color: muted, Width: 0.5}

func drawFrame(c draw.Canvas) {
	c.SetLineStyle(hairline)
	c.Stroke(c.Rectangle.Path())
}

package figure

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/stackpinn/stackpinn/field"
)

// HeatMaps is a grid of fields on common axes, time across and position up.
type HeatMaps struct {
	Time, Position Axis
	Panels         []Panel
	Columns        int // at most; zero means three
}

// A Panel is one heat map.
type Panel struct {
	Title string

	// Field's times and positions may rise or fall, evenly or not. NaN is blank,
	// or grey on a diverging scale.
	Field *field.Field

	// Panels with the same Scale pointer share its range, and neighbours in a
	// row share one colour bar.
	Scale *Scale

	Marks []field.Point // where the readings were taken; any number
	Spans []Span
}

// A Span is a labelled line across a heat map, at one position.
type Span struct {
	Label        string
	From, To, At float64
}

// WritePNG implements Figure.
func (h HeatMaps) WritePNG(w io.Writer) error {
	const gap, axisRoom vg.Length = 22, 34
	rows, columns := grid(len(h.Panels), h.Columns)
	height := panelHeight(columns)
	pitch := titleHeight + height + 12
	h.fitAxes()
	maps := h.colourMaps()

	// A column leaves room for the widest colour bar that any of its panels has.
	hasBar := func(i int) bool {
		return i%columns == columns-1 || i == len(h.Panels)-1 || h.Panels[i+1].Scale != h.Panels[i].Scale
	}
	after := slices.Repeat([]vg.Length{gap}, columns)
	for i, panel := range h.Panels {
		if hasBar(i) {
			after[i%columns] = max(after[i%columns], maps[panel.Scale].barRoom()+gap)
		}
	}
	after[columns-1] -= gap

	return render(w, vg.Length(rows)*pitch-12+axisRoom+2*margin, func(page draw.Canvas) {
		left := newPlot(h.Time, h.Position).DataCanvas(page).Min.X - page.Min.X
		width := page.Size().X - left
		for _, room := range after {
			width -= room
		}
		width /= vg.Length(columns)

		for i, panel := range h.Panels {
			row, column := i/columns, i%columns
			x := page.Min.X + left
			for _, room := range after[:column] {
				x += width + room
			}
			area := region(page, x, page.Max.Y-vg.Length(row)*pitch-titleHeight, width, height)

			time, position := h.Time, h.Position
			if i+columns < len(h.Panels) {
				time = time.unlabelled()
			}
			if column > 0 {
				position = position.unlabelled()
			}
			p := newPlot(time, position)
			p.X.Width, p.Y.Width = 0, 0 // the frame stands for the axes' lines
			p.Add(raster(panel.Field, maps[panel.Scale], h.Time, h.Position), marks(panel.Marks), spans(panel.Spans))
			drawTitled(p, around(p, area), panel.Title)
			if hasBar(i) {
				maps[panel.Scale].drawBar(area)
			}
		}
	})
}

func (h *HeatMaps) fitAxes() {
	var times, positions [][]float64
	for _, panel := range h.Panels {
		times, positions = append(times, panel.Field.T), append(positions, panel.Field.X)
	}
	h.Time, h.Position = h.Time.fitted(0, times...), h.Position.fitted(0, positions...)
}

func (h *HeatMaps) colourMaps() map[*Scale]*colourMap {
	data := make(map[*Scale][][]float64)
	for _, panel := range h.Panels {
		data[panel.Scale] = append(data[panel.Scale], panel.Field.U)
	}
	maps := make(map[*Scale]*colourMap)
	for scale, values := range data {
		maps[scale] = scale.fitted(values...)
	}
	return maps
}

// raster paints each pixel from the nearest value of f, so its cost does not
// depend on the size of the field.
func raster(f *field.Field, colours *colourMap, time, position Axis) plotterFunc {
	return func(c draw.Canvas, _ *plot.Plot) {
		// The page's own pixels are set, since DrawImage would resample them all.
		page := pixelsOf(c)
		pixels := func(l vg.Length) int { return int(math.Round(l.Dots(dpi))) }
		left, bottom := pixels(c.Min.X), pixels(c.Min.Y)
		across, up := nearest(f.T, time, pixels(c.Max.X)-left), nearest(f.X, position, pixels(c.Max.Y)-bottom)
		for y, j := range up {
			for x, i := range across {
				colour := colours.missing
				if i >= 0 && j >= 0 {
					colour = colours.at(f.At(i, j))
				}
				page.SetRGBA(left+x, page.Rect.Dy()-1-bottom-y, colour)
			}
		}
		drawFrame(c)
	}
}

// pixelsOf returns the whole image that a part of a page draws on.
func pixelsOf(c vg.Canvas) *image.RGBA {
	if part, ok := c.(draw.Canvas); ok {
		return pixelsOf(part.Canvas)
	}
	return c.(*vgimg.Canvas).Image().(*image.RGBA)
}

// nearest returns, for each of n pixels along an axis, the index of the nearest
// of the monotonic coordinates, or -1 more than half a cell beyond their ends.
func nearest(coordinates []float64, axis Axis, n int) []int {
	last := len(coordinates) - 1
	if last <= 0 {
		return slices.Repeat([]int{last}, n)
	}
	rising := slices.Clone(coordinates)
	falls := rising[0] > rising[last]
	if falls {
		slices.Reverse(rising)
	}
	edges := make([]float64, last+2)
	for i := range last {
		edges[i+1] = (rising[i] + rising[i+1]) / 2
	}
	edges[0], edges[last+1] = 2*rising[0]-edges[1], 2*rising[last]-edges[last]

	cells := make([]int, n)
	for k := range cells {
		i, _ := slices.BinarySearch(edges, axis.Min+(float64(k)+0.5)/float64(n)*(axis.Max-axis.Min))
		switch {
		case i == 0 || i == len(edges):
			cells[k] = -1
		case falls:
			cells[k] = last - (i - 1)
		default:
			cells[k] = i - 1
		}
	}
	if axis.Falling {
		slices.Reverse(cells)
	}
	return cells
}

// marks draws dark dots with a pale rim, which show on any colour. Points too
// close to tell apart get one dot, so a sensor becomes a dotted line.
func marks(points []field.Point) plotterFunc {
	return func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		near := draw.Crop(c, -2, 2, -2, 2) // an end of the domain lies half a cell outside the picture
		dots := thinned(func(yield func(vg.Point) bool) {
			for _, point := range points {
				if at := (vg.Point{X: x(point.T), Y: y(point.X)}); near.Contains(at) && !yield(at) {
					return
				}
			}
		}, 5)
		for _, at := range dots {
			near.DrawGlyph(draw.GlyphStyle{Color: color.White, Radius: 1.5, Shape: draw.CircleGlyph{}}, at)
			near.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: 1, Shape: draw.CircleGlyph{}}, at)
		}
	}
}

// spans draws dark lines with a pale rim, each with its label on a pale disc at its start.
func spans(all []Span) plotterFunc {
	return func(c draw.Canvas, p *plot.Plot) {
		const radius = 6.5
		x, y := p.Transforms(&c)
		for _, s := range all {
			c.StrokeLine2(draw.LineStyle{Color: color.White, Width: 3.5}, x(s.From), y(s.At), x(s.To), y(s.At))
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 1.8}, x(s.From), y(s.At), x(s.To), y(s.At))
		}
		style := p.X.Tick.Label
		style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
		for _, s := range slices.Backward(all) {
			at := vg.Point{X: max(x(s.From)-radius, c.Min.X+radius), Y: min(max(y(s.At), c.Min.Y+radius), c.Max.Y-radius)}
			c.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: radius + 0.7, Shape: draw.CircleGlyph{}}, at)
			c.DrawGlyph(draw.GlyphStyle{Color: color.White, Radius: radius, Shape: draw.CircleGlyph{}}, at)
			c.FillText(style, at, s.Label)
		}
	}
}

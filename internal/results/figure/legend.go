package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A legend gives each named series its colour, and lists them in lines below
// the charts, where it cannot hide any data.
type legend struct {
	entries  []legendEntry
	coloured []string // series names, in the order of seriesColours
}

type legendEntry struct {
	series Series
	line   int
	left   vg.Length
}

const (
	legendWidth              = pageWidth - 100
	legendLine     vg.Length = 16
	legendSample   vg.Length = 20
	legendTextSize vg.Length = 10.5
)

func newLegend(charts []Chart) *legend {
	l := new(legend)
	var next legendEntry
	for _, chart := range charts {
		for _, s := range chart.Series {
			if s.Style != Reference && !s.Style.isArea() && !slices.Contains(l.coloured, s.Name) {
				l.coloured = append(l.coloured, s.Name)
			}
			if s.Name == "" || slices.ContainsFunc(l.entries, func(e legendEntry) bool { return e.series.Name == s.Name }) {
				continue
			}
			width := legendSample + textStyle(legendTextSize).Width(s.Name) + 22
			if next.left > 0 && next.left+width > legendWidth {
				next.line, next.left = next.line+1, 0
			}
			next.series = s
			l.entries = append(l.entries, next)
			next.left += width
		}
	}
	return l
}

func (l *legend) pen(s Series) pen {
	return pen{s.Style, seriesColours[max(0, slices.Index(l.coloured, s.Name))%len(seriesColours)]}
}

func (l *legend) height() vg.Length {
	if len(l.entries) == 0 {
		return 0
	}
	return vg.Length(l.entries[len(l.entries)-1].line+1) * legendLine
}

func (l *legend) draw(c draw.Canvas) {
	for _, e := range l.entries {
		x, y := c.Min.X+e.left, c.Max.Y-(vg.Length(e.line)+0.5)*legendLine
		sample := []vg.Point{{X: x + 1, Y: y}, {X: x + legendSample/2, Y: y}, {X: x + legendSample - 1, Y: y}}
		if right := x + legendSample - 1; e.series.Style.isArea() {
			sample = []vg.Point{{X: x + 1, Y: y - 4}, {X: x + 1, Y: y + 4}, {X: right, Y: y - 4}, {X: right, Y: y + 4}}
		}
		l.pen(e.series).draw(c, [][]vg.Point{sample})
		c.FillText(textStyle(legendTextSize), vg.Point{X: x + legendSample + 5, Y: y - legendTextSize/2}, e.series.Name)
	}
}

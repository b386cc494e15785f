package figure

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackpinn/stackpinn/field"
)

var gallery = flag.String("gallery", "", "save the figures that the tests draw in this folder")

func drawn(t *testing.T, f Figure) image.Image {
	t.Helper()
	var data bytes.Buffer
	if err := f.WritePNG(&data); err != nil {
		t.Fatal(err)
	}
	if *gallery != "" {
		if err := os.WriteFile(filepath.Join(*gallery, filepath.Base(t.Name())+".png"), data.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	img, err := png.Decode(&data)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// patch returns the number of pixels of a colour and their centre.
func patch(img image.Image, colour color.Color) (n int, centre image.Point) {
	want := color.RGBAModel.Convert(colour)
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == want {
				n, centre = n+1, centre.Add(image.Pt(x, y))
			}
		}
	}
	return n, centre.Div(max(n, 1))
}

func sampled(t, x []float64, u func(t, x float64) float64) *field.Field {
	f := field.New(t, x)
	for k, p := range f.Points() {
		f.U[k] = u(p.T, p.X)
	}
	return f
}

func TestHeatMapOrientation(t *testing.T) {
	for _, test := range []struct {
		name      string
		positions []float64
		falling   bool
		wantTop   bool
	}{
		{"rising", []float64{0, 1}, false, true},
		{"falling axis", []float64{0, 1}, true, false},
		{"falling data", []float64{1, 0}, false, true},
		{"both falling", []float64{1, 0}, true, false},
	} {
		f := sampled([]float64{0, 1}, test.positions, func(t, x float64) float64 {
			if t == 0 && x == 1 {
				return math.NaN()
			}
			return t
		})
		img := drawn(t, HeatMaps{Position: Axis{Falling: test.falling}, Panels: []Panel{{Field: f, Scale: &Scale{Palette: Diverging}}}})
		n, centre := patch(img, grey)
		size := img.Bounds().Size()
		if share := float64(n) / float64(size.X*size.Y); share < 0.15 || share > 0.25 {
			t.Errorf("%s: the NaN quarter covers %.2f of the page", test.name, share)
		}
		if centre.X > size.X/2 || (centre.Y < size.Y/2) != test.wantTop {
			t.Errorf("%s: the NaN cell is at %v of %v", test.name, centre, size)
		}
	}
}

func TestGapsAreBlank(t *testing.T) {
	times := []float64{0, 1, 2, 3, 4}
	for name, of := range map[string]func(middle float64) Figure{
		"map": func(middle float64) Figure {
			f := &field.Field{T: times, X: []float64{0}, U: []float64{0, 1, middle, 3, 4}}
			return HeatMaps{Panels: []Panel{{Field: f, Scale: &Scale{Palette: Speed}}}}
		},
		"chart": func(middle float64) Figure {
			return Chart{Series: []Series{{X: times, Y: []float64{0, 1, middle, 3, 4}}}}
		},
	} {
		for middle, wantColour := range map[float64]bool{2: true, math.NaN(): false} {
			img, coloured := drawn(t, of(middle)), false
			for y := range img.Bounds().Dy() {
				r, _, b, _ := img.At(img.Bounds().Dx()/2, y).RGBA()
				coloured = coloured || max(r, b)-min(r, b) > 0x3000
			}
			if gap := img.At(img.Bounds().Dx()/2, img.Bounds().Dy()/3); coloured != wantColour || !wantColour && color.RGBAModel.Convert(gap) != blank {
				t.Errorf("%s through %g: coloured is %t, and the gap %v", name, middle, coloured, gap)
			}
		}
	}
}

func TestNearestLeavesTheOutsideEmpty(t *testing.T) {
	got := nearest([]float64{2, 4, 8}, Axis{Min: 0, Max: 12}, 12)
	if diff := cmp.Diff([]int{-1, 0, 0, 1, 1, 1, 2, 2, 2, 2, -1, -1}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPanelsShareAScale(t *testing.T) {
	shared, own := &Scale{}, &Scale{Palette: Diverging}
	of := func(values ...float64) *field.Field { return &field.Field{U: values} }
	h := HeatMaps{Panels: []Panel{
		{Field: of(1, 2), Scale: shared}, {Field: of(math.NaN(), 5), Scale: shared}, {Field: of(-0.1, 0.4), Scale: own},
	}}
	maps := h.colourMaps()
	got := []float64{maps[shared].axis.Min, maps[shared].axis.Max, maps[own].axis.Min, maps[own].axis.Max}
	if diff := cmp.Diff([]float64{1, 5, -0.4, 0.4}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		axis Axis
		want []string
	}{
		{Axis{Min: 0, Max: 0.3}, []string{"0", "0.05", "0.10", "0.15", "0.20", "0.25", "0.30"}},
		{Axis{Min: -1, Max: 1}, []string{"-1.0", "-0.5", "0", "0.5", "1.0"}},
		{Axis{Min: 1e-7, Max: 7.5e-7}, []string{"2e-07", "4e-07", "6e-07"}},
		{Axis{Min: 58.7, Max: 62.6}, []string{"59", "60", "61", "62"}},
		{Axis{Min: 2e-6, Max: 0.02, Log: true}, []string{"1e-05", "0.0001", "0.001", "0.01"}},
		{Axis{Min: 0.15, Max: 3, Log: true}, []string{"0.2", "0.5", "1", "2"}},
		{Axis{Min: 22.9 * hour, Max: 25 * hour, Clock: true}, []string{"23:00", "23:30", "00:00", "00:30", "01:00"}},
		{Axis{Min: -20, Max: 20, Clock: true}, []string{"23:59:40", "23:59:50", "00:00:00", "00:00:10", "00:00:20"}},
		{Axis{Min: 0.9, Max: 1.1, Format: func(float64) string { return "a" }}, []string{"a", "a", "a", "a", "a"}},
	} {
		var got []string
		for _, tick := range test.axis.ticks() {
			got = append(got, tick.Label)
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%g to %g: %s", test.axis.Min, test.axis.Max, diff)
		}
	}
}

// TestFigures draws each kind, with data that plotting libraries tend to choke
// on, and looks for the colour that the data should have left.
func TestFigures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ts, xs := field.Nodes(0, 2, 101), field.Centres(0, 5, 200)
	wave := func(shift float64) *field.Field {
		return sampled(ts, xs, func(t, x float64) float64 { return 0.5 + 0.4*math.Tanh(8*math.Sin(2*x+t+shift)) })
	}
	difference := sampled(ts, xs, func(t, x float64) float64 { return 0.1 * math.Sin(3*x) * t })
	speeds := sampled(field.Nodes(6*hour, 10*hour, 480), field.Nodes(62.6, 58.7, 60), func(t, x float64) float64 {
		if t > 9.5*hour && x > 61 {
			return math.NaN()
		}
		return 45 + 30*math.Sin(t/300-x*3)
	})
	var density, flow, decay []float64
	for range 3000 {
		u := random.Float64()
		density, flow = append(density, u), append(flow, u*(1-u)+0.02*random.NormFloat64())
	}
	for _, t := range ts {
		decay = append(decay, math.Exp(-6*t+0.2*random.NormFloat64()))
	}
	decay[40], decay[41], decay[70] = 0, math.NaN(), math.Inf(1)
	profile := func(i int) Chart {
		return Chart{Title: "Profile", X: Axis{Label: "x"}, Y: Axis{Label: "u"}, Series: []Series{
			{Name: "estimate", X: xs, Y: wave(0.1).Row(i)}, {Name: "truth", X: xs, Y: wave(0).Row(i), Style: Reference},
		}}
	}
	u, t0 := &Scale{Label: "density u"}, Axis{Label: "time t"}
	edges := field.New(ts, []float64{0, 2, 5}).Points()
	middle := (&Scale{}).fitted().at(1)

	for name, test := range map[string]struct {
		figure Figure
		colour color.Color
	}{
		"maps": {HeatMaps{Time: t0, Position: Axis{Label: "position x"}, Panels: []Panel{
			{Title: "Truth", Field: wave(0), Scale: u, Marks: edges},
			{Title: "Estimate", Field: wave(0.1), Scale: u},
			{Title: "Difference", Field: difference, Scale: &Scale{Label: "estimate − truth", Palette: Diverging}},
		}}, u.fitted().at(2)},
		"five": {HeatMaps{Time: t0, Position: Axis{Label: "position x"}, Panels: []Panel{
			{Title: "0", Field: wave(0), Scale: u}, {Title: "1", Field: wave(1), Scale: u}, {Title: "2", Field: wave(2), Scale: u},
			{Title: "3", Field: wave(3), Scale: u}, {Title: "4", Field: wave(4), Scale: u},
		}}, u.fitted().at(2)},
		"road": {HeatMaps{Time: Axis{Label: "time", Clock: true}, Position: Axis{Label: "milepost [mi]", Falling: true}, Panels: []Panel{{
			Title: "Speed", Field: speeds, Scale: &Scale{Label: "speed [mph]", Palette: Speed},
			Marks: field.New(speeds.T, []float64{59, 60.5, 62}).Points(),
		}}}, Scale{Palette: Speed}.fitted().at(2)},
		"one cell": {HeatMaps{Panels: []Panel{{Field: field.New([]float64{0}, []float64{3}), Scale: u}}}, middle},
		"loss":     {Chart{Title: "Loss", X: t0, Y: Axis{Label: "loss", Log: true}, Series: []Series{{Name: "n = 3", X: ts, Y: decay}}}, seriesColours[0]},
		"constant": {Chart{Series: []Series{{X: []float64{1}, Y: []float64{0}}}}, seriesColours[0]},
		"no data":  {Chart{Y: Axis{Log: true}, Series: []Series{{Name: "none"}}}, seriesColours[0]},
		"profiles": {Charts{Panels: []Chart{profile(0), profile(50), profile(100)}}, seriesColours[0]},
		"scatter": {Chart{Title: "Diagram", X: Axis{Label: "density"}, Y: Axis{Label: "flow"}, Series: []Series{
			{Name: "readings", X: density, Y: flow, Style: Dots}, {Name: "fit", X: []float64{0, 0.5, 1}, Y: []float64{0, 0.28, 0}},
		}}, seriesColours[1]},
		"boxes": {BoxPlot{Title: "Error", Y: Axis{Label: "error", Log: true}, Boxes: []Box{
			{"first", density}, {"second", decay}, {"zeros", []float64{0, 0, 1}}, {"empty", nil},
		}}, seriesColours[1]},
	} {
		t.Run(name, func(t *testing.T) {
			if n, _ := patch(drawn(t, test.figure), test.colour); n < 10 {
				t.Errorf("%d pixels have the data's colour %v", n, test.colour)
			}
		})
	}
}

func TestAreasLieBetweenTheirEdges(t *testing.T) {
	x := []float64{0, 1}
	ground := func(height float64) (int, image.Point) {
		return patch(drawn(t, Chart{Y: Axis{Max: 1}, Series: []Series{{X: x, Y: []float64{height, height}, Style: Ground}}}), groundColour)
	}
	low, lowCentre := ground(0.25)
	high, highCentre := ground(0.5)
	if ratio := float64(high) / float64(low); math.Abs(ratio-2) > 0.1 || highCentre.Y >= lowCentre.Y {
		t.Errorf("ground twice as high has %g times the area, and its centre moves from %v to %v", ratio, lowCentre, highCentre)
	}
	img := drawn(t, Chart{Y: Axis{Max: 1}, Series: []Series{{X: x, Y: []float64{0.2, 0.2}, Upper: []float64{0.3, 0.3}, Style: Band}}})
	if shaded, _ := patch(img, img.At(highCentre.X, highCentre.Y)); math.Abs(float64(shaded)/float64(high)-0.2) > 0.03 {
		t.Errorf("a band of 0.1 has %d pixels, and ground of 0.5 has %d", shaded, high)
	}
}

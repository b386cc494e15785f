package geo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A degree of WGS 84 at 45° north is 111,132 m of latitude and 78,847 m of longitude.
func at(north, east float64) Point { return Point{45 + north/111132, 7 + east/78847} }

func TestLocate(t *testing.T) {
	line := NewLine([]Point{at(0, 0), at(0, 0), at(0, 3000), at(2000, 3000)})
	for _, c := range []struct {
		p    Point
		want float64
	}{
		{at(50, 1234), 1234}, {at(700, 2960), 3700}, {at(0, -30), -30}, {at(2040, 3000), 5040},
		{at(70, 1234), math.NaN()}, {at(2100, 3000), math.NaN()}, {Point{-45, 7}, math.NaN()},
	} {
		if got := line.Locate(c.p); math.IsNaN(got) != math.IsNaN(c.want) || math.Abs(got-c.want) > 0.5 {
			t.Errorf("Locate(%v) = %g, want %g", c.p, got, c.want)
		}
	}
	if NewLine([]Point{at(0, 0), at(0, 0)}) != nil || NewLine([]Point{{0, 0}, {45, 90}}) != nil {
		t.Error("a line without length, or around the world, was made")
	}
}

func TestChainFollowsABend(t *testing.T) {
	var want []Point
	for _, angle := range []float64{0, 0.05, 0.5, 0.6, 1.4, 1.5, 2, 2.9, 3.3} { // around more than half a ring road
		want = append(want, at(4000*math.Sin(angle), -4000*math.Cos(angle)))
	}
	points := append(slices.Clone(want), Point{want[3][0] + 5e-5, want[3][1]}) // another lane
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	got := Chain(points)
	if _, turns := Hairpin(got); turns || !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if _, turns := Hairpin(Chain([]Point{at(0, 0), at(0, 1000), at(0, 2000), at(0, 3000), at(2500, 1500), at(-1200, 1500)})); !turns {
		t.Error("two crossing roads pass for one")
	}
}

func TestLocateFindsTheNearestLegOfAWindingLine(t *testing.T) {
	var points []Point
	for east := 0.0; east < 3000; east += 7 {
		points = append(points, at(200*math.Sin(east/60), east))
	}
	line, random := NewLine(points), rand.New(rand.NewPCG(3, 4))
	for range 300 {
		p := at(500*random.Float64()-250, 100+2800*random.Float64())
		want, least := math.NaN(), float64(Reach)
		for i := range len(points) - 1 {
			along, distance := line.project(p.cartesian(), stretch{i, i + 1})
			if distance < least {
				want, least = min(line.along[i]+max(along, 0), line.along[i+1]), distance
			}
		}
		if got := line.Locate(p); math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-6 {
			t.Fatalf("Locate(%v) = %g, want %g", p, got, want)
		}
	}
}

package estimate

import (
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// A StationFactor is what a station reads and its neighbours cannot confirm. It
// scales the estimate at the station. A small one may be the sensor's bias, and
// fades within a short way. A large one is the road's, and fades toward the next station.
type StationFactor struct {
	X float64   `json:"x"`
	T []float64 `json:"t"`
	// Factors are for speed, density and flow, at each time.
	Factors [3][]float64 `json:"factors"`
}

func (f *StationFactor) wellFormed() bool {
	return len(f.T) > 0 && !slices.ContainsFunc(f.Factors[:], func(v []float64) bool { return len(v) != len(f.T) })
}

// scaleAtStations applies the factors of the stations on both sides of p. They are in order of position.
func scaleAtStations(s *series.State, factors []StationFactor, p field.Point) {
	const shortReach = 150 // m
	next, gap := sort.Search(len(factors), func(n int) bool { return factors[n].X > p.X }), 1000.0
	if next > 0 && next < len(factors) {
		gap = factors[next].X - factors[next-1].X
	}
	for n := max(next-1, 0); n < min(next+1, len(factors)); n++ {
		f, short := &factors[n], min(shortReach, gap/2)
		for q, value := range s.Quantities() {
			factor := numeric.Polyline(f.T, f.Factors[q], p.T)
			reach := short + (gap-short)*series.Smoothstep(0.2, 0.7, math.Abs(math.Log(factor)))
			*value *= factor + (1-factor)*series.Smoothstep(0, reach, math.Abs(p.X-f.X))
		}
	}
}

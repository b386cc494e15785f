package traffic

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A track is the series of one quantity at one position.
type track struct {
	x             float64
	times, values []float64
}

// tracksOf returns a quantity's tracks by position. Positions within a cell of
// the given length, if it is not zero, share a track.
func tracksOf(samples []sample, q quantity, cell float64) []track {
	place := placeIn(cell)
	known := having(samples, q)
	slices.SortStableFunc(known, func(a, b sample) int { return cmp.Compare(place(a), place(b)) })
	var tracks []track
	for run := range runs(known, place) {
		k := track{x: meanOf(run).x}
		for _, s := range run {
			k.add(s.t, s.value[q])
		}
		tracks = append(tracks, k)
	}
	return tracks
}

// placeIn returns a key that is the same for samples in one cell of the given
// length. Cells of length zero keep positions apart.
func placeIn(cell float64) func(sample) float64 {
	if cell == 0 {
		return func(s sample) float64 { return s.x }
	}
	return func(s sample) float64 { return math.Floor(s.x / cell) }
}

// at interpolates linearly in time.
func (k *track) at(t float64) float64 {
	return numeric.Polyline(k.times, k.values, t)
}

func (k *track) add(t, value float64) {
	k.times, k.values = append(k.times, t), append(k.values, value)
}

// within returns the range of the readings from one time up to another.
func (k *track) within(from, to float64) (first, end int) {
	return sort.SearchFloat64s(k.times, from), sort.SearchFloat64s(k.times, to)
}

// mean returns that of the readings from one time up to another, or NaN without any.
func (k *track) mean(from, to float64) float64 {
	first, end := k.within(from, to)
	return stat.Mean(k.values[first:end], nil)
}

// span returns the time from the first to the last of those readings.
func (k *track) span(from, to float64) float64 {
	if first, end := k.within(from, to); first < end {
		return k.times[end-1] - k.times[first]
	}
	return 0
}

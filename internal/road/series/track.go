package series

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// A Track is the series of one quantity at one position.
type Track struct {
	X             float64
	Times, Values []float64
}

// TracksOf returns a quantity's tracks by position. Positions within a cell of
// the given length, if it is not zero, share a track.
func TracksOf(samples []*Sample, q Quantity, cell float64) []Track {
	place := placeIn(cell)
	known := Having(samples, q)
	slices.SortStableFunc(known, func(a, b *Sample) int { return cmp.Compare(place(a), place(b)) })
	var tracks []Track
	for run := range runs(known, place) {
		k := Track{X: meanOf(run).X}
		for _, s := range run {
			k.Add(s.T, s.Value[q])
		}
		tracks = append(tracks, k)
	}
	return tracks
}

// placeIn returns a key that is the same for samples in one cell of the given
// length. Cells of length zero keep positions apart.
func placeIn(cell float64) func(*Sample) float64 {
	if cell == 0 {
		return func(s *Sample) float64 { return s.X }
	}
	return func(s *Sample) float64 { return math.Floor(s.X / cell) }
}

// At interpolates linearly in time.
func (k *Track) At(t float64) float64 {
	return numeric.Polyline(k.Times, k.Values, t)
}

func (k *Track) Add(t, value float64) {
	k.Times, k.Values = append(k.Times, t), append(k.Values, value)
}

// within returns the range of the readings from one time up to another.
func (k *Track) within(from, to float64) (first, end int) {
	return sort.SearchFloat64s(k.Times, from), sort.SearchFloat64s(k.Times, to)
}

// Between returns the readings from one time up to another.
func (k *Track) Between(from, to float64) []float64 {
	first, end := k.within(from, to)
	return k.Values[first:end]
}

// Mean returns that of those readings, or NaN without any.
func (k *Track) Mean(from, to float64) float64 { return stat.Mean(k.Between(from, to), nil) }

// Span returns the time from the first to the last of those readings.
func (k *Track) Span(from, to float64) float64 {
	if first, end := k.within(from, to); first < end {
		return k.Times[end-1] - k.Times[first]
	}
	return 0
}

// Around returns the readings' sum under a triangle of height 1 that reaches to each side of t, and
// that of the weights.
func (k *Track) Around(t, reach float64) (sum, weights float64) {
	for i := sort.SearchFloat64s(k.Times, t-reach); i < len(k.Times) && k.Times[i] < t+reach; i++ {
		weight := 1 - math.Abs(k.Times[i]-t)/reach
		sum += weight * k.Values[i]
		weights += weight
	}
	return sum, weights
}

// FlowRatio returns the ratio of two stations' vehicles over the quarter hours
// in which both counted, or NaN without any.
func FlowRatio(a, b *Track, interval float64) float64 {
	span := max(15*60, interval)
	var own, other float64
	for i := 0; i < len(a.Times); {
		from := a.Times[i]
		i = sort.SearchFloat64s(a.Times, from+span)
		if p, q := a.Mean(from, from+span), b.Mean(from, from+span); !math.IsNaN(q) {
			own, other = own+p, other+q
		}
	}
	return min(max(own/other, 1e-3), 1e3)
}

// Peak returns the highest mean over a span of time that the readings nearly fill, or 0.
func (k *Track) Peak(span float64) (highest float64) {
	for _, from := range k.Times {
		if first, end := k.within(from, from+span); end < len(k.Times) && k.Times[end]-k.Times[first] < 1.2*span {
			highest = max(highest, k.Mean(from, from+span))
		}
	}
	return highest
}

// Count returns the vehicles that passed in a span, given a track of flows.
// It is NaN unless the span has the given number of readings.
func (k *Track) Count(from, span float64, readings int) float64 {
	first, end := k.within(from, from+span)
	if end-first != readings {
		return math.NaN()
	}
	return stat.Mean(k.Values[first:end], nil) * span / 3600
}

package series

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/sensor"
)

// Quantity indexes what a sample holds.
type Quantity int

const (
	Speed Quantity = iota
	Density
	Flow
	Rate     // see [PassingRates]; over its scale
	LaneRate // that for one lane
	Quantities
)

// A Sample is a reading, or the mean of a few close ones, that has a speed.
// Time and position count from the start of the survey's domain. Lists
// share their samples, as a long record has millions.
type Sample struct {
	T, X           float64
	Value          [Quantities]float64 // NaN where unknown
	NoiseInflation float64             // factor on the variance of its speed's noise
	TwoState       float64             // the weight of two states around it; see twoStateWeights
	Local          float64             // the part of its speed that is its station's alone; see FindLocalSpeeds
	Regime         Regime              // smooth if it belongs to neither state, as while a front passes
}

func (s *Sample) has(q Quantity) bool { return !math.IsNaN(s.Value[q]) }

// Phase is the time at which the wave through the sample passes x = 0.
func (s *Sample) Phase(pace float64) float64 { return s.T - pace*s.X }

// SamplesOf returns the readings that give a speed, with t0 and x0 as origin.
func SamplesOf(readings []sensor.Reading, t0, x0 float64) []*Sample {
	samples := make([]*Sample, 0, len(readings))
	for _, r := range readings {
		if s := StateOf(r); !math.IsNaN(s.Speed) {
			value := [Quantities]float64{
				Speed: s.Speed, Density: s.Density, Flow: s.Flow, Rate: math.NaN(), LaneRate: math.NaN(),
			}
			samples = append(samples, &Sample{T: r.Time - t0, X: r.Position - x0, Value: value, NoiseInflation: 1})
		}
	}
	return samples
}

// Average replaces the samples in each cell by their mean.
// The samples must be in order of time.
func Average(samples []*Sample, duration, length float64) []*Sample {
	place := placeIn(length)
	var means []*Sample
	for period := range runs(samples, func(s *Sample) float64 { return math.Floor(s.T / duration) }) {
		period = slices.Clone(period)
		slices.SortStableFunc(period, func(a, b *Sample) int { return cmp.Compare(place(a), place(b)) })
		for cell := range runs(period, place) {
			means = append(means, meanOf(cell))
		}
	}
	slices.SortStableFunc(means, func(a, b *Sample) int { return cmp.Compare(a.T, b.T) })
	return means
}

// meanOf averages samples. Equal positions stay exactly equal.
func meanOf(samples []*Sample) *Sample {
	mean := &Sample{NoiseInflation: 1}
	var known [Quantities]float64
	for i, s := range samples {
		mean.T += (s.T - mean.T) / float64(i+1)
		mean.X += (s.X - mean.X) / float64(i+1)
		for q := range Quantities {
			if s.has(q) {
				mean.Value[q] += s.Value[q]
				known[q]++
			}
		}
	}
	for q := range Quantities {
		mean.Value[q] /= known[q] // NaN if none is known
	}
	return mean
}

// runs yields the stretches of samples that share a key.
func runs(samples []*Sample, key func(*Sample) float64) iter.Seq[[]*Sample] {
	return func(yield func([]*Sample) bool) {
		for start, end := 0, 0; start < len(samples); start = end {
			for end++; end < len(samples) && key(samples[end]) == key(samples[start]); end++ {
			}
			if !yield(samples[start:end]) {
				return
			}
		}
	}
}

func Filter(samples []*Sample, keep func(*Sample) bool) []*Sample {
	var kept []*Sample
	for _, s := range samples {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

func Having(samples []*Sample, q Quantity) []*Sample {
	return Filter(samples, func(s *Sample) bool { return s.has(q) })
}

func Column(samples []*Sample, q Quantity) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.Value[q]
	}
	return values
}

// Positions returns the distinct positions, in order.
func Positions(samples []*Sample) []float64 {
	places := make([]float64, len(samples))
	for i, s := range samples {
		places[i] = s.X
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// UsualSpacing is MeanSpacing, but for gaps far longer than the rest. One stretch without
// stations says nothing of the scales that the others resolve.
func UsualSpacing(samples []*Sample) float64 {
	const longest = 4 // times the median gap
	places := Positions(samples)
	if len(places) < 2 {
		return MeanSpacing(samples)
	}
	gaps := make([]float64, len(places)-1)
	for i := range gaps {
		gaps[i] = places[i+1] - places[i]
	}
	limit, excess := longest*Quantile(0.5, gaps), 0.0
	for _, gap := range gaps {
		excess += max(gap-limit, 0)
	}
	return MeanSpacing(samples) - excess/float64(len(gaps))
}

// MeanSpacing returns the mean distance between neighbouring positions.
func MeanSpacing(samples []*Sample) float64 {
	places := Positions(samples)
	if len(places) < 2 {
		return math.NaN()
	}
	return (places[len(places)-1] - places[0]) / float64(len(places)-1)
}

// FreeSpeedOf returns the usual speed among the fastest samples.
func FreeSpeedOf(samples []*Sample) float64 {
	fastest := Quantile(0.98, Column(samples, Speed))
	free := Filter(samples, func(s *Sample) bool { return s.Value[Speed] >= 0.85*fastest })
	return max(Quantile(0.5, Column(free, Speed)), 1)
}

// SamplesIn returns those that a regime's estimate is made from.
func SamplesIn(in Regime, samples []*Sample) []*Sample {
	return Filter(samples, func(s *Sample) bool { return in == Smooth || s.Regime == in })
}

// A Regime is one of the three estimates of which a state is a mixture.
type Regime int

const (
	Smooth  Regime = iota // from all samples, and corrected by the stack
	Jammed                // as if the road were queued
	Flowing               // as if it flowed freely
)

package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/sensor"
)

// kmh is one m/s in km/h.
const kmh = 3.6

// quantity indexes what a sample holds.
type quantity int

const (
	speed quantity = iota
	density
	flow
	// excess is the density that a sample's speed does not explain; see [crowding].
	excess
	quantities
)

// A sample is a reading, or the mean of a few close ones, that has a speed.
// Time and position count from the start of the survey's domain.
type sample struct {
	t, x  float64
	value [quantities]float64 // NaN where unknown
	doubt float64             // factor on the variance of its speed's noise
}

func (s sample) has(q quantity) bool { return !math.IsNaN(s.value[q]) }

// phase is the time at which the wave through the sample passes x = 0.
func (s sample) phase(pace float64) float64 { return s.t - pace*s.x }

const (
	leastSamples = 20
	// mostSamples bounds the work and the model's size. Beyond it, readings are
	// averaged over longer intervals.
	mostSamples = 400_000

	// Probe readings are averaged over cells of this size, in s and m, and have
	// probeSpacing in place of the distance between stations.
	probeInterval, probeCell, probeSpacing = 5, 20, 60
)

// A survey is a set of readings made ready for estimation.
type survey struct {
	domain   law.Domain // in the readings' coordinates
	samples  []sample   // by time, then position
	probes   bool
	interval float64  // s that a sample averages over
	spacing  float64  // mean distance between stations, m
	notes    []string // what a user should know of the readings
}

func newSurvey(set *sensor.Set) (*survey, error) {
	s := &survey{probes: set.Probes, interval: set.Interval, spacing: probeSpacing, domain: domainOf(set)}
	s.samples = samplesOf(set.Readings, s.domain.T.Min, s.domain.X.Min)
	switch {
	case len(s.samples) < leastSamples:
		return nil, fmt.Errorf("only %d readings have a speed, or a flow and a density: at least %d are needed", len(s.samples), leastSamples)
	case len(positions(s.samples)) < 2:
		return nil, errors.New("all speeds come from one position: at least two stations are needed")
	case s.samples[0].t == s.samples[len(s.samples)-1].t:
		return nil, errors.New("all speeds have the same time: check the time column")
	case !s.probes && !(s.interval > 0):
		return nil, errors.New("no station has two readings at different times: check the time and position columns")
	}
	cell := 0.0
	if s.probes {
		s.interval, cell = probeInterval, probeCell
		s.samples = average(s.samples, s.interval, cell)
	} else {
		s.spacing = meanSpacing(s.samples)
	}
	if all := s.samples; len(all) > mostSamples {
		for len(s.samples) > mostSamples {
			s.interval, cell = 2*s.interval, 2*cell
			s.samples = average(all, s.interval, cell)
		}
		s.spacing = max(s.spacing, cell)
		s.notes = append(s.notes, fmt.Sprintf("the readings were averaged over %g s to keep at most %d of them; split the file by day for full detail", s.interval, mostSamples))
	}
	s.noteGaps(set.Frame)
	return s, nil
}

// noteGaps tells where the estimate has no readings to go by.
func (s *survey) noteGaps(frame sensor.Frame) {
	var from, to float64
	for i := 1; i < len(s.samples); i++ {
		if s.samples[i].t-s.samples[i-1].t > to-from {
			from, to = s.samples[i-1].t, s.samples[i].t
		}
	}
	if to-from > max(15*60, 5*s.interval) {
		s.notes = append(s.notes, fmt.Sprintf("no speed was read from %s to %s, the longest such gap; the estimate there is little more than an average",
			frame.FormatTime(s.domain.T.Min+from), frame.FormatTime(s.domain.T.Min+to)))
	}
	if places := positions(s.samples); !s.probes && (places[0] > 0 || places[len(places)-1] < s.domain.X.Length()) {
		s.notes = append(s.notes, "a station at an end of the road gave no speed, so the estimate there is extrapolated")
	}
}

// domainOf returns the stretch of road and time that the readings cover, their
// intervals included. It reaches a dead station that is near a working one.
func domainOf(set *sensor.Set) law.Domain {
	nothing := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	d := law.Domain{T: nothing, X: nothing}
	for _, r := range set.Readings {
		d.T = law.Interval{Min: min(d.T.Min, r.Time-set.Interval/2), Max: max(d.T.Max, r.Time+set.Interval/2)}
		d.X = law.Interval{Min: min(d.X.Min, r.Position), Max: max(d.X.Max, r.Position)}
	}
	const near = 1000 // m
	working := d.X
	for _, station := range set.Stations {
		if x := station.Position; working.Min-near <= x && x <= working.Max+near {
			d.X = law.Interval{Min: min(d.X.Min, x), Max: max(d.X.Max, x)}
		}
	}
	return d
}

// samplesOf returns the readings that give a speed, with t0 and x0 as origin.
func samplesOf(readings []sensor.Reading, t0, x0 float64) []sample {
	samples := make([]sample, 0, len(readings))
	for _, r := range readings {
		if s := StateOf(r); !math.IsNaN(s.Speed) {
			value := [quantities]float64{speed: s.Speed, density: s.Density, flow: s.Flow, excess: math.NaN()}
			samples = append(samples, sample{t: r.Time - t0, x: r.Position - x0, value: value, doubt: 1})
		}
	}
	return samples
}

// average replaces the samples in each cell by their mean.
// The samples must be in order of time.
func average(samples []sample, duration, length float64) []sample {
	place := placeIn(length)
	var means []sample
	for period := range runs(samples, func(s sample) float64 { return math.Floor(s.t / duration) }) {
		period = slices.Clone(period)
		slices.SortStableFunc(period, func(a, b sample) int { return cmp.Compare(place(a), place(b)) })
		for cell := range runs(period, place) {
			means = append(means, meanOf(cell))
		}
	}
	slices.SortStableFunc(means, func(a, b sample) int { return cmp.Compare(a.t, b.t) })
	return means
}

// meanOf averages samples. Equal positions stay exactly equal.
func meanOf(samples []sample) sample {
	mean := sample{doubt: 1}
	var known [quantities]float64
	for i, s := range samples {
		mean.t += (s.t - mean.t) / float64(i+1)
		mean.x += (s.x - mean.x) / float64(i+1)
		for q := range quantities {
			if s.has(q) {
				mean.value[q] += s.value[q]
				known[q]++
			}
		}
	}
	for q := range quantities {
		mean.value[q] /= known[q] // NaN if none is known
	}
	return mean
}

// runs yields the stretches of samples that share a key.
func runs(samples []sample, key func(sample) float64) iter.Seq[[]sample] {
	return func(yield func([]sample) bool) {
		for start, end := 0, 0; start < len(samples); start = end {
			for end++; end < len(samples) && key(samples[end]) == key(samples[start]); end++ {
			}
			if !yield(samples[start:end]) {
				return
			}
		}
	}
}

func filter(samples []sample, keep func(sample) bool) []sample {
	var kept []sample
	for _, s := range samples {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

func having(samples []sample, q quantity) []sample {
	return filter(samples, func(s sample) bool { return s.has(q) })
}

func column(samples []sample, q quantity) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.value[q]
	}
	return values
}

// positions returns the distinct positions, in order.
func positions(samples []sample) []float64 {
	places := make([]float64, len(samples))
	for i, s := range samples {
		places[i] = s.x
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// meanSpacing returns the mean distance between neighbouring positions.
func meanSpacing(samples []sample) float64 {
	places := positions(samples)
	if len(places) < 2 {
		return math.NaN()
	}
	return (places[len(places)-1] - places[0]) / float64(len(places)-1)
}

// quantile returns the value that the given share of the values do not exceed.
func quantile(share float64, values []float64) float64 {
	return stat.Quantile(share, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

package traffic

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// agreement is how far an hour's mean estimate at a station may be from that of its readings.
const agreement = 0.05

// A stationFactor is what a station reads and its neighbours cannot confirm. It
// scales the estimate at the station. A small one may be the sensor's bias, and
// fades within a short way. A large one is the road's, and fades toward the next station.
type stationFactor struct {
	X float64   `json:"x"`
	T []float64 `json:"t"`
	// Factors are for speed, density and flow, at each time.
	Factors [3][]float64 `json:"factors"`
}

func (f *stationFactor) wellFormed() bool {
	return len(f.T) > 0 && !slices.ContainsFunc(f.Factors[:], func(v []float64) bool { return len(v) != len(f.T) })
}

func (s *State) quantities() [3]*float64 {
	return [3]*float64{speed: &s.Speed, density: &s.Density, flow: &s.Flow}
}

// scaleAtStations applies the factors of the stations on both sides of p. They are in order of position.
func scaleAtStations(s *State, factors []stationFactor, p field.Point) {
	const shortReach = 150 // m
	next, gap := sort.Search(len(factors), func(n int) bool { return factors[n].X > p.X }), 1000.0
	if next > 0 && next < len(factors) {
		gap = factors[next].X - factors[next-1].X
	}
	for n := max(next-1, 0); n < min(next+1, len(factors)); n++ {
		f, short := &factors[n], min(shortReach, gap/2)
		for q, value := range s.quantities() {
			factor := numeric.Polyline(f.T, f.Factors[q], p.T)
			reach := short + (gap-short)*smoothstep(0.2, 0.7, math.Abs(math.Log(factor)))
			*value *= factor + (1-factor)*smoothstep(0, reach, math.Abs(p.X-f.X))
		}
	}
}

// A residualTrack pairs one quantity's readings at a station with the estimates there.
type residualTrack struct{ read, estimated track }

// residuals returns the tracks of speed, density and flow at each station, in order of position.
func (s *survey) residuals(m *Model) (places []float64, tracks [][3]residualTrack) {
	// Flows include the intervals without a speed, as those without vehicles are.
	known, nothing := slices.Clone(s.samples), math.NaN()
	read := make(map[field.Point]bool, len(known))
	for _, u := range known {
		read[field.Point{T: u.t, X: u.x}] = true
	}
	for x, counts := range s.counts {
		for i, t := range counts.times {
			if !s.coarsened && !read[field.Point{T: t, X: x}] {
				known = append(known, sample{t: t, x: x, value: [quantities]float64{speed: nothing, density: nothing, flow: counts.values[i]}})
			}
		}
	}
	slices.SortFunc(known, func(a, b sample) int { return cmp.Or(cmp.Compare(a.t, b.t), cmp.Compare(a.x, b.x)) })

	points, states := make([]field.Point, len(known)), make([]State, len(known))
	for i, u := range known {
		points[i] = field.Point{T: u.t + s.domain.T.Min, X: u.x + s.domain.X.Min}
	}
	m.Predict(states, points)
	places = positions(known)
	tracks = make([][3]residualTrack, len(places))
	for i, u := range known {
		n, _ := slices.BinarySearch(places, u.x)
		for q, estimate := range states[i].quantities() {
			if k := &tracks[n][q]; !math.IsNaN(u.value[q] + *estimate) {
				k.read.add(u.t, u.value[q])
				k.estimated.add(u.t, *estimate)
			}
		}
	}
	return places, tracks
}

// ratio returns that of the readings' sum to the estimates', with a triangular
// weight that reaches the given time to each side of t. It is 1 without readings.
func (k *residualTrack) ratio(t, span float64) float64 {
	read, estimated := 1e-3, 1e-3
	for i := sort.SearchFloat64s(k.read.times, t-span); i < len(k.read.times) && k.read.times[i] < t+span; i++ {
		weight := 1 - math.Abs(k.read.times[i]-t)/span
		read, estimated = read+weight*k.read.values[i], estimated+weight*k.estimated.values[i]
	}
	return read / estimated
}

// agreeWithStations gives the model its stations' factors, as smooth in time as
// agreement allows, and names any station with which it still disagrees.
func (s *survey) agreeWithStations(m *Model) {
	places, tracks := s.residuals(m)
	for n, x := range places {
		var f stationFactor
		var worst disagreement
		for span := max(15*60, 4*s.interval); span >= s.interval; span /= 2 {
			f = s.factorsOver(span, x, &tracks[n])
			if worst = s.worstHour(&f, &tracks[n]); math.Abs(worst.share) < 0.8*agreement {
				break
			}
		}
		if m.road.Stations = append(m.road.Stations, f); math.Abs(worst.share) > agreement {
			if distrustAt(m.road.Distrusted, x) == nil {
				m.road.Distrusted = append(slices.Clip(m.road.Distrusted), distrust{x, worst.quantity == sensor.Flow, worst.quantity == sensor.Speed})
			}
			m.road.Notices.Warnf(notice.DistrustedStation, "the station at %s is distrusted: its %s is too far from its neighbours' to be followed, and in the hour from %s the estimate there differs from it by %+.0f %%",
				s.placeName(x), worst.quantity, s.timeName(worst.from), 100*worst.share)
		}
	}
}

// factorsOver returns a station's factors, smoothed over the given time to each side.
func (s *survey) factorsOver(span, x float64, tracks *[3]residualTrack) stationFactor {
	const tolerance = 0.015 // a smaller difference is left to the readings' noise
	f := stationFactor{X: x}
	for _, covered := range s.coveredSpans() {
		step := s.interval * math.Ceil(span/3/s.interval)
		for t := covered.Min + s.interval/2; t < covered.Max+step; t += step {
			f.T = append(f.T, min(t, covered.Max))
		}
	}
	for q := range f.Factors {
		for _, t := range f.T {
			excess := min(max(tracks[q].ratio(t, span), 0.05), 5) - 1
			excess = math.Copysign(max(math.Abs(excess)-tolerance, 0), excess)
			f.Factors[q] = append(f.Factors[q], math.Round(1000*(1+excess))/1000)
		}
	}
	return f
}

// A disagreement is that of an hour's mean estimate with its readings.
type disagreement struct {
	quantity    sensor.Quantity
	from, share float64
}

// worstHour returns the largest disagreement in speed or flow that the factors leave.
func (s *survey) worstHour(f *stationFactor, tracks *[3]residualTrack) (worst disagreement) {
	const hour = 3600
	for _, q := range []quantity{speed, flow} {
		read, scaled := &tracks[q].read, new(track)
		for i, t := range read.times {
			scaled.add(t, tracks[q].estimated.values[i]*numeric.Polyline(f.T, f.Factors[q], t))
		}
		for i := 0; i < len(read.times); i = sort.SearchFloat64s(read.times, read.times[i]+hour/12) {
			t := read.times[i]
			if i > 0 && read.span(t, t+hour)+s.interval < hour/2 {
				continue // too little of this hour was read
			}
			if share := scaled.mean(t, t+hour)/read.mean(t, t+hour) - 1; math.Abs(share) > math.Abs(worst.share) && !math.IsInf(share, 0) {
				worst = disagreement{sensor.Quantity(q), t, share}
			}
		}
	}
	return worst
}

package kriging

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// A residualTrack pairs one quantity's readings at a station with the estimates there.
type residualTrack struct{ read, estimated series.Track }

// residuals returns the tracks of speed, density and flow at each station, in order of position.
func residuals(s *survey.Survey, m *estimate.Model) (places []float64, tracks [][3]residualTrack) {
	// Flows include the intervals without a speed, as those without vehicles are.
	known, nothing := slices.Clone(s.Samples), math.NaN()
	withSpeed := map[float64][]float64{} // times, by position
	for _, u := range known {
		withSpeed[u.X] = append(withSpeed[u.X], u.T)
	}
	for x, counts := range s.Counts {
		for i, t := range counts.Times {
			if _, read := slices.BinarySearch(withSpeed[x], t); !read && !s.Coarsened {
				known = append(known, &series.Sample{T: t, X: x, Value: [series.Quantities]float64{
					series.Speed: nothing, series.Density: nothing, series.Flow: counts.Values[i],
				}})
			}
		}
	}
	slices.SortFunc(known, func(a, b *series.Sample) int { return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X)) })

	points, states := make([]field.Point, len(known)), make([]series.State, len(known))
	for i, u := range known {
		points[i] = field.Point{T: u.T + s.Domain.T.Min, X: u.X + s.Domain.X.Min}
	}
	m.Predict(states, points)
	places = series.Positions(known)
	tracks = make([][3]residualTrack, len(places))
	for i, u := range known {
		n, _ := slices.BinarySearch(places, u.X)
		for q, estimate := range states[i].Quantities() {
			if k := &tracks[n][q]; !math.IsNaN(u.Value[q] + *estimate) {
				k.read.Add(u.T, u.Value[q])
				k.estimated.Add(u.T, *estimate)
			}
		}
	}
	return places, tracks
}

// ratio returns that of the readings' sum to the estimates', with a triangular
// weight that reaches the given time to each side of t. It is 1 without readings.
func (k *residualTrack) ratio(t, span float64) float64 {
	const slight = 1e-3
	read, _ := k.read.Around(t, span)
	estimated, _ := k.estimated.Around(t, span)
	return (read + slight) / (estimated + slight)
}

// AgreeWithStations gives the model its stations' factors, as smooth in time as
// agreement allows, and names any station with which it still disagrees.
func AgreeWithStations(s *survey.Survey, m *estimate.Model) {
	places, tracks := residuals(s, m)
	for n, x := range places {
		var f estimate.StationFactor
		var worst disagreement
		for span := max(15*60, 4*s.Interval); span >= s.Interval; span /= 2 {
			f = factorsOver(s, span, x, &tracks[n])
			worst = worstHour(s, &f, &tracks[n])
			if math.Abs(worst.share) < 0.8*series.Agreement {
				break
			}
		}
		m.Road.Stations = append(m.Road.Stations, f)
		if math.Abs(worst.share) > series.Agreement {
			m.Road.Notices.Notef(notice.UnfollowedStation, "in the hour from %s, the estimate of %s at %s differs "+
				"from the station's readings by %+.0f %%, as they are too far from its neighbours' to be followed",
				s.TimeName(worst.from), worst.quantity, s.PlaceName(x), 100*worst.share)
		}
	}
}

// factorsOver returns a station's factors, smoothed over the given time to each side.
func factorsOver(s *survey.Survey, span, x float64, tracks *[3]residualTrack) estimate.StationFactor {
	const tolerance = 0.015 // a smaller difference is left to the readings' noise
	f := estimate.StationFactor{X: x}
	for _, covered := range s.CoveredSpans() {
		step := s.Interval * math.Ceil(span/3/s.Interval)
		for t := covered.Min + s.Interval/2; t < covered.Max+step; t += step {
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
func worstHour(s *survey.Survey, f *estimate.StationFactor, tracks *[3]residualTrack) (worst disagreement) {
	const hour = 3600
	for _, q := range []series.Quantity{series.Speed, series.Flow} {
		read, scaled := &tracks[q].read, new(series.Track)
		for i, t := range read.Times {
			scaled.Add(t, tracks[q].estimated.Values[i]*numeric.Polyline(f.T, f.Factors[q], t))
		}
		for i := 0; i < len(read.Times); i = sort.SearchFloat64s(read.Times, read.Times[i]+hour/12) {
			t := read.Times[i]
			if i > 0 && read.Span(t, t+hour)+s.Interval < hour/2 {
				continue // too little of this hour was read
			}
			share := scaled.Mean(t, t+hour)/read.Mean(t, t+hour) - 1
			if math.Abs(share) > math.Abs(worst.share) && !math.IsInf(share, 0) {
				worst = disagreement{sensor.Quantity(q), t, share}
			}
		}
	}
	return worst
}

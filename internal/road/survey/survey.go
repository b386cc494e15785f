package survey

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/regime"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

const (
	// mostSamples bounds the memory and the model's size. Beyond it, readings are averaged
	// over longer intervals, up to longestMean s: longer means would hide a part of the delay.
	mostSamples, longestMean = 2_500_000, 300

	// Probe readings are averaged over cells of this size, in s and m, and have
	// probeSpacing in place of the distance between stations.
	ProbeInterval, ProbeCell, probeSpacing = 5, 20, 60
)

// A Survey is a set of readings made ready for estimation.
type Survey struct {
	Domain     law.Domain       // in the readings' coordinates
	Samples    []*series.Sample // by time, then position
	Coarsened  bool             // whether the samples are means over longer intervals than were read
	Probes     bool
	Interval   float64 // s that a sample averages over
	Spacing    float64 // usual distance between stations, m
	Free       float64 // the road's free speed, km/h
	frame      sensor.Frame
	Layout     layout.Road               // in local positions
	Counts     map[float64]*series.Track // the flows of the stations that are trusted
	Distrusted []detectors.Verdict       // those that are not
	Threads    int
	Notices    notice.List
}

// New screens the readings. The road may be nil, and the vehicle length and the threads zero.
func New(set *sensor.Set, road *layout.Road, vehicleLength float64, threads int) (*Survey, error) {
	s := &Survey{
		Probes: set.Probes, Interval: set.Interval, Spacing: probeSpacing, Domain: DomainOf(set),
		frame: set.Frame, Threads: cmp.Or(threads, runtime.GOMAXPROCS(0)),
	}
	screened := detectors.Screen(set, road, vehicleLength)
	set, s.Notices, s.Distrusted = screened.Set, screened.Notices, screened.Verdicts
	for i := range s.Distrusted {
		s.Distrusted[i].CountFrom(s.Domain.T.Min, s.Domain.X.Min)
	}
	s.Layout = localLayout(road, s.Domain.X.Min)
	s.Samples = series.SamplesOf(set.Readings, s.Domain.T.Min, s.Domain.X.Min)
	switch {
	case s.Distrusted != nil && len(series.Positions(s.Samples)) < 2:
		return nil, series.TooFew("fewer than two stations are left, as %s", s.Notices[0].Text)
	case len(s.Samples) == 0:
		return nil, series.TooFew("no reading has a speed, a flow and a density, or a flow and an occupancy in " +
			"light traffic; name the column of speeds")
	case len(s.Samples) < series.LeastSamples:
		return nil, series.TooFew("only %d readings have a speed, or a flow and a density; give at least %d, "+
			"from a longer time or more sensors", len(s.Samples), series.LeastSamples)
	case len(series.Positions(s.Samples)) < 2:
		return nil, series.TooFew("all speeds come from one position; give those of at least two stations")
	case s.Samples[0].T == s.Samples[len(s.Samples)-1].T:
		return nil, series.TooFew("all speeds have the same time; check the time column")
	case !s.Probes && s.Domain.T.Length() < series.ShortestStep:
		return nil, series.TooFew("the readings span only %.3g s; check the unit of time", s.Domain.T.Length())
	case !s.Probes && !(s.Interval > 0):
		return nil, series.TooFew("no station has two readings at different times; check the time and position columns")
	}
	if !s.Probes {
		regime.GiveSpeeds(set.Readings, s.Interval, max(series.FreeSpeedOf(s.Samples), series.SlowestRoad))
		s.Samples = series.SamplesOf(set.Readings, s.Domain.T.Min, s.Domain.X.Min)
		s.Spacing, s.Counts = series.UsualSpacing(s.Samples), s.trustedCounts(set)
	}
	s.Coarsened = s.coarsen()
	if len(s.Samples) > mostSamples {
		return nil, fmt.Errorf("%d readings remain at intervals of %g s, and the limit is %d; "+
			"split the file by time or along the road", len(s.Samples), s.Interval, mostSamples)
	}
	if s.Coarsened {
		s.Notices.Notef(notice.CoarsenedReadings,
			"the readings were averaged over %g s to keep at most %d of them; split the file for full detail",
			s.Interval, mostSamples)
	}
	s.noteGaps()
	s.Free = max(series.FreeSpeedOf(s.Samples), series.SlowestRoad)
	return s, nil
}

// coarsen averages probes' samples over cells, and any samples over longer
// intervals if they are too many, which it reports.
func (s *Survey) coarsen() (tooMany bool) {
	cell := 0.0
	if s.Probes {
		s.Interval, cell = ProbeInterval, ProbeCell
		s.Samples = series.Average(s.Samples, s.Interval, cell)
	}
	all := s.Samples
	for len(s.Samples) > mostSamples && 2*s.Interval <= longestMean {
		s.Interval, cell = 2*s.Interval, 2*cell
		s.Samples = series.Average(all, s.Interval, cell)
	}
	s.Spacing = max(s.Spacing, cell)
	return len(all) > mostSamples
}

// trustedCounts returns each station's flows. They include intervals that have no speed, as one
// without vehicles has none.
func (s *Survey) trustedCounts(set *sensor.Set) map[float64]*series.Track {
	counts := map[float64]*series.Track{}
	for _, r := range set.Readings {
		x, q := r.Position-s.Domain.X.Min, series.StateOf(r).Flow
		if !math.IsNaN(q) {
			if counts[x] == nil {
				counts[x] = &series.Track{X: x}
			}
			counts[x].Add(r.Time-s.Domain.T.Min, q)
		}
	}
	return counts
}

// Only returns a copy of the survey that has just the given samples.
func (s *Survey) Only(samples []*series.Sample) *Survey {
	part := *s
	part.Samples = samples
	return &part
}

// DomainOf returns the stretch of road and time that the readings cover, their
// intervals included. It reaches a dead station that is near a working one.
func DomainOf(set *sensor.Set) law.Domain {
	nothing := law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	d := law.Domain{T: nothing, X: nothing}
	for _, r := range set.Readings {
		d.T = law.Interval{Min: min(d.T.Min, r.Time-set.Interval/2), Max: max(d.T.Max, r.Time+set.Interval/2)}
		d.X = law.Interval{Min: min(d.X.Min, r.Position), Max: max(d.X.Max, r.Position)}
	}
	if set.Until != nil {
		d.T.Max = min(d.T.Max, *set.Until)
	}
	for _, x := range set.Ends {
		d.X = law.Interval{Min: min(d.X.Min, x), Max: max(d.X.Max, x)}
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

// localLayout returns a layout with positions counted from x0. It is empty for nil.
func localLayout(road *layout.Road, x0 float64) (local layout.Road) {
	if road == nil {
		return local
	}
	local.Lanes, local.Ramps = slices.Clone(road.Lanes), slices.Clone(road.Ramps)
	for i := range local.Lanes {
		local.Lanes[i].From -= x0
	}
	for i := range local.Ramps {
		local.Ramps[i].At -= x0
	}
	return local
}

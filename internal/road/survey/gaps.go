package survey

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// widestStretch, in m, is the most between two sensors that waves usually outlive.
const widestStretch = 5000

// longGap returns the longest time without any reading that the estimate bridges.
func (s *Survey) longGap() float64 { return max(15*60, 5*s.Interval) }

// Blanks returns the times that lie in longer gaps.
func (s *Survey) Blanks() (blanks [][2]float64) {
	// Readings without a speed may come before the first with one, or after the last.
	heard := slices.Concat([]float64{-s.Interval}, times(s.Samples), []float64{s.Domain.T.Length() + s.Interval})
	for i := 1; i < len(heard); i++ {
		if heard[i]-heard[i-1] > s.longGap() {
			blanks = append(blanks, [2]float64{heard[i-1] + s.Interval/2, heard[i] - s.Interval/2})
		}
	}
	return blanks
}

// CoveredSpans returns the times between the blanks.
func (s *Survey) CoveredSpans() []law.Interval { return Between(s.Blanks(), s.Domain.T.Length()) }

// Between returns what blanks leave of the time from 0 to end.
func Between(blanks [][2]float64, end float64) []law.Interval {
	spans := []law.Interval{{Max: end}}
	for i, blank := range blanks {
		spans[i].Max = blank[0]
		spans = append(spans, law.Interval{Min: blank[1], Max: end})
	}
	return spans
}

func (s *Survey) PlaceName(x float64) string { return series.PlaceNames(s.frame, s.Domain.X.Min+x) }
func (s *Survey) TimeName(t float64) string  { return s.frame.FormatTime(s.Domain.T.Min + t) }

// noteGaps tells where the estimate has few readings to go by.
func (s *Survey) noteGaps() {
	silence := longestGap(slices.Concat([]float64{0}, times(s.Samples), []float64{s.Domain.T.Length()}))
	if silence.Length() > s.longGap() {
		s.Notices.Notef(notice.TimeGap,
			"no speed was read from %s to %s; every gap of over %g minutes is left blank, and that is the longest",
			s.TimeName(silence.Min), s.TimeName(silence.Max), s.longGap()/60)
	}
	places := series.Positions(s.Samples)
	if blind := longestGap(places); blind.Length() > widestStretch {
		s.Notices.Notef(notice.BlindStretch,
			"no speed was read between %s and %s, the longest such stretch; a jam within it may be missed",
			s.PlaceName(blind.Min), s.PlaceName(blind.Max))
	}
	if s.Probes {
		return
	}
	if x, outage := s.longestOutage(places); outage.Length() > s.longGap()+silence.Length() {
		s.Notices.Notef(notice.StationOutage, "the station at %s gave no speed from %s to %s, the longest "+
			"outage; the estimate there rests on the other stations", s.PlaceName(x), s.TimeName(outage.Min),
			s.TimeName(outage.Max))
	}
	if places[0] > 0 || places[len(places)-1] < s.Domain.X.Length() {
		s.Notices.Notef(notice.Extrapolated, "a station at an end of the road gave no speed that could be used, "+
			"so the estimate there is extrapolated")
	}
}

// longestOutage returns the longest time for which one of the stations gave no sample, and its place.
func (s *Survey) longestOutage(places []float64) (x float64, outage law.Interval) {
	latest := make(map[float64]float64, len(places))
	for _, place := range places {
		latest[place] = s.Samples[0].T
	}
	heard := func(place, t float64) {
		if t-latest[place] > outage.Length() {
			x, outage = place, law.Interval{Min: latest[place], Max: t}
		}
		latest[place] = t
	}
	for _, u := range s.Samples {
		heard(u.X, u.T)
	}
	for _, place := range places {
		heard(place, s.Samples[len(s.Samples)-1].T)
	}
	return x, outage
}

// longestGap returns the two neighbours that lie farthest apart.
func longestGap(sorted []float64) (gap law.Interval) {
	for i := 1; i < len(sorted); i++ {
		if sorted[i]-sorted[i-1] > gap.Length() {
			gap = law.Interval{Min: sorted[i-1], Max: sorted[i]}
		}
	}
	return gap
}

func times(samples []*series.Sample) []float64 {
	ts := make([]float64, len(samples))
	for i, s := range samples {
		ts[i] = s.T
	}
	return ts
}

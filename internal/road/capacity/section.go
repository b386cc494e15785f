package capacity

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/fronts"
	"github.com/stackpinn/stackpinn/internal/road/kriging"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

func Sections(f *kriging.Fit, r *fronts.Regimes) []estimate.Section {
	s := f.Survey
	if s.Probes {
		return nil
	}
	byStation := map[float64][]*series.Sample{}
	for _, u := range s.Samples {
		byStation[u.X] = append(byStation[u.X], u)
	}
	places := series.Positions(s.Samples)
	sections := make([]estimate.Section, len(places))
	for i, x := range places {
		own := &sections[i]
		own.X, own.Lanes = [2]float64{0, s.Domain.X.Length()}, s.Layout.LanesAt(x)
		if i > 0 {
			own.X[0] = boundary(&f.Road, places[i-1], x)
			sections[i-1].X[1] = own.X[0]
		}
		if free := series.SamplesIn(series.Flowing, byStation[x]); len(free) > 0 {
			own.FreeSpeed = series.FreeSpeedOf(free)
		}
		counts := s.Counts[x]
		if counts == nil {
			continue
		}
		own.PeakFlow = counts.Peak(max(15*60, s.Interval))
		if i > 0 && r.Discharge(i, counts) > 0.85*own.PeakFlow {
			own.Capacity = own.PeakFlow
		} else if queued := series.Having(series.SamplesIn(series.Jammed, byStation[x]),
			series.Rate); len(queued) >= 10 && own.FreeSpeed > 0 {
			apex := series.Quantile(0.5, series.Column(queued, series.LaneRate)) * f.Road.LanesAt(x) *
				own.FreeSpeed / (own.FreeSpeed + f.Road.Rates.WaveSpeed)
			own.Capacity = max(apex, own.PeakFlow)
		}
	}
	return sections
}

// boundary returns where the sections of two neighbouring stations meet.
func boundary(r *estimate.Road, up, down float64) float64 {
	if n := slices.IndexFunc(r.Junctions, func(j estimate.Junction) bool { return j.Stations[0] == up }); n >= 0 {
		return r.Junctions[n].Changes[1]
	}
	return (up + down) / 2
}

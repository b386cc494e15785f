package survey

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/notice"
)

// FindLocalSpeeds finds how far each station's usual speed in free flow lies
// beyond both its neighbours'. Be it a bias or a bend, that says little of the
// road between them, so kriging leaves it out, and the station's factor puts it back.
func (s *Survey) FindLocalSpeeds() {
	const share = 0.7 // the rest is left to the covariance to judge
	tracks := series.TracksOf(series.Filter(s.Samples, func(u *series.Sample) bool {
		return u.Value[series.Speed] > series.JamLimit*s.Free
	}), series.Speed, 0)
	tracks = slices.DeleteFunc(tracks, func(k series.Track) bool { return len(k.Values) < series.LeastSamples })
	usual, local := make([]float64, len(tracks)), map[float64]float64{}
	for i, k := range tracks {
		usual[i] = series.Quantile(0.7, k.Values)
	}
	for i := 1; i < len(usual)-1; i++ {
		local[tracks[i].X] = share * (1 - series.Quantile(0.5, usual[i-1:i+2])/usual[i])
	}
	for _, u := range s.Samples {
		u.Local = local[u.X] * u.Value[series.Speed]
	}
}

// NoteSlowStations names those that never see free flow on a road that has it.
func (s *Survey) NoteSlowStations() {
	var slow []float64
	tracks := series.TracksOf(s.Samples, series.Speed, 0)
	for _, k := range tracks {
		if series.Quantile(0.95, k.Values) < series.JamLimit*s.Free {
			slow = append(slow, s.Domain.X.Min+k.X)
		}
	}
	if len(slow) > 0 && len(slow) < len(tracks) {
		s.Notices.Notef(notice.SlowStation, "traffic never flows freely at %s; that is kept as a standing queue "+
			"or a speed limit, so leave out any such station that is at fault", series.PlaceNames(s.frame, slow...))
	}
}

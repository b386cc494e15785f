package kriging

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

// setLayout keeps what evaluation needs of the survey's layout.
func setLayout(r *estimate.Road, s *survey.Survey) {
	var changes []float64
	for i, lanes := range s.Layout.Lanes {
		r.Lanes = append(r.Lanes, estimate.LaneCount{From: lanes.From, Count: float64(lanes.Count)})
		if i > 0 {
			changes = append(changes, lanes.From)
		}
	}
	for _, ramp := range s.Layout.Ramps {
		changes = append(changes, ramp.At)
		r.Ramps = append(r.Ramps, estimate.Ramp{At: ramp.At, Off: ramp.Off})
	}
	slices.Sort(changes)
	places := series.Positions(s.Samples)
	for i := 1; i < len(places) && !s.Probes; i++ {
		if own := slices.DeleteFunc(slices.Clone(changes), func(x float64) bool {
			return !series.InGap(x, places[i-1], places[i])
		}); len(own) > 0 {
			r.Junctions = append(r.Junctions, estimate.Junction{Stations: [2]float64{places[i-1], places[i]},
				Changes: [2]float64{own[0], own[len(own)-1]}})
		}
	}
}

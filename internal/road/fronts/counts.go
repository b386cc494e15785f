package fronts

import (
	"math"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/layout"
)

// gapCounts hold, for each step, the vehicles that entered a gap less those that
// left it, those that passed, and the variance that bridged dropouts add. A step
// without counts is NaN.
type gapCounts struct{ net, passed, slack []float64 }

// netCounts returns nil if a station does not count.
func netCounts(s *survey.Survey, g *gap) *gapCounts {
	c := g.clock
	net, passed, slack := make([]float64, len(c.times)), make([]float64, len(c.times)), make([]float64, len(c.times))
	add := func(flows *series.Track, sign, main float64) {
		read := c.resample(flows, 0)
		for i, q := range c.resample(flows, max(3*c.step, 300)) {
			count := q * c.step / 3600
			if math.IsNaN(count) && main == 0 {
				count = 0 // a silent ramp is an uncounted one
				slack[i] += math.Pow(0.3*c.step, 2)
			}
			net[i], passed[i] = net[i]+sign*count, passed[i]+main*count/2
			if math.IsNaN(read[i]) {
				slack[i] += 2*count + 0.05*count*count
			}
		}
	}
	up, down := s.Counts[g.up.x], s.Counts[g.down.x]
	if up == nil || down == nil {
		return nil
	}
	add(up, 1, 1)
	add(down, -1, 1)
	for _, ramp := range s.Layout.Ramps {
		if series.InGap(ramp.At, g.up.x, g.down.x) && ramp.Counts != nil {
			sign := 1.0
			if ramp.Off {
				sign = -1
			}
			add(rampTrack(s, ramp), sign, 0)
		}
	}
	return &gapCounts{net, passed, slack}
}

// rampTrack returns a ramp's flows. Counts over longer intervals than the
// stations' are spread over those.
func rampTrack(s *survey.Survey, ramp layout.Ramp) *series.Track {
	k, spacings := new(series.Track), []float64{0}
	for i := 1; i < len(ramp.Counts); i++ {
		spacings = append(spacings, ramp.Counts[i].Time-ramp.Counts[i-1].Time)
	}
	interval := series.Quantile(0.5, spacings)
	for _, r := range ramp.Counts {
		for _, offset := range field.Centres(-interval/2, interval/2, max(int(math.Round(interval/s.Interval)), 1)) {
			k.Times, k.Values = append(k.Times, r.Time+offset-s.Domain.T.Min), append(k.Values, r.Flow)
		}
	}
	return k
}

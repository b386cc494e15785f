package estimate

import (
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/lwr"
)

// UsualSmoothing is also the one that the law uses. The fitted one mostly
// measures scatter, and would slow waves that really keep their speed.
const UsualSmoothing = 0.1

// A Diagram is the fitted smooth triangle, in km/h and veh/km.
type Diagram struct {
	FreeSpeed  float64 `json:"free_speed"`
	WaveSpeed  float64 `json:"wave_speed"`
	JamDensity float64 `json:"jam_density"` // zero unless the readings determine it
	Smoothing  float64 `json:"smoothing"`
	Jammed     bool    `json:"jammed"` // whether the readings hold a jam
}

func (d Diagram) QueueSpeed() float64 { return series.JamShare * max(d.FreeSpeed, series.SlowestRoad) }

func (d Diagram) Triangle() lwr.Triangular {
	return lwr.Triangular{
		FreeSpeed: d.FreeSpeed, WaveSpeed: d.WaveSpeed, JamDensity: d.JamDensity, Smoothing: d.Smoothing,
	}
}

// Characteristic returns the speed c = dq/dk at which a disturbance travels in
// traffic of speed v. It does not depend on the jam density, so LWR can be
// written for speed alone: v_t + c(v) v_x = 0.
func (d Diagram) Characteristic(v float64) float64 {
	const round = UsualSmoothing * UsualSmoothing
	free := max(d.FreeSpeed, series.SlowestRoad)
	v = min(v, free)
	slack := free - v
	return v - ((d.WaveSpeed+v)*slack+round*v*v)*slack/((1-round)*slack*slack+round*free*free)
}

package network

import (
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/survey"
)

func TestBalancesLeaveOutARamp(t *testing.T) {
	// A ramp adds 600 veh/h all day, and a blockage holds back 20 vehicles in one minute.
	set := Stations(2, 80, func(_, _ float64) float64 { return 100 })
	for i, r := range set.Readings {
		set.Readings[i].Flow = 1500 + 1.2*r.Position
		if r.Position > 0 && (r.Time == 1200 || r.Time == 1230) {
			set.Readings[i].Flow -= 1200
		}
	}
	changes := stockChangesOf(Must(survey.New(set, nil, 0, 1)))[0]
	CheckClose(t, "the gain in steady traffic", changes[5].gain, 0, 1e-9)
	CheckClose(t, "the gain in the blockage", changes[40].gain, 20, 1e-9)
}

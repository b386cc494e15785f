package traffic

import (
	"testing"

	"github.com/stackpinn/stackpinn/internal/road/baseline"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
)

func TestASMOnThePublicRoads(t *testing.T) {
	for name, want := range map[string][2]float64{
		"i24-july-8": {10.26}, "i24-july-9": {12.30}, "us101-probes": {6.54},
		"us101-2-loops": {6.23, 0.211}, "us101-4-loops": {3.30, 0.159},
	} {
		set, truth := PublicRoad(t, name)
		got := scoreOf(baseline.ASM(set), truth)
		CheckClose(t, name+" speed RMSE", got.SpeedRMSE, want[0], 0.02*want[0])
		if want[1] > 0 {
			CheckClose(t, name+" density error", got.DensityRelativeL2, want[1], 0.02*want[1])
		}
	}
}

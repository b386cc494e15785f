//go:build long

package traffic

import (
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
)

func TestPublicCalibration(t *testing.T) {
	var days []KnownDay
	for _, name := range []string{"i24-july-8", "i24-july-9"} {
		set, truth := PublicRoad(t, name)
		days = append(days, KnownDay{set,
			Must(Must(NewPlan(t.Context(), set, DefaultSettings())).Train(t.Context(), Hooks{})), truth})
	}
	const firstRelease = 10.50 // km/h, on July 9
	got := scoreOf(Must(Must(Calibrate(t.Context(), days[0])).Apply(days[1].Model, days[1].Readings)),
		days[1].Truth).SpeedRMSE
	t.Logf("RMSE %.2f km/h", got)
	if !(got <= 0.88*firstRelease) {
		t.Error("that is not 12 % below the first release's")
	}
}

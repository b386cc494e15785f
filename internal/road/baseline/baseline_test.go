package baseline

import (
	"math"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestASMIsTheDirectSum(t *testing.T) {
	set := Stations(4, 40, func(t, x float64) float64 { return StopAndGo(t, x) + t/15 })
	set = Without(set, func(r sensor.Reading) bool { return r.Position == 500 && r.Time > 300 && r.Time < 700 })
	for _, p := range []field.Point{{T: 0, X: 0}, {T: 451, X: 620}, {T: 1170, X: 1500}, {T: 800, X: 1111}} {
		smooth := func(wave float64) float64 {
			var total, weights float64
			for _, r := range set.Readings {
				dx := p.X - r.Position
				w := math.Exp(-math.Abs(dx)/250 - math.Abs(p.T-r.Time-dx*series.Kmh/wave)/15)
				total, weights = total+w*r.Speed, weights+w
			}
			return total / weights
		}
		free, jam := smooth(70), smooth(-15)
		w := (1 + math.Tanh((60-min(free, jam))/20)) / 2
		CheckClose(t, "speed", Predict(ASM(set), p)[0].Speed, w*jam+(1-w)*free, 1e-5)
	}
}

func TestLinearIsExactOnAPlane(t *testing.T) {
	set := Stations(3, 10, func(t, x float64) float64 { return 20 + t/10 + x/50 })
	got := Predict(Linear(set), field.Point{T: 101, X: 777}, field.Point{T: 999, X: -5})
	CheckClose(t, "speed", got[0].Speed, 20+10.1+777.0/50, 1e-12)
	CheckClose(t, "speed beyond the readings", got[1].Speed, 20+27, 1e-12)
	if !math.IsNaN(got[0].Density) {
		t.Errorf("density %g from speeds alone", got[0].Density)
	}
}

func TestScore(t *testing.T) {
	known := []sensor.Reading{
		SpeedReading(0, 0, 50), SpeedReading(0, 0, 20), SpeedReading(0, 0, NaN), SpeedReading(0, 0, 9),
	}
	known[0].Flow = 1000
	got := Score([]series.State{{Speed: 53, Density: 25, Flow: NaN}, {Speed: 16, Density: 80, Flow: NaN},
		{Speed: 1, Density: 1, Flow: 1}, {Speed: NaN, Density: NaN, Flow: NaN}}, known)
	CheckClose(t, "speed RMSE", got.SpeedRMSE, math.Sqrt(12.5), 1e-12)
	CheckClose(t, "density error", got.DensityRelativeL2, 0.25, 1e-12)
	CheckClose(t, "speeds compared", float64(got.Speeds), 2, 0)
}

func TestNoVehiclesGiveNoSpeed(t *testing.T) {
	if s := series.StateOf(sensor.Reading{Speed: NaN, Density: 3, Flow: 0}); !math.IsNaN(s.Speed) {
		t.Errorf("speed = %g", s.Speed)
	}
}

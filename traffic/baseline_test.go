package traffic

import (
	"math"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestASMIsTheDirectSum(t *testing.T) {
	set := detectors(4, 40, func(t, x float64) float64 { return stopAndGo(t, x) + t/15 })
	set = without(set, func(r sensor.Reading) bool { return r.Position == 500 && r.Time > 300 && r.Time < 700 })
	for _, p := range []field.Point{{T: 0, X: 0}, {T: 451, X: 620}, {T: 1170, X: 1500}, {T: 800, X: 1111}} {
		smooth := func(wave float64) float64 {
			var total, weights float64
			for _, r := range set.Readings {
				dx := p.X - r.Position
				w := math.Exp(-math.Abs(dx)/250 - math.Abs(p.T-r.Time-dx*kmh/wave)/15)
				total, weights = total+w*r.Speed, weights+w
			}
			return total / weights
		}
		free, jam := smooth(70), smooth(-15)
		w := (1 + math.Tanh((60-min(free, jam))/20)) / 2
		checkClose(t, "speed", predict(ASM(set), p)[0].Speed, w*jam+(1-w)*free, 1e-5)
	}
}

func TestASMOnThePublicRoads(t *testing.T) {
	for name, want := range map[string][2]float64{
		"i24-july-8": {10.26}, "i24-july-9": {12.30}, "us101-probes": {6.54},
		"us101-2-loops": {6.23, 0.211}, "us101-4-loops": {3.30, 0.159},
	} {
		set, truth := publicRoad(t, name)
		got := scoreOf(ASM(set), truth)
		checkClose(t, name+" speed RMSE", got.SpeedRMSE, want[0], 0.02*want[0])
		if want[1] > 0 {
			checkClose(t, name+" density error", got.DensityRelativeL2, want[1], 0.02*want[1])
		}
	}
}

func TestLinearIsExactOnAPlane(t *testing.T) {
	set := detectors(3, 10, func(t, x float64) float64 { return 20 + t/10 + x/50 })
	got := predict(Linear(set), field.Point{T: 101, X: 777}, field.Point{T: 999, X: -5})
	checkClose(t, "speed", got[0].Speed, 20+10.1+777.0/50, 1e-12)
	checkClose(t, "speed beyond the readings", got[1].Speed, 20+27, 1e-12)
	if !math.IsNaN(got[0].Density) {
		t.Errorf("density %g from speeds alone", got[0].Density)
	}
}

func TestScore(t *testing.T) {
	known := []sensor.Reading{speedReading(0, 0, 50), speedReading(0, 0, 20), speedReading(0, 0, nan), speedReading(0, 0, 9)}
	known[0].Flow = 1000
	got := Score([]State{{53, 25, nan}, {16, 80, nan}, {1, 1, 1}, {nan, nan, nan}}, known)
	checkClose(t, "speed RMSE", got.SpeedRMSE, math.Sqrt(12.5), 1e-12)
	checkClose(t, "density error", got.DensityRelativeL2, 0.25, 1e-12)
	checkClose(t, "speeds compared", float64(got.Speeds), 2, 0)
}

func TestNoVehiclesGiveNoSpeed(t *testing.T) {
	if s := StateOf(sensor.Reading{Speed: nan, Density: 3, Flow: 0}); !math.IsNaN(s.Speed) {
		t.Errorf("speed = %g", s.Speed)
	}
}

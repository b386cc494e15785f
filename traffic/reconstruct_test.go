package traffic

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/sensor"
)

func checkBetter(t *testing.T, what string, got, other, factor float64) {
	t.Helper()
	if !(got <= factor*other) {
		t.Errorf("%s: the error is %.4g, want at most %g times %.4g", what, got, factor, other)
	}
}

func TestSimulatedQueue(t *testing.T) {
	skipIfShort(t)
	road := corridor.Example()
	road.Seed, road.Stations = 7, 5
	road.Diagram.FreeSpeed, road.Diagram.WaveSpeed = 100, 16
	set, truth := simulate(road)
	model := must(Reconstruct(t.Context(), set))

	got, asm := scoreOf(model, truth), scoreOf(ASM(set), truth)
	checkBetter(t, "speed against ASM", got.SpeedRMSE, asm.SpeedRMSE, 0.95)
	checkBetter(t, "density against ASM", got.DensityRelativeL2, asm.DensityRelativeL2, 0.95)
	checkBetter(t, "speed against the first guess", got.SpeedRMSE, scoreOf(model.FirstGuess(), truth).SpeedRMSE, 1)
	d, want := model.Diagram(), road.Diagram
	checkClose(t, "free speed", d.FreeSpeed, want.FreeSpeed, 0.03*want.FreeSpeed)
	checkClose(t, "wave speed", d.WaveSpeed, want.WaveSpeed, 0.08*want.WaveSpeed)
	checkClose(t, "jam density", d.JamDensity, want.JamDensity, 0.08*want.JamDensity)
	checkClose(t, "capacity", d.Capacity(), want.Capacity(), 0.05*want.Capacity())
}

func TestFreeFlowOnly(t *testing.T) {
	road := shortRoad()
	road.Demand = 0.35
	set, truth := simulate(road)
	model := modelOf(set, 60)
	checkBetter(t, "against ASM", scoreOf(model, truth).SpeedRMSE, scoreOf(ASM(set), truth).SpeedRMSE, 0.8)
	if d := model.Diagram(); !math.IsNaN(d.WaveSpeed) || !math.IsNaN(d.JamDensity) || !model.HasDensity() {
		t.Errorf("diagram %+v and density %v, want only a free speed, and density", d, model.HasDensity())
	}
}

func TestProbes(t *testing.T) {
	skipIfShort(t)
	var readings, truth []sensor.Reading
	for start := 0.0; start < 900; start += 70 {
		for now, x := start, 0.0; x < 600; now, x = now+4, x+4*stopAndGo(now, x)/kmh {
			readings = append(readings, speedReading(now, x, stopAndGo(now, x)))
		}
	}
	for _, p := range field.New(field.Nodes(100, 800, 50), field.Nodes(0, 550, 12)).Points() {
		truth = append(truth, speedReading(p.T, p.X, stopAndGo(p.T, p.X)))
	}
	set := &sensor.Set{Readings: must(sensor.NewSet(readings)).Readings, Probes: true}
	model := modelOf(set, 100)
	checkBetter(t, "against ASM", scoreOf(model, truth).SpeedRMSE, scoreOf(ASM(set), truth).SpeedRMSE, 0.5)
	checkClose(t, "wave speed", model.Diagram().WaveSpeed, 15, 0.5)
}

// The day has hours of free flow with drifting counts, in which no queue may appear.
func TestPublicRadars(t *testing.T) {
	set, truth := publicRoad(t, "i24-july-8")
	truth = slices.DeleteFunc(truth, func(r sensor.Reading) bool { return r.Time < 8000 || r.Time > 9500 })
	set = without(set, func(r sensor.Reading) bool { return r.Time < 5000 || r.Time > 12500 })
	checkBetter(t, "against linear", scoreOf(modelOf(set, 1), truth).SpeedRMSE, scoreOf(Linear(set), truth).SpeedRMSE, 1)
}

// The other public cases take longer; docs/reconstruction.md has their command.
func TestPublicProbes(t *testing.T) {
	set, truth := publicRoad(t, "us101-probes")
	checkBetter(t, "against the target", scoreOf(must(Reconstruct(t.Context(), set)), truth).SpeedRMSE, 6.0, 1)
}

func TestConstantReadings(t *testing.T) {
	for _, v := range []float64{0, 90} {
		set := detectors(2, 12, func(_, _ float64) float64 { return v })
		for i := range set.Readings {
			set.Readings[i].Density = 20
		}
		got := predict(modelOf(set, 5), field.Point{T: 100, X: 200})[0]
		checkClose(t, "speed", got.Speed, v, 0.1)
		checkClose(t, "density", got.Density, 20, 0.1)
	}
}

func TestOriginDoesNotMatter(t *testing.T) {
	const epoch, milepost = 1.7e9, -96000
	set := detectors(3, 10, stopAndGo)
	want := predict(modelOf(set, 5), field.Point{T: 100, X: 300})[0].Speed
	for i := range set.Readings {
		set.Readings[i].Time += epoch
		set.Readings[i].Position += milepost
	}
	model := modelOf(must(sensor.NewSet(set.Readings)), 5)
	got := predict(model, field.Point{T: epoch + 100, X: milepost + 300}, field.Point{T: 100, X: 300}, field.Point{T: nan, X: milepost})
	checkClose(t, "speed", got[0].Speed, want, 0)
	if !math.IsNaN(got[1].Speed) || !math.IsNaN(got[2].Speed) {
		t.Errorf("outside the domain: %v", got[1:])
	}
}

// Ragged files must give a model with sane values everywhere.
func TestRaggedReadings(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		set := detectors(2+rng.IntN(4), 25, func(_, _ float64) float64 { return 130 * rng.Float64() })
		for i := range set.Readings {
			r := &set.Readings[i]
			if rng.IntN(3) > 0 {
				r.Flow = 2000 * rng.Float64()
			}
			if seed%3 == 0 && r.Time > 400 {
				r.Time += 86400
			}
		}
		model := modelOf(without(set, func(sensor.Reading) bool { return rng.IntN(4) == 0 }), 30)
		d := model.Domain()
		for _, s := range predict(model, field.New(field.Nodes(d.T.Min, d.T.Max, 15), field.Nodes(d.X.Min, d.X.Max, 9)).Points()...) {
			if math.IsNaN(s.Speed) && seed%3 == 0 {
				continue // the day without readings
			}
			if !(s.Speed >= 0 && s.Speed < 200) || model.HasDensity() && !(s.Density >= 0 && s.Density < 2000) {
				t.Fatalf("seed %d: %+v", seed, s)
			}
		}
	}
}

func TestWhyNoDensity(t *testing.T) {
	for want, fill := range map[string]func(*sensor.Reading){
		"speeds alone": func(*sensor.Reading) {},
		"only 4 speeds": func(r *sensor.Reading) {
			if r.Time < 60 {
				r.Flow = 1000
			}
		},
		"only one position": func(r *sensor.Reading) {
			if r.Position == 0 {
				r.Flow = 1000
			}
		},
	} {
		set := detectors(2, 12, stopAndGo)
		for i := range set.Readings {
			fill(&set.Readings[i])
		}
		if got := whyNoDensity(must(newSurvey(set, Settings{Threads: 1}))); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	oneStation := detectors(2, 30, stopAndGo)
	for i, r := range oneStation.Readings {
		if r.Position > 0 {
			oneStation.Readings[i].Speed, oneStation.Readings[i].Flow = nan, 900
		}
	}
	for want, set := range map[string]*sensor.Set{
		"column of speeds": {},
		"only 6 readings":  detectors(2, 3, stopAndGo),
		"one position":     oneStation,
	} {
		if _, err := Reconstruct(t.Context(), set); !errors.Is(err, ErrTooFewReadings) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := NewPlan(t.Context(), detectors(2, 30, stopAndGo), Settings{}); err == nil {
		t.Error("zero steps were accepted")
	}
}

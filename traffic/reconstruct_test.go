package traffic

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/baseline"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestSimulatedQueue(t *testing.T) {
	SkipIfShort(t)
	road := WavyRoad(3600, 300, 1300, 2300, 3300, 4300)
	set, truth := Simulate(road)
	model := Must(Reconstruct(t.Context(), set))

	got, asm := scoreOf(model, truth), scoreOf(baseline.ASM(set), truth)
	CheckBetter(t, "speed against ASM", got.SpeedRMSE, asm.SpeedRMSE, 0.95)
	CheckBetter(t, "density against ASM", got.DensityRelativeL2, asm.DensityRelativeL2, 0.95)
	d, drivers := model.Diagram(), road.Drivers
	want := lwr.Triangular{FreeSpeed: drivers.FreeSpeed, WaveSpeed: drivers.WaveSpeed, JamDensity: drivers.JamDensity}
	CheckClose(t, "free speed", d.FreeSpeed, want.FreeSpeed, 0.03*want.FreeSpeed)
	CheckClose(t, "wave speed", d.WaveSpeed, want.WaveSpeed, 0.08*want.WaveSpeed)
	CheckClose(t, "jam density", d.JamDensity, want.JamDensity, 0.08*want.JamDensity)
	CheckClose(t, "capacity", d.Capacity(), want.Capacity(), 0.05*want.Capacity())
}

func TestFreeFlowOnly(t *testing.T) {
	road := ShortRoad()
	road.Blocks, road.Demand.Peaks = nil, nil
	set, truth := Simulate(road)
	model := modelOf(set, 60)
	CheckBetter(t, "against ASM", scoreOf(model, truth).SpeedRMSE, scoreOf(baseline.ASM(set), truth).SpeedRMSE, 0.95)
	if d := model.Diagram(); !math.IsNaN(d.WaveSpeed) || !math.IsNaN(d.JamDensity) || !model.HasDensity() {
		t.Errorf("diagram %+v and density %v, want only a free speed, and density", d, model.HasDensity())
	}
}

func TestProbes(t *testing.T) {
	SkipIfShort(t)
	var readings, truth []sensor.Reading
	for start := 0.0; start < 900; start += 70 {
		for now, x := start, 0.0; x < 600; now, x = now+4, x+4*StopAndGo(now, x)/series.Kmh {
			readings = append(readings, SpeedReading(now, x, StopAndGo(now, x)))
		}
	}
	for _, p := range field.New(field.Nodes(100, 800, 50), field.Nodes(0, 550, 12)).Points() {
		truth = append(truth, SpeedReading(p.T, p.X, StopAndGo(p.T, p.X)))
	}
	set := &sensor.Set{Readings: Must(sensor.NewSet(readings)).Readings, Probes: true}
	model := modelOf(set, 100)
	CheckBetter(t, "against ASM", scoreOf(model, truth).SpeedRMSE, scoreOf(baseline.ASM(set), truth).SpeedRMSE, 0.5)
	CheckClose(t, "wave speed", model.Diagram().WaveSpeed, 15, 0.5)
}

// The day has hours of free flow with drifting counts, in which no queue may appear.
func TestPublicRadars(t *testing.T) {
	set, truth := PublicRoad(t, "i24-july-8")
	truth = slices.DeleteFunc(truth, func(r sensor.Reading) bool { return r.Time < 8000 || r.Time > 9500 })
	set = Without(set, func(r sensor.Reading) bool { return r.Time < 5000 || r.Time > 12500 })
	CheckBetter(t, "against linear", scoreOf(modelOf(set, 1), truth).SpeedRMSE,
		scoreOf(baseline.Linear(set), truth).SpeedRMSE, 1)
}

// The other public cases take longer; docs/accuracy.md has their command.
func TestPublicProbes(t *testing.T) {
	set, truth := PublicRoad(t, "us101-probes")
	CheckBetter(t, "against the target", scoreOf(Must(Reconstruct(t.Context(), set)), truth).SpeedRMSE, 6.0, 1)
}

// Mobile Century's loops run six or seven minutes late, and read a third too fast in the jam.
func TestPublicLoopsAmongProbes(t *testing.T) {
	dir := PublicCase(t, "mobile-century")
	set := Must(sensor.ReadAll(t.Context(),
		[]string{filepath.Join(dir, "readings.csv"), filepath.Join(dir, "probes.csv")}, sensor.Format{}))
	model := modelOf(set, 1)
	for _, want := range []string{"6.5 minutes ahead of the probes'", "lowered to them"} {
		if !slices.ContainsFunc(model.Notices(), func(n notice.Notice) bool { return strings.Contains(n.Text, want) }) {
			t.Errorf("no notice says %q: %v", want, model.Notices())
		}
	}
	speed := field.New(field.Nodes(2400, 5000, 131), field.Nodes(400, 4650, 86))
	for i, s := range Predict(model, speed.Points()...) {
		speed.U[i] = s.Speed
	}
	trips := series.Track{Times: speed.T, Values: TravelTimes(speed)}
	CheckClose(t, "the mean trip in the jam", trips.Mean(2400, 4000), 452, 0.07*452)
}

func TestConstantReadings(t *testing.T) {
	for _, v := range []float64{0, 90} {
		set := Stations(2, 12, func(_, _ float64) float64 { return v })
		for i := range set.Readings {
			set.Readings[i].Density = 20
		}
		got := Predict(modelOf(set, 5), field.Point{T: 100, X: 200})[0]
		CheckClose(t, "speed", got.Speed, v, 0.1)
		CheckClose(t, "density", got.Density, 20, 0.1)
	}
}

func TestOriginDoesNotMatter(t *testing.T) {
	const epoch, milepost = 1.7e9, -96000
	set := Stations(3, 10, StopAndGo)
	want := Predict(modelOf(set, 5), field.Point{T: 100, X: 300})[0].Speed
	for i := range set.Readings {
		set.Readings[i].Time += epoch
		set.Readings[i].Position += milepost
	}
	model := modelOf(Must(sensor.NewSet(set.Readings)), 5)
	got := Predict(model, field.Point{T: epoch + 100, X: milepost + 300}, field.Point{T: 100, X: 300},
		field.Point{T: NaN, X: milepost})
	CheckClose(t, "speed", got[0].Speed, want, 0)
	if !math.IsNaN(got[1].Speed) || !math.IsNaN(got[2].Speed) {
		t.Errorf("outside the domain: %v", got[1:])
	}
}

// Ragged files must give a model with sane values everywhere.
func TestRaggedReadings(t *testing.T) {
	SkipIfShort(t)
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		set := Stations(2+rng.IntN(4), 25, func(_, _ float64) float64 { return 130 * rng.Float64() })
		for i := range set.Readings {
			r := &set.Readings[i]
			if rng.IntN(3) > 0 {
				r.Flow = 2000 * rng.Float64()
			}
			if seed%3 == 0 && r.Time > 400 {
				r.Time += 86400
			}
		}
		model := modelOf(Without(set, func(sensor.Reading) bool { return rng.IntN(4) == 0 }), 30)
		d := model.Domain()
		for _, s := range Predict(model,
			field.New(field.Nodes(d.T.Min, d.T.Max, 15), field.Nodes(d.X.Min, d.X.Max, 9)).Points()...) {
			if math.IsNaN(s.Speed) && seed%3 == 0 {
				continue // the day without readings
			}
			if !(s.Speed >= 0 && s.Speed < 200) || model.HasDensity() && !(s.Density >= 0 && s.Density < 2000) {
				t.Fatalf("seed %d: %+v", seed, s)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	oneStation := Stations(2, 30, StopAndGo)
	for i, r := range oneStation.Readings {
		if r.Position > 0 {
			oneStation.Readings[i].Speed, oneStation.Readings[i].Flow = NaN, 900
		}
	}
	for want, set := range map[string]*sensor.Set{
		"column of speeds": {},
		"only 6 readings":  Stations(2, 3, StopAndGo),
		"one position":     oneStation,
	} {
		if _, err := Reconstruct(t.Context(), set); !errors.Is(err, series.ErrTooFewReadings) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := NewPlan(t.Context(), Stations(2, 30, StopAndGo), Settings{}); err == nil {
		t.Error("zero steps were accepted")
	}
}

// Waves change between two stations, and vehicles gather there and leave again. The counts
// show that, and only the network uses them on such a road. An untrained one gains nothing.
func TestTrainingImprovesOnTheFirstGuess(t *testing.T) {
	const length, flow, density, gathered = 500, 0.35, 0.08, 5 // m, veh/s, veh/m, vehicles
	// passed counts the vehicles that have passed x by t.
	passed := func(t, x float64) float64 {
		phase, along := t+x*series.Kmh/15, x/length
		waves := (1-along)*2.5*math.Sin(phase/31) + along*3*math.Sin(phase/43) + 2*math.Sin(phase/73)
		return flow*t - density*x + waves - along*gathered*math.Sin(t/90)
	}
	read := func(r *sensor.Reading) {
		r.Flow = 3600 * (passed(r.Time+0.5, r.Position) - passed(r.Time-0.5, r.Position))
		r.Speed = r.Flow / (1000 * (passed(r.Time, r.Position-0.5) - passed(r.Time, r.Position+0.5)))
	}
	model := modelOf(Stations(2, 100, StopAndGo, read), 300)
	var truth []sensor.Reading
	for _, p := range field.New(field.Nodes(200, 2700, 200), field.Centres(0, length, 8)).Points() {
		r := SpeedReading(p.T, p.X, NaN)
		read(&r)
		truth = append(truth, r)
	}
	trained, untrained := scoreOf(model, truth), scoreOf(model.estimate.FirstGuess(), truth)
	CheckBetter(t, "speed against the first guess", trained.SpeedRMSE, untrained.SpeedRMSE, 0.99)
}

package traffic

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// The fixture is a model of format 1. It must never be written again.
func fixture() []byte { return Must(os.ReadFile("testdata/road-model.json")) }

func TestStoredModels(t *testing.T) {
	for _, name := range []string{"testdata/road-model", "testdata/road-model-2"} {
		data := Must(os.ReadFile(name + ".json"))
		model := Must(Load(bytes.NewReader(data)))
		// These values come from examples/numpy/road_model.py.
		for _, want := range Must(sensor.ReadTruth(t.Context(), name+".csv", sensor.Format{})) {
			got := Predict(model, field.Point{T: want.Time, X: want.Position})[0]
			CheckClose(t, "speed", got.Speed, want.Speed, 1e-8)
			CheckClose(t, "density", got.Density, want.Density, 1e-8)
			CheckClose(t, "flow", got.Flow, series.StateOf(want).Flow, 1e-5)
		}
		var before, after struct{ SHA256 string }
		if err := errors.Join(json.Unmarshal(data, &before), json.Unmarshal(saved(model), &after)); err != nil {
			t.Fatal(err)
		}
		if before != after {
			t.Errorf("%s: saving what was loaded changes its content", name)
		}
	}
}

// These fixtures must never be written again either.
func TestAStoredCalibrationAndItsModel(t *testing.T) {
	const speed = 10.3779421436
	day, at := knownDay(0), []field.Point{{T: 900, X: 750}}
	model := Must(Load(bytes.NewReader(Must(os.ReadFile("testdata/road-model-calibrated.json")))))
	low, high := make([]float64, 1), make([]float64, 1)
	model.Band(low, high, at)
	CheckClose(t, "speed", Predict(model, at...)[0].Speed, speed, 1e-8)
	CheckClose(t, "the band's width", high[0]-low[0], 0.860788202552, 1e-8)

	calibration := Must(LoadCalibration(bytes.NewReader(Must(os.ReadFile("testdata/road-calibration.json")))))
	model.estimate.Road.Correction = nil
	CheckClose(t, "speed, calibrated anew", Predict(Must(calibration.Apply(model, day.Readings)), at...)[0].Speed,
		speed, 1e-8)
}

func TestBadModels(t *testing.T) {
	changed := func(change func(*Model)) []byte {
		model := Must(Load(bytes.NewReader(fixture())))
		change(model)
		return saved(model)
	}
	for _, test := range []struct {
		want string
		data []byte
	}{
		{"cut off", fixture()[:5000]},
		{"altered", bytes.Replace(fixture(), []byte(`"blocks":1`), []byte(`"blocks":2`), 1)},
		{"newer", bytes.Replace(fixture(), []byte(`"version":1`), []byte(`"version":4`), 1)},
		{"malformed", changed(func(m *Model) { m.estimate.Windows = nil })},
		{"malformed", changed(func(m *Model) { m.estimate.Road.Architecture.Hidden = []int{1 << 40} })},
		{"malformed", changed(func(m *Model) { m.estimate.Windows[1].Params = nil })},
		{"malformed", changed(func(m *Model) { m.estimate.Windows[1].Jam.X = nil })},
	} {
		if _, err := Load(bytes.NewReader(test.data)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestALoadedRoadKeepsItsLayoutAndVehicleLength(t *testing.T) {
	// Single loops, whose speeds rest on both: 80 km/h, where 105 would be assumed.
	set := Stations(3, 20, func(_, _ float64) float64 { return NaN }, func(r *sensor.Reading) {
		r.Flow = 2400 + 100*math.Sin(r.Time)
		r.Occupancy = r.Flow / 80 * 6 / 3 / 10
	})
	known := &layout.Road{Lanes: []layout.Lanes{{Count: 3}}, Ramps: []layout.Ramp{{At: 700, Off: true}}}
	plan := Must(NewPlan(t.Context(), set, Settings{Steps: 1, Layout: known, VehicleLength: 6}))
	loaded := Must(Load(bytes.NewReader(saved(Must(plan.Train(t.Context(), Hooks{}))))))
	c := Compare(loaded, set, []sensor.Reading{SpeedReading(300, 250, 80)})
	CheckClose(t, "the error of the baseline", c.Errors(MethodLinear).SpeedRMSE, 0, 0.1)
	if got := loaded.estimate.Road.Layout(); !reflect.DeepEqual(got, known) {
		t.Errorf("the layout is %+v", got)
	}
}

func TestAModelKeepsToItsThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var busy atomic.Int32
	modelOf(Stations(2, 12, StopAndGo), 1).estimate.InChunks(4096, func(_, _ int) {
		if busy.Add(1) > 1 {
			t.Error("a model of one thread uses more")
		}
		time.Sleep(5 * time.Millisecond)
		busy.Add(-1)
	})
}

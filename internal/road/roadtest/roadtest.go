package roadtest

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

var NaN = math.NaN()

// Must returns v, and panics on an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Simulate(f corridor.Freeway) (*sensor.Set, []sensor.Reading) {
	run := Must(f.Simulate(context.Background()))
	return run.Readings, run.Truth
}

// WavyRoad is one lane with a triangular diagram, and a bottleneck beyond its last
// station that opens and closes, so that waves run through its queue.
func WavyRoad(duration float64, stations ...float64) corridor.Freeway {
	last := stations[len(stations)-1]
	f := corridor.Builtin()
	f.Length, f.Duration, f.Ramps = last+400, duration, nil
	f.Lanes = []layout.Lanes{{Count: 1}}
	f.Drivers.FreeSpeed, f.Drivers.WaveSpeed, f.Drivers.JamDensity = 100, 16, 140
	f.Drivers.Slowing, f.Drivers.CapacityDrop, f.Drivers.Foresight, f.Drivers.Lag = 0, 0, 0, 0.3
	f.Demand = corridor.Demand{Base: 900, Peaks: []corridor.Peak{{Time: 1200, Width: 1000, Flow: 1600}}}
	for i, start := 0, 360.0; start < 2500; i++ {
		end := start + 100 + 45*math.Sin(float64(7*i))
		f.Blocks = append(f.Blocks,
			corridor.Block{At: last + 200, Start: start, End: end, Open: 0.8 - 0.5*float64(i%2)})
		start = end
	}
	f.Loops.Stations, f.Loops.TimeMean = nil, false
	f.Loops.Quantities = []sensor.Quantity{sensor.Speed, sensor.Flow}
	for _, x := range stations {
		f.Loops.Stations = append(f.Loops.Stations, corridor.Station{At: x})
	}
	return f
}

// ShortRoad has a queue, and so few readings that it is planned in a moment.
func ShortRoad() corridor.Freeway {
	f := WavyRoad(1500, 300, 600, 900)
	f.Loops.Interval = 60
	return f
}

// Stations reads the speeds v(t, x) at stations 500 m apart, every 30 s. Each reading then goes through the changes.
func Stations(stations, intervals int, v func(t, x float64) float64, changes ...func(*sensor.Reading)) *sensor.Set {
	var readings []sensor.Reading
	for i := range intervals {
		for j := range stations {
			t, x := 30*float64(i), 500*float64(j)
			r := SpeedReading(t, x, v(t, x))
			for _, change := range changes {
				change(&r)
			}
			readings = append(readings, r)
		}
	}
	return Must(sensor.NewSet(readings))
}

func SpeedReading(t, x, v float64) sensor.Reading {
	return sensor.Reading{Time: t, Position: x, Speed: v, Density: NaN, Flow: NaN, Occupancy: NaN}
}

// StopAndGo is a jam whose waves move upstream at 15 km/h.
func StopAndGo(t, x float64) float64 {
	phase := t + x*series.Kmh/15
	return 28 + 12*math.Sin(phase/47) + 9*math.Sin(phase/111)
}

func Without(set *sensor.Set, drop func(sensor.Reading) bool) *sensor.Set {
	return Must(sensor.NewSet(slices.DeleteFunc(slices.Clone(set.Readings), drop)))
}

func Predict(e series.Estimator, points ...field.Point) []series.State {
	states := make([]series.State, len(points))
	e.Predict(states, points)
	return states
}

func CheckClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %g, want %g ± %g", what, got, want, tolerance)
	}
}

func SkipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// PublicCase returns the folder of one of the public cases, or skips the test.
func PublicCase(t *testing.T, name string) string {
	SkipIfShort(t)
	data := os.Getenv("STACKPINN_DATA")
	if data == "" {
		t.Skip("set STACKPINN_DATA to the folder of public data")
	}
	return filepath.Join(data, "roads", name)
}

// PublicRoad returns the readings and the truth of a [PublicCase].
func PublicRoad(t *testing.T, name string) (*sensor.Set, []sensor.Reading) {
	dir := PublicCase(t, name)
	return Must(sensor.Read(t.Context(), filepath.Join(dir, "readings.csv"), sensor.Format{})),
		Must(sensor.ReadTruth(t.Context(), filepath.Join(dir, "truth.csv"), sensor.Format{}))
}

func CheckBetter(t *testing.T, what string, got, other, factor float64) {
	t.Helper()
	if !(got <= factor*other) {
		t.Errorf("%s: the error is %.4g, want at most %g times %.4g", what, got, factor, other)
	}
}

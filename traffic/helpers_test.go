package traffic

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/sensor"
)

var nan = math.NaN()

// must returns v, and panics on an error.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func simulate(c corridor.Corridor) (*sensor.Set, []sensor.Reading) {
	set, truth, err := c.Simulate(context.Background())
	return must(set, err), truth
}

// shortRoad has a queue, and so few readings that it is planned in a moment.
func shortRoad() corridor.Corridor {
	c := corridor.Example()
	c.Length, c.Duration, c.Stations, c.Interval = 600, 1500, 3, 60
	return c
}

// detectors reads the speeds v(t, x) at stations 500 m apart, every 30 s.
func detectors(stations, intervals int, v func(t, x float64) float64) *sensor.Set {
	var readings []sensor.Reading
	for i := range intervals {
		for j := range stations {
			t, x := 30*float64(i), 500*float64(j)
			readings = append(readings, speedReading(t, x, v(t, x)))
		}
	}
	return must(sensor.NewSet(readings))
}

func speedReading(t, x, v float64) sensor.Reading {
	return sensor.Reading{Time: t, Position: x, Speed: v, Density: nan, Flow: nan, Occupancy: nan}
}

// stopAndGo is a jam whose waves move upstream at 15 km/h.
func stopAndGo(t, x float64) float64 {
	phase := t + x*kmh/15
	return 28 + 12*math.Sin(phase/47) + 9*math.Sin(phase/111)
}

func without(set *sensor.Set, drop func(sensor.Reading) bool) *sensor.Set {
	return must(sensor.NewSet(slices.DeleteFunc(slices.Clone(set.Readings), drop)))
}

func planOf(set *sensor.Set, steps int) *Plan {
	return must(NewPlan(context.Background(), set, Settings{Steps: steps, Threads: 1}))
}

func modelOf(set *sensor.Set, steps int) *Model {
	return must(planOf(set, steps).Train(context.Background(), Hooks{}))
}

func predict(e Estimator, points ...field.Point) []State {
	states := make([]State, len(points))
	e.Predict(states, points)
	return states
}

func scoreOf(e Estimator, truth []sensor.Reading) Errors {
	points := make([]field.Point, len(truth))
	for i, r := range truth {
		points[i] = field.Point{T: r.Time, X: r.Position}
	}
	return Score(predict(e, points...), truth)
}

func checkClose(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %g, want %g ± %g", what, got, want, tolerance)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// publicRoad returns one of the public cases, or skips the test.
func publicRoad(t *testing.T, name string) (*sensor.Set, []sensor.Reading) {
	skipIfShort(t)
	data := os.Getenv("STACKPINN_DATA")
	if data == "" {
		t.Skip("set STACKPINN_DATA to the folder of public data")
	}
	dir := filepath.Join(data, "roads", name)
	return must(sensor.Read(t.Context(), filepath.Join(dir, "readings.csv"), sensor.Format{})),
		must(sensor.ReadTruth(t.Context(), filepath.Join(dir, "truth.csv"), sensor.Format{}))
}

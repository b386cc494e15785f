package traffic

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// queueRoad returns exact readings at three stations 1,000 m apart of a queue that
// stands from tail(t) up to head, with its speeds. Vehicles are conserved: the
// queue holds 200 veh/km at 10 km/h, and free flow moves at 100 km/h.
func queueRoad(head float64, tail func(t float64) float64) (*sensor.Set, func(t, x float64) float64) {
	speed := func(t, x float64) float64 {
		if tail(t) < x && x <= head {
			return 10
		}
		return 100
	}
	var readings []sensor.Reading
	rng := rand.New(rand.NewPCG(1, 1))
	for t := 15.0; t < 5400; t += 30 {
		for x := 0.0; x <= 2000; x += 1000 {
			r := SpeedReading(t, x, speed(t, x)*(1+0.01*rng.NormFloat64()))
			r.Flow = 2000
			if x <= tail(t) { // by Rankine and Hugoniot
				shock := series.Kmh * (tail(t+15) - tail(t-15)) / 30
				r.Flow = (2000 - 200*shock) / (1 - shock/100)
			}
			readings = append(readings, r)
		}
	}
	return Must(sensor.NewSet(readings)), speed
}

// queueIn returns the length of road between two places that is slower than 55 km/h.
func queueIn(e series.Estimator, t, from, to float64) float64 {
	f := field.New([]float64{t}, field.Nodes(from, to, 101))
	for i, s := range Predict(e, f.Points()...) {
		f.U[i] = s.Speed
	}
	return QueueLengths(f, 55)[0]
}

func TestCountsPlaceAFrontThatStalls(t *testing.T) {
	// The tail passes the last station, stops 850 m before it for half an hour, and goes back.
	knots, places := []float64{900, 1900, 3700, 4700}, []float64{2100, 1150, 1150, 2100}
	set, _ := queueRoad(3000, func(t float64) float64 { return numeric.Polyline(knots, places, t) })
	counted := modelOf(set, 1)
	CheckClose(t, "the queue's length", queueIn(counted, 2800, 1000, 2000), 850, 90)

	for i := range set.Readings {
		set.Readings[i].Flow = NaN
	}
	blurOf := func(e series.Estimator) (length float64) {
		for _, x := range field.Centres(1000, 2000, 100) {
			if v := Predict(e, field.Point{T: 2800, X: x})[0].Speed; 28 < v && v < 82 {
				length += 10
			}
		}
		return length
	}
	if sure, unsure := blurOf(counted), blurOf(modelOf(set, 1)); sure > 0.7*unsure {
		t.Errorf("the front is %g m wide with counts, and %g m without", sure, unsure)
	}
}

func TestDriftingCountsMakeNoQueue(t *testing.T) {
	set, _ := queueRoad(3000, func(t float64) float64 { return 3000 - 1.5*max(t-4000, 0) })
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range set.Readings {
		r := &set.Readings[i]
		// A ramp whose flow swells and ebbs, a steady miscount, and noise.
		r.Flow = (r.Flow+r.Position/4*(1+math.Sin(r.Time/700)))*(1-r.Position/4e4) + 100*rng.NormFloat64()
	}
	model := modelOf(set, 1)
	for _, at := range field.Nodes(100, 4200, 42) {
		CheckClose(t, fmt.Sprintf("the queue at %g s", at), queueIn(model, at, 0, 2000), 0, 0)
	}
}

func TestBuiltInCorridor(t *testing.T) {
	SkipIfShort(t)
	road := Must(corridor.Builtin().Simulate(t.Context()))
	settings := DefaultSettings()
	settings.Layout = road.Layout
	model := Must(Must(NewPlan(t.Context(), road.Readings, settings)).Train(t.Context(), Hooks{}))
	c := Compare(model, road.Readings, road.Truth)
	CheckBetter(t, "speed against ASM", c.Errors(MethodStack).SpeedRMSE, c.Errors(MethodASM).SpeedRMSE, 0.75)
	CheckBetter(t, "density against ASM", c.Errors(MethodStack).DensityRelativeL2,
		c.Errors(MethodASM).DensityRelativeL2, 0.75)

	// The queue's tip barely passes the second station, and must not smear toward the first.
	if v := Predict(model, field.Point{T: 1920, X: 750})[0].Speed; v < 90 {
		t.Errorf("350 m before the queue's tip the speed is %.0f km/h", v)
	}

	// Past the lane drop, the queue discharges at two lanes' capacity, less the drop.
	sections, d := model.Sections(), corridor.Builtin().Drivers
	past := sections[slices.IndexFunc(sections, func(s Section) bool { return s.Lanes == 2 })]
	lane := d.JamDensity * d.WaveSpeed / (1 + d.WaveSpeed/(d.FreeSpeed*(1-d.Slowing)))
	CheckClose(t, "the capacity of two lanes", past.Capacity, 2*lane*(1-d.CapacityDrop/2), 0.16*lane)
	CheckClose(t, "where they start", past.From, road.Layout.Lanes[1].From, 0)

	loaded, points := Must(Load(bytes.NewReader(saved(model)))), model.Grid(300).Speed.Points()
	if !slices.Equal(Predict(loaded, points...), Predict(model, points...)) ||
		!slices.Equal(loaded.Notices(), model.Notices()) {
		t.Error("the model changes when it is saved and loaded")
	}
}

func TestSimulatedRampsWithTheirLayout(t *testing.T) {
	set, truth := PublicRoad(t, "ramps-simulated")
	dir := filepath.Join(os.Getenv("STACKPINN_DATA"), "roads", "ramps-simulated")
	settings, counts := DefaultSettings(), map[string][]sensor.Reading{}
	settings.Layout = Must(layout.Read(filepath.Join(dir, "road.toml"), set.Frame))
	for name, ramp := range Must(sensor.ReadCounts(t.Context(), filepath.Join(dir, "ramps.csv"), sensor.Format{})) {
		counts[name] = ramp.Readings
	}
	Must(settings.Layout.Attach(counts))
	model := Must(Must(NewPlan(t.Context(), set, settings)).Train(t.Context(), Hooks{}))
	got := scoreOf(model, truth)
	CheckBetter(t, "speed", got.SpeedRMSE, 9, 1)
	CheckBetter(t, "density", got.DensityRelativeL2, 0.17, 1)

	grid := model.Grid(15)
	hours := stat.Mean(grid.Density.U, nil) * 7.6 * 2.5 // the truth's cells cover 7.6 km
	CheckClose(t, "vehicle-hours", hours, 1530, 0.05*1530)

	// The trips cover 8 km, and the loops all but 500 m of free flow.
	var trips series.Track
	for _, row := range Must(csv.NewReader(bytes.NewReader(Must(os.ReadFile(filepath.Join(dir,
		"trips.csv"))))).ReadAll())[1:] {
		trips.Add(Must(strconv.ParseFloat(row[0], 64)), Must(strconv.ParseFloat(row[1], 64)))
	}
	estimated := series.Track{Times: grid.Speed.T, Values: TravelTimes(grid.Speed)}
	var errors []float64
	for from := 0.0; from < 9000; from += 300 {
		if ratio := (estimated.Mean(from, from+300) + 500*series.Kmh/model.Diagram().FreeSpeed) / trips.Mean(from,
			from+300); !math.IsNaN(ratio) {
			errors = append(errors, math.Abs(ratio-1))
		}
	}
	CheckBetter(t, "travel time", stat.Mean(errors, nil), 0.12, 1)
	t.Logf("%+v, %.0f vehicle-hours, travel time %.1f %% off", got, hours, 100*stat.Mean(errors, nil))
}

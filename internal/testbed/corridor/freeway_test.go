package corridor

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

func simulate(t *testing.T, f Freeway) *Run {
	t.Helper()
	run, err := f.Simulate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// series returns a quantity at one place, from one time to another.
func series(readings []sensor.Reading, q sensor.Quantity, x, start, end float64) (values []float64) {
	for _, r := range readings {
		if r.Position == x && start <= r.Time && r.Time < end {
			values = append(values, r.Value(q))
		}
	}
	return values
}

func TestVehiclesAreConserved(t *testing.T) {
	for seed := range uint64(4) {
		f := Random(seed)
		r := newRoad(f, rand.New(rand.NewPCG(seed, 0)))
		var net, held float64
		for n := range steps(f.Duration) {
			r.findFlows(float64(n) * step)
			net += step * (r.cells[0].in - r.cells[len(r.cells)-1].out)
			for _, j := range r.junctions {
				if j.Off {
					net -= step * j.flow
				} else {
					net += step * j.flow
				}
			}
			r.move()
			held = 0
			for i, c := range r.cells {
				held += c.density * cellLength
				if !(c.density > -1e-12 && c.density < c.jam+1e-12) {
					t.Fatalf("seed %d, step %d: cell %d has %g of its jam density", seed, n, i, c.density/c.jam)
				}
			}
		}
		if math.Abs(net-held) > 1e-6 {
			t.Errorf("seed %d: %g vehicles came in and stayed, but the road holds %g", seed, net, held)
		}
	}
}

func TestRandomRoads(t *testing.T) {
	const roads = 16
	queued := 0
	for seed := range uint64(roads) {
		run := simulate(t, Random(seed))
		if err := run.Layout.Check(run.Readings); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		slow := map[float64]bool{}
		for _, r := range run.Truth {
			if !numeric.Finite(r.Speed, r.Density, r.Flow) || math.Abs(r.Flow-r.Speed*r.Density) > 1e-6 {
				t.Fatalf("seed %d: the truth has %+v", seed, r)
			}
			if r.Speed < 45 {
				slow[r.Position] = true
			}
		}
		if len(slow) > 15 { // 1.5 km
			queued++
		}
	}
	if queued < roads*3/4 {
		t.Errorf("only %d of %d roads have a long queue", queued, roads)
	}
}

func TestSeedDecidesTheRun(t *testing.T) {
	options := cmp.Options{cmpopts.EquateNaNs(), cmpopts.IgnoreUnexported(layout.Ramp{})}
	a, b, other := simulate(t, Random(4)), simulate(t, Random(4)), simulate(t, Random(5))
	if !cmp.Equal(a.Readings.Readings, b.Readings.Readings, options) ||
		!cmp.Equal(a.Layout.Ramps, b.Layout.Ramps, options) {
		t.Error("one seed gave two runs")
	}
	if a.Truth[0].Flow == other.Truth[0].Flow {
		t.Error("two seeds gave one run")
	}
}

func TestBuiltinQueueComesAndGoes(t *testing.T) {
	truth := simulate(t, Builtin()).Truth
	for _, test := range []struct{ x, start, end, low, high float64 }{
		{3500, 0, 300, 90, 115}, {3500, 1200, 2400, 10, 35}, {3500, 3540, 3600, 70, 115}, // before the lane drop
		{1900, 1800, 2100, 5, 35},   // before the ramp
		{4300, 1200, 2400, 80, 115}, // after the lane drop
	} {
		v := stat.Mean(series(truth, sensor.Speed, test.x, test.start, test.end), nil)
		if !(v > test.low && v < test.high) {
			t.Errorf("%+v: the mean speed is %.0f km/h", test, v)
		}
	}
}

func TestLagMakesWaves(t *testing.T) {
	spread := func(f Freeway) float64 {
		return stat.StdDev(series(simulate(t, f).Truth, sensor.Speed, 2500, 1700, 2400), nil)
	}
	calm := Builtin()
	calm.Drivers.Lag = 0.2
	if with, without := spread(Builtin()), spread(calm); !(with > 3*without) {
		t.Errorf("speed in the queue varies by %.1f km/h with a long lag, and %.1f with a short one", with, without)
	}
}

func TestLoopsErrAsTheyAreTold(t *testing.T) {
	f := Builtin()
	f.Loops.Noise = 0
	stations := f.Loops.Stations
	stations[0].Miscount, stations[0].SpeedBias = 0.05, -0.04
	stations[1].Fault = LostLanes
	stations[2].Outage = [2]float64{600, 900}
	run := simulate(t, f)
	for _, test := range []struct {
		q                sensor.Quantity
		x, start, end    float64
		ratio, tolerance float64
	}{
		{sensor.Flow, 300, 0, 3600, 1.05, 0.003},
		{sensor.Speed, 300, 0, 600, 0.965, 0.005},
		{sensor.Flow, 1100, 0, 3600, 1.0 / 3, 0.005},
		{sensor.Flow, 4300, 0, 3600, 1, 0.003},
		{sensor.Speed, 3500, 1200, 2400, 1.12, 0.05}, // time-mean, in the queue
	} {
		mean := func(r []sensor.Reading) float64 {
			return stat.Mean(series(r, test.q, test.x, test.start, test.end), nil)
		}
		if ratio := mean(run.Readings.Readings) / mean(run.Truth); !(math.Abs(ratio-test.ratio) < test.tolerance) {
			t.Errorf("%+v: the readings are %.3f of the truth", test, ratio)
		}
	}
	if n := len(series(run.Readings.Readings, sensor.Flow, 1900, 0, 3600)); n != 110 {
		t.Errorf("%d readings around the outage, want 110", n)
	}
	flow := func(r []sensor.Reading, x float64) float64 { return stat.Mean(series(r, sensor.Flow, x, 0, 3600), nil) }
	counted, added := flow(run.Layout.Ramps[0].Counts, 2300), flow(run.Truth, 2400)-flow(run.Truth, 2200)
	if !(math.Abs(counted-added) < 10) {
		t.Errorf("the ramp counts %.0f veh/h and adds %.0f", counted, added)
	}
	if !slices.Equal(run.Broken, stations[1:2]) {
		t.Errorf("the broken stations are %v", run.Broken)
	}
	if got := run.Readings.Quantities(); !slices.Equal(got, f.Loops.Quantities) {
		t.Errorf("the readings have %v", got)
	}
}

func TestSimulateStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Builtin().Simulate(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

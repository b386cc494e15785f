package regime

import (
	"math"
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestAClosureLeavesAQueueBeforeItAndAnEmptyRoadBeyond(t *testing.T) {
	const closure = 2100 // m
	f := corridor.Builtin()
	f.Ramps, f.Demand.Peaks, f.Demand.Base = nil, nil, 3000
	f.Blocks = []corridor.Block{{At: closure, Start: 900, End: 1800}}
	f.Loops.Quantities = f.Loops.Quantities[:2] // no occupancy
	set, _ := Simulate(f)
	GiveSpeeds(set.Readings, set.Interval, f.Drivers.FreeSpeed)
	jam := 3 * f.Drivers.JamDensity
	for _, r := range set.Readings {
		switch {
		case r.Time < 1600 || r.Time > 1790 || r.Flow > 0:
		case r.Position > closure && !(r.Speed > 90 && r.Density == 0):
			t.Errorf("beyond the closure: %+v", r)
		case r.Position < closure && !(r.Speed == 0 && math.Abs(r.Density/jam-1) < 0.25):
			t.Errorf("before the closure: %+v", r)
		}
	}
}

// The queue beyond the closure drains, so its last vehicles are as slow as those before a standstill.
func TestAClosureWithinAQueueEmptiesTheRoadBeyond(t *testing.T) {
	f := corridor.Faulty(14)
	for i := range f.Loops.Stations {
		f.Loops.Stations[i].Fault = ""
	}
	closure := f.Blocks[0]
	set, _ := Simulate(f)
	GiveSpeeds(set.Readings, set.Interval, f.Drivers.FreeSpeed)
	for _, r := range set.Readings {
		late := closure.End-120 < r.Time && r.Time < closure.End-30
		if late && (r.Position > closure.At) != (r.Speed > 80) && r.Position > 1500 {
			t.Errorf("with a closure at %g m: %+v", closure.At, r)
		}
	}
}

func TestASpeedLimitIsToldFromAStandingQueue(t *testing.T) {
	for swing, want := range map[float64]float64{0.05: 110, 0.3: 50} {
		var speeds, flows series.Track
		for now := 0.0; now < 7200; now += 60 {
			speeds.Add(now, 50)
			flows.Add(now, 3000*(1+swing*math.Sin(now/1000)))
		}
		CheckClose(t, "the free speed", FreeSpeed(&speeds, &flows, 110), want, 0)
	}
}

func TestABreakInTheFeedIsNoEmptyRoad(t *testing.T) {
	set := Stations(3, 60, func(_, _ float64) float64 { return 100 }, func(r *sensor.Reading) {
		r.Flow = 3000
		if r.Time > 900 {
			r.Speed, r.Flow = NaN, 0
		}
	})
	GiveSpeeds(set.Readings, set.Interval, 100)
	if last := set.Readings[len(set.Readings)-1]; !math.IsNaN(last.Speed) {
		t.Errorf("got %+v", last)
	}
}

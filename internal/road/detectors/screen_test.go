package detectors

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// checkVerdict asks for one verdict, and returns it.
func checkVerdict(t *testing.T, s Screened, x float64, fault Fault) Verdict {
	t.Helper()
	if len(s.Verdicts) != 1 || s.Verdicts[0].X != x || s.Verdicts[0].Fault != fault {
		t.Fatalf("got %+v, want the station at %g m to be %s", s.Verdicts, x, fault)
	}
	return s.Verdicts[0]
}

func TestEachFaultIsNamed(t *testing.T) {
	for _, test := range []struct {
		station int
		fault   corridor.Fault
		want    Fault
		reason  string
	}{
		{1, corridor.LostLanes, Undercounts, "counts 33 %"},
		{5, corridor.Chatters, Overcounts, "only its speeds are used"},
		{0, corridor.Chatters, Overcounts, "only its speeds are used"},
		{1, corridor.StuckOn, Stuck, "standstill"},
		{3, corridor.ClockOff, ClockShifted, "21 minutes ahead"}, // truly 20
		{4, corridor.OtherRoad, OtherRoad, "none of its readings"},
		{1, corridor.ReadsSlow, ReadsSlow, "check its unit"},
	} {
		t.Run(string(test.want), func(t *testing.T) {
			f := corridor.Builtin()
			f.Duration = 7200
			s := &f.Loops.Stations[test.station]
			s.Fault, s.Stuck, s.Ahead = test.fault, [2]float64{3000, 4800}, 1200
			set, _ := Simulate(f)
			v := checkVerdict(t, Screen(set, nil, 0), s.At, test.want)
			if !strings.Contains(v.Reason, test.reason) {
				t.Errorf("the reason is %q", v.Reason)
			}
			if test.want == Stuck && !slices.Equal(v.Spans, [][2]float64{s.Stuck}) {
				t.Errorf("it is stuck in %v", v.Spans)
			}
		})
	}
}

// A closure's waves make neighbours fit badly even on the right clock, which here is off by no whole block.
func TestAClockIsSetOnARoadWithAClosure(t *testing.T) {
	f := corridor.Faulty(14)
	set, _ := Simulate(f)
	if v := checkVerdict(t, Screen(set, nil, 0), 1100, ClockShifted); !strings.Contains(v.Reason, "is 48 minutes") {
		t.Errorf("the reason is %q, and truly 47.5 minutes", v.Reason)
	}
}

func TestSpeedsAloneShowAStuckStation(t *testing.T) {
	f := corridor.Builtin()
	f.Demand.Peaks, f.Loops.Quantities = nil, []sensor.Quantity{sensor.Speed}
	s := &f.Loops.Stations[2]
	s.Fault, s.Stuck = corridor.StuckOn, [2]float64{300, 3300}
	set, _ := Simulate(f)
	checkVerdict(t, Screen(set, nil, 0), s.At, Stuck)

	// A real standstill that is cleared before it reaches the station upstream.
	s.Stuck = [2]float64{300, 1200}
	set, _ = Simulate(f)
	if got := Screen(set, nil, 0).Verdicts; got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestStationsOfTwoCarriagewaysAreRefused(t *testing.T) {
	f := corridor.Builtin()
	one, _ := Simulate(f)
	f.Seed, f.Demand.Peaks = f.Seed+1, nil
	other, _ := Simulate(f)
	for i := range other.Readings {
		other.Readings[i].Position += 300
	}
	both := Must(sensor.NewSet(slices.Concat(one.Readings, other.Readings)))
	if err := CheckOneRoad(both); err == nil || !strings.Contains(err.Error(), "two roads or carriageways") {
		t.Errorf("both carriageways gave %v", err)
	}
	if err := CheckOneRoad(one); err != nil {
		t.Error(err)
	}
}

func TestQueuesAndClosuresAreNoFaults(t *testing.T) {
	for _, open := range []float64{0, 0.2, 0.45} {
		for _, quantities := range []int{2, 3} {
			f := corridor.Builtin()
			f.Demand.Peaks, f.Demand.Base = nil, 2400
			f.Blocks = []corridor.Block{{At: 2000, Start: 900, End: 1800, Open: open}}
			f.Loops.Quantities = f.Loops.Quantities[:quantities]
			set, _ := Simulate(f)
			if got := Screen(set, nil, 0).Verdicts; got != nil {
				t.Errorf("%g open, %d quantities: %+v", open, quantities, got)
			}
		}
	}
}

// The queue of this road stores so many vehicles that the counts in it fit no neighbour's.
func TestAQueueThatHoldsVehiclesBackIsKept(t *testing.T) {
	f := corridor.Faulty(137)
	for i := range f.Loops.Stations {
		f.Loops.Stations[i].Fault = ""
	}
	set, _ := Simulate(f)
	if got := Screen(set, nil, 0).Verdicts; slices.ContainsFunc(got, func(v Verdict) bool { return v.Speeds }) {
		t.Errorf("speeds are dropped: %+v", got)
	}
}

// counting returns five stations over three days, whose counts are multiplied by a factor.
func counting(factor func(t, x float64) float64) *sensor.Set {
	var readings []sensor.Reading
	for t := 150.0; t < 3*86400; t += 300 {
		for x := 0.0; x <= 2000; x += 500 {
			r := SpeedReading(t, x, 100+math.Sin(t+x))
			r.Flow = (2500 - 1500*math.Cos(2*math.Pi*t/86400) + 40*math.Sin(t*(1+x))) * factor(t, x)
			readings = append(readings, r)
		}
	}
	return Must(sensor.NewSet(readings))
}

func TestAFaultIsConfinedToItsTime(t *testing.T) {
	const from, to = 86400 + 8*3600, 2 * 86400
	s := Screen(counting(func(t, x float64) float64 {
		if x == 1000 && from < t && t < to {
			return 2.5
		}
		return 1
	}), nil, 0)
	checkVerdict(t, s, 1000, Overcounts)
	for _, r := range s.Set.Readings {
		faulty := r.Position == 1000 && from < r.Time && r.Time < to
		if math.IsNaN(r.Speed) || math.IsNaN(r.Flow) != faulty && math.Abs(r.Time-from) > 300 {
			t.Fatalf("got %+v", r)
		}
	}
}

func TestListedRampsExplainCounts(t *testing.T) {
	set := counting(func(_, x float64) float64 { return 1 - 0.45*math.Exp(-math.Abs(x-1000)) })
	checkVerdict(t, Screen(set, nil, 0), 1000, Undercounts)
	road := &layout.Road{Ramps: []layout.Ramp{{At: 800, Off: true}, {At: 1200}}}
	if got := Screen(set, road, 0).Verdicts; got != nil {
		t.Errorf("with the ramps: %+v", got)
	}
}

func TestLoopsAreTimedByProbes(t *testing.T) {
	speed := func(t, x float64) float64 { return 60 + 40*math.Sin((t+x/5)/400) }
	for _, ahead := range []float64{0, 300} {
		set := &sensor.Set{Probes: true}
		for now := 0.0; now < 7200; now += 2 {
			x := math.Mod(61.803*now, 2000)
			set.Readings = append(set.Readings, SpeedReading(now, x, speed(now, x)))
			for x := 250.0; x < 2000 && int(now)%300 == 150; x += 500 {
				set.Readings = append(set.Readings, SpeedReading(now, x, 5+speed(now-ahead, x)))
			}
		}
		got := Screen(set, nil, 0).Verdicts
		if ahead == 0 && got != nil ||
			ahead > 0 && (len(got) != 4 || !strings.Contains(got[0].Reason, "is 5 minutes ahead")) {
			t.Errorf("%g s ahead: %+v", ahead, got)
		}
	}
}

func TestPublicStationsAreSound(t *testing.T) {
	if os.Getenv("STACKPINN_DATA") == "" {
		t.Skip("set STACKPINN_DATA to the folder of public data")
	}
	for _, path := range Must(filepath.Glob(filepath.Join(os.Getenv("STACKPINN_DATA"), "roads", "*", "readings.csv"))) {
		if got := Screen(Must(sensor.Read(t.Context(), path, sensor.Format{})), nil, 0).Verdicts; got != nil {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

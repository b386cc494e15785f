package sensor

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestSpikesAreSkipped(t *testing.T) {
	const at = 60*5 + 2 // in the queue
	for q, spike := range map[Quantity]float64{Speed: 240, Flow: 25500} {
		want := morning.readings()
		cell := map[Quantity]*float64{Speed: &want[at].Speed, Flow: &want[at].Flow}[q]
		clean := rowOf(want[at])
		*cell = spike
		set := read(t, Format{}, strings.Replace(morning.file(loopHeader, rowOf), clean, rowOf(want[at]), 1))
		*cell = nan
		equal(t, q.String(), set.Readings, want)
		equal(t, q.String()+": tally", set.Tally.String(), "1 impossible")
	}
}

// Each file is refused, and gives the clean readings once the advice is followed.
func TestWhatNoRoadGivesIsRefused(t *testing.T) {
	const bare = "time,position [m],speed [km/h],flow [veh/h],occupancy [%]"
	counts := func(r Reading) string { r.Flow /= 120; return rowOf(r) }
	minutes := func(r Reading) string { r.Time /= 60; return rowOf(r) }
	stopwatch := func(r Reading) string {
		_, rest, _ := strings.Cut(rowOf(r), ",")
		return fmt.Sprintf("%d:%02d,%s", int(r.Time)/60, int(r.Time)%60, rest)
	}
	reversed := func(r Reading) string { r.Position = 0 - r.Position; return rowOf(r) }
	free := scene{5, 100, 30, 3000, steadily(90)}
	asCounts, falling := Format{Flow: list("flow [veh/h]:veh/interval")}, Format{Direction: "falling"}
	for name, c := range map[string]struct {
		scene  scene
		header string
		write  func(Reading) string
		cause  string
		remedy Format
	}{
		"counts":               {morning, loopHeader, counts, "vehicles 240 m long", asCounts},
		"counts, no occupancy": {morning, native + ",flow [veh/h],x", counts, "step by 1 veh/h", asCounts},
		"minutes":              {morning, bare, minutes, "counts over 30 s", Format{Time: "time:min"}},
		"minutes, no flows":    {morning, "time,position [m],speed [km/h],q,x", minutes, "last 49.5 s", Format{Time: "time:min"}},
		"a stopwatch":          {morning, bare, stopwatch, "every 1800 s", Format{Time: "time:mmss"}},
		"a stopwatch, no flows": {morning, "time,position [m],speed [km/h],q,x", stopwatch, "run to 50 hours",
			Format{Time: "time:mmss"}},
		"a reversed queue":     {morning, native + ",q,x", reversed, "jams appear to move downstream", falling},
		"a reversed free road": {free, loopHeader, reversed, "bursts of free traffic", falling},
	} {
		t.Run(name, func(t *testing.T) {
			file := c.scene.file(c.header, c.write)
			advised := c.remedy.Time + c.remedy.Direction + strings.Join(c.remedy.Flow, "")
			fails(t, refusal(t, Format{}, file), c.cause, advised)
			want := read(t, Format{}, c.scene.file(c.header, rowOf))
			equal(t, "readings", read(t, c.remedy, file).Readings, want.Readings)
		})
	}
	stated := read(t, Format{Direction: "rising"}, morning.file(loopHeader, reversed))
	mentions(t, warnings(stated)[0], "Format.Direction to falling")
}

func TestCleanRoadsOfOtherKindsPass(t *testing.T) {
	stopAndGo := func(t, x float64) float64 { return 25 + 15*math.Sin((t+x/5)/110) }
	greenWave := func(t, x float64) float64 { return 35 + 15*math.Sin((t-x/12)/90*2*math.Pi) }
	for name, s := range map[string]scene{
		"short":        {3, 4, 30, 3000, steadily(100)},
		"two stations": {2, 200, 60, 1500, steadily(110)},
		"congested":    {6, 120, 30, 2400, stopAndGo},
		"urban":        {6, 240, 15, 900, greenWave},
		"hourly":       {4, 72, hour, 300, steadily(100)},
		"quiet":        {4, 200, 300, 100, steadily(80)},
		"by seconds":   {3, 600, 2, 5000, steadily(100)},
	} {
		for _, time := range list("time [s]", "time") {
			set := read(t, Format{KeepStuck: true}, s.file(strings.Replace(loopHeader, "time [s]", time, 1), rowOf))
			equal(t, name, []int{set.Tally.Kept, set.Tally.Impossible}, []int{s.stations * s.steps, 0})
		}
	}
}

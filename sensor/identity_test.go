package sensor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/notice"
)

const loopHeader = native + ",flow [veh/h],occupancy [%]"

// A scene is a road of stations 750 m apart, whose counts travel with the traffic.
type scene struct {
	stations, steps int
	interval        float64                    // s
	demand          float64                    // veh/h
	speed           func(t, x float64) float64 // km/h
}

// morning has a queue that grows upstream from the last station but one.
var morning = scene{5, 100, 30, 3000, func(t, x float64) float64 {
	if x < 2500 && t > 600+(2250-x)/1.5 {
		return 25
	}
	return 90
}}

func steadily(v float64) func(t, x float64) float64 { return func(_, _ float64) float64 { return v } }

func (s scene) readings() (readings []Reading) {
	random := rand.New(rand.NewPCG(7, 8))
	var entries []float64
	for t := -3000.0; t < float64(s.steps)*s.interval; t += random.ExpFloat64() * hour / s.demand {
		entries = append(entries, t)
	}
	for i := range s.steps * s.stations {
		t, x := float64(i/s.stations)*s.interval, float64(750*(i%s.stations))
		entered := t - x/(s.speed(0, 0)/3.6)
		from, _ := slices.BinarySearch(entries, entered)
		to, _ := slices.BinarySearch(entries, entered+s.interval)
		v, q := math.Round(s.speed(t, x)*(1+0.04*random.NormFloat64())), float64(to-from)*hour/s.interval
		readings = append(readings, Reading{t, x, v, nan, q, math.Round(2*q/v) / 10, 0})
	}
	return readings
}

// rowOf writes a reading under loopHeader.
func rowOf(r Reading) string {
	return fmt.Sprintf("%g,%g,%g,%g,%g", r.Time, r.Position, r.Speed, r.Flow, r.Occupancy)
}

// file writes the scene under a header, with the rows that write makes of each reading.
func (s scene) file(header string, write func(r Reading) string) string {
	lines := list(header)
	for _, r := range s.readings() {
		lines = append(lines, write(r))
	}
	return strings.Join(lines, "\n")
}

// inLanes writes two lanes with half the flow each. The second is later and further on.
func inLanes(later, further float64) func(Reading) string {
	return func(r Reading) string {
		r.Flow /= 2
		second := r
		second.Time, second.Position = r.Time+later, r.Position+further
		return rowOf(r) + ",1\n" + rowOf(second) + ",2"
	}
}

// bothWays adds a free southbound carriageway, whose stations are further on.
func bothWays(further float64) func(Reading) string {
	return func(r Reading) string {
		south := r
		south.Position, south.Speed = r.Position+further, 105
		return rowOf(r) + ",N\n" + rowOf(south) + ",S"
	}
}

func TestRowsOfOneStationComeTogether(t *testing.T) {
	clean := morning.file(loopHeader, rowOf)
	for name, c := range map[string]struct {
		format Format
		file   string
	}{
		"clean":               {Format{}, clean},
		"pasted twice":        {Format{}, clean + "\n" + clean},
		"lanes":               {Format{}, morning.file(loopHeader+",Lane", inLanes(0, 0))},
		"lanes 1 s apart":     {Format{}, morning.file(loopHeader+",lane", inLanes(1, 0))},
		"staggered lanes":     {Format{Lane: "Spur"}, morning.file(loopHeader+",Spur", inLanes(10, 3))},
		"a number of lanes":   {Format{}, morning.file(loopHeader+",lane", func(r Reading) string { return fmt.Sprint(rowOf(r), ",", r.Position/750) })},
		"one of two ways":     {Format{Drop: list("direction=S")}, morning.file(loopHeader+",direction", bothWays(300))},
		"a position mistyped": {Format{}, clean + "\n1500,7500,90,3000,6\n1530,1050,90,3000,6"},
	} {
		set := read(t, c.format, c.file)
		equal(t, name, set.Readings, morning.readings())
		equal(t, name+": stations", len(set.Stations), morning.stations)
		equal(t, name+": interval", set.Interval, 30)
	}
}

func TestTwoThingsAtOnePlaceAreRefused(t *testing.T) {
	unlabelled := strings.NewReplacer(",N", "", ",S", "").Replace(morning.file(loopHeader, bothWays(12)))
	totalled := strings.ReplaceAll(morning.file(loopHeader+",lane", inLanes(0, 0))+"\n", ",2\n", ",Total\n")
	for file, want := range map[string]string{
		morning.file(loopHeader+",direction", bothWays(0)): `set Format.Drop to "direction!=N"`,
		morning.file(loopHeader+",Dir", bothWays(300)):     `set Format.Drop to "dir!=N"`,
		morning.file(loopHeader+",Richtung", bothWays(0)):  `set Format.Drop to "Richtung!=N"`,
		morning.file(loopHeader+",Spur", inLanes(1, 0)):    `set Format.Lane to "Spur"`,
		unlabelled: "1000 rows share a time and a station",
		totalled:   `"Total" would be added`,
	} {
		fails(t, refusal(t, Format{}, file), want)
	}
	f := Format{Stations: save(t, "sensor,position [m],direction / a,0,N / b,400,S / c,900,N")}
	const header = "time [s],sensor,speed [km/h] / 0,a,90 / 0,c,80 / 30,a,91 / 30,c,81"
	equal(t, "a direction without readings", len(read(t, f, header).Readings), 4)
	fails(t, refusal(t, f, header, "0,b,70"), `"N", "S" by "direction"`)
}

func TestClockTimesKeepTheirDates(t *testing.T) {
	const header = "Date,time,position [m],speed [km/h] / 2024-03-15,7:00,0,50 / 2024-03-15,7:00,900,50"
	equal(t, "one date", times(read(t, Format{}, header)), []float64{7 * hour, 7 * hour})
	got := times(read(t, Format{}, header, "2024-03-16,7:05,0,50 / 2024-03-16,7:10,0,50"))
	equal(t, "two dates", got[2]-got[0], day+300)
}

func TestAClockChangeNeedsAZone(t *testing.T) {
	file := func(clocks string) string {
		file := native
		for _, x := range []int{0, 900} {
			for clock := range strings.FieldsSeq(clocks) {
				file += fmt.Sprintf("\n2024-11-03 %s,%d,50", clock, x)
			}
		}
		return file
	}
	fails(t, refusal(t, Format{}, file("1:50 1:55 1:00 1:05")), "01:55:00 to 2024-11-03T01:00:00", "Format.Zone")
	for _, clocks := range list("1:00 1:55", "1:55 1:50 1:00", "7:50 7:55 7:00") {
		equal(t, clocks, len(read(t, Format{}, file(clocks)).Readings), 2*len(strings.Fields(clocks)))
	}
}

func TestCountsCoverTheirOwnInterval(t *testing.T) {
	for stamp, share := range map[string]float64{"start": 0, "centre": 0.5, "end": 1} {
		lines := list("time [s],position [m],count")
		var want []Reading
		for start, length := 0.0, 30.0; start < 1800; start += length {
			if start == 900 {
				length = 60
			}
			for _, x := range []float64{0, 900} {
				if start != 300 { // a missing row changes no interval
					lines = append(lines, fmt.Sprintf("%g,%g,%g", start+share*length, x, length/2))
					want = append(want, Reading{start + length/2, x, nan, nan, 1800, nan, 0})
				}
			}
		}
		set := read(t, Format{Flow: list("count:veh/interval"), Stamp: stamp}, lines...)
		equal(t, stamp, set.Readings, want)
		equal(t, stamp+": said", set.Notices.Has(notice.MixedIntervals), true)
	}
}

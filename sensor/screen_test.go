package sensor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// road returns a native file of five stations 500 m apart, read every 30 s for an hour.
func road(speed func(t, x float64) float64) string {
	var file strings.Builder
	file.WriteString(native)
	for t := 0.0; t < hour; t += 30 {
		for x := 0.0; x <= 2000; x += 500 {
			fmt.Fprintf(&file, "\n%g,%g,%.1f", t, x, speed(t, x))
		}
	}
	return file.String()
}

func TestBadValuesAreSkippedAndCountedByStation(t *testing.T) {
	set := read(t, Format{}, native+",flow [veh/h],occupancy [%]",
		"0,0,,600,5 / 30,0,NULL,NA,NaN / 60,0,-1,-1,5 / 90,0,255,99999,101 / 120,0,inf,600,5 / ,0,50,600,5",
		"0,9,104,0,0 / 30,9,0,0,0 / 60,9,0,0,100 / 90,9,0,600,5 / 120,9,50,600,5 / 120,9,50,600,5 / 150,,50,600,5")
	equal(t, "speeds", values(set, Speed), []float64{nan, nan, nan, nan, 0, nan, nan, 50})
	equal(t, "flows", values(set, Flow), []float64{600, 0, 0, nan, 0, 600, 600, 600})
	equal(t, "stations", set.Stations, []Station{
		{0, "", Tally{Rows: 6, Kept: 3, Blank: 5, Negative: 2, Impossible: 4}},
		{9, "", Tally{Rows: 6, Kept: 5, Repeated: 1, Impossible: 1, NoVehicles: 2}},
	})
	equal(t, "rows", set.Tally.Rows, 13)
	equal(t, "summary", set.Tally.String(), "1 repeated, 6 blank, 2 negative, 5 impossible, 2 without vehicles")
}

func TestDuplicateRowsAreAveragedWithAWarning(t *testing.T) {
	set := read(t, Format{}, native, "0,0,40 / 0,0,60 / 0,0,-1 / 0,9,10 / 30,0,20 / 30,9,30")
	equal(t, "speeds", values(set, Speed), []float64{50, 10, 20, 30})
	mentions(t, warnings(set)[0], "3 rows", "at 0 and 0 m", "Format.Lane")
}

func TestLanes(t *testing.T) {
	// The station at 9 m has one lane.
	wide := list("time [s],position [m],v1,q1,o1,v2,q2,o2",
		"0,0,100,300,4,60,900,12 / 30,0,77,0,0,60,900,12 / 60,0,,,,60,900,12 / 90,0,100,,4,60,900,12 / 0,9,50,600,7,,,")
	long := list("time [s],position [m],lane,v,q,o",
		"0,0,1,100,300,4 / 0,0,2,60,900,12 / 30,0,1,77,0,0 / 30,0,2,60,900,12 / 60,0,2,60,900,12",
		"90,0,1,100,,4 / 90,0,2,60,900,12 / 0,9,1,50,600,7")
	for name, set := range map[string]*Set{
		"lists":    read(t, Format{Speed: list("v1,v2:km/h"), Flow: list("q1:veh/h,q2:veh/h"), Occupancy: list("o1", "o2")}, wide...),
		"patterns": read(t, Format{Speed: list("v*:km/h"), Flow: list("q*:veh/h"), Occupancy: list("o*")}, wide...),
		"rows":     read(t, Format{Speed: list("v:km/h"), Flow: list("q:veh/h"), Occupancy: list("o"), Lane: "lane"}, long...),
	} {
		equal(t, name, set.Readings, []Reading{
			{0, 0, 70, nan, 1200, 8, 0}, {0, 9, 50, nan, 600, 7, 0}, {30, 0, 60, nan, 900, 6, 0}, {60, 0, 60, nan, nan, 12, 0}, {90, 0, 80, nan, nan, 8, 0},
		})
	}
	equal(t, "without flows", read(t, Format{Speed: list("v*:km/h")}, wide...).Readings[0].Speed, 80)
	set := read(t, Format{Flow: list("q*:veh/h")}, native+",q1,q2 / 0,0,50,0,0 / 0,9,50,0,600")
	equal(t, "one speed for all lanes", values(set, Speed), []float64{nan, 50})
}

func TestStuckDetectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(t, x float64) float64 { return 90 + 20*random.Float64() }
	queue := func(t, x float64) float64 { // exactly constant but for one front
		if t > 2000-x/4 {
			return 20
		}
		return 100
	}
	frozen := func(speed func(t, x float64) float64, at, from, to float64) string {
		return road(func(t, x float64) float64 {
			if x == at && from <= t && t < to {
				return 55
			}
			return speed(t, x)
		})
	}
	for name, c := range map[string]struct {
		file string
		keep bool
		want []int
	}{
		"half an hour":     {frozen(noisy, 500, 600, 2400), false, []int{0, 60, 0, 0, 0}},
		"an end, all day":  {frozen(noisy, 2000, 0, hour), false, []int{0, 0, 0, 0, 120}},
		"missing a jam":    {frozen(queue, 1000, 0, hour), false, []int{0, 0, 120, 0, 0}},
		"five minutes":     {frozen(noisy, 500, 600, 900), false, make([]int, 5)},
		"kept":             {frozen(noisy, 500, 600, 2400), true, make([]int, 5)},
		"a simulated jam":  {road(queue), false, make([]int, 5)},
		"constant traffic": {road(func(t, x float64) float64 { return 100 }), false, make([]int, 5)},
	} {
		set := read(t, Format{KeepStuck: c.keep}, c.file)
		var got []int
		for _, station := range set.Stations {
			got = append(got, station.Tally.Stuck)
		}
		equal(t, name, got, c.want)
		equal(t, name+": readings", len(set.Readings), 600-set.Tally.Stuck)
	}
}

func TestDirectionWarning(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	phase := func(t, x float64) float64 { return t + x/5 }
	for name, c := range map[string]struct {
		speed           func(t, x float64) float64
		rising, falling bool
	}{
		"stop and go":                  {func(t, x float64) float64 { return 50 + 30*math.Sin(phase(t, x)/110) }, false, true},
		"one jam":                      {func(t, x float64) float64 { return 100 - 80*math.Exp(-math.Pow((phase(t, x)-2000)/200, 2)) }, false, true},
		"a slow tail":                  {func(t, x float64) float64 { return 60 - 40*math.Tanh((t+x/2-2000)/40) }, false, true},
		"a queue clearing from behind": {func(t, x float64) float64 { return 60 + 40*math.Tanh((t-x/4-1500)/60) }, false, false},
		"free flow":                    {func(t, x float64) float64 { return 100 + 10*math.Sin((t-x/25)/100) }, false, false},
	} {
		file := road(func(t, x float64) float64 { return c.speed(t, x) + 2*random.NormFloat64() })
		for direction, want := range map[string]bool{"rising": c.rising, "falling": c.falling} {
			warnings := strings.Join(warnings(read(t, Format{Direction: direction}, file)), " ")
			equal(t, name+", "+direction, strings.Contains(warnings, "move downstream"), want)
			if want {
				mentions(t, warnings, "Format.Direction to rising")
			}
		}
	}
}

func TestStationsOrProbes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	file := func(header string, row func(i int) string) string {
		lines := list(header)
		for i := range 1000 {
			lines = append(lines, row(i))
		}
		return strings.Join(lines, "\n")
	}
	stations := func(t func(step int) float64) string {
		return file(native, func(i int) string { return fmt.Sprintf("%g,%d,%d", t(i/4), 500*(i%4), 70+random.IntN(30)) })
	}
	regular := stations(func(step int) float64 { return float64(30 * step) })
	for name, c := range map[string]struct {
		file, kind string
		interval   float64 // 0 for probes
	}{
		"regular":   {regular, "", 30},
		"told so":   {regular, "probes", 0},
		"outages":   {stations(func(step int) float64 { return float64(30*step + 600*(step/10)) }), "", 30},
		"jitter":    {stations(func(step int) float64 { return float64(30*step) + random.Float64() }), "", 30},
		"anywhere":  {file(native, func(int) string { return fmt.Sprintf("%d,%f,50", random.IntN(600), 900*random.Float64()) }), "", 0},
		"on a grid": {file(native, func(int) string { return fmt.Sprintf("%d,%d,50", 5*random.IntN(60), 3*random.IntN(100)) }), "", 0},
		"named, in step": {file(native+",sensor", func(i int) string {
			return fmt.Sprintf("%d,%d,72,car %d", 30*(i/10)+5*(i%10), 100*(i%10), i/10)
		}), "", 0},
	} {
		set := read(t, Format{Kind: c.kind}, c.file)
		if set.Probes != (c.interval == 0) || math.Abs(set.Interval-c.interval) > 0.1 || set.Probes != (set.Stations == nil) {
			t.Errorf("%s: probes %v, interval %v, %d stations", name, set.Probes, set.Interval, len(set.Stations))
		}
	}
}

package congestion

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

var monday = float64(time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC).Unix())

// datedRoad has 4 km at 100 km/h and 3,000 veh/h, but for the speeds that slow returns.
// Its rows stand for five minutes each, from a Monday on.
func datedRoad(days int, slow func(d int, clock, x float64) float64) *Road {
	t, x := field.Centres(monday, monday+float64(days*day), days*288), field.Nodes(0, 4000, 41)
	f := traffic.Fields{Speed: field.New(t, x), Density: field.New(t, x), Flow: field.New(t, x)}
	for i, p := range f.Speed.Points() {
		v := slow(int((p.T-monday)/day), math.Mod(p.T-monday, day), p.X)
		if v == 0 {
			v = 100
		}
		f.Speed.U[i], f.Density.U[i], f.Flow.U[i] = v, 3000/v, 3000
	}
	return &Road{
		Fields: f, Interval: 300, Dated: true,
		FreeSpeed: 100, QueueSpeed: 60, DelaySpeed: 60, WaveSpeed: 18, Spacing: 1000,
	}
}

// queueAt is a kilometre at 20 km/h behind a head, between two hours. It costs 100 vehicle-hours an hour.
func queueAt(head, from, to, clock, x float64) float64 {
	if from*hour < clock && clock < to*hour && head-1000 < x && x <= head {
		return 20
	}
	return 0
}

// read gives the road the readings of some stations.
func read(r *Road, stations ...float64) *Road {
	r.Stations, r.Readings = stations, []sensor.Reading{}
	for i, t := range r.Speed.T {
		for _, x := range stations {
			r.Readings = append(r.Readings, sensor.Reading{Time: t, Position: x, Speed: r.Speed.At(i, r.column(x))})
		}
	}
	return r
}

func TestSitesSumUpTheirDays(t *testing.T) {
	road := datedRoad(9, func(d int, clock, x float64) float64 {
		switch {
		case d == 2 && clock < 12*hour: // no estimate, and so no evidence of a good morning
			return math.NaN()
		case d == 5:
			return queueAt(1500, 14, 15, clock, x)
		case d == 6 || d == 8:
			return 0
		}
		return queueAt(3000, 7, 9, clock, x) + queueAt(3000, 17, 17.5, clock, x)
	})
	sites := road.Sites()
	if len(sites) != 2 {
		t.Fatalf("found %+v", sites)
	}
	worst, other := sites[0], sites[1]
	if worst.DaysActive != 6 || worst.Days != 9 || other.DaysActive != 1 || other.DelayHoursPerWeekday != 0 {
		t.Errorf("found %+v", sites)
	}
	checkClose(t, "position", worst.Position, 3050, 50)
	checkClose(t, "start", worst.Start, 7*hour, 300)
	checkClose(t, "end", worst.End, 9*hour, 300)
	checkClose(t, "its second start", worst.Again.Min, 17*hour, 300)
	checkClose(t, "the other's second time", other.Again.Length(), 0, 0)
	checkClose(t, "delay", worst.DelayHours, 5*250+50, 1e-6)
	checkClose(t, "delay a weekday", worst.DelayHoursPerWeekday, (5*250+50)/7.0, 1e-6)
	checkClose(t, "Tuesday's delay", worst.DelayOn(road.Days()[1]), 250, 1e-6)

	weekday, weekend := road.TypicalDay(Weekday), road.TypicalDay(Weekend)
	at := field.Point{T: 8 * hour, X: 2500}
	if weekday.Interpolate(at) != 20 || weekend.Interpolate(at) != 100 || road.TypicalDay(Undated) != nil {
		t.Errorf("at 08:00 a weekday has %g km/h, and a weekend %g", weekday.Interpolate(at), weekend.Interpolate(at))
	}
}

func TestAUsualTimeMayCrossMidnight(t *testing.T) {
	sites := datedRoad(2, func(d int, clock, x float64) float64 {
		return queueAt(3000, 23, 25, clock+float64(d*day), x)
	}).Sites()
	if len(sites) != 1 || sites[0].DaysActive != 1 {
		t.Fatalf("found %+v", sites)
	}
	checkClose(t, "start", sites[0].Start, 23*hour, 300)
	checkClose(t, "end", sites[0].End, 25*hour, 300)
}

func TestBottlenecksNeedReadings(t *testing.T) {
	queue := func(minutes float64) *Road {
		return datedRoad(1, func(_ int, clock, x float64) float64 { return queueAt(3000, 7, 7+minutes/60, clock, x) })
	}
	for name, c := range map[string]struct {
		road *Road
		want int
	}{
		"one station in it":      {read(queue(10), 0, 2500, 4000), 1},
		"one interval":           {read(queue(5), 0, 2500, 4000), 0},
		"no trusted one sees it": {read(queue(60), 0, 1500, 4000), 0},
		"past the last station":  {read(queue(60), 0, 1500), 0},
	} {
		if found := c.road.Bottlenecks(); len(found) != c.want {
			t.Errorf("%s: found %+v", name, found)
		}
	}

	sites := read(queue(60), 0, 2500).Sites()
	if len(sites) != 1 || sites[0].Position != 2500 || !sites[0].Beyond || !math.IsNaN(sites[0].Downstream) {
		t.Errorf("with its head past the last station, found %+v", sites)
	}
}

func TestHeadsBetweenTwoStationsShareASite(t *testing.T) {
	road := datedRoad(2, func(d int, clock, x float64) float64 {
		return queueAt(2000, 7, 8, clock, x) + queueAt(3000, 7, 8, clock, x)*float64(d)
	})
	if sites := read(road, 0, 1500, 4000).Sites(); len(sites) != 1 || sites[0].Upstream != 1500 {
		t.Errorf("found %+v", sites)
	}
	if sites := read(road, 0, 1500, 2500, 4000).Sites(); len(sites) != 2 {
		t.Errorf("with a station between them, found %+v", sites)
	}
}

func TestASpeedLimitIsNoQueue(t *testing.T) {
	road := datedRoad(1, func(_ int, clock, x float64) float64 { return 2.5 * queueAt(3000, -1, 25, clock, x) })
	road.FreeSpeeds = slices.Clone(road.Speed.Row(0))
	if found := road.Bottlenecks(); found != nil || slices.Max(road.QueueLengths()) != 0 {
		t.Errorf("found %+v", found)
	}
	checkClose(t, "free time", must(road.Trip(0, 4000)).FreeTime, 3*36+72, 1e-9)
}

func TestIndicesOfFHWAsPeaks(t *testing.T) {
	// The peaks take twice the free time, and three times from 07:00 to 08:00. Saturday is worse.
	trip := must(datedRoad(6, func(d int, clock, _ float64) float64 {
		switch h := int(clock / hour); {
		case d == 5:
			return 10
		case h == 7:
			return 100.0 / 3
		case 6 <= h && h < 9, 16 <= h && h < 19:
			return 50
		}
		return 0
	}).Trip(0, 100))
	r := trip.OnWeekdays(MorningPeak, EveningPeak)
	checkClose(t, "days", float64(r.Days), 5, 0)
	checkClose(t, "travel time index", r.TravelTimeIndex, 13.0/6, 0.005)
	checkClose(t, "planning time index", r.PlanningTimeIndex, 3, 0.005)
	checkClose(t, "Monday's evening", trip.WeekdayMeans(EveningPeak)[monday], 7.2, 0.02)
}

func TestTheIntervalHoldsTheChangeNineTimesInTen(t *testing.T) {
	const trials, change = 2000, -40
	rng, held := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		days := []Day{
			{Start: 0, Kind: Weekend, Totals: Totals{KmHours: 24, DelayHours: 1e6}},
			{Start: 0, Kind: Weekday, Totals: Totals{KmHours: 12, DelayHours: 1e6}},
		}
		for d := range 16 {
			delay := 200 + 50*rng.NormFloat64()
			if d >= 5 {
				delay = 200 + change + 15*rng.NormFloat64()
			}
			days = append(days, Day{Start: float64(d), Kind: Weekday, Totals: Totals{KmHours: 24, DelayHours: delay}})
		}
		c := Compare(days, Weekday, 5, func(d Day) float64 { return d.DelayHours })
		if c.DaysBefore != 5 || c.DaysAfter != 11 {
			t.Fatalf("got %+v", c)
		}
		if c.Low <= change && change <= c.High {
			held++
		}
	}
	checkClose(t, "the share held", float64(held)/trials, 0.9, 0.02)
}

func TestDaysAtAChangeOfClocks(t *testing.T) {
	// Cuba went from 23:59:59 to 01:00 on Sunday 9 March.
	road := datedRoad(9, func(int, float64, float64) float64 { return 0 })
	road.Zone = must(time.LoadLocation("America/Havana"))
	var hours []float64
	for _, d := range road.Days() {
		hours = append(hours, math.Round(d.KmHours/4))
	}
	if want := []float64{5, 24, 24, 24, 24, 24, 24, 23, 24, 20}; !slices.Equal(hours, want) {
		t.Errorf("the days have %v hours, want %v", hours, want)
	}
}

func TestADayIsTheSameInALongRecord(t *testing.T) {
	if testing.Short() {
		t.Skip("reconstructs a month")
	}
	secondDay := func(days int) Day {
		var readings []sensor.Reading
		rng := rand.New(rand.NewPCG(1, 2))
		for _, at := range field.Centres(0, float64(days*day), days*96) {
			for _, x := range []float64{0, 1000, 40_000} {
				v := 100 - 3.5*queueAt(500, 7, 7.75, math.Mod(at, day), x) + rng.NormFloat64()
				readings = append(readings, sensor.Reading{
					Time: at, Position: x, Speed: v, Density: math.NaN(), Flow: math.NaN(), Occupancy: math.NaN(),
				})
			}
		}
		set, settings := must(sensor.NewSet(readings)), traffic.DefaultSettings()
		settings.Steps = 1
		plan := must(traffic.NewPlan(t.Context(), set, settings))
		road := FromReadings(must(plan.Train(t.Context(), traffic.Hooks{})), set)
		if len(road.Speed.T) != days*96 {
			t.Fatalf("%d days have %d rows", days, len(road.Speed.T))
		}
		return road.Days()[1]
	}
	short, long := secondDay(3), secondDay(30)
	if !(short.LostHours > 0) {
		t.Fatal("no queue was found")
	}
	checkClose(t, "its delay in a month", long.LostHours, short.LostHours, 0.05*short.LostHours)
}

func TestALastIntervalThatIsCutShortCounts(t *testing.T) {
	set := roadtest.Stations(3, 21, func(_, _ float64) float64 { return 90 }, func(r *sensor.Reading) { r.Flow = 3600 })
	last := &set.Readings[len(set.Readings)-1]
	until := last.Time - 10 // of 30 s, it lasted 5
	for i := range 3 {
		set.Readings[len(set.Readings)-1-i].Time = until - 2.5
	}
	set.Until = &until
	model := roadtest.Must(traffic.Reconstruct(t.Context(), set))
	roadtest.CheckClose(t, "vehicle-km", FromReadings(model, set).Totals().VehicleKm, 20*30+5, 0.5)
}

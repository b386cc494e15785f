package layout

import (
	"math"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/sensor"
)

// steady returns two hours of one flow, by the minute.
func steady(x, flow float64) (readings []sensor.Reading) {
	for t := 30.0; t < 7200; t += 60 {
		readings = append(readings,
			sensor.Reading{Time: t, Position: x, Speed: 90, Flow: flow, Density: math.NaN(), Occupancy: math.NaN()})
	}
	return readings
}

func TestCheckAgainstReadings(t *testing.T) {
	const on, off = "ramps entry 1 (at 1500 m): ", "ramps entry 2 (at 3500 m): "
	for _, test := range []struct {
		name   string
		change func(r *Road, flows []float64) // flows are of the stations at 0, 1, ... 5 km
		want   string
	}{
		{"as it is", func(*Road, []float64) {}, ""},
		{"miscounts", func(_ *Road, q []float64) { q[1] *= 1.06; q[2] *= 0.94; q[3] *= 0.94; q[4] *= 1.06 }, ""},
		{"a station counts a third", func(_ *Road, q []float64) { q[2] /= 3 }, ""},
		{"a station looks like a wrong kind", func(_ *Road, q []float64) { q[2] = 3200 }, ""},
		{"a station counts next to nothing", func(_ *Road, q []float64) { q[3] = 100 }, ""},
		{"a station counts double", func(_ *Road, q []float64) { q[3] *= 2 }, ""},
		{"an unlisted ramp", func(_ *Road, q []float64) { q[0] += 900; q[1] += 900 }, ""},
		{"an uncounted ramp", func(r *Road, q []float64) {
			q[0], q[1] = 5600, 5600
			r.Ramps = slices.Insert(r.Ramps, 1, Ramp{At: 1700, Off: true})
		}, ""},
		{"just outside", func(r *Road, _ []float64) { r.Ramps[0].At, r.Ramps[1].At = -800, 6500 }, ""},
		{"lanes from far upstream", func(r *Road, _ []float64) { r.Lanes[0].From = -400e3 }, ""},
		{"a lane drop at a station", func(r *Road, _ []float64) { r.Lanes[1] = Lanes{From: 4990, Count: 1} }, ""},

		{"far outside", func(r *Road, _ []float64) { r.Ramps[1].At = 35000 },
			"ramps entry 2 (at 35000 m): it is far outside"},
		{"lanes far outside", func(r *Road, _ []float64) { r.Lanes[1].From = 15000 },
			"lanes entry 2 (from 15000 m): it is far outside"},
		{"kilometres for metres", func(r *Road, _ []float64) {
			r.Lanes[1].From, r.Ramps[0].At, r.Ramps[1].At = 4.5, 1.5, 3.5
		}, "lanes entry 2 (from 4.5 m): every entry"},
		{"out of order", func(r *Road, _ []float64) { slices.Reverse(r.Ramps) }, "in order of position"},
		{"too few lanes", func(r *Road, _ []float64) { r.Lanes[1].Count = 1 },
			"lanes entry 2 (from 4500 m): the station at 5000 m keeps up 4200 veh/h"},
		{"on for off", func(r *Road, _ []float64) { r.Ramps[1].Off = false }, off + "by its counts it adds 600 " +
			"veh/h, but the flow goes from 4800 veh/h at 3000 m to 4200 at 4000 m; check its kind"},
		{"off for on", func(r *Road, _ []float64) { r.Ramps[0].Off = true }, on + "by its counts it takes 800"},
		{"far too many", func(r *Road, _ []float64) { r.Ramps[0].Counts = steady(0, 9600) },
			on + "by its counts it adds 9600"},
		{"far too few", func(r *Road, _ []float64) { r.Ramps[0].Counts = steady(0, 13) },
			on + "by its counts it adds 13"},
		{"more than arrives", func(r *Road, _ []float64) { r.Ramps[1].Counts = steady(0, 7200) },
			off + "this off-ramp takes 7200 veh/h, but only 4800 arrive"},
		{"another day", func(r *Road, _ []float64) {
			r.Ramps[0].Counts = []sensor.Reading{{Time: 90000, Flow: 800}}
		}, on + "none of its counts"},
	} {
		t.Run(test.name, func(t *testing.T) {
			road := &Road{
				Lanes: []Lanes{{From: 0, Count: 3}, {From: 4500, Count: 2}},
				Ramps: []Ramp{{At: 1500, Counts: steady(0, 800)}, {At: 3500, Off: true, Counts: steady(0, 600)}},
			}
			flows := []float64{4000, 4000, 4800, 4800, 4200, 4200}
			test.change(road, flows)
			var readings []sensor.Reading
			for i, flow := range flows {
				readings = append(readings, steady(1000*float64(i), flow)...)
			}
			set, err := sensor.NewSet(readings)
			if err != nil {
				t.Fatal(err)
			}
			wantError(t, road.Check(set), test.want)
		})
	}
}

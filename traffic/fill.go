package traffic

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/infill"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// A FilledReading is one station's in one interval, with estimates for what it lacked.
type FilledReading struct {
	sensor.Reading
	Station int               // index into Set.Stations
	Filled  []sensor.Quantity // those that are estimates
}

// Fill returns a reading of every station in every interval that the model covers, in order of
// time and position. The set is the one that it was made from. Probes have none.
//
// A missing speed is the model's. The other quantities come from a regression on the nearby
// stations, which learns the ramps between them. Where that has too little to go by, density
// and flow are the model's, and what it cannot give stays NaN. Values that were read are never changed.
func (m *Model) Fill(set *sensor.Set) []FilledReading {
	if set.Probes {
		return nil
	}
	table, stations := m.timetableOf(set), len(set.Stations)
	filled := make([]FilledReading, len(table.times)*stations)
	for k := range filled {
		i, n, unknown := k/stations, k%stations, math.NaN()
		r := sensor.Reading{
			Time: table.times[i], Position: set.Stations[n].Position, Speed: unknown, Density: unknown, Flow: unknown,
			Occupancy: unknown,
		}
		if read := table.readings[n][i]; read != nil {
			r = *read
		} else {
			r.Sensor, _ = slices.BinarySearch(set.Sensors, set.Stations[n].Name)
		}
		filled[k] = FilledReading{Reading: r, Station: n}
	}
	for _, q := range set.Quantities() {
		values := make([][]float64, stations)
		for k := range filled {
			values[k%stations] = append(values[k%stations], filled[k].Value(q))
		}
		for n, read := range values {
			estimates := slices.Clone(read)
			if q != sensor.Speed {
				infill.Fill(estimates, infill.Neighbours(values, n), table.times)
			}
			m.fillIn(estimates, q, table.times, set.Stations[n].Position)
			for i, v := range estimates {
				if r := &filled[i*stations+n]; math.IsNaN(read[i]) && !math.IsNaN(v) {
					*[]*float64{&r.Speed, &r.Density, &r.Flow, &r.Occupancy}[q] = v
					r.Filled = append(r.Filled, q)
				}
			}
		}
	}
	return filled
}

// fillIn replaces the NaN among a quantity's values at one place by the model's, if it has any.
func (m *Model) fillIn(values []float64, q sensor.Quantity, times []float64, x float64) {
	var missing []*float64
	var points []field.Point
	for i, v := range values {
		if math.IsNaN(v) && q != sensor.Occupancy {
			missing, points = append(missing, &values[i]), append(points, field.Point{T: times[i], X: x})
		}
	}
	states := make([]series.State, len(points))
	m.Predict(states, points)
	for i, value := range missing {
		*value = *states[i].Quantities()[q]
	}
}

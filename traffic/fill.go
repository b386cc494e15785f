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
	points, states := make([]field.Point, len(filled)), make([]series.State, len(filled))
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
		filled[k], points[k] = FilledReading{Reading: r, Station: n}, field.Point{T: r.Time, X: r.Position}
	}
	m.Predict(states, points)
	for _, q := range set.Quantities() {
		series := make([][]float64, stations)
		for k := range filled {
			series[k%stations] = append(series[k%stations], filled[k].Value(q))
		}
		for n := range series {
			regressed := slices.Clone(series[n])
			if q != sensor.Speed {
				infill.Fill(regressed, infill.Neighbours(series, n), table.times)
			}
			for i, v := range regressed {
				r, s := &filled[i*stations+n], states[i*stations+n]
				if math.IsNaN(v) {
					v = []float64{s.Speed, s.Density, s.Flow, math.NaN()}[q]
				}
				if math.IsNaN(series[n][i]) && !math.IsNaN(v) {
					*[]*float64{&r.Speed, &r.Density, &r.Flow, &r.Occupancy}[q], r.Filled = v, append(r.Filled, q)
				}
			}
		}
	}
	return filled
}

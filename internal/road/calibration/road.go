package calibration

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// ErrOtherRoad matches the errors that say that readings are not from a calibration's detectors.
var ErrOtherRoad = errors.New("the readings are of another road")

// BlockFor describes the road that a set was read on.
func BlockFor(set *sensor.Set) (b estimate.CalibratedBlock) {
	var flows, occupancies []float64
	for _, r := range set.Readings {
		b.Places = append(b.Places, r.Position)
		flows, occupancies = append(flows, r.Flow), append(occupancies, r.Occupancy)
	}
	slices.Sort(b.Places)
	b.Places, b.Interval = slices.Clone(slices.Compact(b.Places)), set.Interval
	high := func(values []float64) float64 {
		values = slices.DeleteFunc(values, math.IsNaN)
		if len(values) == 0 {
			return 0
		}
		return series.Quantile(0.95, values)
	}
	b.Flow, b.Occupancy = high(flows), high(occupancies)
	return b
}

func Check(b *estimate.CalibratedBlock, set *sensor.Set) error {
	const samePlace, leastShared = 10, 0.75 // m, and a share
	if set.Probes {
		return errors.New("a calibration is for fixed stations, and these readings are from probes")
	}
	other := BlockFor(set)
	shared := len(slices.DeleteFunc(slices.Clone(other.Places), func(x float64) bool {
		return !slices.ContainsFunc(b.Places, func(own float64) bool { return math.Abs(own-x) < samePlace })
	}))
	switch {
	case float64(shared) < leastShared*float64(max(len(b.Places), len(other.Places))):
		return fmt.Errorf("%w: %d of their %d stations stand where the calibration's %d do, from %s to %s; "+
			"check the positions and the direction, or calibrate for this road",
			ErrOtherRoad, shared, len(other.Places), len(b.Places), series.PlaceNames(set.Frame, b.Places[0]),
			series.PlaceNames(set.Frame, b.Places[len(b.Places)-1]))
	case math.Abs(other.Interval-b.Interval) > b.Interval/5:
		return fmt.Errorf("%w, or were gathered otherwise: they come every %g s, and the calibration's every %g s",
			ErrOtherRoad, other.Interval, b.Interval)
	case b.Flow > 0 && other.Flow == 0, b.Occupancy > 0 && other.Occupancy == 0:
		return errors.New("the calibration draws on flow or occupancy that these readings lack; name the same " +
			"columns as when it was made")
	case b.Flow > 0 && math.Abs(math.Log2(other.Flow/b.Flow)) > 1.5:
		return fmt.Errorf("%w, or of other lanes: their flows reach %.0f veh/h, and the calibration's %.0f",
			ErrOtherRoad, other.Flow, b.Flow)
	}
	return nil
}

// SeriesOf returns those of the stations that have speeds, in a model's local coordinates.
func SeriesOf(m *estimate.Model, set *sensor.Set) []estimate.StationSeries {
	set = detectors.WithOccupancy(set, m.Road.Layout(), m.Road.VehicleLength)
	stations := map[float64]*estimate.StationSeries{}
	for _, r := range set.Readings {
		p := m.Road.Local(field.Point{T: r.Time, X: r.Position})
		if stations[p.X] == nil {
			stations[p.X] = &estimate.StationSeries{X: p.X}
		}
		for q, v := range [3]float64{series.StateOf(r).Speed, r.Flow, r.Occupancy} {
			if s := stations[p.X]; !math.IsNaN(v) {
				s.T[q], s.Values[q] = append(s.T[q], p.T), append(s.Values[q], v)
			}
		}
	}
	var series []estimate.StationSeries
	for _, x := range slices.Sorted(maps.Keys(stations)) {
		if stations[x].T[0] != nil {
			series = append(series, *stations[x])
		}
	}
	return series
}

package sensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// checkExtent refuses readings that do not span a stretch of road.
func (s *Set) checkExtent() error {
	switch {
	case s.Tally.Rows == 0:
		return errors.New("a header and no rows; add the readings")
	case len(s.Readings) == 0:
		return advice.Errorf("none of the %d rows gives a reading (%v); check the columns, their units and {drop}",
			s.Tally.Rows, s.Tally)
	}
	first := s.Readings[0]
	if slices.ContainsFunc(s.Readings, func(r Reading) bool { return r.Position != first.Position }) {
		return nil
	}
	station := "at " + s.Frame.place(first.Position)
	if len(s.Sensors) > 0 {
		station = table.Quote(s.Sensors[first.Sensor]) + " " + station
	}
	if len(s.Stations) > 1 || s.Tally.Dropped > 0 {
		return advice.Errorf("only one station is left, %s (%v); "+
			"at least two are needed, so check the columns, their units and {drop}", station, s.Tally)
	}
	return fmt.Errorf("all readings come from one station, %s, and at least two are needed; add another station's",
		station)
}

// doubtExtent warns of a road too short to be real, and of a few readings that
// lie far from all the rest, as a placeholder or a slip of the finger does.
func (s *Set) doubtExtent() {
	const shortestRoad = 30 // m
	times, places := make([]float64, len(s.Readings)), make([]float64, len(s.Readings))
	for i, r := range s.Readings {
		times[i], places[i] = r.Time, r.Position
	}
	slices.Sort(places)
	if length := places[len(places)-1] - places[0]; length < shortestRoad {
		s.warnf(notice.UnitDoubtful, "the road is only %.3g m long; check that {position} is in %s",
			length, s.Frame.Position.Name)
	}
	remedy := advice.Errorf("far from all the others, and stretch the estimate over nothing; " +
		"correct such rows, or leave them out with {drop}")
	if t, ok := outlier(times); ok {
		s.warnf(notice.OutlyingRows, "a few readings have times such as %s, %s", s.Frame.FormatTime(t), remedy)
	}
	if x, ok := outlier(places); ok {
		s.warnf(notice.OutlyingRows, "a few readings have positions such as %s, %s", s.Frame.place(x), remedy)
	}
}

// outlier returns an end of the sorted values that lies farther from the middle
// 96 % of them than ten times what those span.
func outlier(sorted []float64) (value float64, ok bool) {
	last := len(sorted) - 1
	low, high := sorted[last/50], sorted[last-last/50]
	reach := 10 * (high - low)
	if sorted[0] < low-reach {
		return sorted[0], reach > 0
	}
	return sorted[last], reach > 0 && sorted[last] > high+reach
}

package traffic

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Fold is one way to leave readings out, so that estimates made without them
// can be scored on them.
type Fold struct {
	Name string // of what is left out, in the file's units

	set     *sensor.Set
	leftOut func(sensor.Reading) bool
}

// split returns the readings to estimate from, and those to score on.
func (f Fold) split() (kept *sensor.Set, leftOut []sensor.Reading) {
	rest := *f.set
	rest.Readings = nil
	for _, r := range f.set.Readings {
		if f.leftOut(r) {
			leftOut = append(leftOut, r)
		} else {
			rest.Readings = append(rest.Readings, r)
		}
	}
	return &rest, leftOut
}

// Folds leaves out each station but the two at the ends, once. Up to ten go one
// at a time, and more in ten groups that are spread along the road.
//
// Of probes, and of just two stations, five folds leave out stretches of time
// instead: 30 s of all probes, or at least 2 minutes and 5 intervals of one station.
func Folds(set *sensor.Set) []Fold {
	completed := detectors.WithOccupancy(set, nil, 0)
	places := series.Positions(series.SamplesOf(completed.Readings, 0, 0))
	switch {
	case len(places) < 2:
		return nil
	case set.Probes:
		return stretchFolds(set, 30, func(sensor.Reading) int { return 0 })
	case len(places) == 2:
		return stretchFolds(set, max(120, 5*set.Interval), func(r sensor.Reading) int {
			if r.Position > places[0] {
				return 2
			}
			return 0
		})
	}
	inner := places[1 : len(places)-1]
	folds := make([]Fold, min(len(inner), 10))
	for i := range folds {
		var own []float64
		for j := i; j < len(inner); j += len(folds) {
			own = append(own, inner[j])
		}
		folds[i] = Fold{series.PlaceNames(set.Frame, own...), set, func(r sensor.Reading) bool {
			return slices.Contains(own, r.Position)
		}}
	}
	return folds
}

// stretchFolds deals stretches of time to the folds in turn, each reading's moved on by its shift.
func stretchFolds(set *sensor.Set, stretch float64, shift func(sensor.Reading) int) []Fold {
	folds := make([]Fold, 5)
	for i := range folds {
		folds[i] = Fold{fmt.Sprintf("%g s stretches, set %d", stretch, i+1), set, func(r sensor.Reading) bool {
			return (int(math.Floor((r.Time-set.Readings[0].Time)/stretch))+shift(r))%len(folds) == i
		}}
	}
	return folds
}

package sensor

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// NewSet makes a set of readings that are already in native units, such as
// simulated ones. It sorts a copy of them, tells stations from probes, finds the
// interval, and screens the values as [Read] does. It takes their times, positions
// and units on trust, keeps spikes and what seems stuck, and ignores their Sensor.
//
// A quantity that was not measured should be NaN. One that is 0 throughout, in all
// readings or at one position, while others show traffic, is taken as never set.
func NewSet(readings []Reading) (_ *Set, err error) {
	defer wordForGo(&err)
	if len(readings) == 0 || len(readings) > table.MaxRows {
		return nil, fmt.Errorf("%d readings; give from 2 to %d", len(readings), table.MaxRows)
	}
	s := newSheet()
	for i, r := range readings {
		if !(math.Abs(r.Time) <= latestTime && math.Abs(r.Position) <= farthest) {
			return nil, fmt.Errorf("reading %d is at %g s and %g m; give it a real time and position",
				i, r.Time, r.Position)
		}
	}
	readings = s.blankUnset(slices.Clone(readings))
	var columns [quantities][]column
	given := (&Set{Readings: readings}).Quantities()
	for _, q := range given {
		columns[q] = []column{{name: q.String(), unit: Unit{measures[q].native, 1}}}
	}
	s.setColumns(columns)
	for _, r := range readings {
		s.rows = append(s.rows, row{t: r.Time, x: r.Position, first: int32(len(s.cells))})
		for _, q := range given {
			s.cells = append(s.cells, r.Value(q))
		}
	}
	if err := s.arrange(Format{}); err != nil {
		return nil, err
	}
	if err := s.digest(Format{KeepStuck: true}); err != nil {
		return nil, err
	}
	if err := s.set.checkExtent(); err != nil {
		return nil, err
	}
	return s.set, nil
}

// blankUnset makes NaN of the fields that were left at Go's zero value.
func (s *sheet) blankUnset(readings []Reading) []Reading {
	var all usage
	places := make(map[float64]usage)
	for _, r := range readings {
		all, places[r.Position] = all.with(r), places[r.Position].with(r)
	}
	var blanked [quantities]int
	for i := range readings {
		r, place := &readings[i], places[readings[i].Position]
		for q, v := range [quantities]*float64{&r.Speed, &r.Density, &r.Flow, &r.Occupancy} {
			// Whoever writes NaN for one quantity means the zeros of the others.
			if *v == 0 && (all.unset(Quantity(q)) || !place.blank && place.unset(Quantity(q))) {
				*v = math.NaN()
				blanked[q]++
			}
		}
	}
	for q, n := range blanked {
		if n > 0 {
			s.set.notef(notice.ColumnUnused, "the %v of %d readings is 0 beside traffic, "+
				"and was taken as not measured; give NaN to say so", Quantity(q), n)
		}
	}
	return readings
}

// A usage says which quantities are ever positive in some readings, and whether any but the speed is ever NaN.
type usage struct {
	positive [quantities]bool
	blank    bool
}

func (u usage) with(r Reading) usage {
	for q := range quantities {
		u.positive[q] = u.positive[q] || r.Value(q) > 0
		u.blank = u.blank || q != Speed && math.IsNaN(r.Value(q))
	}
	return u
}

// unset reports whether a quantity is never positive, though another says that it should be.
// A standstill has no speed or flow, but it has a density and an occupancy.
func (u usage) unset(q Quantity) bool {
	present := q != Speed && q != Flow && (u.positive[Density] || u.positive[Occupancy])
	return !u.positive[q] && (u.positive[Speed] || u.positive[Flow] || present)
}

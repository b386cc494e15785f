package sensor

import (
	"cmp"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

const (
	// movementName stands for the column of speeds where there is none.
	movementName = "the vehicles' movement"
	// wander is more m than a standing vehicle's fixes lie apart.
	wander = 20
)

// namesVehicles reports whether the sensors of the sorted rows are single vehicles.
// A name that many share, such as a fleet's, jumps back and forth along the road.
func (s *sheet) namesVehicles() bool {
	const rareness = 3 // times more steps than turns; a jumble turns at two steps in three, and a new trip twice
	type state struct{ x, step float64 }
	if !s.set.Probes || len(s.set.Sensors) == 0 {
		return false
	}
	latest, steps, turns := make(map[int32]state), 0, 0
	for _, r := range s.rows {
		last, seen := latest[r.sensor]
		if step := r.x - last.x; !seen {
			latest[r.sensor] = state{x: r.x}
		} else if math.Abs(step) > wander {
			if step*last.step < 0 {
				turns++
			}
			latest[r.sensor] = state{r.x, step}
			steps++
		}
	}
	return turns*rareness <= steps
}

// followVehicles holds the probes' rows against their own tracks, which show their direction and their speed.
func (s *sheet) followVehicles(f Format) error {
	if err := s.dropOncoming(f); err != nil {
		return err
	}
	if s.noSpeeds != nil {
		return s.deriveSpeeds()
	}
	return s.checkSpeeds()
}

// follow passes to use each row with how far its vehicle moves, in m, and in what time, in s. That is from span
// before the row to span after it, or to the next fix if that is later. A lone fix moves in no time.
func (s *sheet) follow(span float64, use func(r row, distance, duration float64)) {
	const longestStep = 300 // s; after which a name may be on another trip
	tracks := slices.Clone(s.rows)
	slices.SortStableFunc(tracks, func(a, b row) int { return cmp.Compare(a.sensor, b.sensor) })
	for track := range runs(tracks, func(a, b row) bool { return a.sensor == b.sensor }) {
		named := s.set.Sensors[track[0].sensor] != ""
		reaches := func(i, j int) bool {
			step := math.Abs(track[j].t - track[i].t)
			return named && (step <= span || step <= longestStep && (j == i-1 || j == i+1))
		}
		from, to := 0, 0
		for i, r := range track {
			for from < i && !reaches(i, from) {
				from++
			}
			for to = max(to, i); to+1 < len(track) && reaches(i, to+1); {
				to++
			}
			use(r, track[to].x-track[from].x, track[to].t-track[from].t)
		}
	}
}

// dropOncoming sets aside the rows of vehicles on the other carriageway.
func (s *sheet) dropOncoming(f Format) error {
	const span = 30 // s
	oncoming := map[int32]bool{}
	s.follow(span, func(r row, distance, duration float64) {
		// What is faster is no drive, but a name that passed to another vehicle or around a ring.
		if distance < -wander && -distance*speeds["m/s"] <= roadLimits[Speed]*duration {
			oncoming[r.first] = true
		}
	})
	text := advice.Errorf("%d of %d rows are of vehicles that go the other way", len(oncoming), len(s.rows))
	remedy := advice.Errorf("if theirs is the carriageway that you want, {direction=%s}", f.otherDirection())
	switch n := len(oncoming); {
	case n == len(s.rows), 10*n > 9*len(s.rows) && f.Direction == "": // the rest stand still
		return advice.Errorf("%v; %v", text, remedy)
	case 3*n > 2*len(s.rows):
		s.set.warnf(notice.DirectionDoubtful, "%v, and were dropped; %v", text, remedy)
	case n > 0:
		s.set.notef(notice.RowsDropped, "%v, and were dropped", text)
	}
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool { return oncoming[r.first] })
	s.set.Tally.add(Tally{Rows: len(oncoming), Dropped: len(oncoming)})
	return nil
}

// speedSpan is long enough, in s, that a few m of error in a fix do not matter to a speed.
const speedSpan = 3

// deriveSpeeds gives each row the speed at which its vehicle moves.
func (s *sheet) deriveSpeeds() error {
	const creep = 2 // m/s by which a standing vehicle seems to back up
	unit, moved := s.set.Frame.speedUnit(), false
	s.follow(speedSpan, func(r row, distance, duration float64) {
		if v := distance / duration; v > -creep {
			s.valuesOf(r, Speed)[0], moved = max(v, 0)*speeds["m/s"]/unit.Size, true
		}
	})
	if !moved {
		return s.noSpeeds
	}
	s.columns[Speed][0].unit = unit
	s.set.Columns = append(s.set.Columns, Column{Role: Speed.String(), Names: []string{movementName}, Unit: unit.Name})
	s.set.notef(notice.SpeedsFromMovement, "no column of speeds was named, so they were taken from %s", movementName)
	return nil
}

// checkSpeeds compares the column of speeds with the vehicles' movement. If they differ, it takes the column
// to be in the unit that reconciles them, unless another unit of position would do so too.
func (s *sheet) checkSpeeds() error {
	const (
		fewest   = 10   // rows of moving vehicles
		agreeing = 1.25 // is the ratio within which corners that are cut and speeds between fixes explain a difference
		matching = 1.06 // is the ratio within which a unit explains it
	)
	if len(s.columns[Speed]) != 1 {
		return nil
	}
	c := &s.columns[Speed][0]
	var ratios []float64
	s.follow(speedSpan, func(r row, distance, duration float64) {
		if v := c.unit.toNative(s.valuesOf(r, Speed)[0]); v > 0 && distance > 0 && duration > 0 {
			ratios = append(ratios, speeds["m/s"]*distance/duration/v)
		}
	})
	slices.Sort(ratios)
	near := func(a, b, ratio float64) bool { return a < b*ratio && b < a*ratio }
	if len(ratios) < fewest || near(quantile(ratios, 0.5), 1, agreeing) {
		return nil
	}
	ratio := quantile(ratios, 0.5)
	finding := advice.Errorf("the vehicles move %.3g times as fast as the column %s says in %s",
		ratio, table.Quote(c.name), c.unit.Name)
	byPosition := slices.ContainsFunc([]string{"m", "km", "ft", "mi"}, func(name string) bool {
		return near(lengths[name], math.Abs(s.set.Frame.Position.Size)/ratio, matching)
	})
	for _, name := range []string{"km/h", "mph", "m/s", "ft/s"} {
		if near(speeds[name], ratio*c.unit.Size, matching) && !byPosition {
			s.set.warnf(notice.UnitConflict, "%v, so it was read in %s", finding, name)
			c.unit = Unit{name, speeds[name]}
			s.set.recordUnit(Speed, name)
			return nil
		}
	}
	return advice.Errorf("%v; check the units of {speed}, {position} and {time}", finding)
}

// recordUnit says that a quantity's one column was read in another unit after all.
func (s *Set) recordUnit(q Quantity, unit string) {
	s.Columns[slices.IndexFunc(s.Columns, func(c Column) bool { return c.Role == q.String() })].Unit = unit
	s.Source.Columns[q.String()] = []string{headersOf(s.Source.Columns[q.String()]) + ":" + unit}
}

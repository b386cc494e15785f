package sensor

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// The largest values that can be true of a whole road, and of one lane. They
// allow for the scatter of intervals as short as a second or two.
var (
	roadLimits = [quantities]float64{Speed: 250, Density: 2000, Flow: 30_000, Occupancy: 100}
	laneLimits = [quantities]float64{Speed: 250, Density: 400, Flow: 7200, Occupancy: 100}
)

// screen takes out of the sorted and surveyed rows what cannot be right, and
// makes the set's readings of the rest. It knows nothing of where they came from.
func (s *sheet) screen(keepStuck bool) {
	s.dropCopies()
	s.screenValues()
	if !s.set.Probes {
		s.averageDuplicates()
	}
	detectors := s.detectors()
	s.countLanes(detectors)
	if !s.set.Probes && !keepStuck {
		s.screenStuck(detectors)
	}
	s.collect()
	if n := s.set.Tally.Stuck; n > 0 {
		s.set.notef(notice.StuckValues, "%d values were skipped as stuck: they stay the same while those nearby change; {keep-stuck} keeps them", n)
	}
}

// dropCopies removes the rows that are the same as the one before.
func (s *sheet) dropCopies() {
	kept := s.rows[:1]
	for _, r := range s.rows[1:] {
		if s.compare(r, kept[len(kept)-1]) == 0 {
			s.tallies[r.station].Repeated++
		} else {
			kept = append(kept, r)
		}
	}
	s.rows = kept
}

// screenValues converts the cells to native units, and blanks and counts those that
// cannot be right on their own.
func (s *sheet) screenValues() {
	for q := range quantities {
		limit := roadLimits[q]
		if len(s.laneNames) > 0 || len(s.columns[q]) > 1 {
			limit = laneLimits[q]
		}
		for lane, c := range s.columns[q] {
			s.screenColumn(q, lane, c, limit)
		}
	}
	var standstills map[int]bool
	if !s.set.Probes {
		standstills = s.standstills(s.detectors())
	}
	for _, r := range s.rows {
		s.screenSpeeds(r, standstills)
		s.screenOccupancies(r)
	}
}

func (s *sheet) screenColumn(q Quantity, lane int, c column, limit float64) {
	good, impossible, largest := 0, 0, 0.0
	for _, r := range s.rows {
		cell, tally := &s.valuesOf(r, q)[lane], &s.tallies[r.station]
		v := c.unit.toNative(*cell)
		*cell = math.NaN()
		switch {
		case math.IsNaN(v):
			tally.Blank++
		case v < 0:
			tally.Negative++
		case v > limit:
			tally.Impossible++
			impossible++
		default:
			*cell, good, largest = v, good+1, max(largest, v)
		}
	}
	if impossible > max(good/4, 2) {
		s.set.warnf(notice.UnitDoubtful, "%d values of the column %s are above %g %s, which is impossible; check that it is in %s",
			impossible, table.Quote(c.name), limit, measures[q].native, c.unit.Name)
	}
	if q == Occupancy && c.unit.Size == 1 && 0 < largest && largest < 1 {
		s.set.warnf(notice.UnitDoubtful, "the column %s stays below 1 %%; if it holds fractions, {occupancy=%s}",
			table.Quote(c.name), table.Quote(c.name+":fraction"))
	}
}

// screenSpeeds blanks the speeds that the rest of a row belies. Detectors write
// 0, the last speed or a default when no vehicle came or none could be timed.
func (s *sheet) screenSpeeds(r row, standstills map[int]bool) {
	speeds := s.valuesOf(r, Speed)
	for lane, v := range speeds {
		own := s.laneOf(r, lane, len(speeds))
		density, flow, occupancy := own.Density, own.Flow, own.Occupancy
		// Without a density or an occupancy, only the readings around it show a standstill.
		inQueue := v == 0 && math.IsNaN(density) && math.IsNaN(occupancy) && standstills[int(r.first)+lane]
		switch standing := inQueue || v == 0 && (density > 0 || occupancy >= queueing); {
		case math.IsNaN(v) || standing:
		case flow == 0 || math.IsNaN(flow) && (density == 0 || v == 0 && occupancy == 0):
			speeds[lane] = math.NaN()
			s.tallies[r.station].NoVehicles++
		case v == 0 && flow > 0:
			speeds[lane] = math.NaN()
			s.tallies[r.station].Impossible++
		}
	}
}

// screenOccupancies blanks an occupancy of zero under a flow that must have covered
// the loop, where there is no speed: one worked out from the two would be infinite.
func (s *sheet) screenOccupancies(r row) {
	// At 130 km/h, so many vehicles of 5 m cover a lane for 2 % of the time, which no rounding hides.
	const covering = 600 // veh/h
	occupancies := s.valuesOf(r, Occupancy)
	for lane, v := range occupancies {
		if v != 0 {
			continue
		}
		if own := s.laneOf(r, lane, len(occupancies)); own.Flow >= covering && math.IsNaN(own.Speed) {
			occupancies[lane] = math.NaN()
			s.tallies[r.station].Impossible++
		}
	}
}

// averageDuplicates averages the rows that give one station's lane different values at one time.
func (s *sheet) averageDuplicates() {
	kept, duplicates := s.rows[:0], 0
	var example row
	for run := range runs(s.rows, func(a, b row) bool { return a.t == b.t && a.x == b.x && a.lane == b.lane }) {
		if len(run) > 1 {
			for i := range s.width {
				var m mean
				for _, r := range run {
					m.add(s.cellsOf(r)[i], 1)
				}
				s.cellsOf(run[0])[i] = m.value()
			}
			if duplicates == 0 {
				example = run[0]
			}
			duplicates += len(run)
			s.tallies[run[0].station].Repeated += len(run) - 1
		}
		kept = append(kept, run[0])
	}
	s.rows = kept
	if duplicates > 0 {
		s.set.warnf(notice.DuplicatesAveraged, "%d rows share a time and a position but not their values, first at %s and %s, and were averaged; "+
			"if they are lanes, name their column with {lane}; if days, {time=DATE,TIME}; if directions or ramps, use {drop}",
			duplicates, s.set.Frame.FormatTime(example.t), s.set.Frame.place(example.x))
	}
}

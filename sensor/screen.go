package sensor

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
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
	if !s.set.Probes && s.fromFile {
		s.screenSpikes(detectors)
	}
	if !s.set.Probes && !keepStuck {
		s.screenStuck(detectors)
	}
	s.collect()
	if n := s.set.Tally.Stuck; n > 0 {
		s.set.notef(notice.StuckValues, "%d values were skipped as stuck: "+
			"they stay the same while those nearby change; {keep-stuck} keeps them", n)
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
	// A column of lanes may as well say how many a station has, so it takes two to show that a row is one lane.
	firstLane, byLane := make(map[int32]int32), make([]bool, len(s.tallies))
	for i := 0; i < len(s.rows) && len(s.laneNames) > 1 && !s.set.Probes; i++ {
		r := s.rows[i]
		if lane, seen := firstLane[r.station]; !seen {
			firstLane[r.station] = r.lane
		} else if lane != r.lane {
			byLane[r.station] = true
		}
	}
	for q := range quantities {
		for lane, c := range s.columns[q] {
			s.screenColumn(q, lane, c, byLane)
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

func (s *sheet) screenColumn(q Quantity, lane int, c column, byLane []bool) {
	good, impossible, largest, exceeded := 0, 0, 0.0, math.Inf(1)
	for _, r := range s.rows {
		cell, tally := &s.valuesOf(r, q)[lane], &s.tallies[r.station]
		v := c.unit.toNative(*cell)
		*cell = math.NaN()
		limit := roadLimits[q]
		if byLane[r.station] || len(s.columns[q]) > 1 {
			limit = laneLimits[q]
		}
		switch {
		case math.IsNaN(v):
			tally.Blank++
		case v < 0:
			tally.Negative++
		case v > limit:
			tally.Impossible++
			impossible, exceeded = impossible+1, min(exceeded, limit)
		default:
			*cell, good, largest = v, good+1, max(largest, v)
		}
	}
	if impossible > max(good/4, 2) {
		s.set.warnf(notice.UnitDoubtful, "%d values of the column %s are above %g %s, which is impossible; "+
			"check that it is in %s",
			impossible, table.Quote(c.name), exceeded, measures[q].native, c.unit.Name)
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

// screenSpikes blanks a speed or flow that is far above both the rest of the road's and its
// own detector's just before and after, as a garbled or mistyped one is.
func (s *sheet) screenSpikes(detectors []detector) {
	const (
		busiest     = 0.98 // is the quantile that stands for the road's highest values
		excess      = 1.5  // times those, and the neighbours'
		speeding    = 160  // km/h, which light traffic may reach on any road
		chanceCount = 8    // vehicles by which an interval's count may be higher still
	)
	for _, q := range []Quantity{Speed, Flow} {
		for lane := range s.columns[q] {
			cell := func(i int32) *float64 { return &s.valuesOf(s.rows[i], q)[lane] }
			values := sample(len(s.rows), func(i int) float64 { return *cell(int32(i)) })
			if float64(len(values))*(1-busiest) < 1 {
				continue // too few to show what is usual
			}
			limit := excess * quantile(values, busiest)
			if q == Speed {
				limit = max(limit, speeding)
			} else {
				limit += chanceCount * hour / s.set.Interval
			}
			for _, d := range detectors {
				if q == Speed && s.lanes[s.rows[d[0]].station][Speed] > 1 {
					continue // a lane's may be a lone vehicle's, and weighs little
				}
				for n, i := range d {
					v := cell(i)
					alike := func(m int) bool { return 0 <= m && m < len(d) && excess**cell(d[m]) > *v }
					if *v > limit && !alike(n-1) && !alike(n+1) {
						*v = math.NaN()
						s.tallies[s.rows[i].station].Impossible++
					}
				}
			}
		}
	}
}

// averageDuplicates averages the rows that give one station's lane different values at one time.
// A station that has many is two things at one place, and gives the sheet its clash.
func (s *sheet) averageDuplicates() {
	const many = 10 // one in so many of a station's rows, and two at least
	kept, duplicates := s.rows[:0], 0
	times, conflicts := make([]int, len(s.tallies)), make([]int, len(s.tallies))
	examples := make([]row, len(s.tallies))
	for run := range runs(s.rows, func(a, b row) bool { return a.t == b.t && a.x == b.x && a.lane == b.lane }) {
		first := run[0]
		times[first.station]++
		s.tallies[first.station].Repeated += len(run) - 1
		if s.average(run) {
			if conflicts[first.station] == 0 {
				examples[first.station] = first
			}
			conflicts[first.station]++
			duplicates += len(run)
		}
		kept = append(kept, first)
	}
	s.rows = kept
	if duplicates == 0 {
		return
	}
	worst := slices.Index(conflicts, slices.Max(conflicts))
	finding := advice.Errorf("%d rows share a time and a station but not their values, as at %s and %s",
		duplicates, s.set.Frame.FormatTime(examples[worst].t), s.set.Frame.place(examples[worst].x))
	remedy := advice.Errorf("if they are lanes, name their column with {lane}; if days, {time=DATE,TIME}; " +
		"if directions, ramps or spare detectors, keep one with {drop}")
	s.set.warnf(notice.DuplicatesAveraged, "%v, and were averaged; %v", finding, remedy)
	if conflicts[worst] > 1 && many*conflicts[worst] >= times[worst] {
		s.clash = advice.Errorf("%v; %v", finding, remedy)
	}
}

// average gives the first of some rows their mean values, and reports whether they differed.
func (s *sheet) average(rows []row) (differ bool) {
	for i := 0; i < s.width && len(rows) > 1; i++ {
		var m mean
		for _, r := range rows {
			v := s.cellsOf(r)[i]
			differ = differ || m.count > 0 && v != m.last && !math.IsNaN(v)
			m.add(v, 1)
		}
		s.cellsOf(rows[0])[i] = m.value()
	}
	return differ
}

package sensor

import (
	"math"
	"slices"
)

// countLanes finds how many lanes report each quantity at each station. A
// column that is always blank there is a lane that the road does not have.
func (s *sheet) countLanes(detectors []detector) {
	s.lanes = make([][quantities]int, len(s.tallies))
	if s.set.Probes && len(s.laneNames) > 0 {
		return // each row stands alone, whichever lane it names
	}
	for _, d := range detectors {
		for q := range quantities {
			for lane := range s.columns[q] {
				if slices.ContainsFunc(d, func(i int32) bool { return !math.IsNaN(s.valuesOf(s.rows[i], q)[lane]) }) {
					s.lanes[s.rows[d[0]].station][q]++
				}
			}
		}
	}
}

// collect makes the set's readings: one of each station's lanes at each time,
// or of each probe's row.
func (s *sheet) collect() {
	set := s.set
	set.Readings = make([]Reading, 0, len(s.rows))
	for rows := range runs(s.rows, func(a, b row) bool { return !set.Probes && a.t == b.t && a.x == b.x }) {
		first := rows[0]
		r := Reading{
			Time: first.t, Position: first.x, Sensor: int(first.sensor),
			Speed: s.speed(rows), Density: s.sum(rows, Density), Flow: s.sum(rows, Flow),
		}
		occupancy := s.mean(rows, Occupancy)
		if r.Occupancy = occupancy.value(); !r.empty() {
			set.Readings = append(set.Readings, r)
			s.tallies[first.station].Kept++
		}
	}
	for i, tally := range s.tallies {
		set.Tally.add(tally)
		if !set.Probes {
			set.Stations[i].Tally = tally
		}
	}
}

func (r Reading) empty() bool {
	return math.IsNaN(r.Speed) && math.IsNaN(r.Density) && math.IsNaN(r.Flow) && math.IsNaN(r.Occupancy)
}

func (s *sheet) mean(rows []row, q Quantity) (m mean) {
	for _, r := range rows {
		for _, v := range s.valuesOf(r, q) {
			m.add(v, 1)
		}
	}
	return m
}

// sum adds a quantity over the lanes. It is unknown if any lane's is.
func (s *sheet) sum(rows []row, q Quantity) float64 {
	switch m := s.mean(rows, q); {
	case m.count == 0 || m.count < s.lanes[rows[0].station][q]:
		return math.NaN()
	case m.count == 1:
		return m.last
	default:
		return tidy(m.sum)
	}
}

// speed averages over the lanes that have one, weighted by their flows if those are all known.
// The mean of space-mean speeds is the harmonic one, so that the lanes' densities add up.
func (s *sheet) speed(rows []row) float64 {
	plain := s.mean(rows, Speed)
	if plain.count < 2 || len(s.columns[Flow]) != len(s.columns[Speed]) {
		return plain.value()
	}
	var weighted mean
	for _, r := range rows {
		for lane, v := range s.valuesOf(r, Speed) {
			weight := s.valuesOf(r, Flow)[lane]
			if s.spaceMean && v > 0 {
				weight /= v
			}
			weighted.add(v, weight)
		}
	}
	if weighted.weight > 0 { // and so not NaN
		return weighted.value()
	}
	return plain.value()
}

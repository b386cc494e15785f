package sensor

import (
	"cmp"
	"math"
	"slices"
)

// This file tells the zeros of an empty or a standing road from those of a dead detector.

const (
	queueing = 30 // % of occupancy, from which a speed of zero is a standing queue
	crawl    = 30 // km/h, below which traffic may stop at any moment
)

// beside returns a row's value of a quantity for one of n lanes, or NaN if the row does not tell.
func (s *sheet) beside(r row, q Quantity, lane, n int) float64 {
	switch values := s.valuesOf(r, q); {
	case len(values) == n:
		return values[lane]
	case len(values) > 0 && !slices.ContainsFunc(values, func(v float64) bool { return v != 0 }):
		return 0 // true of every lane
	}
	return math.NaN()
}

// laneOf returns what a row holds for one of n lanes.
func (s *sheet) laneOf(r row, lane, n int) Reading {
	return Reading{Speed: s.beside(r, Speed, lane, n), Density: s.beside(r, Density, lane, n),
		Flow: s.beside(r, Flow, lane, n), Occupancy: s.beside(r, Occupancy, lane, n)}
}

// moving reports whether vehicles passed. A jam's speed alone does not show that the road ahead is open.
func (r Reading) moving() bool {
	return r.Flow > 0 || r.Speed >= jamSpeed || 0 < r.Occupancy && r.Occupancy < queueing
}

func (r Reading) crawling() bool {
	return 0 < r.Speed && r.Speed < crawl || math.IsNaN(r.Speed) && r.Occupancy >= queueing
}

// inQueue reports whether one of n lanes crawls just before and after the rows
// d[from:to], as far as d goes. A standstill begins and ends so, and a fault seldom does.
func (s *sheet) inQueue(d detector, from, to, lane, n int) bool {
	crawls := func(i int) bool { return i < 0 || i == len(d) || s.laneOf(s.rows[d[i]], lane, n).crawling() }
	return to-from < len(d) && crawls(from-1) && crawls(to)
}

// standstills returns the indices of the cells whose speed of zero lies within a queue.
func (s *sheet) standstills(detectors []detector) map[int]bool {
	cells, lanes := make(map[int]bool), len(s.columns[Speed])
	for _, d := range detectors {
		for lane := range lanes {
			for from, to := 0, 0; from < len(d); from = to + 1 {
				for to = from; to < len(d) && s.valuesOf(s.rows[d[to]], Speed)[lane] == 0; to++ {
				}
				if from < to && s.inQueue(d, from, to, lane, lanes) {
					for _, i := range d[from:to] {
						cells[int(s.rows[i].first)+lane] = true
					}
				}
			}
		}
	}
	return cells
}

// trulyIdle reports whether a cell keeps its value over the rows d[from:to] because
// no vehicle passes, as in an empty lane, a closed road or a standstill. Vehicles
// are conserved, so a whole station is not idle while they pass on either side of it.
func (s *sheet) trulyIdle(detectors []detector, d detector, from, to, cell int) bool {
	q, lane := s.quantityOf(cell)
	n, first, last := len(s.columns[q]), s.rows[d[from]], s.rows[d[to-1]]
	zero, own := s.cellsOf(first)[cell] == 0, s.laneOf(first, lane, n)
	if !zero && own.Speed != 0 && own.Flow != 0 {
		return false
	}
	if mostly(d[from:to], func(i int32) bool { return s.laneOf(s.rows[i], lane, n).moving() }) {
		return false // the lane's other values belie it
	}
	if s.inQueue(d, from, to, lane, n) {
		return true
	}
	// passing reports whether vehicles pass a station in that time, as often as asked.
	passing := func(station int32, often func(detector, func(int32) bool) bool) bool {
		i, _ := slices.BinarySearchFunc(
			detectors,
			station,
			func(d detector, station int32) int { return cmp.Compare(s.rows[d[0]].station, station) },
		)
		for ; i < len(detectors) && s.rows[detectors[i][0]].station == station; i++ {
			for lane := range n {
				if often(
					s.between(detectors[i], first.t, last.t),
					func(i int32) bool { return s.laneOf(s.rows[i], lane, n).moving() },
				) {
					return true
				}
			}
		}
		return false
	}
	if zero && q != Speed && passing(first.station, slices.ContainsFunc) {
		return true // other lanes carry the traffic
	}
	// Counts see past a neighbour that is dead too. Speeds show only a queue, which need not reach so far.
	reach := int32(1)
	if len(s.columns[Flow]) > 0 {
		reach = 2
	}
	for _, side := range []int32{-1, 1} {
		next := first.station + side
		if 0 <= next && int(next) < len(s.tallies) && !passing(next, mostly) && !passing(first.station+reach*side, mostly) {
			return true
		}
	}
	return false
}

func mostly(d detector, holds func(int32) bool) bool {
	n := 0
	for _, i := range d {
		if holds(i) {
			n++
		}
	}
	return 2*n > len(d)
}

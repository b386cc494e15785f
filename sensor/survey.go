package sensor

import (
	"maps"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
)

// maxStations is the most positions that can be stations.
const maxStations = 10_000

// classify tells stations from probes, and finds the stations' positions and interval.
// The rows must be sorted. An empty kind leaves the choice to them.
func (s *sheet) classify(kind string) error {
	positions, gaps := s.recurrence()
	s.set.Probes = kind == "probes" || kind == "" && s.looksLikeProbes(positions, gaps)
	switch {
	case s.set.Probes:
		return nil
	case len(positions) > maxStations:
		return advice.Errorf("more than %d stations, which is the limit; "+
			"split the road or, if they are not stations, {kind=probes}", maxStations)
	case len(gaps) == 0:
		return advice.Errorf("no station has readings at two times; check {time} and {position}, or {kind=probes}")
	}
	s.set.Interval = gaps.usual()
	return nil
}

// survey gives each row its station and each station its tally. Probes share one.
func (s *sheet) survey() {
	if !s.set.Probes {
		s.listStations(slices.Sorted(maps.Keys(s.rowsByPosition())))
		return
	}
	s.tallies = []Tally{{Rows: len(s.rows)}}
	for _, tally := range s.aside {
		s.tallies[0].add(tally)
	}
}

// rowsByPosition counts the rows, with those that were set aside.
func (s *sheet) rowsByPosition() map[float64]int {
	counts := make(map[float64]int)
	for x, tally := range s.aside {
		counts[x] = tally.Rows
	}
	for _, r := range s.rows {
		counts[r.x]++
	}
	return counts
}

// recurrence returns the sorted positions, and the times between the rows of each lane at each.
// It follows only the first positions that it meets, one more than can be stations.
func (s *sheet) recurrence() ([]float64, gaps) {
	type series struct {
		x    float64
		lane int32
	}
	latest, followed := make(map[series]float64), make(map[float64]bool)
	gaps := make(gaps)
	for _, r := range s.rows {
		if t, seen := latest[series{r.x, r.lane}]; seen {
			gaps.add(r.t - t)
		} else if len(followed) <= maxStations {
			followed[r.x] = true
		} else {
			continue
		}
		latest[series{r.x, r.lane}] = r.t
	}
	return slices.Sorted(maps.Keys(followed)), gaps
}

func (s *sheet) listStations(positions []float64) {
	for _, x := range positions {
		s.set.Stations = append(s.set.Stations, Station{Position: x})
		s.tallies = append(s.tallies, s.aside[x])
	}
	for i, r := range s.rows {
		n, _ := slices.BinarySearch(positions, r.x)
		s.rows[i].station = int32(n)
		s.tallies[n].Rows++
		if station := &s.set.Stations[n]; station.Name == "" && len(s.set.Sensors) > 0 {
			station.Name = s.set.Sensors[r.sensor]
		}
	}
}

// looksLikeProbes goes by whether the named sensors move or, without names, by
// whether each position reports again and again at a steady rate.
func (s *sheet) looksLikeProbes(positions []float64, gaps gaps) bool {
	repeats := gaps.total()
	if 2*repeats < len(positions) {
		return true
	}
	if len(s.set.Sensors) > 1 {
		return s.sensorsMove()
	}
	steady := float64(gaps.near(gaps.usual())) / float64(repeats)
	spacing := (positions[len(positions)-1] - positions[0]) / float64(len(positions)-1)
	switch {
	case len(positions) > 30 && spacing < 20:
		return steady < 0.9 // cells of a fine grid, unless they are nearly all filled
	case repeats >= 10*len(positions) && (len(positions) <= 30 || spacing >= 100):
		return false // few places with many readings each, however irregular
	}
	return steady < 0.5
}

// sensorsMove reports whether most sensors have more than one position.
func (s *sheet) sensorsMove() bool {
	first, moved := make(map[int32]float64), make(map[int32]bool)
	for _, r := range s.rows {
		if x, ok := first[r.sensor]; !ok {
			first[r.sensor] = r.x
		} else if x != r.x {
			moved[r.sensor] = true
		}
	}
	return 2*len(moved) > len(first)
}

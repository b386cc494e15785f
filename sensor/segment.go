package sensor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

var lengthMeasure = measure{"segment-length", positionMeasure.native, positionMeasure.choices, positionMeasure.size}

// segments are the rows of a station table that gives lengths in place of positions.
type segments struct {
	length column
	order  int // or -1
	sign   float64
	// ends are NPMRDS's columns of coordinates, which show the order and the missing segments; or nil.
	ends   []int
	list   []segment
	listed map[string]segment
}

type segment struct {
	name          string
	length, order float64
	ends          [2]geo.Point // zero if unknown
}

func (s segment) located() bool { return s.ends[0] != geo.Point{} && s.ends[1] != geo.Point{} }

func (m mapper) segments(f Format) (*segments, error) {
	lengths, err := m.columns(lengthMeasure, f.SegmentLength)
	if err != nil {
		return nil, err
	}
	s := &segments{length: lengths[0], sign: f.sign(), listed: map[string]segment{}}
	m.set.Frame.Position = Unit{s.length.unit.Name, s.sign * s.length.unit.Size}
	for _, name := range []string{"start_latitude", "start_longitude", "end_latitude", "end_longitude"} {
		if index, err := m.Column(name); err == nil {
			s.ends = append(s.ends, index)
		}
	}
	s.order, err = m.label("segment-order", f.SegmentOrder)
	return s, err
}

// add takes the current row. A segment may be listed again, unchanged.
func (s *segments) add(name string, r *table.Reader) (err error) {
	next := segment{name: name}
	if next.length, err = readPosition(r, s.length); err != nil {
		return err
	} else if !(next.length > 0) {
		return r.Errorf(s.length.index, "a segment needs a length above 0, or those after it cannot be placed")
	}
	if s.order >= 0 {
		if next.order, err = r.FloatIn(s.order, ""); err != nil {
			return err
		}
	}
	for i := 0; i < 2 && len(s.ends) == 4; i++ {
		if p, known, err := readPoint(r, s.ends[2*i], s.ends[2*i+1]); err != nil {
			return err
		} else if known {
			next.ends[i] = p
		}
	}
	if math.IsNaN(next.order) && !next.located() {
		return r.Errorf(s.order, "a segment needs its place in the order; fill it in")
	} else if math.IsNaN(next.order) {
		next.order = 0
	}
	if earlier, listed := s.listed[name]; !listed {
		s.listed[name], s.list = next, append(s.list, next)
	} else if earlier != next {
		return r.Errorf(s.length.index, "the segment %s has a second length or order; keep one", table.Quote(name))
	}
	return nil
}

// sort puts the segments in the order of travel. Coordinates decide it if all have them:
// NPMRDS's road_order has ties, and starts again where a road changes its name.
func (s *segments) sort() error {
	slices.SortStableFunc(s.list, func(a, b segment) int { return cmp.Compare(a.order, b.order) })
	if len(s.list) > maxStations {
		return fmt.Errorf("more than %d segments, which is the limit", maxStations)
	}
	if len(s.list) > 0 && !slices.ContainsFunc(s.list, func(s segment) bool { return !s.located() }) {
		var ends [][2]geo.Point
		for _, segment := range s.list {
			ends = append(ends, segment.ends)
		}
		listed := slices.Clone(s.list)
		for i, n := range geo.Link(ends) {
			s.list[i] = listed[n]
		}
		return nil
	}
	for i := 1; i < len(s.list) && s.order >= 0; i++ {
		if a, b := s.list[i-1], s.list[i]; a.order == b.order {
			return fmt.Errorf("the segments %s and %s both come at %g in the order",
				table.Quote(a.name), table.Quote(b.name), a.order)
		}
	}
	return nil
}

// gap returns the m of road that lie between a segment and the next, as far as their coordinates show.
func (s segment) gap(next segment) (float64, error) {
	if !s.located() || !next.located() {
		return 0, nil
	}
	gap := geo.Distance(s.ends[1], next.ends[0])
	if _, back := geo.Hairpin([]geo.Point{s.ends[0], s.ends[1], next.ends[0]}); back && gap > geo.SamePlace {
		return 0, fmt.Errorf("the segment %s starts behind the end of %s, so they are not along one road",
			table.Quote(next.name), table.Quote(s.name))
	}
	return math.Round(gap), nil
}

// lay puts the segments end to end, but for the gaps between them.
func (s *segments) lay(d *directory, c *chart) error {
	err := s.sort()
	var start float64
	for i := 0; i < len(s.list) && err == nil; i++ {
		var gap float64
		if i > 0 {
			gap, err = s.list[i-1].gap(s.list[i])
		}
		start += gap
		d.positions[s.list[i].name] = c.segment(s.sign*start, s.sign*(start+s.list[i].length))
		start += s.list[i].length
	}
	if err != nil {
		return advice.Errorf("%s: %w; keep one road and direction with {drop}", d.path, err)
	}
	return nil
}

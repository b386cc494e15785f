package sensor

import (
	"cmp"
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
	// ends are NPMRDS's columns of coordinates, by which its missing segments show; or nil.
	ends   []int
	list   []segment
	listed map[string]segment
}

type segment struct {
	name          string
	length, order float64
	ends          [2]geo.Point // zero if unknown
}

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
		} else if math.IsNaN(next.order) {
			return r.Errorf(s.order, "a segment needs its place in the order; fill it in")
		}
	}
	for i := 0; i < 2 && len(s.ends) == 4; i++ {
		if p, known, err := readPoint(r, s.ends[2*i], s.ends[2*i+1]); err != nil {
			return err
		} else if known {
			next.ends[i] = p
		}
	}
	if earlier, listed := s.listed[name]; !listed {
		s.listed[name], s.list = next, append(s.list, next)
	} else if earlier != next {
		return r.Errorf(s.length.index, "the segment %s has a second length or order; keep one", table.Quote(name))
	}
	return nil
}

// lay puts the segments end to end, but for the gaps that their coordinates show.
func (s *segments) lay(d *directory, c *chart) error {
	slices.SortStableFunc(s.list, func(a, b segment) int { return cmp.Compare(a.order, b.order) })
	var start float64
	for i, next := range s.list {
		if i > 0 && s.order >= 0 && next.order == s.list[i-1].order {
			return advice.Errorf("%s: the segments %s and %s both come at %g in the order; keep one road and direction with {drop}",
				d.path, table.Quote(s.list[i-1].name), table.Quote(next.name), next.order)
		}
		if from, to := s.list[max(i-1, 0)].ends[1], next.ends[0]; i > 0 && from != (geo.Point{}) && to != (geo.Point{}) {
			start += math.Round(geo.Distance(from, to))
		}
		d.positions[next.name] = c.segment(s.sign*start, s.sign*(start+next.length))
		start += next.length
	}
	return nil
}

package sensor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A chart gives positions to coordinates and to segments, for all the files of one road.
type chart struct {
	used   bool        // for coordinates
	sign   float64     // of positions along the line
	course []geo.Point // of the line
	line   *geo.Line

	// Without a line, a place's position is its number until all are known, and chain orders them.
	places  [][2]geo.Point // the ends of a segment, or a point twice
	numbers map[[2]geo.Point]float64

	lengths map[float64]float64 // of segments, by the position of their middle
	off     int                 // rows that are off the line
}

func newChart() *chart {
	return &chart{numbers: map[[2]geo.Point]float64{}, lengths: map[float64]float64{}}
}

var errNoLine = advice.Errorf("probes with latitudes and longitudes need the road's course; " +
	"give a table of points along it with {line}")

// readLine reads f.Line, whose columns are named as the readings' are or in a usual way.
func (c *chart) readLine(ctx context.Context, f Format) error {
	spellings := [2][]string{{"latitude", "lat", f.Latitude}, {"longitude", "lon", "lng", "long", f.Longitude}}
	r, err := table.Open(ctx, f.Line, table.Options{Decimal: f.Decimal}, slices.Concat(spellings[:]...)...)
	if err != nil {
		return err
	}
	defer r.Close()
	var columns [2]int
	for i, names := range spellings {
		if columns[i], err = r.Column(names[max(0, slices.IndexFunc(names, r.Has))]); err != nil {
			return advice.Errorf("%w; {line} needs latitude and longitude", err)
		}
	}
	for r.Next() {
		p, known, err := readPoint(r, columns[0], columns[1])
		if err != nil {
			return err
		} else if known {
			c.course = append(c.course, p)
		}
	}
	if c.line = geo.NewLine(c.course); c.line == nil && r.Err() == nil {
		return fmt.Errorf("%s: the line is %.0f km long; "+
			"give two or more points of one road, in the order of travel and within %.0f km",
			r.Path(), geo.Length(c.course)/1000, geo.MaxLength/1000)
	}
	return r.Err()
}

// segment returns the middle of one, and remembers its length.
func (c *chart) segment(start, end float64) float64 {
	middle := tidy((start + end) / 2)
	if len(c.lengths) <= maxStations && !math.IsNaN(middle) {
		c.lengths[middle] = math.Abs(end - start)
	}
	return middle
}

// locate returns the position of a segment, or of a point given twice. It is
// NaN for one that is off the line or runs against the traffic.
func (c *chart) locate(start, end geo.Point) float64 {
	if c.line == nil {
		place := [2]geo.Point{start, end}
		if _, seen := c.numbers[place]; !seen {
			c.numbers[place], c.places = float64(len(c.places)), append(c.places, place)
		}
		return c.numbers[place]
	}
	from := c.along(start)
	if start == end {
		return from
	}
	if to := c.along(end); from < to {
		return c.segment(from, to)
	}
	return math.NaN()
}

// along rounds to the centimetre, which no fix resolves.
func (c *chart) along(p geo.Point) float64 { return c.sign*math.Round(100*c.line.Locate(p))/100 + 0 }

// chain draws the line through the stations that have rows, and moves the sheet onto it.
func (c *chart) chain(s *sheet, f Format) error {
	var middles []geo.Point
	ends := map[geo.Point][2]geo.Point{}
	for _, r := range s.rows {
		place := c.places[int(r.x)]
		middle := geo.Midway(place[0], place[1])
		if _, seen := ends[middle]; !seen {
			ends[middle], middles = place, append(middles, middle)
		}
		if len(middles) > maxStations {
			return errNoLine
		}
	}
	if c.course = geo.Chain(middles); len(c.course) < 2 {
		return fmt.Errorf("all readings come from one place, to within %d m, and at least two stations are needed; "+
			"add another station's", geo.SamePlace)
	}
	if err := c.orient(ends, s.set, f); err != nil {
		return err
	}
	if c.line = geo.NewLine(c.course); c.line == nil {
		return advice.Errorf("the stations span %.0f km, which is no one road; check {latitude} and {longitude}",
			geo.Length(c.course)/1000)
	}
	if p, turns := geo.Hairpin(c.course); turns {
		s.set.warnf(notice.CourseDoubtful, "the line through the stations doubles back at %.5f, %.5f; "+
			"keep one road and direction with {drop}, or give its course with {line}", p[0], p[1])
	}
	s.set.notef(notice.CourseAssumed, "positions are measured in straight lines from station to station, "+
		"which cuts bends short; to follow the road, give its course with {line}")
	s.move(func(number float64) float64 {
		place := c.places[int(number)]
		middle := geo.Midway(place[0], place[1])
		if i := slices.IndexFunc(c.course, func(p geo.Point) bool { return geo.Distance(p, middle) < geo.SamePlace }); i >= 0 {
			middle = c.course[i]
		}
		if half := geo.Distance(place[0], place[1]) / 2; half > 0 {
			return c.segment(c.along(middle)-half, c.along(middle)+half)
		}
		return c.along(middle)
	})
	return nil
}

// orient settles which way traffic takes the course. Segments show it; of points the user must say.
func (c *chart) orient(ends map[geo.Point][2]geo.Point, set *Set, f Format) error {
	var along, against int
	for i, middle := range c.course {
		neighbour, way := c.course[max(i-1, 0)], -1.0
		if i == 0 {
			neighbour, way = c.course[1], 1
		}
		switch nearer := way * (geo.Distance(ends[middle][0], neighbour) - geo.Distance(ends[middle][1], neighbour)); {
		case nearer > 0:
			along++
		case nearer < 0:
			against++
		}
	}
	switch first, last := c.course[0], c.course[len(c.course)-1]; {
	case along > 0 && against > 0:
		return advice.Errorf("the segments run both ways; keep one direction with {drop}")
	case along > 0 && c.sign < 0, against > 0 && c.sign > 0:
		slices.Reverse(c.course)
	case along+against == 0 && f.Direction == "":
		set.warnf(notice.DirectionDoubtful, "coordinates do not show which way traffic runs, "+
			"and it was taken to go %s; if so, {direction=rising}, and if it goes %s, to falling",
			geo.Heading(first, last), geo.Heading(last, first))
	}
	return nil
}

// report warns of the rows that were off the line.
func (c *chart) report(set *Set) {
	if c.off > 0 {
		set.warnf(notice.OffLine, "%d rows were dropped: they lie more than %d m from the road's line, "+
			"or on segments that run against it", c.off, geo.Reach)
	}
}

// record gives the finished set the outer ends of its segments, and its source the line.
func (c *chart) record(set *Set) {
	for _, p := range c.course {
		set.Source.Line = append(set.Source.Line, p)
	}
	if len(c.lengths) > 0 && !set.Probes {
		set.Ends = []float64{math.Inf(1), math.Inf(-1)}
		for _, r := range set.Readings {
			half := c.lengths[r.Position] / 2
			set.Ends[0], set.Ends[1] = min(set.Ends[0], tidy(r.Position-half)), max(set.Ends[1], tidy(r.Position+half))
		}
	}
}

// chartOf returns the chart of finished readings.
func chartOf(source Source) *chart {
	c := newChart()
	for _, p := range source.Line {
		c.course = append(c.course, p)
	}
	c.line = geo.NewLine(c.course)
	return c
}

// headersOf joins the headers of a source's items into a list for a Format.
func headersOf(items []string) string {
	headers := make([]string, len(items))
	for i, item := range items {
		headers[i], _ = cutUnit(item)
	}
	return strings.Join(headers, ",")
}

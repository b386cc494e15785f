package sensor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/notice"
)

// ReadTruth reads a file to score an estimate against. It finds the columns as
// [Points] does, and leaves out a row with no time, position or value.
//
// The rows of a native file keep their order and are not screened, except that
// blank, negative and infinite values are NaN. A file with the headers or the
// lanes of f.Source is an export like the readings: it is sorted, its lanes are
// combined, and it is screened of all but stuck values. The conditions of f.Drop
// apply to it, but for those on time, position and sensor, which chose the readings.
func ReadTruth(ctx context.Context, path string, f Format) (_ []Reading, err error) {
	defer wordForGo(&err)
	c, err := openCompanion(ctx, path, f, true)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := c.findValues(Speed, Density, Flow, Occupancy); err != nil {
		return nil, err
	}
	export := c.isExport()
	if export {
		if err := c.findConditions(); err != nil {
			return nil, err
		}
	}
	if err := c.readRows(ctx); err != nil {
		return nil, err
	}
	c.finish()
	if !export {
		c.collectUnscreened()
	} else if err := c.digestLike(f.Source, c.stamp); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if slices.ContainsFunc(c.conditions, func(c *condition) bool { return c.met }) {
		c.set.notef(notice.RowsDropped, "%d rows were left out; {drop} applies as it does to the readings",
			c.set.Tally.Dropped)
	}
	if len(c.set.Readings) == 0 {
		return nil, fmt.Errorf("%s: no row has a time, a position and a value; add some", path)
	}
	return c.set.Readings, ctx.Err()
}

// isExport reports whether the rows need the work that the readings' did.
func (c *companion) isExport() bool {
	combined := func(columns []column) bool {
		return len(columns) > 1 || len(columns) == 1 && columns[0].unit.Size == perInterval
	}
	laneRows := c.lane.column >= 0 || len(c.format.Source.Lanes) > 0 && c.directory != nil
	return !c.native && c.ownTime || laneRows || slices.ContainsFunc(c.columns[:], combined)
}

// findConditions takes the readings' conditions on what a row is, and not those on where or when.
func (c *companion) findConditions() error {
	conditions, err := parseConditions(c.format.Drop)
	if err != nil {
		return err
	}
	sensor, _ := c.label("sensor")
	place := append([]int{sensor}, c.times.columns...)
	for _, condition := range conditions {
		condition.column, err = c.in.Column(condition.name)
		if err == nil && !slices.Contains(place, condition.column) && !c.locator.uses(condition.column) {
			condition.elsewhere = condition.marksRoad(c.in)
			c.conditions = append(c.conditions, condition)
		}
	}
	return nil
}

// collectUnscreened makes a reading of each row that has a value.
func (s *sheet) collectUnscreened() {
	for _, r := range s.rows {
		value := func(q Quantity) float64 {
			for _, c := range s.columns[q] {
				if v := c.unit.toNative(s.valuesOf(r, q)[0]); v >= 0 && numeric.Finite(v) {
					return v
				}
			}
			return math.NaN()
		}
		reading := Reading{r.t, r.x, value(Speed), value(Density), value(Flow), value(Occupancy), 0}
		if !reading.empty() {
			s.set.Readings = append(s.set.Readings, reading)
		}
	}
}

// digestLike is digest for rows that need not span a road or show an interval:
// they are of the source's kind, and have its interval unless they show their own.
func (s *sheet) digestLike(source Source, stamp string) error {
	if len(s.rows) == 0 {
		return nil
	}
	slices.SortFunc(s.rows, s.compare)
	s.set.Interval = source.Interval
	if positions, gaps := s.recurrence(); !s.looksLikeProbes(positions, gaps) {
		s.set.Interval = gaps.usual()
	}
	if len(s.laneNames) > 1 {
		s.joinNeighbours()
		s.alignLanes()
	}
	s.survey()
	if err := s.useInterval(stamp); err != nil {
		return errors.New("counts need an interval, and no sensor reports at two times; " +
			"state it in the header, as in flow [veh/30s]")
	}
	s.screen(true)
	return nil
}

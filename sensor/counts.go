package sensor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// ReadCounts reads the flows of sensors that have no position, such as those on
// ramps, and returns a set for each by its name. The file has the columns time,
// sensor and flow, in the native format or under the headers of f.Source, whose
// units, clock and stamp then apply. Of the rest of f it uses as much as [Points].
//
// Each sensor has its own interval, and its flows are screened as readings are,
// of all but stuck values, which only neighbours can show. Positions are 0. A
// sensor's set is empty if none of its flows can be right.
func ReadCounts(ctx context.Context, path string, f Format) (_ map[string]*Set, err error) {
	defer wordForGo(&err)
	c, err := openCompanion(ctx, path, f, false)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := c.findValues(Flow); err != nil {
		return nil, err
	}
	if c.sensor.column, err = c.label("sensor"); err != nil {
		return nil, err
	} else if c.sensor.column < 0 {
		return nil, c.headerError(`no column "sensor"`)
	}
	if err := c.readRows(ctx); err != nil {
		return nil, err
	}
	c.finish()
	slices.SortFunc(c.rows, func(a, b row) int { return cmp.Compare(a.sensor, b.sensor) })
	sets, kept := make(map[string]*Set), 0
	for rows := range runs(c.rows, func(a, b row) bool { return a.sensor == b.sensor }) {
		if len(c.set.Sensors) == 0 || c.set.Sensors[rows[0].sensor] == "" {
			c.set.notef(notice.RowsDropped, "%d rows name no sensor and were left out", len(rows))
			continue
		}
		name, s := c.set.Sensors[rows[0].sensor], c.only(rows)
		if err := s.digestLike(f.Source, c.stamp); err != nil {
			return nil, fmt.Errorf("%s: sensor %s: %w", path, table.Quote(name), err)
		}
		if skipped := s.set.Tally.String(); skipped != "" {
			s.set.notef(notice.RowsDropped, "skipped %s", skipped)
		}
		c.set.addAbout("sensor "+table.Quote(name), s.set.Notices...)
		sets[name], kept = s.set, kept+len(s.set.Readings)
	}
	if kept == 0 {
		return nil, fmt.Errorf("%s: no row has a time, a sensor and a possible flow; "+
			"check the columns and their units", path)
	}
	return sets, ctx.Err()
}

// only returns a sheet of one sensor's rows.
func (s *sheet) only(rows []row) *sheet {
	one := newSheet()
	one.setColumns([quantities][]column{Flow: slices.Clone(s.columns[Flow])})
	one.set.Sensors, one.laneNames = []string{s.set.Sensors[rows[0].sensor]}, s.laneNames
	one.rows, one.cells = slices.Clone(rows), s.cells
	for i := range one.rows {
		one.rows[i].sensor = 0
	}
	return one
}

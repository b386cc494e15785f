package sensor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A directory is a station table: the position of each sensor.
type directory struct {
	path      string
	positions map[string]float64   // NaN for a station that was dropped
	lanes     map[string]string    // nil unless the table gives them
	roads     map[string][2]string // the road and direction of each sensor, where the table gives them
	spellings map[string]string    // the listed names by their folded form, once needed
	off       map[string]bool      // the sensors that are off the road's line
	absent    map[string]bool      // the sensors asked for in vain
	strayed   map[string]bool      // those of off that were asked for
	found     bool                 // any sensor has been
}

func newDirectory(path string) *directory {
	return &directory{
		path: path, positions: map[string]float64{}, roads: map[string][2]string{}, spellings: map[string]string{},
		off: map[string]bool{}, absent: map[string]bool{}, strayed: map[string]bool{},
	}
}

// A listing reads a station table.
type listing struct {
	mapper
	*directory
	id, lane int      // columns; lane may be -1
	locator  *locator // nil if there are segments
	segments *segments
	edge     string // of SUMO's network
}

// readDirectory reads the station table, less the stations that meet a condition. It gives the lanes unless lane is "".
func (b *batch) readDirectory(
	ctx context.Context,
	conditions []*condition,
	lane string,
	set *Set,
) (_ *directory, err error) {
	f := b.format
	options := f.tableOptions()
	options.Sheet = "" // that of the readings
	r, err := table.Open(ctx, f.Stations, options, f.wanted()...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if b.publisher != nil {
		f = b.publisher.completeTable(f, r)
	}
	if r.Layout() == table.SUMO && f.Lane == sumo.format.Lane {
		lane = "lane" // which two loops may share
	}
	b.findDirection(r)
	l := &listing{mapper: mapper{r, set}, directory: newDirectory(r.Path())}
	if err := l.findColumns(f, lane, b.chart); err != nil {
		return nil, err
	}
	if err := bind(conditions, r); err != nil {
		return nil, err
	}
	b.roads.bind(r)
	for r.Next() {
		drop, err := dropped(conditions, r)
		if name := sensorName(r.Text(l.id)); err == nil && name != "" && !drop {
			l.roads[name] = b.roads.of(r)
			err = l.add(name)
		} else if _, listed := l.positions[name]; name != "" && !listed {
			l.positions[name] = math.NaN()
		}
		if err != nil {
			return nil, err
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if l.segments != nil {
		for _, road := range l.roads {
			b.roads.see(road) // all of them are laid end to end, whether or not they have readings
		}
		if _, err := b.roads.only(); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path(), err)
		}
		err = l.segments.lay(l.directory, b.chart)
	}
	set.add(r.Notices()...)
	set.Source.Stations, set.Source.Lanes = maps.Clone(l.positions), l.lanes
	maps.DeleteFunc(set.Source.Stations, func(_ string, x float64) bool { return math.IsNaN(x) })
	return l.directory, err
}

func (l *listing) findColumns(f Format, lane string, c *chart) (err error) {
	alike := slices.IndexFunc(l.Header(), func(name string) bool {
		return name != "" && letters(name) == letters(f.Sensor)
	})
	switch {
	case f.StationID != "":
	case l.Has(f.Sensor):
		f.StationID = f.Sensor
	case alike >= 0:
		f.StationID = l.Header()[alike]
	case l.Has("sensor"):
		f.StationID = "sensor"
	}
	if l.id, err = l.label("station-id", cmp.Or(f.StationID, f.Sensor, "sensor")); err != nil {
		return err
	}
	if l.lane, err = l.label("lane", lane); err != nil {
		return err
	} else if l.lane >= 0 {
		l.lanes = map[string]string{}
	}
	if f.SegmentLength != "" {
		l.segments, err = l.mapper.segments(f)
	} else {
		l.locator, err = l.mapper.locator(f, c)
	}
	return err
}

// add lists the current row's sensor.
func (l *listing) add(name string) error {
	if l.lane >= 0 {
		l.lanes[name] = sensorName(l.Text(l.lane))
	}
	if l.segments != nil {
		return l.segments.add(name, l.Reader)
	}
	x, off, err := l.locator.read(l.Reader)
	if err == nil && l.Layout() == table.SUMO {
		err = l.checkEdge(x)
	}
	switch earlier, listed := l.positions[name]; {
	case err != nil:
		return err
	case math.IsNaN(x) && !off:
	case !listed || math.IsNaN(earlier):
		l.positions[name], l.off[name] = x, off
	case x != earlier:
		return l.Errorf(l.id, "the station %s has a second position; keep one", table.Quote(name))
	}
	return nil
}

// checkEdge refuses SUMO's loops unless their pos is a position: it counts from the start of an edge, or back from
// its end.
func (l *listing) checkEdge(x float64) error {
	column, err := l.Column("lane")
	if err != nil {
		return err
	}
	lane := l.Text(column)
	edge := lane[:max(0, strings.LastIndexByte(lane, '_'))]
	if l.edge = cmp.Or(l.edge, edge); edge != l.edge || x*l.set.Frame.Position.Size < 0 {
		return l.Errorf(column, "the loops are not all measured from the start of one edge, "+
			"so their places along the road are unknown; give {stations} a table of id and position [m]")
	}
	return nil
}

// sensorName undoes the ".0" that data frames add to a column of whole numbers.
func sensorName(text string) string {
	if whole, ok := strings.CutSuffix(text, ".0"); ok && strings.Trim(whole, "0123456789") == "" {
		return whole
	}
	return text
}

// spelling returns a sensor's name as the table has it. Case and spaces count only if they tell two apart.
func (d *directory) spelling(name string) string {
	if _, listed := d.positions[name]; listed {
		return name
	}
	if len(d.spellings) == 0 {
		for listed := range d.positions {
			if _, twice := d.spellings[table.Fold(listed)]; twice {
				d.spellings[table.Fold(listed)] = ""
			} else {
				d.spellings[table.Fold(listed)] = listed
			}
		}
	}
	return cmp.Or(d.spellings[table.Fold(name)], name)
}

// position returns NaN for a sensor whose rows are to be dropped.
func (d *directory) position(name string) float64 {
	name = d.spelling(name)
	x, ok := d.positions[name]
	if !ok {
		d.absent[name] = true
		return math.NaN()
	}
	if d.found = true; d.off[name] {
		d.strayed[name] = true
	}
	return x
}

// check reports the sensors that were absent, as an error if all were.
func (d *directory) check(set *Set) error {
	if len(d.strayed) > 0 {
		set.warnf(notice.OffLine, "the sensors %s were dropped: they lie more than %d m from the road's line, "+
			"or run against it",
			table.List(slices.Sorted(maps.Keys(d.strayed))), geo.Reach)
	}
	if len(d.absent) == 0 {
		return nil
	}
	absent := table.List(slices.Sorted(maps.Keys(d.absent)))
	if !d.found {
		return advice.Errorf("%s: no position for any of the sensors %s; it lists %s; check {sensor} and {station-id}",
			d.path, absent, cmp.Or(table.List(slices.Sorted(maps.Keys(d.positions))), "none"))
	}
	set.warnf(notice.UnlistedSensors, "%s has no position for %s; their rows were dropped", d.path, absent)
	return nil
}

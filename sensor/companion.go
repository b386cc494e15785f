package sensor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A companion is a file that goes with some readings: points, truth or counts.
// Where it has the readings' headers it is read as they were, and elsewhere as
// the native format. No field of a Format names its columns, so its messages
// advise other headers instead.
type companion struct {
	*parser
	mapper mapper
	format Format

	// native is true if the file has a "time" and a "position" with a unit. It then
	// keeps its native meaning, even if the readings had the same headers.
	native bool
	// foreign is true if it has such a position, and not the readings'.
	foreign  bool
	unplaced bool   // it needs no positions
	ownTime  bool   // it has the readings' columns of time
	stamp    string // of its times
}

// openCompanion opens a file and finds its times, and its positions if it is placed.
func openCompanion(ctx context.Context, path string, f Format, placed bool) (*companion, error) {
	options, wanted := f.tableOptions(), Format{}.wanted()
	options.DateOrder = cmp.Or(f.DateOrder, f.Source.DateOrder)
	for _, items := range f.Source.Columns {
		for _, item := range items {
			header, _ := cutUnit(item)
			wanted = append(wanted, table.Fold(header))
		}
	}
	if f.Source.Wide != "" && placed {
		wanted = append(wanted, table.AnyNames)
	}
	slices.Sort(wanted)
	r, err := table.Open(ctx, path, options, slices.Compact(wanted)...)
	if err != nil {
		return nil, err
	}
	if r.Layout() == table.PeMS {
		f.Drop = pems.complete(f, r).Drop
	}
	c := &companion{parser: newParser(r), format: f}
	c.mapper = mapper{r, c.set}
	if err := c.findPlace(placed); err != nil {
		r.Close()
		return nil, err
	}
	return c, nil
}

// close releases the file, and hands over the notices.
func (c *companion) close() {
	c.in.Close()
	if list := c.format.Notices; list != nil {
		var told Set
		told.addAbout(c.in.Path(), c.set.Notices...)
		*list = append(*list, told.Notices...)
	}
}

// own returns the readings' columns for a role, as HEADER:UNIT, or nil unless
// the file has them all. They are exact if no header has a unit added.
func (c *companion) own(role string) (items []string, exact bool) {
	exact = true
	for _, item := range c.format.Source.Columns[role] {
		name, unit := cutUnit(item)
		indices, err := c.in.Columns(name)
		if err != nil {
			return nil, false
		}
		for _, index := range indices {
			header := c.in.Header()[index]
			items = append(items, header+":"+unit)
			exact = exact && table.Fold(strings.TrimPrefix(header, "#")) == table.Fold(name)
		}
	}
	return items, exact && items != nil
}

// isNative reports whether a header is a measure's own name, and whether it states a unit.
func isNative(header string, of measure) (named, stated bool) {
	name, unit := table.SplitUnit(strings.TrimPrefix(header, "#"))
	_, stated = of.unit(unit)
	return table.Fold(name) == of.name, stated
}

// choose returns the columns to read for a measure, as items of a Format, and
// whether they are the readings' own. It returns none if the file has none.
func (c *companion) choose(of measure) (items []string, own bool, err error) {
	if items, exact := c.own(of.name); items != nil && !(c.foreign && c.in.Has(of.name)) {
		for i, item := range items {
			header, given := cutUnit(item)
			_, bracketed := table.SplitUnit(header)
			stated, known := of.unit(bracketed)
			if !known || exact && !c.native {
				continue
			}
			if unit, _ := of.unit(given); exact && unit.Size != stated.Size {
				c.set.warnf(notice.UnitConflict, "the column %s was read in %s, as it says, "+
					"though the readings' was read in %s; if it is in %[3]s too, rename it %s",
					table.Quote(header), bracketed, given, table.Quote(Unit{Name: given}.Label(of.name)))
			}
			items[i] = header + ":" + bracketed
		}
		return items, true, nil
	}
	if !c.in.Has(of.name) {
		return nil, false, nil
	}
	index, err := c.in.Column(of.name)
	if err != nil {
		return nil, false, err
	}
	header := c.in.Header()[index]
	_, bracketed := table.SplitUnit(header)
	switch _, known := of.unit(bracketed); {
	case bracketed != "" && !known:
		return nil, false, c.headerError(fmt.Sprintf("the unit %s does not serve for %s",
			table.Quote(bracketed), of.name))
	case bracketed != "" || of.name == timeMeasure.name || of.name == Occupancy.String():
		return []string{header + ":" + bracketed}, false, nil
	}
	c.warnOfNoUnit(header, of)
	return []string{header + ":" + of.native}, false, nil
}

func (c *companion) warnOfNoUnit(header string, of measure) {
	c.set.warnf(notice.UnitAssumed, "the column %s names no unit and was read in %s, whatever the readings were in; "+
		"name it %s with %s",
		table.Quote(header), of.native, table.Quote(of.name+" [UNIT]"), of.choices)
}

// headerError adds to a problem the headers that would serve.
func (c *companion) headerError(problem string) error {
	want := "time [s],position [m],speed [km/h]"
	if c.unplaced {
		want = "time [s],sensor,flow [veh/h]"
	}
	var own []string
	for _, role := range []string{"time", "position", "sensor", "speed", "flow"} {
		for _, item := range c.format.Source.Columns[role] {
			header, _ := cutUnit(item)
			own = append(own, header)
		}
	}
	if own != nil {
		want += ", or as the readings' " + table.List(own)
	}
	return fmt.Errorf("%s: %s; the columns are %s, and should be named as in %s",
		c.in.Path(), problem, table.List(c.in.Header()), want)
}

func (c *companion) findPlace(placed bool) error {
	if !placed {
		c.unplaced = true
		return c.findTimes()
	}
	times, exactTime := c.own(timeMeasure.name)
	positions, exactPosition := c.own(positionMeasure.name)
	if index, err := c.in.Column(positionMeasure.name); err == nil {
		header := c.in.Header()[index]
		_, stated := isNative(header, positionMeasure)
		same := len(positions) == 1 && strings.HasPrefix(positions[0], header+":")
		c.foreign = stated && (positions == nil || same && !exactPosition)
		c.native = stated && (positions == nil || same) && c.in.Has(timeMeasure.name)
	}
	if len(times) > 0 && !c.foreign {
		header, _ := cutUnit(times[0])
		named, _ := isNative(header, timeMeasure)
		c.native = c.native && named && len(times) == 1
	}
	if source := c.format.Source; c.native && exactTime && exactPosition && source.shift() != 0 {
		c.set.warnf(notice.StampAssumed, "the times were taken as they stand, as in any native file, "+
			"though the readings' marked the %s of each interval; if these do too, add %g s to them",
			source.Stamp, source.shift())
	}
	if err := c.findTimes(); err != nil {
		return err
	}
	return c.findPositions()
}

func (c *companion) findTimes() error {
	items, own, err := c.choose(timeMeasure)
	if err != nil {
		return err
	} else if items == nil {
		return c.headerError(`no column "time"`)
	}
	source := c.format.Source
	if c.times, err = c.mapper.timeline(Format{Time: strings.Join(items, ","), Zone: c.format.Zone}); err != nil {
		return err
	}
	c.ownTime, c.times.companion = own, true
	if _, exact := c.own(timeMeasure.name); own && exact && !c.native {
		c.stamp = source.Stamp
	}
	if source.DayStart != nil {
		c.times.dayStart = *source.DayStart - stampShifts[c.stamp]*source.Interval
	}
	if c.times.zone == nil && len(source.Offsets) == 1 {
		c.times.zone = time.FixedZone("", source.Offsets[0])
	}
	c.times.needsOffset = c.times.zone == nil && len(source.Offsets) > 1
	return nil
}

func (c *companion) findPositions() error {
	source := c.format.Source
	items, own, err := c.choose(positionMeasure)
	if err != nil {
		return err
	}
	if items == nil {
		return c.findOtherPlaces()
	}
	f := Format{Position: strings.Join(items, ",")}
	header, _ := cutUnit(items[0])
	named, stated := isNative(header, positionMeasure)
	if own && !(named && stated) {
		f.Direction = source.Direction
	}
	if c.locator, err = c.mapper.locator(f, c.chart); err != nil || source.Direction == "" || !named || !stated {
		return err
	}
	// A native file has the negatives of falling mileposts. The readings and the field
	// that is estimated from them have the mileposts, under what may be the same header.
	name := positionMeasure.native // that of coordinates
	if items := slices.Concat(source.Columns[positionMeasure.name], source.Columns[lengthMeasure.name]); items != nil {
		_, name = cutUnit(items[0])
	}
	if unit, _ := positionMeasure.unit(name); unit.Size == c.locator.positions[0].unit.Size {
		if c.side = source.Side; c.side == 0 {
			c.set.warnf(notice.DirectionDoubtful, "the column %s was taken to rise in the direction of travel, "+
				"as in any native file, though the readings' positions fall; if these fall too, negate them",
				table.Quote(header))
		}
	}
	return nil
}

// findOtherPlaces places a file without positions as the readings were: by sensor, by coordinates or by column.
func (c *companion) findOtherPlaces() (err error) {
	source := c.format.Source
	sensors, _ := c.own("sensor")
	latitudes, _ := c.own("latitude")
	longitudes, _ := c.own("longitude")
	f := Format{
		Latitude:  cmp.Or(headersOf(latitudes), "latitude"),
		Longitude: cmp.Or(headersOf(longitudes), "longitude"),
		Direction: source.Direction,
	}
	if source.Stations != nil {
		c.directory = newDirectory("the readings' station table")
		c.directory.positions, c.directory.lanes = source.Stations, source.Lanes
	}
	switch chart := chartOf(source); {
	case source.Stations != nil && sensors != nil:
		c.sensor.column, err = c.label("sensor")
	case chart.line != nil && (latitudes != nil || c.in.Has(f.Latitude)):
		c.directory = nil
		c.locator, err = c.mapper.locator(f, chart)
	case source.Wide != "":
		f.Position = strings.Join(source.Columns[positionMeasure.name], ",")
		if c.findWide(source.Wide, f) == nil && (c.directory == nil || c.directory.found) {
			return nil
		}
		fallthrough
	default:
		return c.headerError(`no column "position"`)
	}
	return err
}

// label returns the index of the readings' column of names for a role, or -1.
func (c *companion) label(role string) (int, error) {
	if items, _ := c.own(role); items != nil {
		header, _ := cutUnit(items[0])
		return c.in.Column(header)
	}
	if role == "sensor" && c.in.Has(role) {
		return c.in.Column(role)
	}
	return -1, nil
}

// findValues finds the lanes, and the columns of the given quantities. The file must have one of them.
func (c *companion) findValues(wanted ...Quantity) error {
	if c.wide != nil {
		return nil
	}
	var columns [quantities][]column
	for _, q := range wanted {
		items, _, err := c.choose(measures[q])
		if err == nil && items != nil {
			columns[q], err = c.mapper.columns(measures[q], items...)
		}
		if err != nil {
			return err
		}
	}
	if c.setColumns(columns); c.width == 0 {
		return c.headerError("no column " + table.Quote(wanted[0].String()))
	}
	var err error
	c.lane.column, err = c.label("lane")
	return err
}

// finish says what was assumed of the times and stations, once all rows are read.
func (c *companion) finish() {
	l, source := c.times, c.format.Source
	switch {
	case l.kind == table.Number && l.unit.Name == "" && !c.ownTime && l.latest < firstUnix:
		c.warnOfNoUnit(c.in.Header()[l.columns[0]], timeMeasure)
	case l.kind == table.Local && !source.Local:
		c.set.warnf(notice.ZoneAssumed, "the dates name no zone, nor is the readings' known, "+
			"so they were read as UTC; if the readings had an offset, add it, as in 12:00-05:00")
	case l.kind == table.Zoned && source.Local &&
		slices.ContainsFunc(l.offsets, func(offset int) bool { return offset != 0 }):
		c.set.warnf(notice.ZoneAssumed, "the dates name a zone, but the readings' named none and were read as UTC; "+
			"to mean the same clock, leave it off")
	}
	c.set.add(c.in.Notices()...)
	if c.locator != nil {
		c.locator.chart.report(c.set)
	}
	if d := c.directory; d != nil && len(d.absent) > 0 {
		c.set.warnf(notice.UnlistedSensors, "%s has no position for %s", d.path,
			table.List(slices.Sorted(maps.Keys(d.absent))))
	}
}

package sensor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A batch is the files of one road, and what they share. The first file settles
// the publisher, and which columns are the station table's.
type batch struct {
	paths  []string
	format Format
	chart  *chart

	header     []string   // of the first file
	publisher  *publisher // or nil
	roads      *constant
	dates      *constant
	rereadable bool         // no file is a pipe
	directory  *directory   // or nil
	conditions []*condition // the user's, and then the publisher's
	given      int          // how many are the user's
	onRows     []*condition
}

func newBatch(ctx context.Context, paths []string, f Format) (*batch, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	inputs := append([]string{f.Stations, f.Line}, paths...)
	piped := slices.DeleteFunc(slices.Clone(inputs), func(path string) bool { return path != table.Stdin })
	switch {
	case len(paths) == 0:
		return nil, errors.New("no file of readings")
	case len(piped) > 1:
		return nil, errors.New("standard input can be read only once; give - for one file")
	case len(f.Wide) > 1 && len(f.Wide) != len(paths):
		return nil, advice.Errorf("{wide} is given %d times for %d files; give it once, or once for each",
			len(f.Wide), len(paths))
	}
	b := &batch{paths: paths, format: f, chart: newChart(), given: len(f.Drop), dates: newConstant("date")}
	b.rereadable = !slices.ContainsFunc(inputs, func(path string) bool {
		info, err := os.Stat(path)
		return path == table.Stdin || err == nil && !info.Mode().IsRegular()
	})
	if f.Line == "" {
		return b, nil
	}
	return b, b.chart.readLine(ctx, f)
}

// name returns what messages call the files.
func (b *batch) name() string {
	if len(b.paths) > 1 {
		return fmt.Sprintf("%s and %d more", table.Name(b.paths[0]), len(b.paths)-1)
	}
	return table.Name(b.paths[0])
}

// parse reads every row, and judges none of their values.
func (b *batch) parse(ctx context.Context) (*sheet, error) {
	var sheets []*sheet
	var rows int
	for i := range b.paths {
		s, err := b.parseFile(ctx, i)
		if err != nil {
			return nil, err
		}
		sheets, rows = append(sheets, s), rows+len(s.rows)
		if s.tooMany(rows) {
			break // merge refuses them
		}
	}
	s, err := merge(sheets, b.paths)
	if err == nil && b.directory != nil {
		err = b.directory.check(s.set)
	}
	if err != nil {
		return nil, err
	}
	s.fromFile = true
	for _, c := range b.conditions[:b.given] {
		if !c.met {
			s.set.notef(notice.UnmetCondition, "no row meets {drop} %s", table.Quote(c.text))
		}
	}
	for _, c := range b.conditions[b.given:] {
		if c.met {
			s.set.notef(notice.RowsDropped, "rows with %s were dropped; "+
				"a {drop} on that column takes this one's place", c.text)
		}
	}
	return s, nil
}

func (b *batch) parseFile(ctx context.Context, i int) (*sheet, error) {
	wanted, wide := b.format.wanted(), ""
	if n := len(b.format.Wide); n > 0 {
		wanted, wide = append(wanted, table.AnyNames), b.format.Wide[i%n]
	}
	r, err := table.Open(ctx, b.paths[i], b.format.tableOptions(), wanted...)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if i == 0 {
		err = b.start(r)
	}
	p := newParser(r)
	if err == nil {
		err = b.findColumns(ctx, p, wide)
	}
	if err == nil {
		err = p.readRows(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := p.times.describe(r, p.set); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Path(), err)
	}
	p.set.add(r.Notices()...)
	p.clock, p.twins = p.times.doubt, p.watch.verdict(r.Header())
	return p.sheet, nil
}

// start settles what the first file does.
func (b *batch) start(r *table.Reader) (err error) {
	b.header, b.roads = r.Header(), newConstant()
	if b.publisher = publisherOf(r, b.format); b.publisher != nil {
		if b.format.Stations == "" {
			return advice.Errorf("%s has no positions: %s with {stations}", r.Path(), b.publisher.table)
		}
		b.format, b.roads.names = b.publisher.complete(b.format, r), b.publisher.road
	}
	b.conditions, err = parseConditions(b.format.Drop)
	for _, c := range b.conditions {
		if c.elsewhere = c.marksRoad(r); b.format.Stations == "" || r.Has(c.name) {
			b.onRows = append(b.onRows, c)
		}
	}
	b.findDirection(r)
	return err
}

// findDirection looks for a column of directions in a table of the user's own.
// A condition on it is the user's choice among them.
func (b *batch) findDirection(r *table.Reader) {
	for _, name := range directionColumns {
		chosen := slices.ContainsFunc(b.conditions, func(c *condition) bool { return table.Fold(c.name) == name })
		if b.roads.names == nil && r.Has(name) && !chosen {
			b.roads.names = []string{name}
		}
	}
}

func (b *batch) findColumns(ctx context.Context, p *parser, wide string) (err error) {
	m, f := mapper{p.in, p.set}, b.format
	if wide != "" {
		f.Time = wideTime(p.in, f)
	}
	if p.times, err = m.timeline(f); err != nil {
		return err
	}
	if err := bind(b.onRows, p.in); err != nil {
		return err
	}
	if f.Lane == "" && m.Has("lane") {
		f.Lane = "lane"
	}
	if f.Stations != "" && b.directory == nil {
		onRows := func(c *condition) bool { return slices.Contains(b.onRows, c) }
		onStations := slices.DeleteFunc(slices.Clone(b.conditions), onRows)
		lane := f.Lane
		if m.Has(lane) && wide == "" {
			lane = ""
		}
		if b.directory, err = b.readDirectory(ctx, onStations, lane, p.set); err != nil {
			return err
		}
	}
	b.roads.bind(p.in)
	b.dates.bind(p.in)
	p.conditions, p.directory, p.chart, p.constants = b.onRows, b.directory, b.chart, []*constant{b.roads, b.dates}
	switch {
	case wide != "":
		return p.findWide(wide, f)
	case p.directory == nil:
		if p.locator, err = m.locator(f, b.chart); err != nil {
			return err
		}
	case p.directory.lanes != nil:
		f.Lane = ""
	}
	if err := b.findValues(p, f); err != nil {
		return err
	}
	if b.publisher == nil {
		p.watch = newTwinWatch(p.in, p.set.Columns)
	}
	return nil
}

// findValues finds the columns of the quantities, the sensors and the lanes.
func (b *batch) findValues(p *parser, f Format) error {
	m := mapper{p.in, p.set}
	if f.Sensor == "" && (f.Stations != "" || m.Has("sensor")) {
		f.Sensor = "sensor"
	}
	columns, err := m.quantities(f)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(columns[:], func(lanes []column) bool { return lanes != nil }) {
		// Only vehicles that can be followed need none.
		_, p.noSpeeds = m.columns(measures[Speed])
		if f.Sensor == "" && b.vehicleColumn() == "" {
			return p.noSpeeds
		}
		columns[Speed] = []column{{index: -1, name: movementName, unit: NativeFrame().Speed}}
	}
	p.setColumns(columns)
	p.spaceMean = len(columns[Speed]) == 1 && columns[Speed][0].name == sumoSpaceMean
	if p.sensor.column, err = m.label("sensor", f.Sensor); err != nil {
		return err
	}
	p.lane.column, err = m.label("lane", f.Lane)
	return err
}

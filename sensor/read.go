package sensor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
)

// Read reads and screens the readings in a table: text, an xlsx workbook or the XML
// of SUMO's induction loops, plain or in gzip. The path "-" is standard input. The
// order of its rows and columns makes no difference. It is an error for the
// readings that are left to come from fewer than two positions, or to be such as no
// one carriageway gives; docs/road-data.md has the rules.
func Read(ctx context.Context, path string, f Format) (*Set, error) {
	return ReadAll(ctx, []string{path}, f)
}

// ReadAll is [Read] for several files of one road, which may divide the times, the
// stations or the quantities between them. The set has the units of the first.
func ReadAll(ctx context.Context, paths []string, f Format) (_ *Set, err error) {
	defer wordForGo(&err)
	b, s, err := parseAll(ctx, paths, f)
	if err != nil {
		return nil, err
	}
	if err := b.finish(s); err != nil {
		return nil, fmt.Errorf("%s: %w", b.name(), err)
	}
	return s.set, ctx.Err()
}

// parseAll parses the files, and does so again if their rows show the need for a column that f leaves out.
func parseAll(ctx context.Context, paths []string, f Format) (*batch, *sheet, error) {
	b, err := newBatch(ctx, paths, f)
	if err != nil {
		return nil, nil, err
	}
	s, err := b.parse(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := b.place(s); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", b.name(), err)
	}
	switch vehicle := b.vehicleColumn(); {
	case s.set.Frame.Clock == TimeOfDay && len(b.dates.seen) > 1:
		f.Time = b.dates.names[0] + "," + cmp.Or(f.Time, timeMeasure.name)
		if !b.rereadable {
			return nil, nil, advice.Errorf("%s: the clock times are of several dates; {time=%s}",
				b.name(), table.Quote(f.Time))
		}
	case s.set.Probes && f.Sensor == "" && len(s.set.Sensors) == 0 && vehicle != "" && b.rereadable:
		f.Sensor, f.Kind = vehicle, "probes"
	default:
		return b, s, nil
	}
	return parseAll(ctx, paths, f)
}

// place gives the rows of all the files their final positions, sorts them, and tells stations from probes.
func (b *batch) place(s *sheet) error {
	if b.publisher != nil {
		direction, err := b.roads.only()
		if err != nil {
			return err
		}
		// Caltrans's absolute postmiles rise to the north and the east.
		if b.publisher == &pems && b.format.Direction == "" && !b.chart.used && (direction == "S" || direction == "W") {
			b.format.Direction, s.set.Frame.Position.Size = "falling", -s.set.Frame.Position.Size
			s.move(func(x float64) float64 { return 0 - x })
		}
	}
	if len(s.rows) == 0 && b.chart.off > 0 {
		return advice.Errorf("no row lies within %d m of {line} and runs its way; "+
			"check it, {latitude} and {longitude}", geo.Reach)
	}
	chained := b.chart.used && b.chart.line == nil
	if chained && len(s.rows) > 0 {
		if err := b.chart.chain(s, b.format); err != nil {
			return err
		}
	}
	if err := s.arrange(b.format); err != nil {
		return err
	}
	if chained && s.set.Probes {
		return errNoLine
	}
	return nil
}

// finish makes readings of the placed rows, and refuses those that cannot be of one real road.
func (b *batch) finish(s *sheet) error {
	f, set := b.format, s.set
	if err := b.identify(s); err != nil {
		return err
	}
	if err := s.digest(f); err != nil {
		return err
	}
	if s.clash != nil && b.publisher == nil { // whose detectors of one place and lane are known to be spares
		return s.clash
	}
	if err := set.checkExtent(); err != nil {
		if len(set.Stations) == 1 && set.Tally.Dropped == 0 {
			err = advice.Errorf("%w, or choose another {position} among %s", err, table.List(b.header))
		}
		return err
	}
	if err := s.checkPlausible(); err != nil {
		return err
	}
	b.chart.report(set)
	b.chart.record(set)
	set.completeSource(f)
	set.doubtExtent()
	return set.checkDirection(f, f.Direction != "" || b.publisher != nil)
}

// arrange sorts the rows, and tells stations from probes.
func (s *sheet) arrange(f Format) error {
	if len(s.rows) == 0 {
		for _, tally := range s.aside {
			s.set.Tally.add(tally)
		}
		return s.set.checkExtent()
	}
	if s.set.Frame.Clock == TimeOfDay {
		passMidnight(s.rows, f.DayStart, s.set)
	}
	slices.SortFunc(s.rows, s.compare)
	if s.partial {
		s.joinPartial()
	}
	return s.classify(f.Kind)
}

// digest turns the arranged rows into the set's readings.
func (s *sheet) digest(f Format) error {
	s.survey()
	if err := s.useInterval(f.Stamp); err != nil {
		return err
	}
	s.screen(f.KeepStuck)
	return nil
}

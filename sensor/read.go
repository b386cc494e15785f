package sensor

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/geo"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// Read reads and screens the readings in a table: text, an xlsx workbook or the XML
// of SUMO's induction loops, plain or in gzip. The path "-" is standard input. The
// order of its rows and columns makes no difference. It is an error for the
// readings that are left to come from fewer than two positions.
func Read(ctx context.Context, path string, f Format) (*Set, error) {
	return ReadAll(ctx, []string{path}, f)
}

// ReadAll is [Read] for several files of one road, which may divide the times, the
// stations or the quantities between them. The set has the units of the first.
func ReadAll(ctx context.Context, paths []string, f Format) (_ *Set, err error) {
	defer wordForGo(&err)
	b, err := newBatch(ctx, paths, f)
	if err != nil {
		return nil, err
	}
	s, err := b.parse(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.finish(s); err != nil {
		return nil, fmt.Errorf("%s: %w", b.name(), err)
	}
	return s.set, ctx.Err()
}

// finish places and screens the rows of all the files.
func (b *batch) finish(s *sheet) error {
	direction, err := b.roads.only()
	if err != nil {
		return err
	}
	// Caltrans's absolute postmiles rise to the north and the east.
	if b.publisher == &pems && b.format.Direction == "" && !b.chart.used && (direction == "S" || direction == "W") {
		b.format.Direction, s.set.Frame.Position.Size = "falling", -s.set.Frame.Position.Size
		s.move(func(x float64) float64 { return 0 - x })
	}
	f, set, chained := b.format, s.set, b.chart.used && b.chart.line == nil
	if chained && len(s.rows) > 0 {
		if err := b.chart.chain(s, f); err != nil {
			return err
		}
	}
	if err := s.digest(f, b.chart.used); chained && set.Probes {
		return errNoLine
	} else if err != nil && b.chart.off > 0 && len(s.rows) == 0 {
		return advice.Errorf("no row lies within %d m of {line} and runs its way; check it, {latitude} and {longitude}", geo.Reach)
	} else if err != nil {
		return err
	}
	if err := set.checkExtent(); err != nil {
		if len(set.Stations) == 1 && set.Tally.Dropped == 0 {
			err = advice.Errorf("%w, or choose another {position} among %s", err, table.List(b.header))
		}
		return err
	}
	b.chart.report(set)
	b.chart.record(set)
	set.completeSource(f)
	set.doubtExtent()
	if set.jamsMoveDownstream() {
		set.warnf(notice.DirectionDoubtful, "jams appear to move downstream, but real ones move upstream, so the direction is probably wrong; {direction=%s}", f.otherDirection())
	}
	return nil
}

// digest turns the parsed rows into the set's readings. Those placed by coordinates may be of both carriageways.
func (s *sheet) digest(f Format, coordinates bool) error {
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
	if err := s.survey(f.Kind); err != nil {
		return err
	}
	if coordinates && s.set.Probes {
		if err := s.dropOncoming(f); err != nil {
			return err
		}
	}
	if err := s.useInterval(f.Stamp); err != nil {
		return err
	}
	s.screen(f.KeepStuck)
	return nil
}

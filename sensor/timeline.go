package sensor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

const (
	hour = 3600
	day  = 24 * hour

	// Numbers between these, from 2001 to 2096, are taken for Unix time.
	firstUnix, lastUnix = 1e9, 4e9
	// No time in seconds is this large, and every Unix time in milliseconds is.
	latestTime = 1e11
	// Spreadsheets count days. These are their numbers for 1970, 2000 and 2100.
	serialEpoch, firstSerial, lastSerial = 25569, 36526, 73051
)

// A timeline reads a table's times as native seconds.
type timeline struct {
	columns []int
	unit    Unit   // of numbers; without a name if none was stated
	layout  string // the folded unit of the last column, which may be hhmm or hhmmss
	zone    *time.Location

	// These are for a file that goes with readings.
	companion   bool
	dayStart    float64 // before which a clock time is on the next day
	needsOffset bool    // a date without one is ambiguous

	doubt    clockDoubt
	again    float64        // how much later the last time read came a second time, or 0
	offsets  []int          // that the dates name
	kind     table.TimeKind // of all times so far
	kindLine int
	earliest table.Time
	latest   float64
}

func (m mapper) timeline(f Format) (*timeline, error) {
	zone, err := f.location()
	if err != nil {
		return nil, err
	}
	columns, err := m.columns(timeMeasure, f.Time)
	if err != nil {
		return nil, err
	}
	if len(columns) > 2 {
		return nil, advice.Errorf("%s: {time} names %d columns; name one, or two as DATE,TIME", m.Path(), len(columns))
	}
	l := &timeline{unit: columns[0].unit, zone: zone, earliest: table.Time{Value: math.Inf(1)}, latest: math.Inf(-1)}
	for _, c := range columns {
		l.columns, l.layout = append(l.columns, c.index), table.Fold(c.unit.Name)
	}
	return l, nil
}

// read returns the current row's time, or NaN if it is blank.
func (l *timeline) read(r *table.Reader) (float64, error) {
	t, err := r.TimeAs(l.layout, l.columns...)
	serial := t.Value + r.EpochShift()
	if t.Kind == table.Number && l.unit.Size == day && firstSerial <= serial && serial <= lastSerial {
		t = table.Time{Kind: table.Local, Value: tidy((serial - serialEpoch) * day)}
	}
	if err != nil && len(l.columns) == 1 {
		// FormatTime writes so the centre of an interval that ends at the first midnight.
		text, negative := strings.CutPrefix(r.Text(l.columns[0]), "-")
		if seconds, ok := table.ParseClock(text); ok && negative {
			t, err = table.Time{Kind: table.Clock, Value: -seconds}, nil
		}
	}
	l.again = 0
	switch {
	case err != nil || t.Kind == table.NoTime:
		return math.NaN(), err
	case t.Kind == table.Number:
		t.Value, err = l.fromNumber(r, t.Value)
	case t.Kind == table.Clock && 0 <= t.Value && t.Value < l.dayStart:
		t.Value += day
	case t.Kind == table.Zoned && !slices.Contains(l.offsets, t.Offset):
		l.offsets = append(l.offsets, t.Offset)
	case t.Kind == table.Local && l.needsOffset:
		err = r.Errorf(l.columns[0], "%s names no offset from UTC, and the readings had several; "+
			"add it, as in 12:00-05:00", table.Quote(r.Text(l.columns[0])))
	case t.Kind == table.Local && l.zone != nil:
		t.Kind = table.Zoned
		t.Value, err = l.fromLocal(r, t.Value)
	}
	if l.kind == table.NoTime {
		l.kind, l.kindLine = t.Kind, r.Line()
		if l.unit.Name == "" && t.Kind == table.Clock && strings.Count(r.Text(l.columns[0]), ":") == 1 {
			l.doubt = twoFields
		}
	}
	if err == nil && t.Kind != l.kind {
		err = r.Errorf(l.columns[0], "%s is %v, but line %d has %v; write all times one way",
			table.Quote(r.Text(l.columns[0])), t.Kind, l.kindLine, l.kind)
	}
	if cmp.Or(cmp.Compare(t.Value, l.earliest.Value), cmp.Compare(t.Offset, l.earliest.Offset)) < 0 {
		l.earliest = t
	}
	l.latest = max(l.latest, t.Value)
	return t.Value, err
}

func (l *timeline) fromNumber(r *table.Reader, number float64) (float64, error) {
	column := l.columns[0]
	name, seconds := r.Header()[column], l.unit.toNative(number)
	if l.kind == table.NoTime && l.unit.Name == "" && (seconds < firstUnix || seconds > lastUnix) {
		if _, bracketed := table.SplitUnit(name); bracketed != "" {
			return 0, r.Errorf(column, "unknown unit %s; %s with %s", table.Quote(bracketed),
				l.advise(name, "UNIT"), timeMeasure.choices)
		}
	}
	if math.Abs(seconds) > latestTime {
		return 0, r.Errorf(column, "%s is too large for a time in %s; for milliseconds, %s",
			table.Quote(r.Text(column)), cmp.Or(l.unit.Name, "s"), l.advise(name, "ms"))
	}
	return seconds, nil
}

// advise says how to give a column of times its unit.
func (l *timeline) advise(name, unit string) error {
	if l.companion {
		return fmt.Errorf("name the column %s", table.Quote(Unit{Name: unit}.Label("time")))
	}
	return advice.Set("time", table.Quote(name+":"+unit))
}

// describe records the file's clock, once all times are read.
func (l *timeline) describe(r *table.Reader, set *Set) error {
	frame, record := &set.Frame, &set.Columns[0] // the time is found first
	if layout, likely := r.ClockLayout(); layout != "" && l.unit.Name == "" {
		doubt := advice.Errorf("the column %s may hold seconds or clock times without a colon; %s or %s",
			table.Quote(record.Names[0]), l.advise(record.Names[0], "s"), table.Quote(record.Names[0]+":"+layout))
		if likely {
			return doubt
		}
		set.warnf(notice.UnitDoubtful, "%s", doubt)
	}
	const month = 32 // days
	serial := l.earliest.Value + r.EpochShift()
	likeSerials := firstSerial <= serial && serial <= lastSerial && l.latest-l.earliest.Value < month
	switch first := l.earliest.Value; {
	case l.kind == table.Clock:
		frame.Clock, record.Unit = TimeOfDay, "time of day"
	case l.kind == table.Local:
		frame.Clock, record.Unit = Calendar, "date and time"
		set.Source.Local = true
	case l.kind == table.Zoned:
		frame.Clock, record.Unit = Calendar, "date and time"
		frame.Zone = cmp.Or(l.zone, time.FixedZone("", l.earliest.Offset))
		set.Source.Offsets = slices.Sorted(slices.Values(l.offsets))
	case l.unit.Name == "" && isDateAndHour(first) && isDateAndHour(l.latest):
		return advice.Errorf("the column %s may hold Unix seconds or dates and hours, as YYYYMMDDHH; "+
			"{time=%s}, or add two zeros for the minutes",
			table.Quote(record.Names[0]), table.Quote(record.Names[0]+":s"))
	case firstUnix <= first && first <= lastUnix:
		frame.Clock, record.Unit = Calendar, "Unix time in "+cmp.Or(l.unit.Name, "s")
		frame.Zone = cmp.Or(l.zone, time.UTC)
		if l.zone == nil {
			set.notef(notice.ZoneAssumed, "times are shown in UTC; for the road's own clock, name its zone, "+
				"such as America/Chicago, with {zone}")
		}
	case l.unit.Name == "" && likeSerials:
		return advice.Errorf("the column %s may hold seconds or a spreadsheet's day numbers; {time=%s} or %s",
			table.Quote(record.Names[0]), table.Quote(record.Names[0]+":s"), table.Quote(record.Names[0]+":d"))
	case l.unit.Name == "":
		record.Unit, l.doubt = "s", bareNumbers
		set.notef(notice.UnitAssumed, "the column %s names no unit and was read in s", table.Quote(record.Names[0]))
	case l.layout == "mmss": // which are shown in seconds
	default:
		if frame.Time = l.unit; likeSerials && l.unit.Size == 1 && first != math.Trunc(first) {
			set.warnf(notice.UnitDoubtful, "the times span only %.3g s; "+
				"if they are a spreadsheet's day numbers, %s", l.latest-first, l.advise(record.Names[0], "d"))
		}
	}
	if frame.Clock == Calendar && l.zone != nil {
		set.doubtZone(l.zone, l.earliest.Value, l.latest)
	}
	return nil
}

// isDateAndHour reports whether a number spells an hour of this century. As Unix time it would lie in 2033 to 2036.
func isDateAndHour(number float64) bool {
	t, err := time.Parse("2006010215", strconv.FormatFloat(number, 'f', -1, 64))
	return err == nil && t.Year()/100 == 20
}

// passMidnight moves the early clock times of a file that runs past midnight to the next day.
func passMidnight(rows []row, dayStart string, set *Set) {
	start, given := table.ParseClock(dayStart)
	if !given {
		start = guessDayStart(rows, set)
	}
	for i := range rows {
		if 0 <= rows[i].t && rows[i].t < start {
			rows[i].t += day
		}
	}
}

// guessDayStart starts the day after the longest stretch without readings,
// which does not depend on the order of the rows.
func guessDayStart(rows []row, set *Set) float64 {
	// A shorter stretch could as well be an outage in a file of one whole day.
	const leastBreak = 6 * hour
	var seen [day / 60]bool
	for _, r := range rows {
		if r.t < 0 || r.t >= day {
			return 0 // the hours count on past midnight
		}
		seen[int(r.t/60)] = true
	}
	first := slices.Index(seen[:], true)
	last, longest, start := first, 0, 0
	for minute := first + 1; minute < len(seen); minute++ {
		if seen[minute] {
			if minute-last > longest {
				longest, start = minute-last, minute
			}
			last = minute
		}
	}
	clock := func(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }
	switch overMidnight := first + len(seen) - last; {
	case longest < overMidnight:
	case longest > overMidnight && 60*longest >= leastBreak:
		set.notef(notice.DayAssumed, "the clock times were taken to run from %s past midnight to %s; "+
			"if they are of one day, {day-start=00:00}",
			clock(start), clock(start-longest))
		return float64(60 * start)
	default:
		set.notef(notice.DayAssumed, "the clock times were taken as one day, from %s to %s; "+
			"if they run past midnight, give the first with {day-start}",
			clock(first), clock(last))
	}
	return 0
}

package sensor

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// regions gives, for an abbreviation, the zone of a region that uses it for
// part of the year. Those that the zone database knows are fixed offsets.
var regions = map[string]string{
	"EST": "America/New_York", "EDT": "America/New_York", "CST": "America/Chicago", "CDT": "America/Chicago",
	"MST": "America/Denver", "MDT": "America/Denver", "PST": "America/Los_Angeles", "PDT": "America/Los_Angeles",
	"AKST": "America/Anchorage", "AKDT": "America/Anchorage", "AST": "America/Halifax", "ADT": "America/Halifax",
	"GMT": "Europe/London", "BST": "Europe/London", "WEST": "Europe/Lisbon", "CEST": "Europe/Berlin", "EEST": "Europe/Athens",
	"AEST": "Australia/Sydney", "AEDT": "Australia/Sydney", "NZST": "Pacific/Auckland", "NZDT": "Pacific/Auckland",
}

// location returns the zone, or nil if none is named.
func (f Format) location() (*time.Location, error) {
	if f.Zone == "" {
		return nil, nil
	}
	zone, err := time.LoadLocation(f.Zone)
	if err != nil {
		return nil, advice.Errorf("unknown {zone} %s; give a name such as %s", table.Quote(f.Zone),
			cmp.Or(regions[strings.ToUpper(f.Zone)], "America/Chicago, Europe/Berlin or UTC"))
	}
	return zone, nil
}

// offsetIn returns a zone's offset at a Unix time, in seconds east of UTC.
func offsetIn(zone *time.Location, t float64) float64 {
	_, offset := time.Unix(int64(t), 0).In(zone).Zone()
	return float64(offset)
}

// doubtZone warns of an abbreviation whose region keeps summer time between two instants.
func (s *Set) doubtZone(zone *time.Location, first, last float64) {
	name, ok := regions[strings.ToUpper(zone.String())]
	region, err := time.LoadLocation(name)
	if !ok || err != nil {
		return
	}
	const step = 30 * day // shorter than any summer
	for t := first; t < last+step; t += step {
		if at := min(t, last); offsetIn(region, at) != offsetIn(zone, at) {
			s.warnf(
				notice.FixedZone,
				"%v is a fixed offset from UTC, but on %s the clocks of %s show %s; "+
					"unless the road's keep %[1]v all year, {zone=%[3]s}",
				zone,
				time.Unix(int64(at), 0).In(region).Format(time.DateOnly),
				name,
				time.Unix(int64(at), 0).In(region).Format("MST"),
			)
			return
		}
	}
}

// fromLocal returns the first instant at which the zone's clocks show a time.
// If they go back and show it again, l.again says how much later.
func (l *timeline) fromLocal(r *table.Reader, wall float64) (float64, error) {
	before, after := offsetIn(l.zone, wall-day), offsetIn(l.zone, wall+day)
	switch early, late := offsetIn(l.zone, wall-before) == before, offsetIn(l.zone, wall-after) == after; {
	case early && late:
		l.again = before - after
		fallthrough
	case early:
		return wall - before, nil
	case late:
		return wall - after, nil
	}
	column := l.columns[len(l.columns)-1]
	return 0, r.Errorf(column, "%s never came in %v, as the clocks went forward; "+
		"correct it, or the zone of the readings", table.Quote(r.Text(column)), l.zone)
}

// placeRepeatedHour tells the two passes of an hour that came twice by the order
// of the rows, which must still be the file's. A detector's times must rise but
// for one step back within that hour; otherwise its rows of the hour are left out.
func (p *parser) placeRepeatedHour() {
	if len(p.again) == 0 {
		return
	}
	type series struct {
		x, day       float64
		lane, sensor int32
	}
	type history struct {
		latest               float64
		wentBack, disordered bool
	}
	seriesOf := func(r row) series {
		// Days count from noon, to keep the night of the change whole.
		return series{r.x, math.Floor((r.t + offsetIn(p.times.zone, r.t) + 12*hour) / day), r.lane, r.sensor}
	}
	histories := make(map[series]history)
	for i := range p.rows {
		r := &p.rows[i]
		h, seen := histories[seriesOf(*r)]
		if again, twice := p.again[r.first]; twice && seen && r.t <= h.latest {
			r.t, h.wentBack = r.t+again, true
		}
		h.latest, h.disordered = r.t, h.disordered || seen && r.t <= h.latest
		histories[seriesOf(*r)] = h
	}
	placed := len(p.again)
	p.rows = slices.DeleteFunc(p.rows, func(r row) bool {
		_, twice := p.again[r.first]
		if h := histories[seriesOf(r)]; !twice || h.wentBack && !h.disordered {
			return false
		}
		p.setAside(r.x, Tally{Rows: 1, Dropped: 1})
		placed--
		return true
	})
	if placed > 0 {
		p.set.notef(notice.RepeatedHour, "%d rows lie in an hour that came twice in %v, as the clocks went back, "+
			"and were placed by their order", placed, p.times.zone)
	}
	if lost := len(p.again) - placed; lost > 0 {
		p.set.warnf(notice.RepeatedHour, "%d rows were dropped: they lie in an hour that came twice in %v, "+
			"as the clocks went back, and their order does not show in which pass; "+
			"to keep them, add the offset from UTC, as in 01:30-05:00", lost, p.times.zone)
	}
}

// refuseClockChange refuses dates without a zone if each detector's rise, in the
// order of the rows, but for a step back of nearly an hour in the night.
func (p *parser) refuseClockChange() error {
	const (
		latestChange  = 4 * hour // after midnight, in any zone
		mostDetectors = 8 * maxStations
	)
	if p.times.kind != table.Local || p.times.companion {
		return nil
	}
	type series struct {
		x            float64
		lane, sensor int32
	}
	var from, to float64
	latest := make(map[series]float64)
	for _, r := range p.rows {
		key := series{r.x, r.lane, r.sensor}
		if before, seen := latest[key]; seen && r.t < before {
			sameHour := math.Floor(before/hour) == math.Floor(r.t/hour)
			if !sameHour || before-r.t < hour/2 || math.Mod(r.t, day) >= latestChange {
				return nil // the rows are in no order of time
			}
			from, to = before, r.t
		}
		if len(latest) > mostDetectors {
			return nil // probes, whose places do not recur
		}
		latest[key] = r.t
	}
	if from == to {
		return nil
	}
	wall := Frame{Clock: Calendar}
	return advice.Errorf("%s: the times step back from %s to %s, as clocks do at the end of summer time; "+
		"name the road's zone, such as America/Chicago, with {zone}",
		p.in.Path(), wall.FormatTime(from), wall.FormatTime(to))
}

package congestion

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// A DayKind groups the days whose traffic is alike. Holidays are not known.
type DayKind string

const (
	Weekday DayKind = "weekday" // Monday to Friday
	Weekend DayKind = "weekend"
	Undated DayKind = "undated" // any day of a road without dates
)

// A Day holds the totals from one midnight to the next.
type Day struct {
	Start, End float64 // its midnights
	Kind       DayKind
	Totals
}

// Days returns those that have an estimate, in order. A row that stands for an
// interval belongs whole to the day of its centre.
func (r *Road) Days() []Day {
	edge := func(t float64) float64 {
		if r.Interval == 0 {
			return t
		}
		first := r.Speed.T[0]
		return first + (math.Ceil((t-first)/r.Interval)-0.5)*r.Interval
	}
	all := spans(r.Speed)
	var days []Day
	for _, midnight := range r.midnights(all) {
		d := Day{Start: onClock(midnight, 0), End: onClock(midnight, day), Kind: r.kindOf(midnight)}
		d.Totals = r.totalsIn(all, law.Domain{T: law.Interval{Min: edge(d.Start), Max: edge(d.End)}, X: everywhere})
		days = append(days, d)
	}
	return days
}

// TypicalDay returns the median speed over the days of a kind, by time of day in
// s after midnight and by position. It is nil if there is no such day.
func (r *Road) TypicalDay(kind DayKind) *field.Field {
	const finest = 5 * minute
	step := max(r.Speed.T[1]-r.Speed.T[0], finest)
	rowsAt := map[int][]int{}
	first, last := math.MaxInt, 0
	for _, s := range spans(r.Speed) {
		for i := s.from; i < s.to; i++ {
			midnight, clock := r.wallClock(r.Speed.T[i])
			if r.kindOf(midnight) == kind {
				k := int(clock / step)
				rowsAt[k] = append(rowsAt[k], i)
				first, last = min(first, k), max(last, k)
			}
		}
	}
	if len(rowsAt) == 0 {
		return nil
	}
	typical := field.New(field.Centres(float64(first)*step, float64(last+1)*step, last+1-first), r.Speed.X)
	for k := range typical.T {
		speeds := make([]float64, len(rowsAt[first+k]))
		for j := range typical.X {
			for n, i := range rowsAt[first+k] {
				speeds[n] = r.Speed.At(i, j)
			}
			typical.Set(k, j, quantile(0.5, speeds))
		}
	}
	return typical
}

// quantile sorts the values. It is NaN if there are none.
func quantile(p float64, values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}

// midnights returns those of the days that the spans reach into.
func (r *Road) midnights(all []span) []time.Time {
	var midnights []time.Time
	for _, s := range all {
		midnight, _ := r.wallClock(r.Speed.T[s.from])
		last := r.Speed.T[s.to-1]
		for onClock(midnight, 0) < last || r.Interval > 0 && onClock(midnight, 0) == last {
			midnights = append(midnights, midnight)
			midnight, _ = r.wallClock(onClock(midnight, day+day/2))
		}
	}
	return slices.CompactFunc(midnights, time.Time.Equal)
}

func (r *Road) kindOf(midnight time.Time) DayKind {
	switch weekday := midnight.Weekday(); {
	case !r.Dated:
		return Undated
	case weekday == time.Saturday || weekday == time.Sunday:
		return Weekend
	}
	return Weekday
}

// wallClock returns the local date of a time, as its midnight, and the seconds that a clock then shows.
func (r *Road) wallClock(t float64) (midnight time.Time, seconds float64) {
	zone := r.Zone
	if zone == nil {
		zone = time.UTC
	}
	local := time.Unix(int64(math.Floor(t)), 0).In(zone)
	year, month, date := local.Date()
	h, m, s := local.Clock()
	return startOfDay(year, month, date, zone), float64(hour*h+minute*m+s) + t - math.Floor(t)
}

// startOfDay returns a date's midnight or, where summer time skips that, the time at which it begins.
func startOfDay(year int, month time.Month, date int, zone *time.Location) time.Time {
	start := time.Date(year, month, date, 0, 0, 0, 0, zone)
	if start.Hour() == 23 { // of the day before
		_, start = start.ZoneBounds()
	}
	return start
}

// onClock returns the time at which a clock shows so many seconds after a midnight.
func onClock(midnight time.Time, seconds float64) float64 {
	year, month, date := midnight.Date()
	if n := int(seconds); n%day == 0 {
		return float64(startOfDay(year, month, date+n/day, midnight.Location()).Unix())
	}
	return float64(time.Date(year, month, date, 0, 0, int(seconds), 0, midnight.Location()).Unix())
}

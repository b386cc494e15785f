package congestion

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
)

const minutesOfDay = day / minute

// An activity says how often a site is active in each minute of the day, and how much harm it then does.
type activity struct{ count, harm [minutesOfDay]float64 }

func (r *Road) activityOf(found []*activation) *activity {
	all := new(activity)
	for _, a := range found {
		harm := 0.0
		for _, c := range a.traces {
			harm += c.weight()
		}
		_, clock := r.wallClock(a.Start)
		first := int(math.Round(clock / minute))
		n := max(int(math.Round((a.End-a.Start)/minute)), 1)
		for k := range n {
			all.count[wrap(first+k)]++
			all.harm[wrap(first+k)] += harm / float64(n)
		}
	}
	return all
}

func wrap(k int) int { return (k + minutesOfDay) % minutesOfDay }

// takePeak removes the most frequent and harmful run of minutes. It returns that
// run in s after midnight, and the count at its peak, which is 0 if none is left.
func (a *activity) takePeak() (when law.Interval, count float64) {
	var from, to int
	worst := 0.0
	for peak := range minutesOfDay {
		if a.count[peak] == 0 {
			continue
		}
		first, end := a.runAround(peak)
		harm := 0.0
		for k := first; k < end; k++ {
			harm += a.count[peak] * a.harm[wrap(k)]
		}
		if harm > worst {
			worst, from, to, count = harm, first, end, a.count[peak]
		}
	}
	for k := from; k < to; k++ {
		a.count[wrap(k)] = 0
	}
	return law.Interval{Min: float64(wrap(from) * minute), Max: float64((wrap(from) + to - from) * minute)}, count
}

// runAround returns the minutes around a peak in which the site is active at least half as often.
func (a *activity) runAround(peak int) (from, to int) {
	usual := func(k int) bool { return 2*a.count[wrap(k)] >= a.count[peak] }
	from, to = peak, peak+1
	for to-from < minutesOfDay && usual(from-1) {
		from--
	}
	for to-from < minutesOfDay && usual(to) {
		to++
	}
	if to-from == minutesOfDay {
		return 0, minutesOfDay
	}
	return from, to
}

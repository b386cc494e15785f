package congestion

import (
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/law"
)

// Totals are sums over a stretch of road and time, which may be added up. The
// first three are those of PeMS, and are NaN without flows.
type Totals struct {
	VehicleKm    float64 // ∬ flow
	VehicleHours float64 // ∬ density
	// DelayHours are the vehicle-hours beyond those that the same flow would take
	// at the delay speed, ∬ max(density - flow/speed, 0).
	DelayHours float64

	KmHours      float64 // the road and time that have an estimate, ∬ 1
	QueueKmHours float64 // those of them below the queue speed
	// LostHours are the DelayHours of a steady flow of one vehicle an hour.
	LostHours float64
}

func (t *Totals) add(weight float64, u Totals) {
	t.VehicleKm += weight * u.VehicleKm
	t.VehicleHours += weight * u.VehicleHours
	t.DelayHours += weight * u.DelayHours
	t.KmHours += weight * u.KmHours
	t.QueueKmHours += weight * u.QueueKmHours
	t.LostHours += weight * u.LostHours
}

// rates returns the totals of one kilometre and hour in the state of row i and column j.
func (r *Road) rates(i, j int) Totals {
	v, k, q := r.Speed.At(i, j), math.NaN(), math.NaN()
	if r.Flow != nil {
		k, q = r.Density.At(i, j), r.Flow.At(i, j)
	}
	t := Totals{
		VehicleKm: q, VehicleHours: k, DelayHours: max(k-q/r.DelaySpeed, 0),
		KmHours: 1, LostHours: max(1/max(v, creep)-1/r.DelaySpeed, 0),
	}
	if v < r.queueSpeed(j) {
		t.QueueKmHours = 1
	}
	return t
}

var everywhere = law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}

// Totals returns those of the whole grid.
func (r *Road) Totals() Totals { return r.TotalsIn(law.Domain{T: everywhere, X: everywhere}) }

// TotalsIn returns those of the grid's part within d. Each point of the grid
// stands for what is nearest to it.
func (r *Road) TotalsIn(d law.Domain) Totals { return r.totalsIn(spans(r.Speed), d) }

func (r *Road) totalsIn(all []span, d law.Domain) Totals {
	var sum Totals
	if r.Flow == nil {
		sum.VehicleKm, sum.VehicleHours, sum.DelayHours = math.NaN(), math.NaN(), math.NaN()
	}
	left, right := near(r.Speed.X, d.X)
	for _, s := range r.meeting(all, d.T) {
		first, end := near(r.Speed.T[s.from:s.to], d.T)
		for i := s.from + first; i < s.from+end; i++ {
			hours := overlap(r.rowExtent(s, i), d.T) / hour
			for j := left; j < right; j++ {
				sum.add(hours*overlap(cell(r.Speed.X, j), d.X)/1000, r.rates(i, j))
			}
		}
	}
	return sum
}

// near returns the range of the nodes whose cells may reach into an interval.
func near(nodes []float64, within law.Interval) (from, to int) {
	from = sort.SearchFloat64s(nodes, within.Min) - 1
	to = sort.SearchFloat64s(nodes, within.Max) + 1
	return max(from, 0), min(to, len(nodes))
}

// QueueLengths returns the metres of road that are queued at each of the grid's times, or NaN in a gap.
func (r *Road) QueueLengths() []float64 {
	x, lengths := r.Speed.X, make([]float64, len(r.Speed.T))
	for i := range lengths {
		row := r.Speed.Row(i)
		for j := 1; j < len(row); j++ {
			a, b := row[j-1]-r.queueSpeed(j-1), row[j]-r.queueSpeed(j)
			if slow, fast := min(a, b), max(a, b); !(slow >= 0) {
				lengths[i] += (x[j] - x[j-1]) * min(-slow/(fast-slow), 1)
			}
		}
	}
	return lengths
}

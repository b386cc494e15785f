package estimate

import (
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// A Front holds how much of one gap is queued, over time.
type Front struct {
	X     [2]float64  `json:"x"` // the two stations
	Steps []FrontStep `json:"steps"`
}

// A FrontStep is a gap at one time.
type FrontStep struct {
	T      float64 `json:"t"`
	Weight float64 `json:"weight"` // of the two states, against the smooth estimate
	// The jam's expected share in the speed and in the density, at even places
	// from station to station. One value stands for them all.
	Slow  []float64 `json:"slow"`
	Dense []float64 `json:"dense"`
	// Fill is the share by which the counts raise the density away from the stations.
	Fill float64 `json:"fill,omitempty"`
}

// A mixture says what a point's state is made of; see [FrontStep].
type mixture struct {
	weight, slow, dense float64
	fill                float64
	toQueue             float64 // m to the station that is queued, if only one is
}

// QueueSource returns the point whose state in a queue stands for that at p. It
// lies on the same wave, most of the way to the station that sees the queue, since
// the kriged state would fade to the mean of all the road's queues.
func (r *Road) QueueSource(p field.Point, toQueue float64) field.Point {
	shift := 0.6 * toQueue
	return field.Point{T: p.T + r.Speed.Waves.Pace*shift, X: p.X + shift}
}

func (f *Front) wellFormed() bool {
	return f.X[0] < f.X[1] && len(f.Steps) > 0 && !slices.ContainsFunc(f.Steps, func(s FrontStep) bool {
		return len(s.Slow) == 0 || len(s.Dense) == 0
	})
}

// mixtureAt interpolates linearly in time and place. The fronts are in order of position.
func mixtureAt(fronts []Front, p field.Point) mixture {
	n := sort.Search(len(fronts), func(n int) bool { return fronts[n].X[1] >= p.X })
	if n == len(fronts) || p.X < fronts[n].X[0] {
		return mixture{}
	}
	f := &fronts[n]
	along := func(row []float64) float64 {
		place := (p.X - f.X[0]) / (f.X[1] - f.X[0]) * float64(len(row)-1)
		return numeric.Interpolate(len(row), place, func(j int) float64 { return float64(j) }, func(j int) float64 {
			return row[j]
		})
	}
	inTime := func(value func(*FrontStep) float64) float64 {
		return numeric.Interpolate(len(f.Steps), p.T, func(i int) float64 { return f.Steps[i].T }, func(i int) float64 {
			return value(&f.Steps[i])
		})
	}
	return mixture{
		inTime(func(s *FrontStep) float64 { return s.Weight }),
		inTime(func(s *FrontStep) float64 { return along(s.Slow) }),
		inTime(func(s *FrontStep) float64 { return along(s.Dense) }),
		inTime(func(s *FrontStep) float64 { return s.Fill }) * AwayFrom(f.X, p.X),
		inTime(func(s *FrontStep) float64 { return ToQueue(f.X, p.X, s.Slow[0], s.Slow[len(s.Slow)-1]) }),
	}
}

// ToQueue returns the distance from x to the station whose share of queue is the greater, times the difference.
func ToQueue(stations [2]float64, x, up, down float64) float64 {
	if up > down {
		return (up - down) * (stations[0] - x)
	}
	return (down - up) * (stations[1] - x)
}

// AwayFrom is 0 at both stations, and 1 from 200 m into the gap.
func AwayFrom(stations [2]float64, x float64) float64 {
	return series.Smoothstep(0, min(200, (stations[1]-stations[0])/2), min(x-stations[0], stations[1]-x))
}

// fill adds the given share to a state's density. In a queue the flow stays, so the speed falls.
func fill(s *series.State, share, queueSpeed float64) {
	s.Density *= 1 + share
	s.Speed /= 1 + share*(1-series.Smoothstep(queueSpeed/2, queueSpeed, s.Speed))
}

package detectors

import (
	"math"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// judgeStandstills finds and discards the times at which a station reads a standstill
// that cannot be one: standing traffic passes nobody, there or on both sides of it.
func judgeStandstills(stations []*station, interval float64) (verdicts []Verdict) {
	const believed = 600 // s of evidence; a real standstill reaches a neighbour's counts sooner
	busy := make([]float64, len(stations))
	for n, s := range stations {
		busy[n] = math.NaN()
		if s.flows.Values != nil {
			busy[n] = series.Quantile(0.9, s.flows.Values)
		}
	}
	// load is the flow at station n around t, as a share of its busy one. It is NaN without counts.
	load := func(n int, t float64) float64 {
		if n < 0 || n >= len(stations) {
			return math.NaN()
		}
		reach := max(believed/4, interval)
		return stations[n].flows.Mean(t-reach, t+reach) / busy[n]
	}
	for n, s := range stations {
		v := Verdict{X: s.x, Counts: true, Speeds: true, Fault: Stuck,
			Reason: "it is stuck, as it reads a standstill while vehicles keep passing; those readings are not used"}
		evidence := func(i int) float64 {
			// A loop that is covered all the time cannot count half its busy flow. Nor can
			// traffic stand where it arrives freely and goes on at that rate.
			const half, light, conserved = 0.5, 0.1, 0.9
			// A real standstill reads the same, but a loop that is stuck is apt to stay so.
			const undecided = 0.02
			r := s.read[i]
			e := standing(r)
			if !(e > 0) || r.Occupancy > 0 && load(n, r.Time) > half {
				return e
			}
			arriving := load(n-1, r.Time)
			switch {
			case n == 0 || !(standing(stations[n-1].near(r.Time, interval)) < clearlyMoving):
			case math.IsNaN(arriving): // it takes longer to be sure that no standstill grows upstream
				const slowest = 1 // m/s
				return min(e, believed*slowest/max(s.x-stations[n-1].x, 3*believed*slowest))
			case arriving > light && (load(n, r.Time) > conserved*arriving || load(n+1, r.Time) > conserved*arriving):
				return e
			}
			return undecided
		}
		for _, run := range faultyRuns(len(s.read), max(believed/interval, 2), evidence) {
			v.Spans = append(v.Spans, [2]float64{s.read[run[0]].Time - interval/2, s.read[run[1]-1].Time + interval/2})
		}
		if v.Spans != nil {
			s.discard(v)
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// clearlyMoving is the value of standing for a queue that creeps at 15 km/h, or covers half the road.
const clearlyMoving = -5

// standing is positive as far as a reading shows a standstill, and 1 for a clear one. Vehicles
// that stand in a real queue leave gaps, and so cover a loop for under 90 % of a long time.
func standing(r sensor.Reading) float64 {
	if !math.IsNaN(r.Occupancy) {
		return (r.Occupancy - 88) / 7
	}
	return (5 - r.Speed) / 2
}

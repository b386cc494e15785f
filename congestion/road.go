// Package congestion answers a road engineer's questions from the traffic on a
// grid: where the bottlenecks are, how much was driven and how much time was
// lost, and how reliable a trip is. docs/congestion.md gives the definitions.
//
// The grid may come from a [traffic.Model], through [FromReadings] or [NewRoad], or
// from anywhere else. Times are in s, positions in m and speeds in km/h, as in
// package traffic. Work and memory are proportional to the size of the grid.
package congestion

import (
	"math"
	"sort"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// UsualDelaySpeed is 35 mph in km/h: the usual one of the thresholds against
// which Caltrans's Performance Measurement System (PeMS) counts delay.
const UsualDelaySpeed = 35 * 1.609344

const (
	kmh               = 3.6 // one m/s
	minute, hour, day = 60, 3600, 86400
	// creep, in km/h, stands for any slower speed, so that a standstill takes a finite time.
	creep = 1
)

// A Road is the traffic on a grid, with the scales by which it is judged.
type Road struct {
	// Fields share a grid of two or more times and positions. The positions rise. The
	// times rise evenly, but may jump between two rows of NaN. Density and Flow may be
	// nil together. Of the band, only High is read.
	traffic.Fields
	// Interval is the time that each row stands for, centred on it. If it is zero, the
	// rows are instants, and the first and the last are the ends of the time.
	Interval float64
	// Until, unless zero, is where the last row ends, if the time is no whole number of intervals.
	Until float64

	FreeSpeed  float64 // NaN if unknown, which leaves out the indices of travel time
	QueueSpeed float64 // below which traffic is queued
	DelaySpeed float64 // below which it is delayed
	WaveSpeed  float64 // at which jam waves move upstream; positive
	// FreeSpeeds, unless nil, has one for each position. Where it is below
	// FreeSpeed, as under a speed limit, the queue speed is lower in proportion.
	FreeSpeeds []float64

	// Readings, unless nil, are the trusted ones, in order of time. A bottleneck then
	// counts only if they show its queue, and lies no further on than they reach.
	Readings []sensor.Reading
	// Stations are the rising positions of those that mostly work, or nil.
	// The heads of queues between two of them cannot be told apart.
	Stations []float64
	// Spacing is the usual distance between sensors, and so about how far a queue's
	// head may stray and its errors reach.
	Spacing float64

	// Dated says that the times are Unix's, so that weekdays are known.
	Dated bool
	// Zone is that in which days begin. Nil is UTC, which also suits times that
	// count from a midnight.
	Zone *time.Location
}

// freeSpeed returns that in a column.
func (r *Road) freeSpeed(column int) float64 {
	if r.FreeSpeeds == nil {
		return r.FreeSpeed
	}
	return r.FreeSpeeds[column]
}

// queueSpeed returns that in a column.
func (r *Road) queueSpeed(column int) float64 {
	if free := r.freeSpeed(column); free < r.FreeSpeed {
		return r.QueueSpeed * free / r.FreeSpeed
	}
	return r.QueueSpeed
}

// column returns the one nearest to a position.
func (r *Road) column(position float64) int {
	x := r.Speed.X
	return sort.Search(len(x)-1, func(j int) bool { return position <= (x[j]+x[j+1])/2 })
}

// A span is a run of the grid's rows without a gap, half open.
type span struct{ from, to int }

// spans returns the runs of two or more rows that have speeds.
func spans(speed *field.Field) []span {
	var all []span
	for from := 0; from < len(speed.T); {
		to := from
		for to < len(speed.T) && !math.IsNaN(speed.At(to, 0)) {
			to++
		}
		if to-from > 1 {
			all = append(all, span{from, to})
		}
		from = to + 1
	}
	return all
}

// extent returns the time that a span stands for.
func (r *Road) extent(s span) law.Interval {
	extent := law.Interval{Min: r.Speed.T[s.from] - r.Interval/2, Max: r.Speed.T[s.to-1] + r.Interval/2}
	if s.to == len(r.Speed.T) && r.Until != 0 {
		extent.Max = r.Until
	}
	return extent
}

// rowExtent returns the time that a row of a span stands for.
func (r *Road) rowExtent(s span, row int) law.Interval {
	if r.Interval > 0 {
		return r.extent(span{row, row + 1})
	}
	return cell(r.Speed.T[s.from:s.to], row-s.from)
}

// meeting returns the spans that reach into an interval.
func (r *Road) meeting(all []span, within law.Interval) []span {
	first := sort.Search(len(all), func(n int) bool { return r.extent(all[n]).Max > within.Min })
	end := sort.Search(len(all), func(n int) bool { return r.extent(all[n]).Min >= within.Max })
	return all[first:max(first, end)]
}

// cell returns what is nearest to node i. The nodes end at the first and the last.
func cell(nodes []float64, i int) law.Interval {
	return law.Interval{
		Min: (nodes[max(i-1, 0)] + nodes[i]) / 2,
		Max: (nodes[i] + nodes[min(i+1, len(nodes)-1)]) / 2,
	}
}

// overlap returns the length that two intervals share.
func overlap(a, b law.Interval) float64 { return max(min(a.Max, b.Max)-max(a.Min, b.Min), 0) }

package estimate

import (
	"sort"

	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/layout"
)

// A LaneCount holds from a local position to the next one's.
type LaneCount struct {
	From  float64 `json:"from"`
	Count float64 `json:"count"`
}

// A Ramp is a ramp of the layout, at a local position.
type Ramp struct {
	At  float64 `json:"at"`
	Off bool    `json:"off"`
}

// Layout returns the lanes and ramps that the road was estimated with, without the ramps' counts.
func (r *Road) Layout() *layout.Road {
	known := new(layout.Road)
	for _, lanes := range r.Lanes {
		known.Lanes = append(known.Lanes, layout.Lanes{From: r.X[0] + lanes.From, Count: int(lanes.Count)})
	}
	for _, ramp := range r.Ramps {
		known.Ramps = append(known.Ramps, layout.Ramp{At: r.X[0] + ramp.At, Off: ramp.Off})
	}
	return known
}

// A Junction is a gap between stations in which the layout has a ramp or a
// change of lanes. What stands on the road steps there, and does not ease from
// one station's to the other's.
type Junction struct {
	Stations [2]float64 `json:"stations"`
	Changes  [2]float64 `json:"changes"` // the first and the last
}

// LanesAt returns 1 if the lanes are unknown. The first count also holds before its place.
func (r *Road) LanesAt(x float64) float64 {
	if len(r.Lanes) == 0 {
		return 1
	}
	return r.Lanes[max(sort.Search(len(r.Lanes), func(i int) bool { return r.Lanes[i].From > x })-1, 0)].Count
}

// standingPlace returns where to take the standing part of the estimate at x:
// at the nearest station that no ramp or change of lanes parts from it.
func (r *Road) standingPlace(x float64) float64 {
	const merge = 100 // m to each side of a change
	n := sort.Search(len(r.Junctions), func(n int) bool { return r.Junctions[n].Stations[1] > x })
	if n == len(r.Junctions) || x < r.Junctions[n].Stations[0] {
		return x
	}
	up, down, changes := r.Junctions[n].Stations[0], r.Junctions[n].Stations[1], r.Junctions[n].Changes
	return up + (down-up)*series.Smoothstep(max(changes[0]-merge, up), min(changes[1]+merge, down), x)
}

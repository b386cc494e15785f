// Package corridor simulates freeways and their detectors: the example that
// `stackpinn reconstruct` runs without a file, and random ones to measure it on.
package corridor

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Freeway is a road with ramps, lane drops and incidents, and the detectors
// on it. Positions are in m from its entry and are multiples of 50. Times are in s.
type Freeway struct {
	Length   float64
	Duration float64 // a multiple of the detectors' interval
	Lanes    []layout.Lanes
	Ramps    []Ramp // in order of position
	Zones    []Zone
	Blocks   []Block
	Drivers  Drivers
	Demand   Demand
	Loops    Loops
	Seed     uint64
}

// A Ramp adds or takes a share of the traffic.
type Ramp struct {
	At      float64
	Off     bool
	Share   float64 // of the traffic that arrives, or for an on-ramp of the demand at the entry
	Counted bool
}

// A Zone is a stretch with another free speed.
type Zone struct {
	From, To float64
	Pace     float64 // as a share of the drivers' free speed
}

// A Block is an incident, or any other loss of capacity that no layout shows.
type Block struct {
	At, Start, End float64
	Open           float64 // the share of the capacity that is left
}

// Drivers give a lane its fundamental diagram, and say how traffic strays from it.
type Drivers struct {
	FreeSpeed, WaveSpeed  float64 // km/h
	JamDensity            float64 // veh/km in a lane
	Slowing               float64 // the share of the free speed that is lost at capacity
	CapacityDrop          float64 // the share of the capacity that a queue's discharge lacks
	Braking, Acceleration float64 // m/s²; they set the width of a queue's tail and head
	// Drivers in a queue react to the density over about Foresight metres ahead, which
	// smooths it, and after a lag, which roughens it. Lag is in units that make the two
	// cancel at a half. Above that, queues break into waves, whose length grows with Foresight.
	Foresight, Lag float64
}

// Demand is the flow that wants to enter, in veh/h, before random platoons.
type Demand struct {
	Base  float64
	Peaks []Peak
}

// A Peak raises the demand to Flow, for about Width on each side of Time.
type Peak struct{ Time, Width, Flow float64 }

func (d Demand) at(t float64) float64 {
	flow := d.Base
	for _, p := range d.Peaks {
		z := (t - p.Time) / p.Width
		flow = max(flow, d.Base+(p.Flow-d.Base)/(1+z*z*z*z))
	}
	return flow
}

// A Run is what a simulation gives.
type Run struct {
	Readings *sensor.Set
	// Truth holds space-mean speed, density and flow by Edie's definitions, over
	// boxes of 30 s and 100 m whose centres lie between the outer stations.
	Truth []sensor.Reading
	// Layout has every lane drop and ramp, with the counts of the counted ramps.
	Layout *layout.Road
	// Broken are the stations that have a Fault.
	Broken []Station
}

// Simulate runs the freeway. The same Freeway always gives the same Run.
func (f Freeway) Simulate(ctx context.Context) (*Run, error) {
	// The detectors have their own stream, so that changing them leaves the traffic as it is.
	road := newRoad(f, rand.New(rand.NewPCG(f.Seed, 1)))
	watch := newSurvey(f, rand.New(rand.NewPCG(f.Seed, 2)))
	for n := -steps(warmUp); n < steps(f.Duration); n++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		road.findFlows(float64(n) * step)
		if n >= 0 {
			watch.observe(road, n)
		}
		road.move()
	}
	readings, err := f.misplace(ctx, watch.readings)
	if err != nil {
		return nil, err
	}
	set, err := sensor.NewSet(readings)
	if err != nil {
		return nil, err
	}
	broken := slices.DeleteFunc(slices.Clone(f.Loops.Stations), func(s Station) bool { return s.Fault == "" })
	return &Run{Readings: set, Truth: watch.truth, Layout: watch.layout, Broken: broken}, nil
}

func (f Freeway) lanesAt(x float64) float64 {
	return float64((&layout.Road{Lanes: f.Lanes}).LanesAt(x))
}

// freeSpeedAt is in km/h. A zone's pace sets in over a few hundred metres.
func (f Freeway) freeSpeedAt(x float64) float64 {
	speed := f.Drivers.FreeSpeed
	for _, z := range f.Zones {
		inside := (math.Tanh((x-z.From)/150) - math.Tanh((x-z.To)/150)) / 2
		speed *= 1 + (z.Pace-1)*inside
	}
	return speed
}

// capacityAt returns the flow at which the diagram's two branches meet, in
// veh/h, and the density there, in veh/km.
func (f Freeway) capacityAt(x float64) (flow, density float64) {
	d := f.Drivers
	speed := f.freeSpeedAt(x) * (1 - d.Slowing)
	density = f.lanesAt(x) * d.JamDensity * d.WaveSpeed / (speed + d.WaveSpeed)
	return speed * density, density
}

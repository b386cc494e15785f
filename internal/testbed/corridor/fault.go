package corridor

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/sensor"
)

// A Fault is a way for a station to be grossly wrong.
type Fault string

// The faults. All but StuckOn hold throughout.
const (
	LostLanes  Fault = "counts a third"
	CountsMore Fault = "counts 60 % more"
	ReadsSlow  Fault = "reads mph for km/h"
	Chatters   Fault = "counts each vehicle about three times"
	StuckOn    Fault = "is stuck on"          // during Station.Stuck
	ClockOff   Fault = "has another clock"    // which is Station.Ahead
	OtherRoad  Fault = "is on the other side" // whose traffic peaks at other times
)

// Faulty returns the freeway of [Random], with counting loops of which exactly one has
// a fault. One road in five is also closed for some minutes, which is no station's fault.
func Faulty(seed uint64) Freeway {
	d := draft{Freeway: Random(seed), Rand: rand.New(rand.NewPCG(seed, 3))}
	l := &d.Loops
	if !slices.Contains(l.Quantities, sensor.Flow) {
		l.Quantities = append(l.Quantities, sensor.Flow)
	}
	for i := range l.Stations {
		l.Stations[i].Fault = ""
		d.taken = append(d.taken, l.Stations[i].At)
	}
	faults := []Fault{LostLanes, Chatters, StuckOn, ClockOff, OtherRoad}
	if len(l.Quantities) == 3 { // or else nothing tells it from a speed limit
		faults = append(faults, ReadsSlow)
	}
	s := &l.Stations[d.IntN(len(l.Stations))]
	s.Fault, s.Outage = faults[d.IntN(len(faults))], [2]float64{}
	start := d.between(0, 0.6) * d.Duration
	s.Stuck = [2]float64{start, start + d.between(0.3, 0.6)*d.Duration}
	s.Ahead = l.Interval * math.Round(math.Copysign(d.between(900, d.Duration/3), d.NormFloat64())/l.Interval)
	if d.chance(0.2) {
		d.drawIncident(0.3, d.between(400, 900))
		d.Blocks[len(d.Blocks)-1].Open = 0
	}
	return d.Freeway
}

// misplace gives the stations with another clock or road the readings that they would have.
func (f Freeway) misplace(ctx context.Context, readings []sensor.Reading) ([]sensor.Reading, error) {
	for _, s := range f.Loops.Stations {
		own := func(r sensor.Reading) bool { return r.Position == s.At }
		switch s.Fault {
		case ClockOff:
			for i := range readings {
				if own(readings[i]) {
					readings[i].Time += s.Ahead
				}
			}
			readings = slices.DeleteFunc(readings, func(r sensor.Reading) bool {
				return r.Time < 0 || r.Time > f.Duration
			})
		case OtherRoad:
			other, err := f.otherSide(s.At).Simulate(ctx)
			if err != nil {
				return nil, err
			}
			readings = slices.DeleteFunc(readings, own)
			for _, r := range other.Readings.Readings {
				if own(r) {
					readings = append(readings, r)
				}
			}
		}
	}
	return readings, nil
}

// otherSide returns the opposite carriageway, with sound stations: it peaks half of the time later.
func (f Freeway) otherSide(x float64) Freeway {
	f.Seed, f.Blocks = ^f.Seed, nil
	f.Loops.Stations = []Station{{At: x}, {At: x + 2*cellLength}}
	f.Demand.Peaks = slices.Clone(f.Demand.Peaks)
	for i := range f.Demand.Peaks {
		p := &f.Demand.Peaks[i]
		p.Time = math.Mod(p.Time+f.Duration/2/float64(len(f.Demand.Peaks)), f.Duration)
	}
	return f
}

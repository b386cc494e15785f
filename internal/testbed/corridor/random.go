package corridor

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// Random returns the freeway of a seed: 3 to 10 km between its outer stations,
// 1 to 3 hours and 2 to 5 lanes. Most have a queue that passes some stations.
func Random(seed uint64) Freeway {
	d := draft{Rand: rand.New(rand.NewPCG(seed, 0))}
	d.Freeway.Seed, d.Duration = seed, 600*float64(6+d.IntN(13))
	d.drawStations()
	d.drawDrivers()
	d.drawRoad()
	d.drawDemand()
	d.drawLoops()
	return d.Freeway
}

// The road goes on this far beyond the outer stations, in m.
const margin = 600

// A draft is a Freeway as it is being drawn.
type draft struct {
	Freeway
	*rand.Rand
	taken    []float64 // the places of stations, ramps, lane drops and blocks
	incident bool      // the main queue is an incident's, and needs no excess demand
}

func (d *draft) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d *draft) chance(p float64) bool { return d.Float64() < p }

func onEdge(x float64) float64 { return float64(edgeAt(x) * cellLength) }

// place takes a free place near a random one between two shares of the stations' span.
func (d *draft) place(low, high float64) float64 {
	x := onEdge(margin + d.between(low, high)*(d.Length-2*margin))
	for slices.ContainsFunc(d.taken, func(other float64) bool { return math.Abs(x-other) < 2*cellLength }) {
		x -= cellLength
	}
	d.taken = append(d.taken, x)
	return x
}

func (d *draft) drawStations() {
	usual, span := d.between(450, 1100), d.between(3000, 8500)
	for x := float64(margin); ; x += onEdge(min(1500, max(300, usual*d.between(0.55, 1.45)))) {
		d.Loops.Stations, d.taken = append(d.Loops.Stations, Station{At: x}), append(d.taken, x)
		if x >= margin+span {
			d.Length = x + margin
			return
		}
	}
}

func (d *draft) drawDrivers() {
	v := Drivers{
		FreeSpeed: d.between(90, 125), JamDensity: d.between(120, 150), Slowing: d.between(0.08, 0.25),
		CapacityDrop: d.between(0.04, 0.14), Braking: d.between(0.8, 2), Acceleration: d.between(0.6, 1.2),
		Lag: d.between(0.1, 0.35),
	}
	if d.chance(0.5) {
		// The lag slows the waves, so a steeper diagram keeps them near the 15 to 20 km/h of real ones.
		v.Foresight, v.Lag, v.JamDensity = d.between(20, 120), d.between(0.65, 0.8), d.between(108, 125)
	}
	capacity := d.between(1850, 2300)
	v.WaveSpeed = capacity / (v.JamDensity - capacity/(v.FreeSpeed*(1-v.Slowing)))
	d.Drivers = v
}

// drawRoad puts the main cause of queues in the downstream half, and lesser features anywhere.
func (d *draft) drawRoad() {
	lanes := 2 + d.IntN(4)
	d.Lanes = []layout.Lanes{{Count: lanes}}
	switch cause := d.Float64(); {
	case cause < 0.3:
		d.Ramps = []Ramp{{At: d.place(0.55, 0.95), Share: d.between(0.5, 0.75) / float64(lanes)}}
	case cause < 0.6:
		d.Lanes[0].Count = max(3, lanes)
		d.Lanes = append(d.Lanes, layout.Lanes{From: d.place(0.55, 0.95), Count: d.Lanes[0].Count - 1})
	case cause < 0.8:
		d.incident = true
		d.drawIncident(0.5, d.between(900, 1800))
	default: // a bottleneck beyond the last station
		d.Blocks = []Block{{At: d.Length - margin/2, Start: -warmUp, End: d.Duration, Open: d.between(0.6, 0.85)}}
	}
	for range d.IntN(2 + int(d.Length/2500)) {
		d.Ramps = append(d.Ramps,
			Ramp{At: d.place(0.05, 0.95), Off: d.chance(0.55), Share: d.between(0.15, 0.45) / float64(lanes)})
	}
	slices.SortFunc(d.Ramps, func(a, b Ramp) int { return cmp.Compare(a.At, b.At) })
	if !d.incident && d.chance(0.3) {
		d.drawIncident(0.2, d.between(400, 1000))
	}
	for range d.IntN(3) {
		from := d.between(0, 0.8*d.Length)
		d.Zones = append(d.Zones,
			Zone{From: onEdge(from), To: onEdge(from + d.between(800, 3000)), Pace: d.between(0.8, 1.05)})
	}
}

func (d *draft) drawIncident(beyond, duration float64) {
	start := math.Round(d.between(0.15, 0.8) * (d.Duration - duration))
	d.Blocks = append(d.Blocks,
		Block{At: d.place(beyond, 0.95), Start: start, End: math.Round(start + duration), Open: d.between(0.3, 0.6)})
}

// drawDemand sets the peaks by the demand that just fills the tightest place.
func (d *draft) drawDemand() {
	full := math.Inf(1)
	for x, load := 0.0, 1.0; x < d.Length; x += cellLength {
		capacity, _ := d.capacityAt(x)
		for _, b := range d.Blocks {
			if b.At == x && b.Start < 0 {
				capacity *= b.Open
			}
		}
		for _, r := range d.Ramps {
			if r.At == x && r.Off {
				load *= 1 - r.Share
			} else if r.At == x {
				load += r.Share
			}
		}
		full = min(full, capacity/load)
	}
	d.Demand.Base = full * d.between(0.5, 0.7)
	peaks := 1 + d.IntN(int(d.Duration/4200)+1)
	for i := range peaks {
		each := d.Duration / float64(peaks)
		peak := Peak{
			Time: each * (float64(i) + d.between(0.3, 0.5)), Width: min(1800, each*d.between(0.2, 0.3)),
			Flow: full * d.between(1.03, 1.2),
		}
		if d.incident {
			peak.Flow = full * d.between(0.7, 0.9)
		}
		d.Demand.Peaks = append(d.Demand.Peaks, peak)
	}
}

func (d *draft) drawLoops() {
	l := &d.Loops
	l.Interval = []float64{30, 30, 30, 60, 60, 120, 300, 300}[d.IntN(8)]
	l.TimeMean, l.Noise = d.chance(0.75), d.between(0.015, 0.05)
	l.VehicleLength = 1000 * d.between(0.78, 0.92) / d.Drivers.JamDensity
	switch kind := d.Float64(); {
	case kind < 0.5:
		l.Quantities = []sensor.Quantity{sensor.Speed, sensor.Flow, sensor.Occupancy}
	case kind < 0.8:
		l.Quantities = []sensor.Quantity{sensor.Speed, sensor.Flow}
	case kind < 0.9:
		l.Quantities = []sensor.Quantity{sensor.Flow, sensor.Occupancy}
	default:
		l.Quantities = []sensor.Quantity{sensor.Speed}
	}
	for i := range d.Ramps {
		d.Ramps[i].Counted = d.chance(0.7)
	}
	miscount, bias := d.between(0.005, 0.035), d.between(0.005, 0.03)
	for i := range l.Stations {
		s := &l.Stations[i]
		s.Miscount, s.SpeedBias, s.OccupancyBias = miscount*d.NormFloat64(), bias*d.NormFloat64(), 0.04*d.NormFloat64()
		if d.chance(0.12) {
			start := math.Round(d.between(0, 0.9*d.Duration))
			s.Outage = [2]float64{start, start + math.Round(d.between(300, 1500))}
		}
	}
	inner := d.Perm(len(l.Stations) - 2)
	if len(inner) < 4 {
		return
	}
	if d.chance(0.25) { // a dead loop: from the start, or from some time on
		l.Stations[1+inner[0]].Outage = [2]float64{max(0, math.Round(d.between(-0.6, 0.6)*d.Duration)), d.Duration}
	}
	if d.chance(0.2) {
		var faults []Fault
		if slices.Contains(l.Quantities, sensor.Flow) {
			faults = append(faults, LostLanes, CountsMore)
		}
		if slices.Contains(l.Quantities, sensor.Speed) {
			faults = append(faults, ReadsSlow)
		}
		l.Stations[1+inner[1]].Fault = faults[d.IntN(len(faults))]
	}
}

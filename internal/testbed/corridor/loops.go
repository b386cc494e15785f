package corridor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
)

// Loops are a freeway's detectors.
type Loops struct {
	Stations      []Station // in order of position, and at least 100 m from a ramp
	Quantities    []sensor.Quantity
	Interval      float64 // s, a multiple of 5
	TimeMean      bool    // speeds are means over the passing vehicles, and so too high in a jam
	VehicleLength float64 // m, with the loop's own
	// Noise is the standard deviation of a 30 s reading, as a share of its value.
	// Counts are whole vehicles besides.
	Noise float64
}

// A Station is the detectors of all lanes at one place.
type Station struct {
	At float64
	// Steady errors, as shares of the true values.
	Miscount, SpeedBias, OccupancyBias float64
	// There are no readings from the first time to the second.
	Outage [2]float64
	// Fault is empty for a station that is not grossly wrong.
	Fault Fault
	Stuck [2]float64 // from when to when, if it is StuckOn
	Ahead float64    // s, if it is ClockOff
}

// The truth's boxes last this long, in s, and are two cells long.
const truthInterval = 30

// A box sums the traffic in the two cells around an edge, over some steps.
type box struct {
	edge          int
	density, flow float64
	flowSpeed     float64 // flow times speed
}

func (b *box) add(r *road) {
	for i := b.edge - 1; i <= b.edge; i++ {
		c := &r.cells[i]
		b.density, b.flow, b.flowSpeed = b.density+c.density/2, b.flow+c.out/2, b.flowSpeed+c.out*c.speed/2
	}
}

// A counter turns a flow into whole vehicles. Its rounding does not add up over time.
type counter struct{ passed, reported float64 }

// read returns the vehicles since the last call, which are off by the miscount and by noise.
func (c *counter) read(miscount, noise float64, rng *rand.Rand) float64 {
	due := c.passed*(1+miscount) - c.reported
	count := max(0, math.Round(due+rng.NormFloat64())) // Vehicles arrive early or late.
	c.reported += count
	return max(0, math.Round(count*(1+noise*rng.NormFloat64())))
}

// A survey records a road's readings and its truth.
type survey struct {
	Loops
	rng                   *rand.Rand
	grid, atStations      []box
	stationCounts, counts []counter // counts are the ramps'
	rampMiscounts         []float64

	readings, truth []sensor.Reading
	layout          *layout.Road
}

func newSurvey(f Freeway, rng *rand.Rand) *survey {
	stations := f.Loops.Stations
	s := &survey{
		Loops: f.Loops, rng: rng, layout: &layout.Road{Lanes: slices.Clone(f.Lanes)},
		stationCounts: make([]counter, len(stations)), counts: make([]counter, len(f.Ramps)),
	}
	for edge := edgeAt(stations[0].At); edge <= edgeAt(stations[len(stations)-1].At); edge += 2 {
		s.grid = append(s.grid, box{edge: edge})
	}
	for _, station := range stations {
		s.atStations = append(s.atStations, box{edge: edgeAt(station.At)})
	}
	for _, ramp := range f.Ramps {
		entry := layout.Ramp{At: ramp.At, Off: ramp.Off}
		if ramp.Counted {
			entry.Sensor = fmt.Sprint("ramp", ramp.At)
		}
		s.layout.Ramps = append(s.layout.Ramps, entry)
		s.rampMiscounts = append(s.rampMiscounts, s.Noise*rng.NormFloat64())
	}
	return s
}

// observe takes in step n, and closes the intervals that end with it.
func (s *survey) observe(r *road, n int) {
	for i := range s.grid {
		s.grid[i].add(r)
	}
	for i := range s.atStations {
		s.atStations[i].add(r)
		s.stationCounts[i].passed += step * r.cells[s.atStations[i].edge].in
	}
	for i, j := range r.junctions {
		s.counts[i].passed += step * j.flow
	}
	end := float64(n+1) * step
	if (n+1)%steps(truthInterval) == 0 {
		for i, b := range s.grid {
			mean := step / truthInterval
			s.truth = append(s.truth, reading(end-truthInterval/2, float64(b.edge*cellLength), kmh*b.flow/b.density,
				1000*mean*b.density, hour*mean*b.flow))
			s.grid[i] = box{edge: b.edge}
		}
	}
	if (n+1)%steps(s.Interval) == 0 {
		s.report(r, end-s.Interval/2)
	}
}

// report adds the readings of the interval around t.
func (s *survey) report(r *road, t float64) {
	noise := s.Noise * math.Sqrt(30/s.Interval)
	for i, station := range s.Stations {
		b := s.atStations[i]
		s.atStations[i] = box{edge: b.edge}
		count := s.stationCounts[i].read(station.Miscount, noise, s.rng)
		speed := s.speed(b, r.cells[b.edge].freeSpeed) * (1 + station.SpeedBias) * (1 + noise*s.rng.NormFloat64())
		occupancy := 100 * s.VehicleLength * b.density * step / s.Interval / r.cells[b.edge].lanes
		occupancy *= (1 + station.OccupancyBias) * (1 + 2*noise*s.rng.NormFloat64()) // Vehicles differ in length.
		switch station.Fault {
		case LostLanes:
			count, occupancy = math.Round(count/3), occupancy/3
		case CountsMore:
			count = math.Round(1.6 * count)
		case Chatters:
			count = math.Round(3 * count * (1 + noise*s.rng.NormFloat64()))
		case StuckOn:
			if station.Stuck[0] <= t && t < station.Stuck[1] {
				speed, occupancy = 1+4*s.rng.Float64(), 96+4*s.rng.Float64()
			}
		case ReadsSlow:
			speed /= 1.609344
		}
		if count == 0 {
			speed = math.NaN()
		}
		if station.Outage[0] <= t && t < station.Outage[1] {
			continue
		}
		read := reading(t, station.At, s.given(sensor.Speed, speed), math.NaN(),
			s.given(sensor.Flow, count*hour/s.Interval))
		read.Occupancy = s.given(sensor.Occupancy, min(100, occupancy))
		s.readings = append(s.readings, read)
	}
	for i := range s.layout.Ramps {
		if ramp := &s.layout.Ramps[i]; ramp.Sensor != "" {
			count := s.counts[i].read(s.rampMiscounts[i], noise, s.rng)
			ramp.Counts = append(ramp.Counts, reading(t, ramp.At, math.NaN(), math.NaN(), count*hour/s.Interval))
		}
	}
}

// speed returns a station's mean, in km/h. A time-mean speed exceeds the
// space-mean one by the variance over the mean (Wardrop, 1952). That variance is
// partly in time and partly between vehicles, whose speeds differ most in a jam.
func (s *survey) speed(b box, freeSpeed float64) float64 {
	spaceMean := b.flow / b.density
	if !s.TimeMean {
		return kmh * spaceMean
	}
	variation := 0.08 + 0.3*max(0, 1-spaceMean/freeSpeed)
	return kmh * b.flowSpeed / b.flow * (1 + variation*variation)
}

// given returns a value to one decimal, or NaN if the loops do not measure it.
func (s *survey) given(q sensor.Quantity, value float64) float64 {
	if !slices.Contains(s.Quantities, q) {
		return math.NaN()
	}
	return math.Round(10*value) / 10
}

func reading(t, x, speed, density, flow float64) sensor.Reading {
	return sensor.Reading{Time: t, Position: x, Speed: speed, Density: density, Flow: flow, Occupancy: math.NaN()}
}

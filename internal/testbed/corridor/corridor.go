package corridor

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Corridor is a road on which, every hour, a queue with stop-and-go waves
// grows from a bottleneck beyond the far end and clears again.
type Corridor struct {
	Diagram  lwr.Triangular // in km/h and veh/km
	Length   float64        // m
	Duration float64        // s
	Stations int            // evenly spaced, the first and last at the ends
	Interval float64        // s, a multiple of 5
	Noise    float64        // standard deviation of a reading, as a share of its value
	Demand   float64        // at the peak, as a share of capacity; under 0.4 there is no queue
	Seed     uint64
}

// Example returns the built-in corridor: one lane, 4 km, 6 stations, an hour.
func Example() Corridor {
	return Corridor{
		Diagram: lwr.Triangular{FreeSpeed: 110, WaveSpeed: 20, JamDensity: 140, Smoothing: 0.1},
		Length:  4000, Duration: 3600, Stations: 6, Interval: 30, Noise: 0.04, Demand: 0.85, Seed: 1,
	}
}

// The simulation's cell in m, and the time between its kept states in s.
const cell, tick = 20, 5

// Simulate returns the stations' readings of speed and flow, and the true state
// every 15 s and 100 m.
func (c Corridor) Simulate(ctx context.Context) (readings *sensor.Set, truth []sensor.Reading, err error) {
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	settings := godunov.DefaultSettings()
	settings.Paper = true
	settings.Cells, settings.Times = int(c.Length/cell), int(c.Duration/tick)+1
	result, err := godunov.Solve(ctx, c.problem(rng), settings)
	if err != nil {
		return nil, nil, err
	}
	density := result.Field
	for i := 0; i < len(density.T); i += 3 {
		for j := 2; j < len(density.X); j += 5 {
			k := density.At(i, j)
			truth = append(truth, reading(density.T[i], density.X[j], c.Diagram.Speed(k), k, c.Diagram.Flow(k)))
		}
	}
	readings, err = sensor.NewSet(c.detect(density, rng))
	return readings, truth, err
}

// problem is in m and s, with density in veh/km.
func (c Corridor) problem(rng *rand.Rand) law.Problem {
	d := c.Diagram
	var arriving, ahead law.Sampled
	for t := 0.0; t < c.Duration+150; t += 50 + 100*rng.Float64() {
		minute := math.Mod(t/60, 60)
		peak := math.Exp(-math.Pow((minute-20)/18, 2))
		demand := c.Demand * d.Capacity() * (0.45 + 0.5*peak + 0.1*rng.Float64())
		arriving.Knots, arriving.Values = append(arriving.Knots, t), append(arriving.Values, demand/d.FreeSpeed)

		share := 0.0 // of the jam density
		if minute > 6 && minute < 42 && c.Demand >= 0.4 {
			share = 0.2 + 0.35*float64(len(ahead.Knots)%2) + 0.25*rng.Float64()
		}
		ahead.Knots, ahead.Values = append(ahead.Knots, t), append(ahead.Values, share*d.JamDensity)
	}
	d.FreeSpeed, d.WaveSpeed = d.FreeSpeed/kmh, d.WaveSpeed/kmh
	return law.Problem{
		Flux:    d,
		Domain:  law.Domain{T: law.Interval{Max: c.Duration}, X: law.Interval{Max: c.Length}},
		Initial: law.Constant(arriving.Values[0]), Left: arriving, Right: ahead,
	}
}

// detect returns each station's means over each interval, with noise.
func (c Corridor) detect(density *field.Field, rng *rand.Rand) []sensor.Reading {
	noisy := func(v float64) float64 { return v * (1 + c.Noise*rng.NormFloat64()) }
	ticks := int(c.Interval / tick)
	var readings []sensor.Reading
	for first := 0; first+ticks < len(density.T); first += ticks {
		for _, x := range field.Nodes(0, c.Length, c.Stations) {
			j := min(int(x/cell), len(density.X)-1)
			var k, q float64
			for i := first; i < first+ticks; i++ {
				middle := (density.At(i, j) + density.At(i+1, j)) / 2
				k, q = k+middle/float64(ticks), q+c.Diagram.Flow(middle)/float64(ticks)
			}
			readings = append(readings, reading(density.T[first]+c.Interval/2, x, noisy(q/k), math.NaN(), noisy(q)))
		}
	}
	return readings
}

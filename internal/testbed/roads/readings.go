package roads

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// Boundary returns the readings of the paper's text: every cell at the first
// time, and the first and last cell at every later time.
func Boundary(f *field.Field) []law.Reading { return BoundaryAndSensors(f, 0) }

// BoundaryAndSensors returns the readings of Boundary, and those of inner
// further sensors spaced evenly between the ends.
func BoundaryAndSensors(f *field.Field, inner int) []law.Reading {
	var readings []law.Reading
	for j := range f.X {
		readings = append(readings, reading(f, 0, j))
	}
	sensors := inner + 2
	return append(readings, Sensors(f, sensors)[sensors:]...) // The first time is there already.
}

// Sensors returns, time by time, the readings of n evenly spaced sensors, the
// outer two in the first and last cell. It panics if n < 2.
func Sensors(f *field.Field, n int) []law.Reading {
	columns := field.Nodes(0, float64(len(f.X)-1), n)
	readings := make([]law.Reading, 0, n*len(f.T))
	for i := range f.T {
		for _, j := range columns {
			readings = append(readings, reading(f, i, int(math.Round(j))))
		}
	}
	return readings
}

// Interior returns the readings of the code of the paper's authors: an even
// grid of 100 times by 99 positions. On the grid of Truth none is on an edge.
func Interior(f *field.Field) []law.Reading {
	const times, positions = 100, 99
	readings := make([]law.Reading, 0, times*positions)
	for i := range times {
		for j := range positions {
			readings = append(readings, reading(f, (2*i+1)*(len(f.T)-1)/(2*times), (j+1)*len(f.X)/(positions+1)))
		}
	}
	return readings
}

// Noisy returns a copy of readings with normal noise of standard deviation
// sigma added to each value.
func Noisy(readings []law.Reading, sigma float64, seed uint64) []law.Reading {
	random := rand.New(rand.NewPCG(seed, 0))
	noisy := slices.Clone(readings)
	for i := range noisy {
		noisy[i].U += sigma * random.NormFloat64()
	}
	return noisy
}

func reading(f *field.Field, i, j int) law.Reading {
	return law.Reading{T: f.T[i], X: f.X[j], U: f.At(i, j)}
}

// Interpolated returns, time by time, the straight lines between the readings of [Sensors] at the positions.
func Interpolated(readings []law.Reading, sensors int, positions []float64) (states []float64) {
	for row := range slices.Chunk(readings, sensors) {
		var line law.Sampled
		for _, r := range row {
			line.Knots, line.Values = append(line.Knots, r.X), append(line.Values, r.U)
		}
		for _, x := range positions {
			states = append(states, line.At(x))
		}
	}
	return states
}

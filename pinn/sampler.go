package pinn

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
)

// The adaptive sampler's cells.
var (
	samplerTimes = int(knob("st", 64))
	samplerCells = int(knob("sx", 192))
)

// sampler draws the points at which the residual is taken.
type sampler struct {
	// shares holds the chance of each cell, time by time. Nil means an even spread.
	shares []float64
	causal []float64

	points  []field.Point
	weights []float64
}

// corners returns the points at which adapt wants the state.
func (*sampler) corners() []field.Point {
	grid := field.New(field.Nodes(side.Min, side.Max, samplerTimes+1), field.Nodes(side.Min, side.Max, samplerCells+1))
	return grid.Points()
}

// adapt gives part of the points to the cells across which the state changes most.
func (s *sampler) adapt(states []float64) {
	s.shares = make([]float64, samplerTimes*samplerCells)
	for cell := range s.shares {
		early := states[cell/samplerCells*(samplerCells+1)+cell%samplerCells:]
		late := early[samplerCells+1:]
		s.shares[cell] = math.Pow(max(early[0], early[1], late[0], late[1])-min(early[0], early[1], late[0], late[1]), knob("sp", 1))
		if knob("rad", 0) > 0 {
			s.shares[cell] = math.Abs(early[0]) + math.Abs(early[1]) + math.Abs(late[0]) + math.Abs(late[1])
		}
	}
	total := floats.Sum(s.shares)
	if !(total > 0) || math.IsInf(total, 0) {
		s.shares = nil
		return
	}
	steep := knob("steep", 0.5)
	floats.Scale(steep/total, s.shares)
	floats.AddConst((1-steep)/float64(len(s.shares)), s.shares)
}

// draw replaces the points and their weights.
func (s *sampler) draw(count int, rng *rand.Rand) {
	s.points, s.weights = s.points[:0], s.weights[:0]
	if s.shares == nil {
		for range count {
			s.points = append(s.points, field.Point{T: 2*rng.Float64() - 1, X: 2*rng.Float64() - 1})
			s.weights = append(s.weights, 1/float64(count))
		}
		return
	}
	cell, passed, beta := 0, s.shares[0], knob("beta", 0.5)
	for i := range count {
		for place := (float64(i) + rng.Float64()) / float64(count); place >= passed && cell < len(s.shares)-1; {
			cell++
			passed += s.shares[cell]
		}
		s.points = append(s.points, field.Point{
			T: 2*(float64(cell/samplerCells)+rng.Float64())/float64(samplerTimes) - 1,
			X: 2*(float64(cell%samplerCells)+rng.Float64())/float64(samplerCells) - 1,
		})
		w := math.Pow(s.shares[cell]*float64(len(s.shares)), -beta) / float64(count)
		if s.causal != nil {
			w *= s.causal[cell/samplerCells]
		}
		s.weights = append(s.weights, w)
	}
}

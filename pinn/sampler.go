package pinn

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
)

const (
	// The adaptive sampler's grid.
	samplerTimes = 64
	samplerCells = 192
	// steepShare is the share of the points that follow the fronts.
	steepShare = 0.3
)

// sampler draws the points at which the residual is taken. Their weights undo
// any crowding, which so lowers the gradient's noise without changing its mean.
type sampler struct {
	// chances holds the chance of each cell, time by time. Nil means an even spread.
	chances []float64

	points  []field.Point
	weights []float64
}

// corners returns the points at which adapt wants the state.
func (*sampler) corners() []field.Point {
	return field.New(field.Nodes(side.Min, side.Max, samplerTimes+1), field.Nodes(side.Min, side.Max, samplerCells+1)).Points()
}

// adapt favours the cells across which the state changes most. That finds a
// front however thin it is, where a sample of the residual would miss it.
func (s *sampler) adapt(states []float64) {
	s.chances = make([]float64, samplerTimes*samplerCells)
	for cell := range s.chances {
		early := states[cell/samplerCells*(samplerCells+1)+cell%samplerCells:]
		late := early[samplerCells+1:]
		s.chances[cell] = max(early[0], early[1], late[0], late[1]) - min(early[0], early[1], late[0], late[1])
	}
	total := floats.Sum(s.chances)
	if total == 0 || !finite(total) {
		s.chances = nil
		return
	}
	floats.Scale(steepShare/total, s.chances)
	floats.AddConst((1-steepShare)/float64(len(s.chances)), s.chances)
}

// draw replaces the points and their weights.
func (s *sampler) draw(count int, rng *rand.Rand) {
	s.points, s.weights = s.points[:0], s.weights[:0]
	if s.chances == nil {
		for range count {
			s.points = append(s.points, field.Point{T: alongSide(rng.Float64()), X: alongSide(rng.Float64())})
			s.weights = append(s.weights, 1/float64(count))
		}
		return
	}
	cell, passed := 0, s.chances[0]
	for i := range count {
		for place := (float64(i) + rng.Float64()) / float64(count); place >= passed && cell < len(s.chances)-1; {
			cell++
			passed += s.chances[cell]
		}
		s.points = append(s.points, field.Point{
			T: alongSide((float64(cell/samplerCells) + rng.Float64()) / samplerTimes),
			X: alongSide((float64(cell%samplerCells) + rng.Float64()) / samplerCells),
		})
		s.weights = append(s.weights, 1/(s.chances[cell]*float64(len(s.chances)*count)))
	}
}

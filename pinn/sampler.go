package pinn

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

const (
	// The adaptive sampler's grid.
	samplerTimes = 64
	samplerCells = 192
	// steepShare is the share of the points that follow the fronts.
	steepShare = 0.3
)

// sampler draws the collocation points by stratified importance sampling. Each
// weighs the inverse of its density, which lowers the gradient's variance without
// changing its mean.
type sampler struct {
	// probabilities holds the probability of each cell, time by time. Nil means an even spread.
	probabilities []float64

	points  []field.Point
	weights []float64
}

// corners returns the points at which adapt wants the state.
func (*sampler) corners() []field.Point {
	return field.New(field.Nodes(side.Min, side.Max, samplerTimes+1), field.Nodes(side.Min, side.Max, samplerCells+1)).Points()
}

// adapt favours the cells across which the state changes most. That finds a
// front however thin it is, where a sample of the residual would miss it.
func (s *sampler) adapt(components ...[]float64) {
	s.probabilities = make([]float64, samplerTimes*samplerCells)
	for _, states := range components {
		for cell := range s.probabilities {
			early := states[cell/samplerCells*(samplerCells+1)+cell%samplerCells:]
			late := early[samplerCells+1:]
			s.probabilities[cell] += max(early[0], early[1], late[0], late[1]) - min(early[0], early[1], late[0], late[1])
		}
	}
	total := floats.Sum(s.probabilities)
	if total == 0 || !numeric.Finite(total) {
		s.probabilities = nil
		return
	}
	floats.Scale(steepShare/total, s.probabilities)
	floats.AddConst((1-steepShare)/float64(len(s.probabilities)), s.probabilities)
}

// draw replaces the points and their weights.
func (s *sampler) draw(count int, rng *rand.Rand) {
	s.points, s.weights = s.points[:0], s.weights[:0]
	if s.probabilities == nil {
		for range count {
			s.points = append(s.points, field.Point{T: alongSide(rng.Float64()), X: alongSide(rng.Float64())})
			s.weights = append(s.weights, 1/float64(count))
		}
		return
	}
	cell, passed := 0, s.probabilities[0]
	for i := range count {
		for place := (float64(i) + rng.Float64()) / float64(count); place >= passed && cell < len(s.probabilities)-1; {
			cell++
			passed += s.probabilities[cell]
		}
		s.points = append(s.points, field.Point{
			T: alongSide((float64(cell/samplerCells) + rng.Float64()) / samplerTimes),
			X: alongSide((float64(cell%samplerCells) + rng.Float64()) / samplerCells),
		})
		s.weights = append(s.weights, 1/(s.probabilities[cell]*float64(len(s.probabilities)*count)))
	}
}

// addNear adds points beside the end at x, each with the given weight. Their distances
// from it spread evenly over two orders of magnitude.
func (s *sampler) addNear(x float64, count int, weight float64, rng *rand.Rand) {
	const nearest, farthest = 1e-3, 0.1
	for i := range count {
		distance := nearest * math.Pow(farthest/nearest, rng.Float64())
		s.points = append(s.points, field.Point{T: alongSide((float64(i) + rng.Float64()) / float64(count)), X: x * (1 - distance)})
		s.weights = append(s.weights, weight)
	}
}

// thin keeps about count of the points, by systematic sampling. Half of the chance
// is even, and half follows the size of each point's residual. The weights then go
// as the inverse density to the power 1 - focus.
func (s *sampler) thin(count int, residuals []float64, focus float64, rng *rand.Rand) {
	chances, mean := residuals, meanSize(residuals)
	for i, r := range residuals {
		if chances[i] = 1; mean > 0 && numeric.Finite(mean) {
			chances[i] += math.Abs(r) / mean
		}
	}
	for range 4 { // What a certain point cannot use goes to the others.
		scale := float64(count) / floats.Sum(chances)
		for i := range chances {
			chances[i] = min(scale*chances[i], 1)
		}
	}
	kept, due := 0, rng.Float64()
	for i, chance := range chances {
		if due -= chance; due < 0 {
			s.points[kept], s.weights[kept] = s.points[i], math.Pow(s.weights[i]/chance, 1-focus)
			kept, due = kept+1, due+1
		}
	}
	s.points, s.weights = s.points[:kept], s.weights[:kept]
	floats.Scale(1/floats.Sum(s.weights), s.weights)
}

package training

import (
	"iter"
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

// Points are collocation points, with their weights in the mean.
type Points struct {
	At      []field.Point
	Weights []float64
}

// Add appends a point.
func (p *Points) Add(at field.Point, weight float64) {
	p.At = append(p.At, at)
	p.Weights = append(p.Weights, weight)
}

// Spread yields points that cover the unit cube evenly, however many are taken, from a random start. It is the
// Kronecker sequence of the square roots of the first primes.
func Spread(rng *rand.Rand) iter.Seq[[4]float64] {
	steps := [...]float64{math.Sqrt2, math.Sqrt(3), math.Sqrt(5), math.Sqrt(7)}
	return func(yield func([4]float64) bool) {
		at := [...]float64{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()}
		for yield(at) {
			for i, step := range steps {
				_, at[i] = math.Modf(at[i] + step)
			}
		}
	}
}

// Along returns the place a given fraction of the way from -1 to 1.
func Along(fraction float64) float64 { return 2*fraction - 1 }

// Stratum returns a random fraction in the i-th of n equal parts of [0, 1].
func Stratum(i, n int, rng *rand.Rand) float64 { return (float64(i) + rng.Float64()) / float64(n) }

// Lattice returns points spread evenly over the square, no two in a row or a column.
func Lattice(count int) []field.Point {
	points := make([]field.Point, count)
	for i := range points {
		_, turn := math.Modf((float64(i) + 0.5) * math.Phi)
		points[i] = field.Point{T: Along(turn), X: Along((float64(i) + 0.5) / float64(count))}
	}
	return points
}

// sampler draws the collocation points by stratified importance sampling. Each
// weighs the inverse of its density, which lowers the gradient's variance without
// changing its mean.
type sampler struct {
	Points
	region Region // nil for the square
	// probabilities holds the probability of each cell, time by time. Nil means an even spread.
	probabilities []float64
}

// samplerCorners returns the points at which adapt wants the states.
func samplerCorners() []field.Point {
	return field.New(field.Nodes(-1, 1, samplerTimes+1), field.Nodes(-1, 1, samplerCells+1)).Points()
}

// adapt favours the cells across which the states change most. That finds a
// front however thin it is, where a sample of the residual would miss it.
func (s *sampler) adapt(states [][]float64) {
	s.probabilities = make([]float64, samplerTimes*samplerCells)
	for _, state := range states {
		for cell := range s.probabilities {
			early := state[cell/samplerCells*(samplerCells+1)+cell%samplerCells:]
			late := early[samplerCells+1:]
			highest := max(early[0], early[1], late[0], late[1])
			s.probabilities[cell] += highest - min(early[0], early[1], late[0], late[1])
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

// draw replaces the points.
func (s *sampler) draw(count int, rng *rand.Rand) {
	s.At, s.Weights = s.At[:0], s.Weights[:0]
	if s.region != nil {
		s.Points = s.region.Collocate(count, rng)
		return
	}
	if s.probabilities == nil {
		for range count {
			s.Add(field.Point{T: Along(rng.Float64()), X: Along(rng.Float64())}, 1/float64(count))
		}
		return
	}
	cell, passed := 0, s.probabilities[0]
	for i := range count {
		place := Stratum(i, count, rng)
		for place >= passed && cell < len(s.probabilities)-1 {
			cell++
			passed += s.probabilities[cell]
		}
		at := field.Point{
			T: Along(Stratum(cell/samplerCells, samplerTimes, rng)),
			X: Along(Stratum(cell%samplerCells, samplerCells, rng)),
		}
		s.Add(at, 1/(s.probabilities[cell]*float64(len(s.probabilities)*count)))
	}
}

// Thin keeps about count of the points, by systematic sampling. Half of the chance
// is even, and half follows the size of each point's residual. The weights then go
// as the inverse density to the power 1 - focus.
func (p *Points) Thin(count int, residuals []float64, focus float64, rng *rand.Rand) {
	chances, mean := residuals, numeric.MeanSize(residuals)
	for i, r := range residuals {
		chances[i] = 1
		if mean > 0 && numeric.Finite(mean) {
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
		due -= chance
		if due < 0 {
			p.At[kept], p.Weights[kept] = p.At[i], math.Pow(p.Weights[i]/chance, 1-focus)
			kept++
			due++
		}
	}
	p.At, p.Weights = p.At[:kept], p.Weights[:kept]
	floats.Scale(1/floats.Sum(p.Weights), p.Weights)
}

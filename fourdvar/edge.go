package fourdvar

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// An edge is a side of the domain along which the state is unknown. Its states
// stand in the middles of equal parts.
type edge struct {
	end      int // 0 or 1, or -1 for the first time
	from, to field.Point
	closed   bool // its last state is next to its first
}

func unknownEdges(p law.Problem) (edges []edge) {
	t, x := p.Domain.T, p.Domain.X
	if p.Initial == nil {
		edges = append(edges, edge{-1, field.Point{T: t.Min, X: x.Min}, field.Point{T: t.Min, X: x.Max}, p.Domain.Periodic})
	}
	for i, e := range p.Ends() {
		if e.Value == nil {
			edges = append(edges, edge{i, field.Point{T: t.Min, X: e.X}, field.Point{T: t.Max, X: e.X}, false})
		}
	}
	return edges
}

// in returns the edge's states among the inputs.
func (e edge) in(inputs *godunov.Inputs) *[]float64 {
	if e.end < 0 {
		return &inputs.Initial
	}
	return &inputs.Ends[e.end]
}

func (e edge) point(share float64) field.Point {
	return field.Point{T: e.from.T + share*(e.to.T-e.from.T), X: e.from.X + share*(e.to.X-e.from.X)}
}

// resample returns an edge's states for another number of parts.
func resample(states []float64, count int) []float64 {
	knots, resampled := field.Centres(0, 1, len(states)), field.Centres(0, 1, count)
	for i, at := range resampled {
		resampled[i] = numeric.Polyline(knots, states, at)
	}
	return resampled
}

// squareDistance is that between two points, with the domain as a unit square.
func (a *assimilation) squareDistance(p, q field.Point) float64 {
	dt, dx := (p.T-q.T)/a.Domain.T.Length(), math.Abs(p.X-q.X)/a.Domain.X.Length()
	if a.Domain.Periodic {
		dx = min(dx, 1-dx)
	}
	return dt*dt + dx*dx
}

// guessParts is the number of states on an edge in a first guess.
const guessParts = 256

// firstGuess interpolates the readings by inverse distance (Shepard, 1968).
func (a *assimilation) firstGuess() godunov.Inputs {
	guess := godunov.Inputs{Params: values(a.params)}
	for _, e := range a.edges {
		states := field.Centres(0, 1, guessParts)
		for i, share := range states {
			at, sum, total := e.point(share), 0.0, 0.0
			for k, p := range a.points {
				d := a.squareDistance(at, p) + 1e-8
				sum, total = sum+a.values[k]/(d*d), total+1/(d*d)
			}
			states[i] = sum / total
		}
		*e.in(&guess) = states
	}
	return guess
}

// randomGuess returns states that are constant between random places, and drawn from the readings or
// from their range. Beside a reading it keeps those of like: a wrong state there, if its waves
// left the domain, would have no gradient to mend it.
func (a *assimilation) randomGuess(like godunov.Inputs, random *rand.Rand) godunov.Inputs {
	const beside, fewestPieces = 0.015, 6
	guess := a.onGrid(like, guessParts)
	for _, e := range a.edges {
		pieces, state := fewestPieces*math.Pow(4, random.Float64()), 0.0
		for i, share := range field.Centres(0, 1, guessParts) {
			switch {
			case i > 0 && random.Float64() > pieces/guessParts:
			case random.IntN(2) == 0:
				state = a.allowed.Min + random.Float64()*a.allowed.Length()
			default:
				state = a.values[random.IntN(len(a.values))]
			}
			at := e.point(share)
			if !slices.ContainsFunc(a.points, func(p field.Point) bool { return a.squareDistance(at, p) < beside*beside }) {
				(*e.in(&guess))[i] = state
			}
		}
	}
	return guess
}

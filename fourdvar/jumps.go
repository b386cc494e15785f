package fourdvar

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
)

// Where the states jump, the cost has many minima, and a normal distribution about one says little. This file
// fits again from random states.

// restart returns the fit of least cost among f and, while that seems stuck in a local minimum, some from
// random states. A shock that starts on the wrong side of a gauge seldom crosses it.
func (f *fit) restart(ctx context.Context) (*fit, error) {
	const restarts = 6
	random := rand.New(rand.NewPCG(0, 1))
	for i := 0; i < restarts && f.stuck() && f.budget() > float64(f.settings.Iterations)*f.stepWork(); i++ {
		other := f.clone()
		other.scramble(random)
		if other.climb(ctx, f.cells) == nil && other.presentCost() < f.presentCost() {
			f = other
		}
	}
	return f, ctx.Err()
}

// stuck reports whether more readings are far off than the scheme's smearing of shocks explains.
func (f *fit) stuck() bool {
	const far, share = 4, 0.015 // in standard deviations, and of the readings
	count := 0.0
	for i, estimate := range f.estimates {
		if math.Abs(estimate-f.targets[i]) > far*f.deviations[i] {
			count++
		}
	}
	return count > share*float64(len(f.estimates))
}

// scramble makes the unknown states constant between random places, and draws them from the readings or from their
// range. Beside a reading it keeps them: a wrong state there, if its waves left the domain, would have no gradient
// to mend it. A component that is not read stays as it is.
func (f *fit) scramble(random *rand.Rand) {
	const beside, fewestPieces = 0.015, 6
	for _, u := range f.unknowns {
		own := slices.DeleteFunc(slices.Clone(f.readings), func(r reading) bool { return r.component != u.component })
		if !u.isState() || len(own) == 0 {
			continue
		}
		parts := guessParts
		if u.kind != initial {
			parts *= int(max(f.crossings, 1))
		}
		u.reshape(u.span, max(parts, len(u.values)-1))
		pieces, state := fewestPieces*math.Pow(4, random.Float64()), 0.0
		span := spanOf(f.along(&gauge{members: f.indicesOf(u.component)}, func(i int) float64 {
			return f.readings[i].converted
		}))
		for i, share := range field.Nodes(0, 1, len(u.values)) {
			switch {
			case i > 0 && random.Float64() > pieces/guessParts:
			case random.IntN(2) == 0:
				state = span.Min + random.Float64()*span.Length()
			default:
				state = own[random.IntN(len(own))].converted
			}
			if at := f.pointOn(u.kind, share); !f.isRead(u.component, at, beside) {
				u.values[i] = state
			}
		}
	}
}

func (a *assimilation) indicesOf(component int) (indices []int) {
	for i, r := range a.readings {
		if r.component == component {
			indices = append(indices, i)
		}
	}
	return indices
}

// isRead reports whether a reading of the component lies within a distance of a point.
func (a *assimilation) isRead(component int, at field.Point, distance float64) bool {
	reach := distance * a.Domain.T.Length()
	first, _ := slices.BinarySearchFunc(a.points, at.T-reach, func(p field.Point, t float64) int {
		return int(math.Copysign(1, p.T-t))
	})
	for i := first; i < len(a.points) && a.points[i].T <= at.T+reach; i++ {
		if a.readings[i].component == component && math.Abs(a.points[i].X-at.X) < distance*a.Domain.X.Length() {
			return true
		}
	}
	return false
}

// climb descends on ever finer grids, up to so many cells. A coarse grid moves a shock further in a step.
func (f *fit) climb(ctx context.Context, cells int) error {
	centres := cloned(f.unknowns)
	iterations := f.settings.Iterations
	f.cells, f.damping = min(4*firstCells, cells), 0
	for ; ; f.cells = min(2*f.cells, cells) {
		f.reshape(ctx)
		for k, u := range f.unknowns {
			if u.isState() {
				u.centre = centres[k].resampled(centres[k].centre, u.span, len(u.values)-1)
			}
		}
		if err := f.run(ctx); err != nil {
			return err
		}
		if err := f.descend(ctx, iterations, fixed); err != nil || f.cells == cells {
			return err
		}
		iterations = max(iterations/2, fewSteps)
	}
}

// member returns a fit from random states, with a prior centred on those, to readings with their noise added once
// more (randomized maximum likelihood: Kitanidis, 1995; Oliver, He and Reynolds, 1996). Its constants and functions
// are a draw from the posterior. States that readings have seen start as the best fit has them.
func (a *Analysis) member(ctx context.Context, cells int, seen []float64, random *rand.Rand) (*fit, error) {
	const glimpse = 0.1 // readings
	f := a.fit.clone()
	draw := make([]float64, f.size)
	for i := range draw {
		draw[i] = random.NormFloat64()
	}
	a.posterior.factor.Colour(draw)
	f.alone, f.held, f.targets = true, make([]bool, len(f.unknowns)), slices.Clone(f.targets)
	for k, u := range f.moved(draw, 1) {
		if !u.isState() {
			f.unknowns[k], f.held[k] = u, true
		}
	}
	for i, r := range f.readings {
		f.targets[i] += a.Noise * f.scales[r.quantity] / f.units[0] * random.NormFloat64()
	}
	f.scramble(random)
	for k, u := range f.unknowns {
		if !u.isState() {
			continue
		}
		best, sights := a.fit.unknowns[k], make([]float64, len(a.fit.unknowns[k].values))
		for i, column := range best.columns {
			sights[i] = seen[column]
		}
		parts := len(u.values) - 1
		values, sights := best.resampled(best.values, u.span, parts), best.resampled(sights, u.span, parts)
		for i := range u.values {
			if sights[i] > glimpse {
				u.values[i] = values[i]
			}
		}
		u.centre = slices.Clone(u.values)
	}
	return f, f.climb(ctx, cells)
}

// sights returns for each coefficient about how many readings its waves reach. A reading within a shock does not count:
// it tells only the sum of what the shock has swallowed.
func (f *fit) sights() []float64 {
	const direct = 1.5 // the most that the slopes of any other reading add up to, for each component
	units, seen := make([]float64, f.size), make([]float64, f.size)
	for _, u := range f.unknowns {
		for i := 0; i < len(u.columns) && u.isState(); i++ {
			units[u.columns[i]] = u.unit
		}
	}
	shares := make([]float64, f.size)
	for i, row := range f.rows {
		clear(shares)
		for _, run := range row {
			for j, slope := range run.Values {
				shares[run.Start+j] = math.Abs(slope) * units[run.Start+j] / f.scales[f.readings[i].quantity]
			}
		}
		if floats.Sum(shares) < direct*float64(f.m) {
			floats.Add(seen, shares)
		}
	}
	return seen
}

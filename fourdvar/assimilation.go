package fourdvar

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

const (
	fewestCells  = 16
	mostReadings = 20_000 // More would cost more than the scheme, and tell a grid of this size little.
)

// levels are the grids of a descent, from coarse to fine: each one's share of the
// cells and of the iterations. A coarse grid moves a shock further in a step.
var levels = []struct{ cells, iterations float64 }{{0.25, 0.4}, {0.5, 0.3}, {1, 0.3}}

// An assimilation is a valid problem, with what every fit to it shares.
type assimilation struct {
	Problem
	settings Settings

	points []field.Point // of the readings, in order of time
	values []float64
	// noise is their estimated error, and trackNoise what their own roughness allows.
	noise, trackNoise float64

	unit    float64      // the range of the data
	allowed law.Interval // for an unknown state
	edges   []edge
	params  []law.Param // the law's, and then the viscosity
	fitted  []int       // indices into params
	finest  int         // the cells of the last level
}

func newAssimilation(p Problem, s Settings) (*assimilation, error) {
	if err := validate(p, s); err != nil {
		return nil, err
	}
	a := &assimilation{Problem: p, settings: s}
	a.Readings = slices.DeleteFunc(slices.Clone(p.Readings), func(r law.Reading) bool { return !p.Domain.Contains(r.T, r.X) })
	slices.SortFunc(a.Readings, byTime)
	a.trackNoise = noiseAlongTracks(a.Readings)
	if a.noise = a.trackNoise; math.IsInf(a.noise, 0) {
		a.noise = 0
	}
	lo, hi, err := p.Range()
	if err != nil {
		return nil, err
	}
	random, all := rand.New(rand.NewPCG(0, 0)), len(a.Readings)
	for i, r := range a.Readings {
		if lo, hi = min(lo, r.U), max(hi, r.U); random.IntN(all-i) < mostReadings-len(a.points) {
			a.points, a.values = append(a.points, field.Point{T: r.T, X: r.X}), append(a.values, r.U)
		}
	}
	if a.unit = hi - lo; !numeric.Finite(a.unit) {
		return nil, fmt.Errorf("the data run from %g to %g, too far to compute with; leave out any that stand for a missing value", lo, hi)
	} else if a.unit <= 1e-9*math.Abs(hi) {
		a.unit = cmp.Or(math.Abs(hi), 1)
	}
	a.allowed, a.edges = a.allowedStates(lo, hi), unknownEdges(p.Problem)

	a.params = append(slices.Clone(p.Params()), law.Param{Name: inverse.Viscosity, Value: p.Viscosity, Positive: true})
	for _, name := range p.Fit {
		a.fitted = append(a.fitted, slices.IndexFunc(a.params, func(param law.Param) bool { return param.Name == name }))
	}
	slices.Sort(a.fitted)
	return a, nil
}

func byTime(a, b law.Reading) int {
	return cmp.Or(cmp.Compare(a.T, b.T), cmp.Compare(a.X, b.X), cmp.Compare(a.U, b.U))
}

// allowedStates returns the data's range with a margin, within any bounds of the flux that the data keep to.
func (a *assimilation) allowedStates(lo, hi float64) law.Interval {
	margin := 0.05 * a.unit
	if !a.KeepsRange() {
		margin = a.unit
	}
	allowed := law.Interval{Min: lo - margin, Max: hi + margin}
	if bounded, ok := a.Flux.(law.Bounded); ok && len(a.Fit) == 0 {
		least, most := bounded.Bounds(values(a.Flux.Params()))
		if slack := 0.15 * a.unit; lo >= least-slack && hi <= most+slack {
			allowed = law.Interval{Min: max(allowed.Min, least), Max: min(allowed.Max, most)}
		}
	}
	return allowed
}

func values(params []law.Param) (values []float64) {
	for _, p := range params {
		values = append(values, p.Value)
	}
	return values
}

// deviation returns that of a reading from the scheme, whose own error never vanishes.
func (a *assimilation) deviation() float64 {
	const schemeError = 0.02 // of the range
	return math.Hypot(a.noise, schemeError*a.unit)
}

// solve returns the fit from the first guess.
func (a *assimilation) solve(ctx context.Context) (*fit, error) {
	start := a.firstGuess()
	if a.settings.Search && len(a.fitted) > 0 {
		var err error
		if start, err = a.search(ctx, start); err != nil {
			return nil, err
		}
	}
	cells, err := a.affordableCells(start)
	if err != nil {
		return nil, err
	}
	a.finest = cells
	best, err := a.refine(ctx, start, a.settings.Iterations, func(f *fit, level int) {
		if level > 0 { // The grid before this one was too coarse to follow the noise.
			a.noise = min(a.trackNoise, a.noiseOfResiduals(f.residuals()))
		}
	})
	if err == nil {
		best, err = a.restart(ctx, best)
	}
	if err != nil || len(a.fitted) == 0 {
		return best, err
	}
	// The scheme's diffusion biases a parameter, in proportion to the size of a cell.
	if best, err = a.newFit(best.inputs, 2*cells); err != nil {
		return nil, err
	}
	return best, best.descend(ctx, a.settings.Iterations/4, 2)
}

// restart returns the fit of least cost among the given one and, while that seems stuck in a local
// minimum, some from random states. A shock that starts on the wrong side of a sensor seldom crosses it.
func (a *assimilation) restart(ctx context.Context, best *fit) (*fit, error) {
	const restarts = 6
	random := rand.New(rand.NewPCG(0, 1))
	for i := 0; i < restarts && len(a.edges) > 0 && best.stuck(); i++ {
		other, err := a.refine(ctx, a.randomGuess(best.inputs, random), a.settings.Iterations, func(*fit, int) {})
		if err == nil && other.cost() < best.cost() {
			best = other
		}
	}
	return best, ctx.Err()
}

// refine descends on each of the levels in turn. It calls prepare before each descent.
func (a *assimilation) refine(ctx context.Context, from godunov.Inputs, iterations int, prepare func(f *fit, level int)) (f *fit, err error) {
	for i, level := range levels {
		if f, err = a.newFit(from, max(int(level.cells*float64(a.finest)), fewestCells)); err != nil {
			return nil, err
		}
		prepare(f, i)
		if err := f.descend(ctx, max(int(level.iterations*float64(iterations)), 1), level.cells); err != nil {
			return nil, err
		}
		from = f.inputs
	}
	return f, nil
}

// costPerUpdate returns about how many times longer a cell's step takes than under a plain flux.
func (a *assimilation) costPerUpdate() float64 {
	cost := 1.0
	if a.FluxVaries() {
		cost += 50
	}
	if a.Source != nil {
		cost += 15
	}
	if a.Viscosity > 0 {
		cost += 2
	}
	return cost
}

// affordableCells returns the most cells, within the settings, on which a run takes some
// milliseconds. It counts work and not time, so that the result is the same on any machine.
func (a *assimilation) affordableCells(from godunov.Inputs) (int, error) {
	const updatesPerSquaredCell, floor = 4, 48
	f, err := a.newFit(from, fewestCells)
	if err != nil {
		return 0, err
	}
	share := math.Sqrt(updatesPerSquaredCell * fewestCells / (float64(f.tape.Steps()) * a.costPerUpdate()))
	return min(max(int(share*float64(a.settings.Cells)), floor), a.settings.Cells), nil
}

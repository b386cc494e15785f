package fourdvar

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/optim"
)

// A fit is the unknowns on one grid. Its tape holds the run from its inputs.
type fit struct {
	*assimilation
	cells            int
	tape             *godunov.Tape
	inputs, gradient godunov.Inputs

	free    []int     // the indices of the parameters that a descent moves
	targets []float64 // the readings, as this fit is to match them
	// The variation that costs is that of the unknown states less centre, on each edge that has one.
	centre godunov.Inputs

	estimates, weights []float64 // at the readings
}

// newFit runs the scheme on a grid of its own.
func (a *assimilation) newFit(from godunov.Inputs, cells int) (*fit, error) {
	tape, err := godunov.NewTape(a.Problem.Problem, cells, a.allowed)
	if err != nil {
		return nil, err
	}
	f := &fit{
		assimilation: a, cells: cells, tape: tape, inputs: a.onGrid(from, cells), gradient: a.onGrid(from, cells),
		free: a.fitted, targets: a.values, estimates: make([]float64, len(a.points)), weights: make([]float64, len(a.points)),
	}
	f.confine()
	if err := f.run(); err != nil {
		return nil, fmt.Errorf("finite volumes fail on this problem: %w", err)
	}
	return f, nil
}

// onGrid returns a copy of the inputs with the given number of states on each unknown edge.
func (a *assimilation) onGrid(from godunov.Inputs, count int) godunov.Inputs {
	inputs := godunov.Inputs{Params: slices.Clone(from.Params)}
	for _, e := range a.edges {
		*e.in(&inputs) = resample(*e.in(&from), count)
	}
	return inputs
}

func (f *fit) confine() {
	for _, e := range f.edges {
		states := *e.in(&f.inputs)
		for i, u := range states {
			states[i] = min(max(u, f.allowed.Min), f.allowed.Max)
		}
	}
}

func (f *fit) run() error {
	err := f.tape.Run(f.inputs)
	if err == nil {
		f.tape.Sample(f.estimates, f.points)
	}
	return err
}

func (f *fit) residuals() []float64 {
	return floats.SubTo(make([]float64, len(f.values)), f.estimates, f.values)
}

// misfit returns half the sum of the pseudo-Huber losses, in standard deviations, and stores their
// derivatives in weights. A reading on the wrong side of a shock then counts by its size, not its square.
func (f *fit) misfit() (cost float64) {
	const threshold = 1.5
	deviation := f.deviation()
	for i, u := range f.estimates {
		loss, slope := numeric.PseudoHuber((u-f.targets[i])/deviation, threshold)
		cost, f.weights[i] = cost+loss/2, slope/(2*deviation)
	}
	return cost
}

// stuck reports whether more readings are far off than the scheme's smearing of shocks explains.
func (f *fit) stuck() bool {
	const far, share = 4, 0.015 // in standard deviations, and of the readings
	near := func(residual float64) bool { return math.Abs(residual) < far*f.deviation() }
	return float64(len(slices.DeleteFunc(f.residuals(), near))) > share*float64(len(f.values))
}

// variation returns the prior's cost, and adds its derivatives to the gradient. Total
// variation (Rudin, Osher and Fatemi, 1992) does not mind how sharp a jump is.
func (f *fit) variation() (cost float64) {
	const threshold = 0.005 // of the range, below which a step costs its square
	for _, e := range f.edges {
		states, gradient, centre := *e.in(&f.inputs), *e.in(&f.gradient), *e.in(&f.centre)
		for i := range states {
			next := (i + 1) % len(states)
			if next == 0 && !e.closed {
				break
			}
			step := states[next] - states[i]
			if centre != nil {
				step -= centre[next] - centre[i]
			}
			loss, slope := numeric.PseudoHuber(step/f.unit, threshold)
			weight := f.settings.Variation / (2 * threshold)
			cost += weight * loss
			gradient[next] += weight * slope / f.unit
			gradient[i] -= weight * slope / f.unit
		}
	}
	return cost
}

// cost returns that of the last run, and stores its gradient.
func (f *fit) cost() float64 {
	misfit := f.misfit()
	f.tape.Adjoint(f.gradient, f.free, f.points, f.weights)
	return misfit + f.variation()
}

// descend takes steps of Adam. They start shorter on a finer grid, of which fineness is the
// share of the last one's cells. The gradient is smoothed at first, so that broad features
// settle before fine ones. A step that the scheme cannot run is taken back, and ends the descent.
func (f *fit) descend(ctx context.Context, iterations int, fineness float64) error {
	const firstRate, fall, firstWidth, smoothedShare = 0.01, 20, 0.005, 0.7
	count := len(f.edges)*f.cells + len(f.free)
	if count == 0 {
		return nil
	}
	adam, gradient, step := optim.NewAdam(count), make([]float64, count), make([]float64, count)
	adam.Beta2, adam.Epsilon = 0.99, 0.1 // A state that the cost hardly feels must not drift.
	start, before, first := f.onGrid(f.inputs, f.cells), f.onGrid(f.inputs, f.cells), f.cost()
	for i := range iterations {
		if err := ctx.Err(); err != nil {
			return err
		}
		done := float64(i) / float64(iterations)
		f.cost()
		f.scaledGradient(gradient, firstWidth/fineness*float64(f.cells)*max(1-done/smoothedShare, 0))
		clear(step)
		adam.Step(step, gradient, firstRate/fineness*math.Pow(fall, -done*done))
		f.copyInputs(&before, &f.inputs)
		if f.move(step); !numeric.Finite(floats.Sum(step)) || f.run() != nil {
			f.copyInputs(&f.inputs, &before)
			return f.run()
		}
	}
	if f.cost() < first {
		return nil
	}
	f.copyInputs(&f.inputs, &start) // It was a minimum already, about which Adam only jitters.
	return f.run()
}

func (f *fit) copyInputs(dst, src *godunov.Inputs) {
	copy(dst.Params, src.Params)
	for _, e := range f.edges {
		copy(*e.in(dst), *e.in(src))
	}
}

// paramUnit returns how far a step of 1 moves a parameter, at first order.
func (f *fit) paramUnit(i int) float64 {
	const share = 0.5
	if f.params[i].Positive {
		return share * f.inputs.Params[i]
	}
	return share * max(math.Abs(f.inputs.Params[i]), 0.1*cmp.Or(math.Abs(f.params[i].Value), 1))
}

// scaledGradient stores the gradient in the units of a step, smoothed over the given number of cells.
func (f *fit) scaledGradient(dst []float64, width float64) {
	for k, e := range f.edges {
		part := floats.ScaleTo(dst[k*f.cells:(k+1)*f.cells], f.unit, *e.in(&f.gradient))
		for range 2 { // an exponential filter each way
			for i := 1; i < len(part); i++ {
				part[i] += width / (1 + width) * (part[i-1] - part[i])
			}
			slices.Reverse(part)
		}
	}
	for k, i := range f.free {
		dst[len(f.edges)*f.cells+k] = f.gradient.Params[i] * f.paramUnit(i)
	}
}

func (f *fit) move(step []float64) {
	for k, e := range f.edges {
		floats.AddScaled(*e.in(&f.inputs), f.unit, step[k*f.cells:(k+1)*f.cells])
	}
	f.confine()
	for k, i := range f.free {
		f.inputs.Params[i] += step[len(f.edges)*f.cells+k] * f.paramUnit(i)
	}
}

func (f *fit) analysis() *Analysis {
	a := &Analysis{Parameters: map[string]float64{}, Noise: f.noise, Misfit: field.RMSE(f.estimates, f.values), Cells: f.cells, domain: f.Domain, tape: f.tape}
	for _, i := range f.fitted {
		a.Parameters[f.params[i].Name] = f.inputs.Params[i]
	}
	return a
}

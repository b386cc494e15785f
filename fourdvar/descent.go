package fourdvar

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
)

// A descent is fixed, or else learning the noise and the smoothing as it goes.
type manner bool

const fixed, learning manner = false, true

// descend takes steps of Levenberg and Marquardt, until one gains little.
func (f *fit) descend(ctx context.Context, iterations int, how manner) error {
	const slight, ofCost = 0.05, 1e-3
	doubted := false // whether the last step gained little, but was so damped that the next may do better
	for i := 0; i < iterations && f.size > 0; i++ {
		if err := f.linearize(ctx); err != nil {
			return err
		}
		data, learned := f.dataEquations(), 0.0
		if how == learning {
			learned = f.learnSmoothing(data)
		}
		before, damping := f.presentCost(), f.damping
		gain := f.step(ctx, f.withPriors(data))
		if how == learning {
			learned += f.learnErrors()
			f.report()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		little := gain < slight+ofCost*min(before, float64(len(f.estimates))) && learned < 1
		if little && (doubted || gain == 0 || f.damping <= damping) {
			break
		}
		doubted = little
	}
	return nil
}

func (f *fit) report() {
	if f.settings.Progress == nil {
		return
	}
	sum := 0.0
	for i, estimate := range f.estimates {
		sum += math.Abs(estimate-f.targets[i]) / f.scales[f.readings[i].quantity]
	}
	f.settings.Progress(f.cells, sum/float64(len(f.estimates)))
}

// equations are the normal equations of a cost: its Gauss–Newton matrix, and its gradient.
type equations struct {
	matrix   skyline.Matrix
	gradient []float64
}

func (e equations) clone() equations { return equations{e.matrix.Clone(), slices.Clone(e.gradient)} }

// dataEquations returns those of the misfit, with room for the priors.
func (f *fit) dataEquations() equations {
	first := make([]int, f.size)
	for _, u := range f.unknowns {
		for i, column := range u.columns {
			first[column] = slices.Min(u.columns[max(i-priorBand, 0):min(i+priorBand+1, len(u.columns))])
		}
	}
	for _, row := range f.rows {
		row.Widen(first)
	}
	e := equations{skyline.New(first), make([]float64, f.size)}
	for i, row := range f.rows {
		miss := f.estimates[i] - f.targets[i]
		if weight := f.weight(i, miss); weight > 0 {
			e.matrix.AddOuter(weight, row)
			row.AddTo(e.gradient, weight*miss)
		}
	}
	return e
}

func (f *fit) withPriors(data equations) equations {
	e := data.clone()
	for _, u := range f.unknowns {
		u.addPrior(e.matrix, e.gradient, u.columns)
	}
	return e
}

// step moves the unknowns if it can lower the cost, and returns by how much it did.
func (f *fit) step(ctx context.Context, e equations) (gain float64) {
	const (
		mostTries = 7
		mostWork  = 4 // times that of the last run
	)
	stuck := f.atBounds(e.gradient)
	e.matrix.Isolate(stuck)
	for column := range e.gradient {
		if stuck[column] {
			e.gradient[column] = 0
		}
	}
	before, firstDamping := f.presentCost(), f.damping
	for range mostTries {
		factor := e.matrix.Clone()
		f.addDamping(factor)
		if !factor.Factorize() {
			f.damping = max(10*f.damping, 1e-3)
			continue
		}
		f.factor = factor
		step := floats.ScaleTo(make([]float64, f.size), -1, e.gradient)
		factor.Solve(step)
		promised := -floats.Dot(step, e.gradient) / 2
		if promised < 1e-3 {
			f.damping = firstDamping / 10
			return 0
		}
		if f.longest(step) <= 1 {
			unknowns := f.moved(step, 1)
			f.confine(unknowns)
			o, err := f.attempt(ctx, unknowns, f.tape, mostWork*f.tape.Updates+cheapRun)
			if gain = before - f.cost(unknowns, o.estimates); err == nil && gain > 0 {
				f.unknowns, f.outcome = unknowns, o
				f.damping *= max(1-math.Pow(2*min(gain/promised, 1)-1, 3), 0.1) // after Nielsen (1999)
				return gain
			}
		}
		// So much damping about halves the step, however little there was.
		f.damping = max(4*f.damping, promised/f.dampingNorm(step))
	}
	f.damping = firstDamping
	return 0
}

// longest returns the largest step of a coefficient of the law, in its units.
func (f *fit) longest(step []float64) (most float64) {
	for _, u := range f.unknowns {
		for i := 0; i < len(u.columns) && !u.isState(); i++ {
			most = max(most, math.Abs(step[u.columns[i]])/u.unit)
		}
	}
	return most
}

// atBounds marks the coefficients that are held, or that the cost would push beyond what is allowed.
func (f *fit) atBounds(gradient []float64) []bool {
	stuck := make([]bool, f.size)
	for k, u := range f.unknowns {
		for i, column := range u.columns {
			stuck[column] = f.holds(k)
			if u.isState() && u.start == nil {
				allowed := f.allowed[u.component]
				stuck[column] = u.values[i] <= allowed.Min && gradient[column] > 0 || u.values[i] >= allowed.Max &&
					gradient[column] < 0
			}
		}
	}
	return stuck
}

// dampingWeights returns those of the squares of a step, and of its differences. They let broad features settle
// before fine ones.
func dampingWeights(u *unknown) (size, difference float64) {
	const knotsInUnit, smoothKnots = 16, 1.5
	size = 1 / (u.unit * u.unit * float64(min(len(u.values), knotsInUnit)))
	return size, size * smoothKnots * smoothKnots
}

func (f *fit) addDamping(matrix skyline.Matrix) {
	for k, u := range f.unknowns {
		size, difference := dampingWeights(u)
		for i, column := range u.columns {
			matrix.Add(column, column, f.damping*size)
			if i > 0 && !f.holds(k) {
				before := u.columns[i-1]
				matrix.Add(column, column, f.damping*difference)
				matrix.Add(before, before, f.damping*difference)
				matrix.Add(column, before, -f.damping*difference)
			}
		}
	}
}

func (f *fit) dampingNorm(step []float64) (square float64) {
	for _, u := range f.unknowns {
		size, difference := dampingWeights(u)
		for i, column := range u.columns {
			change := step[column] - step[u.columns[max(i-1, 0)]]
			square += size*step[column]*step[column] + difference*change*change
		}
	}
	return square
}

// mostLearned is the most coefficients of an unknown whose smoothing is learned from the whole fit. A longer
// history keeps that of the nearest gauge.
const mostLearned = 140

// learnSmoothing makes each unknown's likelier, and returns by how much.
func (f *fit) learnSmoothing(data equations) (gain float64) {
	const moves = 4
	for _, u := range f.unknowns {
		if u.kind == constant || u.variation > 0 || len(u.values) > mostLearned {
			continue
		}
		// One that is not read is as rough as the one that is read most, until they show otherwise.
		if u.kind == initial {
			lead := f.unknowns[slices.IndexFunc(f.unknowns, func(other *unknown) bool {
				return other.kind == initial && other.component == f.mostRead[0]
			})]
			if lead != u {
				u.usual = lead.smoothing
			}
		}
		if e, ok := f.evidenceOn(u, data); ok {
			gain += e.chooseSmoothing(u, moves)
		}
	}
	return gain
}

// evidenceOn eliminates the other unknowns from the normal equations.
func (f *fit) evidenceOn(u *unknown, data equations) (e evidence, ok bool) {
	others, own := f.withPriors(data), make([]bool, f.size)
	for _, column := range u.columns {
		own[column], others.gradient[column] = true, 0
	}
	others.matrix.Isolate(own)
	if !others.matrix.Factorize() {
		return e, false
	}
	others.matrix.Whiten(others.gradient)
	n := len(u.columns)
	e = evidence{skyline.Banded(n, n), make([]float64, n)}
	couplings := make([][]float64, n)
	for i, column := range u.columns {
		couplings[i] = make([]float64, f.size)
		for other := range f.size {
			if !own[other] {
				couplings[i][other] = data.matrix.At(column, other)
			}
		}
		others.matrix.Whiten(couplings[i])
		for j, earlier := range u.columns[:i+1] {
			e.information.Add(i, j, data.matrix.At(column, earlier)-floats.Dot(couplings[i], couplings[j]))
		}
	}
	for i, column := range u.columns {
		e.pull[i] = floats.Dot(couplings[i], others.gradient) - data.gradient[column]
		for j, value := range u.values {
			e.pull[i] += e.information.At(i, j) * (value - u.centre[j])
		}
	}
	return e, true
}

package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// sensitivity returns how far the readings or a component move, as a share of their range, for each unit of a change in
// one unknown's coefficients. It is zero if they hardly do.
func (f *fit) sensitivity(ctx context.Context, k int, change func(share float64) float64, size float64) float64 {
	const tries, least, most = 4, 1e-8, 0.05
	for range tries {
		changed := f.unknowns[k].clone()
		for i := range changed.values {
			changed.values[i] += size * change(float64(i)/float64(max(len(changed.values)-1, 1)))
		}
		switch moved, err := f.effect(ctx, k, changed); {
		case err != nil || !(moved < most):
			size /= 100
		case moved < least:
			size *= 100
		default:
			return moved / size
		}
	}
	return 0
}

// effect returns the root mean square change of the readings, or of a component if that is more, when one unknown has
// other values. It is a share of their range.
func (f *fit) effect(ctx context.Context, k int, changed *unknown) (float64, error) {
	f.spend(2 * f.runWork())
	moves, err := f.response(ctx, k, changed)
	if err != nil {
		return 0, err
	}
	for i := range moves {
		moves[i] /= f.scales[f.readings[i].quantity]
	}
	effect, unknowns, view := numeric.RootMeanSquare(moves), slices.Clone(f.unknowns), f.overview(ctx)
	unknowns[k] = changed
	p, _ := f.problemOf(unknowns) // It has just been solved.
	moved, err := f.tape.Replay(ctx, p, f.lattice())
	for c := 0; c < len(view) && err == nil; c++ {
		floats.Sub(moved[c], view[c])
		effect = max(effect, numeric.RootMeanSquare(moved[c])/f.units[c])
	}
	return effect, err
}

// measureUnits makes that of each constant and function, unless it is positive, the change that would move the
// readings or the state through their range. It also centres the constants' priors, and fixes the level of a function
// that has no effect.
func (f *fit) measureUnits(ctx context.Context) {
	const (
		trial    = 1e-4 // of its size
		farthest = 100  // times its size
		idle     = 1e-6 // of the effect of a tilt
	)
	level := func(float64) float64 { return 1 }
	tilt := func(share float64) float64 { return 2*share - 1 }
	for k, u := range f.unknowns {
		switch {
		case u.isState():
			continue
		case u.positive:
		case u.kind == constant:
			size := math.Abs(u.values[0])
			effect := f.sensitivity(ctx, k, level, trial*cmp.Or(size, 1))
			u.unit = cmp.Or(size, 1)
			if effect > 0 {
				u.unit = min(1/effect, cmp.Or(farthest*size, math.Inf(1)))
			}
		default:
			size := cmp.Or(math.Abs(u.curve().At(u.span.Min+u.span.Length()/math.Phi)), 1)
			ofLevel, ofTilt := f.sensitivity(ctx, k, level, trial*size), f.sensitivity(ctx, k, tilt, trial*size)
			u.unit = size
			if effect := max(ofLevel, ofTilt); effect > 0 {
				u.unit = 1 / effect
			}
			if ofLevel < idle*ofTilt {
				u.floating = true
			}
		}
		u.level = vague * u.unit
		if u.kind == constant {
			u.centre = slices.Clone(u.values)
			if !u.positive {
				u.level = vague * max(u.unit, math.Abs(u.values[0]))
			}
		}
	}
}

package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// search returns the fit with each unknown constant moved, in turn, to the best of a wide range. A descent alone
// stops where the waves are a whole period off, or run the wrong way. Where they cross the domain many times, it
// searches an early part of the time, which then grows.
func (f *fit) search(ctx context.Context) (*fit, error) {
	const early, growth, fewestReadings, briefly = 32, 3, 50, 4 // crossings; factor; readings; steps
	constants := f.constants()
	if !f.settings.Search || constants == 0 {
		return f, nil
	}
	span := f.Domain.T
	if f.crossings > 2*early {
		f.horizon = max(span.Min+span.Length()*early/f.crossings, f.points[min(fewestReadings, len(f.points)-1)].T)
		if err := f.run(ctx); err != nil {
			return nil, err
		}
	}
	for round := range min(constants, 2) {
		moved := false
		for k := range constants {
			found := f.searchAlong(ctx, k, round+k == 0)
			f, moved = found, moved || found != f
		}
		if !moved {
			break
		}
	}
	for f.horizon < span.Max {
		f.horizon = min(span.Min+growth*(f.horizon-span.Min), span.Max)
		if err := f.run(ctx); err != nil {
			return nil, err
		}
		if f.horizon < span.Max {
			if err := f.descend(ctx, briefly, fixed); err != nil {
				return nil, err
			}
		}
	}
	f.measureUnits(ctx)
	f.crossings, f.damping, f.linearized = f.tape.Crossings, 0, nil
	return f, ctx.Err()
}

// A candidate is a value of one constant, with the misfit there.
type candidate struct{ value, misfit float64 }

// searchAlong returns the best of brief descents from the least misfits along one constant. It returns f itself if
// that is about as good. Fresh says that f has had no descent yet.
func (f *fit) searchAlong(ctx context.Context, k int, fresh bool) *fit {
	const finalists, briefly = 3, 8
	lines := f.scan(ctx, k)
	own := f.unknowns[k].number()
	var minima []candidate
	for _, line := range lines {
		for i, c := range line {
			neighbours := min(line[max(i-1, 0)].misfit, line[min(i+1, len(line)-1)].misfit)
			if c.misfit <= neighbours && c.value != own && !math.IsInf(c.misfit, 0) {
				minima = append(minima, c)
			}
		}
	}
	slices.SortStableFunc(minima, func(a, b candidate) int { return cmp.Compare(a.misfit, b.misfit) })
	start, ownMisfit := f.clone(), f.misfit(f.estimates)
	if fresh && f.descend(ctx, briefly, fixed) != nil {
		return f
	}
	best := f
	for _, c := range minima[:min(finalists, len(minima))] {
		if best.misfit(best.estimates) < float64(len(f.estimates)) && c.misfit > 2*min(minima[0].misfit, ownMisfit) {
			break
		}
		other := start.clone()
		u := other.unknowns[k]
		u.setNumber(c.value)
		u.centre, other.damping = slices.Clone(u.values), 0
		if !u.positive {
			u.unit = max(u.unit, math.Abs(c.value)/10)
			u.level = max(u.level, vague*math.Abs(c.value))
		}
		if other.run(ctx) == nil && other.descend(ctx, briefly, fixed) == nil &&
			1.02*other.presentCost()+1 < best.presentCost() {
			best = other
		}
	}
	return best
}

// scan returns the misfits along one constant, in rising size for each sign. Its steps are short where the
// estimates change fast, so that it passes over no minimum.
func (f *fit) scan(ctx context.Context, k int) (lines [][]candidate) {
	u := f.unknowns[k]
	signs := []float64{1}
	if !u.positive {
		signs = append(signs, -1)
	}
	lines = make([][]candidate, 2*len(signs))
	works := make([]float64, len(lines))
	_ = f.each(len(lines), func(job int) error {
		lines[job], works[job] = f.scanFrom(ctx, k, signs[job/2]*cmp.Or(u.number(), u.unit), float64(2*(job%2)-1))
		return nil
	})
	for _, updates := range works {
		f.spend(updates)
	}
	for i := range signs {
		slices.Reverse(lines[2*i])
		lines[i] = append(lines[2*i], lines[2*i+1][min(1, len(lines[2*i+1])):]...)
	}
	return lines[:len(signs)]
}

// scanFrom goes to larger sizes or to smaller ones, as the direction is 1 or -1.
func (f *fit) scanFrom(ctx context.Context, k int, start, direction float64) (line []candidate, updates float64) {
	const (
		reach             = 1000
		stride            = 0.1 // of the range, by which the estimates should change from one value to the next
		shortest, longest = 0.01, 0.5
		near              = 0.12 // the longest step within a factor of e of the start
		mostValues        = 150
		mostFailures      = 3
	)
	trial := f.clone()
	trial.alone = true
	limit, budget := max(4*f.tape.Updates, 4*cheapRun), f.settings.Updates/20
	var last []float64
	distance, step, failures := 0.0, shortest, 0
	for distance <= math.Log(reach) && len(line) < mostValues && failures < mostFailures && updates <= budget {
		c := candidate{start * math.Exp(direction*distance), math.Inf(1)}
		trial.unknowns[k].setNumber(c.value)
		o, err := trial.attempt(ctx, trial.unknowns, nil, limit)
		change := 0.0
		if err == nil && numeric.Finite(o.estimates...) {
			c.misfit, failures, updates = f.misfit(o.estimates), 0, updates+work(o.tape, f.cells)
			for i := range last {
				change += math.Pow((o.estimates[i]-last[i])/f.scales[f.readings[i].quantity], 2) / float64(len(last))
			}
			last = o.estimates
		} else {
			failures++
		}
		line = append(line, c)
		step = min(max(step*min(stride/math.Sqrt(change), 3), shortest), max(near, near*distance), longest)
		distance += step
	}
	return line, updates
}

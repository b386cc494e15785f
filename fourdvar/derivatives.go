package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
	"github.com/stackpinn/stackpinn/system"
)

// A place is that of a coefficient.
type place struct{ unknown, index int }

// replayed returns the coefficients that need a run each, in the order of their columns.
func (f *fit) replayed() (places []place) {
	for k, u := range f.unknowns {
		for i := 0; i < len(u.values) && f.byReplay(u, i); i++ {
			places = append(places, place{k, i})
		}
	}
	return places
}

func (f *fit) holds(unknown int) bool { return f.held != nil && f.held[unknown] }

// response returns the change of the estimates when one unknown has other values, on the same time steps.
func (f *fit) response(ctx context.Context, k int, changed *unknown) ([]float64, error) {
	unknowns := slices.Clone(f.unknowns)
	unknowns[k] = changed
	p, err := f.problemOf(unknowns)
	if err != nil {
		return nil, err
	}
	components, err := f.tape.Replay(ctx, p, f.points[:len(f.estimates)])
	if err != nil {
		return nil, err
	}
	estimates := f.read(p, components)
	floats.Sub(estimates, f.estimates)
	return estimates, nil
}

// linearize sets the rows.
func (f *fit) linearize(ctx context.Context) error {
	if f.linearized == f.tape {
		return nil
	}
	places, count := f.replayed(), len(f.estimates)
	f.rows = make([]skyline.Vector, count)
	last := make([]float64, count*len(places))
	differentiate := func(job int) error {
		if job == 0 {
			return f.followStates(ctx)
		}
		at := places[job-1]
		if f.holds(at.unknown) {
			return nil
		}
		for i, slope := range f.slopesIn(ctx, at) {
			last[i*len(places)+job-1] = slope
		}
		return ctx.Err()
	}
	var err error
	if f.alone {
		for job := 0; job <= len(places) && err == nil; job++ {
			err = differentiate(job)
		}
	} else {
		err = f.each(1+len(places), differentiate)
	}
	for i := 0; i < count && len(places) > 0; i++ {
		f.rows[i] = append(f.rows[i], skyline.Run{Start: f.size - len(places),
			Values: last[i*len(places):][:len(places)]})
	}
	f.chooseProbes(places, last)
	f.linearized = f.tape
	f.spend(f.stepWork() - 2*f.runWork())
	return err
}

// difference returns the estimates' slopes over a change of a coefficient by a share of its unit. It is nil where the
// law is not defined.
func (f *fit) difference(ctx context.Context, at place, share float64) []float64 {
	changed := f.unknowns[at.unknown].clone()
	changed.values[at.index] += share * changed.unit
	change, err := f.response(ctx, at.unknown, changed)
	if err != nil || !numeric.Finite(change...) {
		return nil
	}
	floats.Scale(1/(share*changed.unit), change)
	return change
}

// slopesIn returns the estimates' derivatives in a coefficient, or nil. Those in a constant are taken on both sides,
// over ever longer probes until the two agree: at a shore, the scheme's own jumps can swamp any short one.
func (f *fit) slopesIn(ctx context.Context, at place) (slopes []float64) {
	const agreed, longer, longest = 0.3, 8, 0.1 // of the slopes' size; a factor; units
	u, least := f.unknowns[at.unknown], math.Inf(1)
	first := u.probe()
	for probe := first; least > agreed && probe <= longest; probe *= longer {
		ahead := f.difference(ctx, at, probe)
		if ahead != nil && u.kind != constant {
			return ahead
		}
		behind := f.difference(ctx, at, -probe)
		switch {
		case slopes != nil && (ahead == nil || behind == nil):
			return slopes
		case ahead == nil:
			return behind
		case behind == nil:
			return ahead
		}
		apart := floats.Distance(ahead, behind, 2)
		floats.Add(ahead, behind)
		if apart /= max(floats.Norm(ahead, 2), math.SmallestNonzeroFloat64); apart < least {
			floats.Scale(0.5, ahead)
			slopes, least = ahead, apart
			if probe > first {
				u.leastProbe = probe
			}
		}
	}
	return slopes
}

// probe returns the share of its unit by which an unknown is changed, for a derivative.
func (u *unknown) probe() float64 { return max(cmp.Or(u.lastProbe, 1e-4), u.leastProbe) }

// chooseProbes makes each such that the readings would just notice it. The scheme's small jumps would swamp a far
// shorter one, and pass for information. But it must move no estimate far, since one within a front would not follow
// in proportion.
func (f *fit) chooseProbes(places []place, slopes []float64) {
	const (
		noticed           = 5          // standard deviations
		proportional      = 0.005      // of a quantity's range
		shortest, longest = 1e-5, 2e-3 // units
	)
	n := len(f.unknowns)
	squares, counts, steepest := make([]float64, n), make([]float64, n), make([]float64, n)
	for j, at := range places {
		k := at.unknown
		counts[k]++
		for i := range f.estimates {
			slope := slopes[i*len(places)+j]
			squares[k] += f.weight(i, 0) * slope * slope
			steepest[k] = max(steepest[k], math.Abs(slope)/f.scales[f.readings[i].quantity])
		}
	}
	for k, u := range f.unknowns {
		if squares[k] > 0 {
			change := min(noticed/math.Sqrt(squares[k]/counts[k]), proportional/steepest[k])
			u.lastProbe = min(max(change/u.unit, shortest), longest)
		}
	}
}

// followStates starts the rows with the derivatives in the unknown states.
func (f *fit) followStates(ctx context.Context) error {
	if !slices.ContainsFunc(f.unknowns, (*unknown).isState) {
		return nil
	}
	meter, w := f.problem.Meter(), make([]float64, f.m)
	weights := make(system.Rows, f.m)
	for k := range weights {
		weights[k] = make([]float64, len(f.estimates))
	}
	for i := range f.estimates {
		for k := range w {
			w[k] = f.tape.Values[k][i]
		}
		for k := range w {
			_, weights[k][i] = meter.Slope(f.readings[i].quantity, k, w, f.points[i])
		}
	}
	dense, gains := make([]float64, f.size), slices.Repeat([]float64{1}, f.size)
	for _, u := range f.unknowns {
		if f.isConverted(u) {
			_, slopes := f.convert(u, meter)
			for i, column := range u.columns {
				gains[column] = slopes[i]
			}
		}
	}
	updates, err := f.tape.Tangents(ctx, weights, func(point int, inputs []int, slopes []float64) {
		for i, column := range inputs {
			slopes[i] *= gains[column]
		}
		f.rows[point] = skyline.Gather(inputs, slopes, dense)
	})
	f.tangents = updates / f.tape.Updates
	return err
}

package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// allowStates sets what an unknown state may be: near the data's range if nothing can take it beyond, within any
// bounds of the law that the data keep to, and where the law is defined.
func (a *assimilation) allowStates(data []law.Interval) {
	e, state := a.Evaluator(), make([]float64, a.m)
	defined := func(k int, w float64) bool {
		copy(state, a.means)
		state[k] = w
		e.Conserved(state, state)
		err := e.Speeds(state, state, a.Domain.T.Min, a.Domain.X.Min+a.Domain.X.Length()/math.Phi)
		return err == nil && numeric.Finite(state...)
	}
	for k, c := range a.Law.Components() {
		unit := cmp.Or(a.units[k], math.Abs(a.means[k]), 1)
		allowed := law.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
		if a.jumps && a.KeepsRange() {
			allowed = law.Interval{Min: data[k].Min - 0.05*unit, Max: data[k].Max + 0.05*unit}
		}
		if bounded, ok := a.Law.(law.Bounded); ok && len(a.Fit) == 0 {
			var values []float64
			for _, param := range a.Params() {
				values = append(values, param.Value)
			}
			least, most := bounded.Bounds(values)
			if slack := 0.15 * unit; data[k].Min >= least-slack && data[k].Max <= most+slack {
				allowed = law.Interval{Min: max(allowed.Min, least), Max: min(allowed.Max, most)}
			}
		}
		if c.Positive {
			allowed.Min = max(allowed.Min, 1e-3*unit)
		}
		const steps, reach = 256, 2 // in units, from the mean
		for i := 1.0; i <= steps && defined(k, a.means[k]); i++ {
			step := reach * unit / steps
			if w := a.means[k] - i*step; w > allowed.Min && !defined(k, w) {
				allowed.Min = w + step
			}
			if w := a.means[k] + i*step; w < allowed.Max && !defined(k, w) {
				allowed.Max = w - step
			}
		}
		a.allowed[k] = allowed
	}
}

// guessParts is the number of intervals of an edge in a guess.
const guessParts = 256

// guessStates returns the unknown ones. At an end those are as many components as waves enter in the view, which
// may be nil. The components that are read most come first.
func (a *assimilation) guessStates(view system.Rows) (states []*unknown) {
	if len(a.Initial) == 0 {
		for k := range a.m {
			states = append(states, a.guessState(initial, k))
		}
	}
	for i, end := range a.Ends() {
		for _, k := range a.mostRead[:a.entering(end, view)] {
			if !end.Known() {
				states = append(states, a.guessState(left+kind(i), k))
			}
		}
	}
	return states
}

// entering returns how many waves enter at an end for a good part of the time, and at least 1.
func (a *assimilation) entering(end system.Side, view system.Rows) int {
	const near, often = 0.1, 0.7
	e, state := a.Evaluator(), make([]float64, a.m)
	counts := []float64{1}
	for i, at := range a.lattice() {
		if math.Abs(at.X-end.X) > near*a.Domain.X.Length() {
			continue
		}
		copy(state, a.means)
		for k := range view {
			state[k] = view[k][i]
		}
		e.Conserved(state, state)
		if e.Speeds(state, state, at.T, at.X) == nil {
			// A wave that hardly moves brings in little.
			still := 0.01 * (state[a.m-1] - state[0])
			entering := slices.DeleteFunc(slices.Clone(state), func(speed float64) bool {
				return end.Inward*speed <= still
			})
			counts = append(counts, float64(len(entering)))
		}
	}
	slices.Sort(counts)
	return max(int(counts[int(often*float64(len(counts)))]), 1)
}

// pointOn returns that at a share of the way along an edge.
func (a *assimilation) pointOn(edge kind, share float64) field.Point {
	t, x := a.Domain.T, a.Domain.X
	switch edge {
	case initial:
		return field.Point{T: t.Min, X: x.Min + share*x.Length()}
	case left:
		return field.Point{T: t.Min + share*t.Length(), X: x.Min}
	}
	return field.Point{T: t.Min + share*t.Length(), X: x.Max}
}

func (a *assimilation) guessState(edge kind, component int) *unknown {
	u := &unknown{kind: edge, name: a.Law.Components()[component].Name, component: component, span: a.Domain.T}
	u.unit = cmp.Or(a.units[component], 1)
	u.level, u.smoothing, u.usual = vague*max(u.unit, math.Abs(a.means[component])), usualSmoothing, usualSmoothing
	if edge == initial {
		u.span = a.Domain.X
	}
	if a.jumps {
		u.variation = a.settings.Variation
	}
	g := a.nearestSeries(u)
	if g != nil && !a.jumps {
		a.followSeries(u, g)
		return u
	}
	for _, share := range field.Nodes(0, 1, guessParts+1) {
		u.values = append(u.values, a.interpolate(component, a.pointOn(edge, share)))
	}
	u.centre = slices.Repeat([]float64{stats.Mean(u.values)}, len(u.values))
	return u
}

// squareDistance is that between two points, with the domain as a unit square, or with a crossing as the unit of time.
func (a *assimilation) squareDistance(p, q field.Point) float64 {
	dt, dx := (p.T-q.T)/a.Domain.T.Length()*max(a.crossings, 1), math.Abs(p.X-q.X)/a.Domain.X.Length()
	if a.Domain.Periodic {
		dx = min(dx, 1-dx)
	}
	return dt*dt + dx*dx
}

// interpolate weighs the readings about a point by inverse distance (Shepard, 1968). Far from any, a component has
// its mean.
func (a *assimilation) interpolate(component int, at field.Point) float64 {
	const nearest, farthest = 1000, 2 // readings before and after; the distance at which the mean counts as one
	middle, _ := slices.BinarySearchFunc(a.points, at.T, func(p field.Point, t float64) int {
		return cmp.Compare(p.T, t)
	})
	total := math.Pow(farthest, -4)
	sum := total * a.means[component]
	for i := max(middle-nearest, 0); i < min(middle+nearest, len(a.points)); i++ {
		if r := &a.readings[i]; r.component == component && !r.heldBack {
			d := a.squareDistance(at, a.points[i]) + 1e-8
			sum, total = sum+r.converted/(d*d), total+1/(d*d)
		}
	}
	return sum / total
}

// nearestSeries returns the nearest to an unknown end that reads its component for most of the time, or nil.
func (a *assimilation) nearestSeries(u *unknown) (nearest *gauge) {
	least := math.Inf(1)
	for _, g := range a.gauges {
		first, last := a.readings[g.members[0]], a.readings[g.members[len(g.members)-1]]
		distance := math.Abs(first.X - a.pointOn(u.kind, 0).X)
		if u.kind != initial && g.series && first.component == u.component && last.T-first.T > u.span.Length()/2 &&
			distance < least {
			nearest, least = g, distance
		}
	}
	return nearest
}

// interval returns the usual time between a series' readings.
func (a *assimilation) interval(g *gauge) float64 {
	times := slices.Compact(a.along(g, func(i int) float64 { return a.readings[i].T }))
	for i := range times[1:] {
		times[i] = times[i+1] - times[i]
	}
	return stats.Median(times[:len(times)-1])
}

// followSeries gives an unknown history the smoothing that is likeliest for a gauge's series, and its smoothed values.
func (a *assimilation) followSeries(u *unknown, g *gauge) {
	const moves, mostKnots = 40, 50_000
	intervals := int(min(max(math.Round(u.span.Length()/a.interval(g)), 8), mostKnots))
	values := a.along(g, func(i int) float64 { return a.readings[i].converted })
	u.centre = slices.Repeat([]float64{stats.Mean(values)}, intervals+1)
	u.values = slices.Clone(u.centre)
	var bends []float64
	for i := 2; i < len(values); i++ {
		bends = append(bends, math.Abs(values[i]-2*values[i-1]+values[i-2])/math.Sqrt(6))
	}
	noise := max(robustDeviation(bends), 10*smoothError*u.unit)
	e := evidence{skyline.Banded(intervals+1, priorBand), make([]float64, intervals+1)}
	for k, i := range g.members {
		if r := a.readings[i]; !r.heldBack {
			place := (r.T - u.span.Min) / u.span.Length() * float64(intervals)
			first := min(int(place), intervals-1)
			row := skyline.Vector{{Start: first, Values: []float64{float64(first+1) - place, place - float64(first)}}}
			e.information.AddOuter(1/(noise*noise), row)
			row.AddTo(e.pull, (values[k]-u.centre[0])/(noise*noise))
		}
	}
	u.length = min(u.length, 4*u.spacing())
	e.chooseSmoothing(u, moves)
	u.follow(e)
}

// trySteadyStart makes an unknown initial state depart from the steady one, if that suits the readings. It carries
// the shape that a bed or a source gives the state between the gauges.
func (f *fit) trySteadyStart(ctx context.Context) {
	if len(f.Initial) > 0 || f.jumps || f.Domain.Periodic || f.Law.Source() == nil && f.Structure().Uniform {
		return
	}
	steady := f.clone()
	for _, u := range steady.unknowns {
		if u.kind == initial {
			u.start = &godunov.Free{Span: u.span, Values: u.values}
			u.values, u.centre = make([]float64, len(u.values)), make([]float64, len(u.values))
		}
	}
	steady.settled = true
	steady.number()
	if steady.run(ctx) == nil && steady.misfit(steady.estimates) < 2*f.misfit(f.estimates) {
		*f = *steady
	}
}

// unsettle makes the initial state stand for itself again, as the last run has it.
func (f *fit) unsettle(ctx context.Context) error {
	for _, u := range f.unknowns {
		if u.kind != initial {
			continue
		}
		knots := field.New([]float64{f.Domain.T.Min}, field.Nodes(u.span.Min, u.span.Max, len(u.values)))
		components, err := f.tape.Replay(ctx, f.problem, knots.Points())
		if err != nil {
			return err
		}
		values, k, w := components[u.component], u.component, slices.Clone(f.means)
		for i, at := range knots.Points() { // A state's values are as at the first guesses.
			w[k] = values[i]
			f.meter.Set(f.readAs[k], k, f.problem.Meter().Read(f.readAs[k], w, at), w, at)
			values[i] = w[k]
		}
		u.start, u.values, u.centre = nil, values, slices.Clone(values)
	}
	f.settled = false
	f.number()
	return nil
}

package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// firstFit returns the unknowns at their first guesses, on the coarsest grid.
func (a *assimilation) firstFit(ctx context.Context) (*fit, error) {
	f := &fit{assimilation: a, cells: min(firstCells, a.settings.Cells/2), horizon: a.Domain.T.Max}
	f.order = 2
	if a.jumps { // The limiters of the second order put corners into the cost, at which a descent stalls.
		f.order = 1
	}
	f.outliers = make([]bool, len(a.readings))
	for _, r := range a.readings {
		f.targets = append(f.targets, r.Value)
	}
	data := slices.Clone(a.allowed)
	a.allowStates(data)
	for _, param := range a.Parameters() {
		if slices.Contains(a.Fit, param.Name) {
			u := &unknown{kind: constant, name: param.Name, positive: param.Positive, unit: 1}
			u.setNumber(param.Value)
			f.unknowns = append(f.unknowns, u)
		}
	}
	// A pilot run shows the components that nothing gives, and how many waves enter at each end.
	if err := f.runFrom(ctx, a.guessStates(nil)); err != nil {
		return nil, err
	}
	view := f.overview(ctx)
	if view == nil {
		return nil, ctx.Err()
	}
	a.takePilot(view)
	a.crossings = f.tape.Crossings
	a.allowStates(data)
	if 4*f.runWork() < cheapRun {
		f.cells = min(2*f.cells, a.settings.Cells/2)
	}
	for _, name := range a.Fit {
		if guess, ok := a.Stated.Function(name); ok {
			u := &unknown{kind: function, name: name, positive: guess.Positive, guess: guess, unit: 1}
			u.span, u.values = f.spanOfFunction(ctx, u), make([]float64, splineOrder)
			u.centre, u.level, u.smoothing, u.usual = slices.Clone(u.values), vague, usualSmoothing, usualSmoothing
			f.unknowns = append(f.unknowns, u)
		}
	}
	if err := f.runFrom(ctx, a.guessStates(view)); err != nil {
		return nil, err
	}
	f.findSpikes()
	f.assumeErrors(jumpError)
	f.measureUnits(ctx)
	f.trySteadyStart(ctx)
	return f, ctx.Err()
}

// runFrom replaces the unknown states, and runs.
func (f *fit) runFrom(ctx context.Context, states []*unknown) error {
	f.unknowns = append(slices.DeleteFunc(f.unknowns, (*unknown).isState), states...)
	f.reshape(ctx)
	return f.run(ctx)
}

// takePilot completes the sizes of the components, and sets those of the quantities.
func (a *assimilation) takePilot(view system.Rows) {
	const least = 0.1 // of its size, which is the range of one that hardly varies
	for k, values := range view {
		read := slices.ContainsFunc(a.readings, func(r reading) bool { return r.component == k })
		if !read {
			a.units[k], a.means[k] = max(a.units[k], spanOf(values).Length()), stats.Mean(values)
		}
		if a.m > 1 || a.units[k] == 0 {
			a.units[k] = max(a.units[k], least*math.Abs(a.means[k]))
		}
	}
	e, u, jacobian := a.Evaluator(), make([]float64, a.m), make([]float64, a.m*a.m)
	middle := field.Point{T: a.Domain.T.Min, X: a.Domain.X.Min + a.Domain.X.Length()/math.Phi}
	e.Conserved(u, a.means)
	e.Jacobian(jacobian, a.Law.Flux, u, middle.T, middle.X)
	if e.Speeds(u, u, middle.T, middle.X) == nil && system.ConservesComponents(a.Law) {
		// The waves of one component bring a change in the others.
		speed := max(-u[0], u[a.m-1])
		for i, slope := range jacobian {
			if k, j := i/a.m, i%a.m; k != j && speed > 0 &&
				!slices.ContainsFunc(a.readings, func(r reading) bool { return r.component == k }) {
				a.units[k] = max(a.units[k], math.Abs(slope)*a.units[j]/(2*speed))
			}
		}
	}
	for k := range a.units {
		a.units[k] = cmp.Or(a.units[k], slices.Max(a.units), 1)
	}
	a.scales = make([]float64, len(a.meter.Names()))
	for q := range a.scales {
		for k, unit := range a.units {
			if _, slope := a.meter.Slope(q, k, a.means, middle); numeric.Finite(slope) {
				a.scales[q] = max(a.scales[q], math.Abs(slope)*unit)
			}
		}
		a.scales[q] = cmp.Or(a.scales[q], 1)
	}
}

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

// reshape gives each unknown the knots that suit the grid.
func (f *fit) reshape(ctx context.Context) {
	for _, u := range f.unknowns {
		switch u.kind {
		case constant:
		case function:
			u.reshape(f.spanOfFunction(ctx, u), f.intervalsOf(u))
		default:
			u.reshape(u.span, f.intervalsOf(u))
		}
	}
	f.number()
}

// intervalsOf returns how many an unknown has between its knots: no more than the grid and the readings can show.
func (f *fit) intervalsOf(u *unknown) int {
	const (
		fewest                  = 8
		mostInLaw, mostOverTime = 32, 96 // each coefficient of a function costs a run
		mostInitial             = 128
		mostJumps               = 240
		cellsPerWave            = 4
	)
	crossed := int(float64(f.cells) * max(f.crossings, 0.25)) // cells, by the fastest wave
	switch {
	case u.kind == function:
		present := len(u.values) - splineOrder + 1
		if present >= fewest && u.length > 1.5*u.spacing() { // It has knots enough for its smoothing.
			return present
		}
		if u.guess.Argument() == "t" {
			return min(max(crossed/cellsPerWave, 2*fewest, present), 2*max(present, 2*fewest), mostOverTime)
		}
		return min(max(f.cells/cellsPerWave+1, fewest), mostInLaw)
	case u.kind == initial && f.jumps:
		return min(f.cells, mostJumps)
	case u.kind == initial:
		return min(max(f.cells/2, fewest), mostInitial)
	}
	intervals := max(crossed/cellsPerWave, f.cells/cellsPerWave, fewest)
	if f.jumps {
		intervals = max(crossed*min(f.cells, mostJumps)/f.cells, fewest)
	}
	if g := f.nearestSeries(u); g != nil {
		intervals = min(intervals, max(int(math.Round(u.span.Length()/f.interval(g))), 4*fewest))
	}
	return min(intervals, len(f.readings)+4*fewest)
}

// spy is a function that tells whether it was used.
type spy struct {
	law.Condition
	used *atomic.Bool
}

func (s spy) At(argument float64) float64 {
	s.used.Store(true)
	return s.Condition.At(argument)
}

// spanOfFunction returns that of its argument. For a quantity it is what the last run and the readings show: at
// the ends, if only a condition there uses the function.
func (f *fit) spanOfFunction(ctx context.Context, u *unknown) law.Interval {
	switch u.guess.Argument() {
	case "x":
		return f.Domain.X
	case "t":
		return f.Domain.T
	}
	quantity, _ := f.meter.Index(u.guess.Of) // The task is valid.
	points := f.lattice()
	onEnds := !f.Explicit() && !f.inLaw(u.guess)
	var places []float64
	for _, end := range f.Ends() {
		for _, c := range end.State {
			if _, responds := c.(system.Feedback); responds {
				places = append(places, end.X)
			}
		}
	}
	for i := 0; i < len(points) && onEnds && len(places) > 0; i++ {
		points[i].X = places[i%len(places)]
	}
	view, err := f.tape.Replay(ctx, f.problem, points)
	if err != nil {
		return cmp.Or(u.span, law.Interval{Max: 1})
	}
	values := f.problem.Meter().ReadAll(quantity, view, points)
	for _, r := range f.readings {
		if r.component == quantity && !onEnds && u.span == (law.Interval{}) {
			values = append(values, r.converted)
		}
	}
	span := spanOf(values)
	margin := max(0.02*span.Length(), 0.02*f.scales[quantity])
	return law.Interval{Min: span.Min - margin, Max: span.Max + margin}
}

// inLaw reports whether the flux, the source or the viscosity uses a function.
func (f *fit) inLaw(guess system.Function) bool {
	p, used := f.Stated, new(atomic.Bool)
	p.Functions = slices.Clone(p.Functions)
	for i := range p.Functions {
		if p.Functions[i].Name == guess.Name {
			p.Functions[i].Curve = spy{guess.Curve, used}
		}
	}
	p, err := p.Resolved()
	if err != nil || guess.Name == system.Viscosity {
		return true
	}
	used.Store(false)
	e, u, out := p.Evaluator(), make([]float64, f.m), make([]float64, f.m)
	e.Conserved(u, f.means)
	for _, at := range numeric.Thin(f.lattice(), 64) {
		e.Flux(out, u, at.T, at.X)
		e.Source(out, u, at.T, at.X)
	}
	return used.Load()
}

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

// refined returns the fit on a grid of twice the cells.
func (f *fit) refined(ctx context.Context) (*fit, error) {
	finer := f.clone()
	finer.cells, finer.damping = min(2*f.cells, f.settings.Cells), min(f.damping, 1)
	finer.findOutliers()
	finer.reshape(ctx)
	err := finer.run(ctx)
	if err != nil && f.settled {
		finer.outcome = f.outcome
		err = cmp.Or(finer.unsettle(ctx), finer.run(ctx))
	}
	if err != nil {
		return nil, err
	}
	return finer, finer.weighGrid(ctx, f)
}

package fourdvar

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/numerics/skyline"
	"github.com/stackpinn/stackpinn/system"
)

// A fit is the unknowns on one grid, with the run from them.
type fit struct {
	*assimilation
	cells, order int
	unknowns     []*unknown // the constants come first
	size         int        // the number of coefficients
	held         []bool     // by unknown: whether a descent leaves it as it is; may be nil
	horizon      float64    // the last time that is solved
	settled      bool       // whether the initial state departs from a steady one
	alone        bool       // whether it is one of many that run side by side
	targets      []float64  // the readings, as this fit is to match them
	noiseModel
	outcome

	linearized *godunov.Tape    // the run of which rows are the derivatives
	rows       []skyline.Vector // of each estimate in the coefficients
	tangents   float64          // the work of the states' derivatives, in runs
	factor     skyline.Matrix   // of the last normal equations, or nil
	damping    float64

	viewed *godunov.Tape
	view   system.Rows
}

// An outcome is a run from some values of the unknowns.
type outcome struct {
	problem   system.Problem // resolved
	tape      *godunov.Tape
	estimates []float64 // of the readings up to the horizon
}

func (f *fit) clone() *fit {
	clone := *f
	clone.unknowns, clone.noiseModel = cloned(f.unknowns), f.noiseModel.clone()
	return &clone
}

func cloned(unknowns []*unknown) (clones []*unknown) {
	for _, u := range unknowns {
		clones = append(clones, u.clone())
	}
	return clones
}

// number gives each coefficient its column: the initial state first, then the ends in order of time, and last
// what acts at all times. A reading then depends on a band of columns, and on the last few.
func (f *fit) number() {
	type coefficient struct {
		u     *unknown
		index int
		time  float64
	}
	var all []coefficient
	for _, u := range f.unknowns {
		u.columns = make([]int, len(u.values))
		for i := range u.values {
			c := coefficient{u, i, -1}
			switch {
			case f.byReplay(u, i):
				c.time = 2
			case u.kind != initial:
				c.time = float64(i) * u.spacing()
			}
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b coefficient) int { return cmp.Compare(a.time, b.time) })
	for column, c := range all {
		c.u.columns[c.index] = column
	}
	f.size, f.linearized, f.factor = len(all), nil, nil
}

// byReplay reports whether a coefficient's derivatives come from a run of its own, and not from a tangent.
func (f *fit) byReplay(u *unknown, i int) bool {
	return !u.isState() || (f.Steady || f.settled) && u.kind != initial && i == 0
}

// problemOf returns the resolved problem at some values of the unknowns.
func (f *fit) problemOf(unknowns []*unknown) (system.Problem, error) {
	p := f.Stated
	p.Values, p.Functions = map[string]float64{}, slices.Clone(p.Functions)
	maps.Copy(p.Values, f.Stated.Values)
	p.Initial, p.Left.State, p.Right.State = maps.Clone(p.Initial), maps.Clone(p.Left.State), maps.Clone(p.Right.State)
	p.Domain.T.Max, p.Steady = f.horizon, p.Steady || f.settled
	var meter *system.Meter
	for _, u := range unknowns {
		if f.isConverted(u) {
			if meter == nil {
				resolved, err := p.Resolved()
				if err != nil {
					return p, err
				}
				meter = resolved.Meter()
			}
			u = u.clone()
			u.values, _ = f.convert(u, meter)
		}
		u.putInto(&p)
	}
	return p.Resolved()
}

// isConverted reports whether a state stands for a derived quantity that may depend on other unknowns.
func (f *fit) isConverted(u *unknown) bool {
	return u.isState() && u.start == nil && len(f.Fit) > 0 && f.readAs[u.component] != u.component
}

// convert returns the components that give the same quantity under a meter as a state's values do at the first
// guesses, and their derivatives in those. An unknown level then stays as it is while the bed moves under it.
func (f *fit) convert(u *unknown, meter *system.Meter) (values, slopes []float64) {
	k, w := u.component, slices.Clone(f.means)
	for i, share := range field.Nodes(0, 1, len(u.values)) {
		at := f.pointOn(u.kind, share)
		w[k] = u.values[i]
		quantity, before := f.meter.Slope(f.readAs[k], k, w, at)
		meter.Set(f.readAs[k], k, quantity, w, at)
		_, after := meter.Slope(f.readAs[k], k, w, at)
		values, slopes = append(values, min(max(w[k], f.allowed[k].Min), f.allowed[k].Max)),
			append(slopes, before/after)
	}
	return values, slopes
}

// reached returns how many readings there are up to the horizon.
func (f *fit) reached() int {
	count, _ := slices.BinarySearchFunc(f.readings, f.horizon, func(r reading, t float64) int {
		return cmp.Or(cmp.Compare(r.T, t), -1)
	})
	return count
}

// attempt runs from some values of the unknowns, for at most so many updates. It keeps the steps of any tape, if they
// suit.
func (f *fit) attempt(
	ctx context.Context, unknowns []*unknown, like *godunov.Tape, updates float64,
) (o outcome, err error) {
	if o.problem, err = f.problemOf(unknowns); err != nil {
		return o, err
	}
	if like != nil {
		o.tape, err = like.Rerecord(ctx, o.problem, updates)
	} else {
		o.tape, err = godunov.Record(ctx, o.problem, godunov.Scheme{Cells: f.cells, Order: f.order},
			f.points[:f.reached()], updates)
	}
	if err != nil {
		return o, err
	}
	o.estimates = f.read(o.problem, o.tape.Values)
	f.spend(work(o.tape, f.cells))
	return o, nil
}

// mostUpdates limits a run of which nothing is known yet.
const mostUpdates = godunov.MinuteOfUpdates / 4

// run takes the fit's own unknowns.
func (f *fit) run(ctx context.Context) (err error) {
	f.confine(f.unknowns)
	f.outcome, err = f.attempt(ctx, f.unknowns, nil, mostUpdates)
	return err
}

func (f *fit) spend(updates float64) {
	if !f.alone {
		f.spent += updates
	}
}

// read returns the quantity of each reading, from the components there.
func (f *fit) read(p system.Problem, components system.Rows) []float64 {
	meter, w := p.Meter(), make([]float64, f.m)
	estimates := make([]float64, len(components[0]))
	for i := range estimates {
		for k := range w {
			w[k] = components[k][i]
		}
		estimates[i] = meter.Read(f.readings[i].quantity, w, f.points[i])
	}
	return estimates
}

// confine keeps the unknown states within what is allowed.
func (f *fit) confine(unknowns []*unknown) {
	for _, u := range unknowns {
		for i := 0; i < len(u.values) && u.isState() && u.start == nil; i++ {
			u.values[i] = min(max(u.values[i], f.allowed[u.component].Min), f.allowed[u.component].Max)
		}
	}
}

// cost returns the negative logarithm of how likely some values of the unknowns are.
func (f *fit) cost(unknowns []*unknown, estimates []float64) float64 {
	cost := f.misfit(estimates)
	for _, u := range unknowns {
		cost += u.priorCost()
	}
	if math.IsNaN(cost) {
		return math.Inf(1)
	}
	return cost
}

func (f *fit) presentCost() float64 { return f.cost(f.unknowns, f.estimates) }

func (f *fit) runWork() float64 { return work(f.tape, f.cells) }

// stepWork returns about that of one Gauss–Newton step.
func (f *fit) stepWork() float64 { return (2 + f.tangents + float64(len(f.replayed()))) * f.runWork() }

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
		u := f.unknowns[at.unknown]
		for _, share := range []float64{u.probe(), -u.probe()} { // One side may be where the law is not defined.
			changed := u.clone()
			changed.values[at.index] += share * changed.unit
			if change, err := f.response(ctx, at.unknown, changed); err == nil && numeric.Finite(change...) {
				for i, v := range change {
					last[i*len(places)+job-1] = v / (share * changed.unit)
				}
				break
			}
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

// probe returns the share of its unit by which an unknown is changed, for a derivative.
func (u *unknown) probe() float64 { return cmp.Or(u.lastProbe, 1e-4) }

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

// moved returns the unknowns after a step in all the coefficients.
func (f *fit) moved(step []float64, share float64) []*unknown {
	unknowns := cloned(f.unknowns)
	for _, u := range unknowns {
		for i, column := range u.columns {
			u.values[i] += share * step[column]
		}
	}
	return unknowns
}

package fourdvar

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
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
func (f *fit) stepWork() float64 {
	return (2 + f.tangents + float64(len(f.replayed())+f.constants())) * f.runWork()
}

// constants returns how many of the unknowns are.
func (f *fit) constants() int {
	return len(slices.DeleteFunc(slices.Clone(f.unknowns), func(u *unknown) bool { return u.kind != constant }))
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

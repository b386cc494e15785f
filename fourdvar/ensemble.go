package fourdvar

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/system"
)

// An Ensemble is a set of solutions that all fit the readings. They agree where waves carry the readings, and
// differ where nothing does. It shows one quantity, which is the first component unless it is from [Ensemble.Of].
type Ensemble struct {
	// Best is the analysis that it is about, and StandardErrors are those of its constants.
	Best           *Analysis
	StandardErrors map[string]float64
	// Members holds the solutions, on the grid that was asked for. Where the states jump, each is a fit of its own.
	// Elsewhere they stand for a normal distribution about the best, from which each differs by an independent change.
	Members []*field.Field

	best       *field.Field
	quantity   int
	sound      int              // how many of the members, from the first, fit about as well as any
	bestOfAll  []*field.Field   // by quantity
	everything [][]*field.Field // the members, by quantity

	errorsOfLaw []float64 // by quantity, which no member shows
}

// Ensemble returns one on a grid of times and positions in the domain.
func (a *Analysis) Ensemble(ctx context.Context, t, x []float64) (*Ensemble, error) {
	points := field.New(t, x).Points()
	fields := func(f *fit, p system.Problem) (all []*field.Field, err error) {
		components, err := f.replay(ctx, p, points)
		meter := p.Meter()
		for q := 0; q < len(meter.Names()) && err == nil; q++ {
			all = append(all, &field.Field{T: t, X: x, U: meter.ReadAll(q, components, points)})
		}
		return all, err
	}
	best, err := fields(a.fit, a.fit.problem)
	if err != nil {
		return nil, err
	}
	e := &Ensemble{Best: a, StandardErrors: a.StandardErrors, bestOfAll: best, errorsOfLaw: a.fit.errorsOfLaw()}
	var members [][]*field.Field
	if a.Jumps {
		members, e.sound, err = a.drawFits(ctx, fields)
	} else {
		members, err = a.drawChanges(best, fields)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	e.everything = make([][]*field.Field, len(best))
	for _, member := range members {
		for q, f := range member {
			e.everything[q] = append(e.everything[q], f)
		}
	}
	return e.Of(0), nil
}

// Of returns the ensemble of a quantity, by its index in [system.Problem.Quantities].
func (e *Ensemble) Of(quantity int) *Ensemble {
	chosen := *e
	chosen.quantity, chosen.best, chosen.Members = quantity, e.bestOfAll[quantity], e.everything[quantity]
	return &chosen
}

// A viewer returns each quantity of a problem that is near a fit's.
type viewer func(f *fit, p system.Problem) ([]*field.Field, error)

// drawChanges follows each independent change of the posterior, and the change from the coarser grid.
func (a *Analysis) drawChanges(best []*field.Field, view viewer) ([][]*field.Field, error) {
	const largest = 0.01 // of a unit, by which a coefficient moves, so that the solution follows in proportion
	f, changes := a.fit, a.posterior.changes(a.fit.settings.Seed)
	members, count := make([][]*field.Field, len(changes)+1), float64(len(changes)+1)
	err := f.each(len(members), func(k int) (err error) {
		share := 1 / gridShare
		if k == len(changes) {
			members[k], err = view(a.coarser, a.coarser.problem)
		} else {
			share = 1
			for _, u := range f.unknowns {
				for _, column := range u.columns {
					share = min(share, largest*u.unit/math.Abs(changes[k][column]))
				}
			}
			for _, share = range []float64{share, -share, share / 100} { // The law may not be defined on one side.
				unknowns := f.moved(changes[k], share)
				f.confine(unknowns)
				p, _ := f.problemOf(unknowns) // Only its values differ from the fit's.
				if members[k], err = view(f, p); err == nil {
					break
				}
			}
		}
		for q := 0; q < len(members[k]) && err == nil; q++ {
			u := members[k][q].U
			floats.Sub(u, best[q].U)
			floats.AddScaledTo(u, best[q].U, math.Sqrt(count)/share, u)
		}
		return err
	})
	return members, err
}

// drawFits fits members on as fine a grid as the budget allows, and drops those that get stuck. If most do, it
// keeps some for their spread, after the sound ones.
func (a *Analysis) drawFits(ctx context.Context, view viewer) (members [][]*field.Field, sound int, err error) {
	const finest, steps, enough, fewest = 480, 10, 24, 8 // cells; on the last grid and for the coarser ones; members
	f, cells, count := a.fit, min(finest, a.Cells), a.fit.settings.Members
	cost := func() float64 {
		return float64(count) * steps * f.stepWork() * math.Pow(float64(cells)/float64(f.cells), 2)
	}
	budget := f.budget() + f.spent
	for count > enough && cost() > budget {
		count--
	}
	for cells > 2*firstCells && cost() > budget {
		cells /= 2
	}
	for count > fewest && cost() > budget {
		count--
	}
	type outcome struct {
		fields []*field.Field
		misfit float64
	}
	outcomes, seen := make([]outcome, count), f.sights()
	_ = f.each(count, func(k int) error {
		member, err := a.member(ctx, cells, seen, rand.New(rand.NewPCG(f.settings.Seed, uint64(k))))
		if err == nil {
			outcomes[k].misfit = member.misfit(member.estimates)
			outcomes[k].fields, err = view(member, member.problem)
		}
		if err != nil {
			outcomes[k].misfit = math.Inf(1)
		}
		return nil
	})
	// A member that fits far worse than the better ones is stuck in a local minimum, and no sample.
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.misfit, b.misfit) })
	usual, ofNoise := outcomes[(count+2)/4].misfit, a.Noise/math.Hypot(a.Noise, jumpError*f.units[0])
	if math.IsInf(usual, 0) {
		return nil, 0, errors.New("finite volumes fail from most random states")
	}
	slack := 0.5 / (1 + 4*ofNoise*ofNoise) // less where noise makes up the misfit
	for _, o := range outcomes {
		if o.misfit <= usual+max(slack*usual, 10) {
			members = append(members, o.fields)
			if o.misfit <= 2*outcomes[0].misfit+10 {
				sound++
			}
		}
	}
	return members, sound, nil
}

// Mean returns that of the distribution. Where the states jump, the members suppose that many jumps went unseen, and
// the best fit that none did. It is then half way between, where the error is usually below that of either.
func (e *Ensemble) Mean() *field.Field {
	return e.summarise(func(best float64, states []float64) float64 {
		if e.Best.Jumps {
			return (best + stat.Mean(states[:e.sound], nil)) / 2
		}
		return best
	})
}

// Deviation returns the standard deviation.
func (e *Ensemble) Deviation() *field.Field { return e.summarise(e.deviation) }

func (e *Ensemble) deviation(best float64, states []float64) float64 {
	if e.Best.Jumps {
		return stat.StdDev(states, nil)
	}
	floats.AddConst(-best, states)
	return math.Hypot(floats.Norm(states, 2)/math.Sqrt(float64(len(states))), e.errorsOfLaw[e.quantity])
}

// Quantile returns the value that the given share of the distribution lies below. It panics unless the share is
// from 0 to 1.
func (e *Ensemble) Quantile(share float64) *field.Field {
	deviations := distuv.UnitNormal.Quantile(share)
	return e.summarise(func(best float64, states []float64) float64 {
		if !e.Best.Jumps {
			return best + deviations*e.deviation(best, states)
		}
		slices.Sort(states)
		return stat.Quantile(share, stat.Empirical, states, nil)
	})
}

// Band returns the edges of a 90 % band.
func (e *Ensemble) Band() (low, high *field.Field) {
	margin := smoothError
	if e.Best.Jumps {
		margin = jumpError / 2 // which all the members share
	}
	low, high = e.Quantile(0.05), e.Quantile(0.95)
	floats.AddConst(-margin*e.Best.fit.scales[e.quantity], low.U)
	floats.AddConst(margin*e.Best.fit.scales[e.quantity], high.U)
	return low, high
}

func (e *Ensemble) summarise(statistic func(best float64, states []float64) float64) *field.Field {
	summary, states := field.New(e.best.T, e.best.X), make([]float64, len(e.Members))
	for i := range summary.U {
		for k, member := range e.Members {
			states[k] = member.U[i]
		}
		summary.U[i] = statistic(e.best.U[i], states)
	}
	return summary
}

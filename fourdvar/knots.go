package fourdvar

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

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

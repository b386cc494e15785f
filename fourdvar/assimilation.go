package fourdvar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// An assimilation is a valid problem, with what every fit to it shares.
type assimilation struct {
	inverse.Task // at the first guesses
	settings     Settings
	meter        *system.Meter
	m            int

	readings []reading     // in order of time
	points   []field.Point // of those
	gauges   []*gauge
	readAs   []int // for each component, the quantity of it alone that is read most, or else itself
	mostRead []int // the components, in that order
	jumps    bool  // whether the readings show any, and a state is unknown

	units, means []float64      // the range and the usual value of each component
	scales       []float64      // the range of each quantity
	allowed      []law.Interval // for each component of an unknown state
	crossings    float64        // of the domain, by the fastest wave

	spent float64 // in updates
}

func newAssimilation(p SystemProblem, s Settings) (*assimilation, error) {
	task, err := inverse.Problem(p).State()
	if err := errors.Join(s.Validate(), err); err != nil {
		return nil, err
	}
	if len(task.Readings) == 0 {
		return nil, errors.New("there are no readings to assimilate; give some, or simulate the problem instead")
	}
	a := &assimilation{Task: task, settings: s, meter: task.Meter(), m: len(task.Law.Components())}
	a.takeReadings()
	return a, a.measureData()
}

// The first grid has so many cells, or twice that if a run on those takes fewer updates than cheapRun.
const firstCells, cheapRun = 30, 3e5

func (a *assimilation) solve(ctx context.Context) (*Analysis, error) {
	f, err := a.firstFit(ctx)
	if err != nil {
		return nil, fmt.Errorf("finite volumes fail at the first guess: %w", err)
	}
	if f, err = f.search(ctx); err != nil {
		return nil, err
	}
	if err := f.descend(ctx, a.settings.Iterations, learning); err != nil {
		return nil, err
	}
	if err := f.checkInformative(); err != nil {
		return nil, err
	}
	var coarser *fit
	for coarser == nil || a.refines(ctx, f, coarser) {
		finer, err := f.refined(ctx)
		if err == nil {
			err = finer.descend(ctx, a.iterationsOn(finer), learning)
		}
		if err == nil && coarser == nil && a.jumps {
			finer, err = finer.restart(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("finite volumes fail on a finer grid: %w", err)
		}
		coarser, f = f, finer
	}
	return f.conclude(ctx, coarser)
}

// budget returns the updates that are left.
func (a *assimilation) budget() float64 {
	const usualCrossings = 50
	return a.settings.Updates*max(1, a.crossings/usualCrossings) - a.spent
}

// fewSteps is how many a grid gets at least, before the last ones with all the readings.
const fewSteps = 3

// iterationsOn returns how many steps a grid may take, which leaves enough for the end.
func (a *assimilation) iterationsOn(f *fit) int {
	return int(min(max(a.budget()/f.stepWork()-fewSteps, fewSteps), float64(a.settings.Iterations)))
}

// refines reports whether another grid is wanted and affordable.
func (a *assimilation) refines(ctx context.Context, f, coarser *fit) bool {
	const (
		settled     = 0.002 // of its range, by which the state may change from grid to grid
		negligible  = 1e-3  // of its unit, by which a constant may, or else by half its standard error
		fewReadings = 16    // which leave so much of a state open that no grid matters
		jumpCells   = 480   // which are enough to place a jump between gauges
	)
	work := 4 * ((fewSteps+1)*f.stepWork() + float64(min(f.size, mostDraws))*f.runWork())
	if len(a.readings) < fewReadings && slices.ContainsFunc(f.unknowns, (*unknown).isState) {
		return false
	}
	if f.cells >= a.settings.Cells || work > a.budget() || a.jumps && f.cells >= jumpCells {
		return false
	}
	for i, u := range f.unknowns {
		if u.kind != constant {
			continue
		}
		change := math.Abs(u.values[0] - coarser.unknowns[i].values[0])
		if change > negligible*u.unit && change > f.deviationOf(u.columns[0])/2 {
			return true
		}
	}
	return f.distance(ctx, coarser) > settled
}

// lattice returns points that stand for the domain, in order of time.
func (a *assimilation) lattice() []field.Point {
	const count = 4096
	points, d := make([]field.Point, count), a.Domain
	for i, t := range field.Centres(d.T.Min, d.T.Max, count) {
		_, share := math.Modf(float64(i) * math.Phi)
		points[i] = field.Point{T: t, X: d.X.Min + share*d.X.Length()}
	}
	return points
}

// distance returns the mean distance of the worst component from another fit's, as a share of its range.
func (f *fit) distance(ctx context.Context, other *fit) (most float64) {
	own, theirs := f.overview(ctx), other.overview(ctx)
	for k := 0; k < len(own) && theirs != nil; k++ {
		sum := 0.0
		for i, w := range own[k] {
			sum += math.Abs(w - theirs[k][i])
		}
		most = max(most, sum/float64(len(own[k]))/f.units[k])
	}
	return most
}

// overview returns the components on the lattice, or nil if the context has ended.
func (f *fit) overview(ctx context.Context) system.Rows {
	if f.viewed != f.tape {
		f.view, _ = f.tape.Replay(ctx, f.problem, f.lattice())
		f.viewed = f.tape
	}
	return f.view
}

// each calls do for so many jobs, on the threads of the settings.
func (a *assimilation) each(jobs int, do func(job int) error) error {
	var group errgroup.Group
	group.SetLimit(cmp.Or(a.settings.Threads, runtime.GOMAXPROCS(0)))
	errs := make([]error, jobs)
	for job := range jobs {
		group.Go(func() error {
			errs[job] = do(job)
			return nil
		})
	}
	return cmp.Or(append(errs, group.Wait())...) // the first, on any number of threads
}

// replay returns the components of a problem that is near the fit's, at points in any order. They are NaN outside the
// domain.
func (f *fit) replay(ctx context.Context, p system.Problem, points []field.Point) (system.Rows, error) {
	outside := func(at field.Point) bool { return !f.Domain.Contains(at.T, at.X) }
	byTime := func(a, b field.Point) int { return cmp.Compare(a.T, b.T) }
	if !slices.ContainsFunc(points, outside) && slices.IsSortedFunc(points, byTime) {
		return f.tape.Replay(ctx, p, points)
	}
	var order []int
	for i, at := range points {
		if !outside(at) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return byTime(points[i], points[j]) })
	sorted := make([]field.Point, len(order))
	for k, i := range order {
		sorted[k] = points[i]
	}
	values, err := f.tape.Replay(ctx, p, sorted)
	for k, row := range values {
		values[k] = slices.Repeat([]float64{math.NaN()}, len(points))
		for j, i := range order {
			values[k][i] = row[j]
		}
	}
	return values, err
}

// work returns the updates of a run with what each of its steps costs besides the cells.
func work(tape *godunov.Tape, cells int) float64 {
	const overhead = 20 // cells
	return tape.Updates * (1 + overhead/float64(cells))
}

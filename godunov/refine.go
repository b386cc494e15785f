package godunov

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// Accuracy says when [Refine] stops.
type Accuracy struct {
	// Error is the estimated error that suffices in each component, as in [SystemResult.Errors].
	Error float64
	// Updates is the budget: the most work that the finest grid may be expected to take. An update is
	// one time step of one cell of shallow water, and a costlier law counts for more. Counting
	// work, and not time, gives the same result on every machine.
	Updates float64
	// Order is 1 or 2. Zero means 2.
	Order int
	// Progress, unless nil, is called now and then during the work.
	Progress func(Progress)
}

// MinuteOfUpdates is a budget that one core spends in about a minute.
const MinuteOfUpdates = 1.5e9

// DefaultAccuracy returns an error of 0.1 % and 20 million updates, which take about a second.
func DefaultAccuracy() Accuracy { return Accuracy{Error: 1e-3, Updates: 2e7} }

// The grids of Refine.
const (
	firstCells = 250
	mostCells  = 64_000 // whose fields take 100 MB for each component
)

// AssessSystem is [SolveSystem] with an estimate of the error, from runs on a half and a quarter of the
// cells, which together cost a third as much again. Among its notices is [notice.GridTooCoarse] if that
// is above 2 %, and [notice.UnresolvedDetail] if the problem has a feature that all three grids miss.
func AssessSystem(
	ctx context.Context, p system.Problem, settings Settings, points []field.Point,
) (*SystemResult, error) {
	j, err := newJob(p, settings, points, mostSamples)
	if err != nil {
		return nil, err
	}
	// So few cells tell nothing when they are halved, and many more cost little.
	const fewest, plenty = 32, 256
	grids := []Settings{settings.coarser(), settings.coarser().coarser()}
	if settings.Cells < fewest {
		grids = []Settings{settings.withCells(plenty)}
	}
	fine, err := j.solve(ctx, settings, points)
	if err != nil {
		return nil, err
	}
	others, err := j.solveEach(ctx, grids...)
	if err != nil {
		return nil, err
	}
	fine.assess(others...)
	fine.warnAbove(coarseError)
	return fine.result, nil
}

func (j *job) solveEach(ctx context.Context, grids ...Settings) ([]*level, error) {
	var levels []*level
	for _, settings := range grids {
		l, err := j.solve(ctx, settings, nil)
		if err != nil {
			return nil, err
		}
		levels = append(levels, l)
	}
	return levels, nil
}

// Refine solves p as [AssessSystem] does, on about 250 cells and then on twice as many each time, until
// every component is accurate enough or the next grid would pass the budget. The result's Error tells
// which. It keeps 201 times. It warns of an error that is above both 2 % and the one asked for.
func Refine(ctx context.Context, p system.Problem, accuracy Accuracy, points []field.Point) (*SystemResult, error) {
	if !(accuracy.Error >= 0 && accuracy.Updates >= 0) {
		return nil, fmt.Errorf("the error to reach is %g and the budget %g; give numbers that are not negative",
			accuracy.Error, accuracy.Updates)
	}
	settings := DefaultSettings()
	settings.Cells, settings.Order, settings.Progress = firstCells, cmp.Or(accuracy.Order, 2), accuracy.Progress
	j, err := newJob(p, settings, points, mostSamples)
	if err != nil {
		return nil, err
	}
	settings.Cells = j.survey.fittingCells(p.Domain.X)
	first := settings.Cells
	var (
		finest  *level
		coarser []*level // on a half and a quarter of the next grid's cells, if they are at hand
	)
	for {
		var fine *level
		if coarser == nil || 2*coarser[0].n != settings.Cells {
			coarser, err = j.solveEach(ctx, settings.coarser(), settings.coarser().coarser())
		}
		if err == nil {
			fine, err = j.solve(ctx, settings, points)
		}
		if errors.Is(err, errOverspent) {
			break
		} else if err != nil {
			return nil, err
		}
		fine.assess(coarser...)
		finest = fine
		// The estimate means little until both of the grids that it compares show every feature.
		notices := slices.Concat(fine.result.Notices, coarser[0].result.Notices)
		if fine.result.Error <= accuracy.Error && !notices.Has(notice.UnresolvedDetail) {
			break
		}
		cells := fine.nextCells(accuracy, first)
		if cells <= settings.Cells || cells > mostCells {
			break
		}
		coarser, settings = []*level{fine, coarser[0]}, settings.withCells(cells)
		j.meter.Error, j.meter.limit = fine.result.Error, j.meter.Updates+2*accuracy.Updates
	}
	finest.warnAbove(max(coarseError, accuracy.Error))
	return finest.result, nil
}

// nextCells returns twice the level's cells if the budget allows. Otherwise it returns the greatest multiple
// of first that it does allow, if that should reach the accuracy at first order, and else zero.
func (l *level) nextCells(accuracy Accuracy, first int) int {
	if 4*l.work <= accuracy.Updates {
		return 2 * l.n
	}
	const withCoarser = 1 + 1.0/4 + 1.0/16 // the work of a grid that needs new coarser ones
	cells := int(float64(l.n)*math.Sqrt(accuracy.Updates/withCoarser/l.work)) / first * first
	if l.result.Error*float64(l.n) > accuracy.Error*float64(cells) {
		return 0
	}
	return cells
}

// fittingCells returns the cells of the first grid. A jump of the flux or the bed moves to the nearest face,
// by an error that changes erratically with the grid. So this takes the grid whose faces, and those of
// the two coarser ones, come nearest to the jumps.
func (v *survey) fittingCells(x law.Interval) int {
	const fewest, most = 50, 100 // cells of the coarsest
	jumps := v.fluxInX.jumps()
	if v.bed != nil {
		jumps = append(jumps, traces{v.bed}.jumps()...)
	}
	best, least := firstCells, math.Inf(1)
	for cells := fewest; cells <= most && len(jumps) > 0; cells++ {
		moved := 0.0
		for _, at := range jumps {
			moved += math.Abs(math.Remainder((at-x.Min)/x.Length(), 1/float64(cells)))
		}
		if moved < least/2-roundoff { // More cells must be worth their cost.
			best, least = 4*cells, moved
		}
	}
	return best
}

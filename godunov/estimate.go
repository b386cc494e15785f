package godunov

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
)

// coarseError is the estimated error above which a grid is too coarse.
const coarseError = 0.02

// Assessment is a solution with an estimate of its error. Among its notices is
// [notice.GridTooCoarse] if that is above 2 %, and [notice.UnresolvedDetail] if the
// problem has a feature so fine that the estimate may be too low.
type Assessment struct {
	Result
	// Error estimates the relative L1 error over the whole field.
	Error float64
	// Values are the solution at the points that were asked for.
	Values []float64
}

// Assess is [Solve] with an estimate of the error, from runs on a half and a
// quarter of the cells, which together cost a third as much again. It also reads the
// solution at the given points of the domain, if any.
func Assess(ctx context.Context, p law.Problem, settings Settings, points []field.Point) (*Assessment, error) {
	fine, err := solveLevel(ctx, p, settings, points)
	if err != nil {
		return nil, err
	}
	// So few cells tell nothing when they are halved, and many more cost little.
	const fewest, plenty = 32, 256
	if settings.Cells < fewest {
		finer, err := solveLevel(ctx, p, settings.withCells(plenty), nil)
		if err != nil {
			return nil, err
		}
		return fine.assess(fine.distance(finer)), nil
	}
	middle, coarse, err := solveCoarser(ctx, p, settings)
	if err != nil {
		return nil, err
	}
	return fine.assess(extrapolate(fine, middle, coarse)), nil
}

// Accuracy says when [Refine] stops.
type Accuracy struct {
	// Error is the estimated error that suffices in each component, as in [SystemResult.Errors].
	Error float64
	// Updates is the budget: the most cells × time steps that the finest grid may be expected
	// to take. Counting work, and not time, gives the same result on every machine.
	Updates float64
	// Order is 1 or 2. Zero means 2.
	Order int
	// Progress, unless nil, is called now and then during the work.
	Progress func(Progress)
}

// MinuteOfUpdates is a budget that one core spends in about a minute.
const MinuteOfUpdates = 4e8

// DefaultAccuracy returns an error of 0.1 % and 20 million updates, which take a
// few seconds at most.
func DefaultAccuracy() Accuracy { return Accuracy{Error: 1e-3, Updates: 2e7} }

// Reference solves p at second order, on 250 cells and then on twice as many each
// time, until the result is accurate enough or the next grid would cost too much.
// The result's Error tells which. It keeps 201 times, and also reads the solution
// at the given points of the domain, if any.
func Reference(ctx context.Context, p law.Problem, accuracy Accuracy, points []field.Point) (*Assessment, error) {
	settings := DefaultSettings()
	settings.Cells, settings.Order = 250, 2
	middle, coarse, err := solveCoarser(ctx, p, settings)
	if err != nil {
		return nil, err
	}
	for {
		fine, err := solveLevel(ctx, p, settings, points)
		if err != nil {
			return nil, err
		}
		a := fine.assess(extrapolate(fine, middle, coarse))
		converged := a.Error <= accuracy.Error && !a.Notices.Has(notice.UnresolvedDetail)
		if affordable := 4*float64(settings.Cells)*float64(a.Steps) <= accuracy.Updates; converged || !affordable {
			return a, nil
		}
		middle, coarse, settings = fine, middle, settings.withCells(2*settings.Cells)
	}
}

// A level is a finished run on one of several grids.
type level struct {
	*scheme
	result *Result
}

func solveLevel(ctx context.Context, p law.Problem, settings Settings, points []field.Point) (level, error) {
	s, err := newScheme(p, settings)
	if err != nil {
		return level{}, err
	}
	if err := checkPoints(p.Domain, points); err != nil {
		return level{}, err
	}
	s.probes = newProbes(points)
	result, err := s.run(ctx)
	return level{s, result}, err
}

// solveCoarser solves on a half and on a quarter of the cells.
func solveCoarser(ctx context.Context, p law.Problem, settings Settings) (middle, coarse level, err error) {
	if middle, err = solveLevel(ctx, p, settings.coarser(), nil); err == nil {
		coarse, err = solveLevel(ctx, p, settings.coarser().coarser(), nil)
	}
	return middle, coarse, err
}

// distance returns the relative L1 distance of another level, at the times that
// it keeps and at this one's centres.
func (l level) distance(other level) float64 {
	var apart, size float64
	stride := (l.settings.Times - 1) / (other.settings.Times - 1)
	for i := range other.settings.Times {
		theirs := other.profile(other.result.Field.Row(i))
		for j, u := range l.result.Field.Row(i * stride) {
			v := theirs.at(l.centres[j])
			apart, size = apart+math.Abs(u-v), size+max(math.Abs(u), math.Abs(v))
		}
	}
	if size == 0 {
		return 0
	}
	return apart / size
}

// extrapolate estimates the error of the finest of three levels after Richardson, as
// the sum of all the changes that halving the cells would still make. They are taken
// to shrink at the observed order, but at no less than the ½ that is proven for
// monotone schemes (Kuznetsov, 1976), and no more than the scheme's own.
func extrapolate(fine, middle, coarse level) float64 {
	return richardson(fine.distance(middle), middle.distance(coarse), fine.settings.Order)
}

// richardson is extrapolate, given the last change and the one before.
func richardson(last, before float64, order int) float64 {
	if last == 0 {
		return 0
	}
	return last / (clamp(before/last, math.Sqrt2, math.Exp2(float64(max(1, order)))) - 1)
}

func checkPoints(d law.Domain, points []field.Point) error {
	if i := slices.IndexFunc(points, func(at field.Point) bool { return !d.Contains(at.T, at.X) }); i >= 0 {
		return fmt.Errorf("point %d (t = %g, x = %g) is outside the domain; leave it out", i+1, points[i].T, points[i].X)
	}
	return nil
}

func tooCoarse(s Settings, estimate float64) (warnings notice.List) {
	if estimate > coarseError {
		remedy := "use more cells"
		if s.Order < 2 {
			remedy += ", or second order"
		}
		warnings.Warnf(notice.GridTooCoarse, "%d cells are too few: the error is about %.0f %%; %s", s.Cells, 100*estimate, remedy)
	}
	return warnings
}

func (l level) assess(estimate float64) *Assessment {
	a := &Assessment{Result: *l.result, Error: estimate, Values: l.probes.values}
	warnings := tooCoarse(l.settings, estimate)
	if detail := l.unresolved(); detail != "" {
		warnings.Warnf(notice.UnresolvedDetail, "%s, so the error may be larger than its estimate; use more cells", detail)
	}
	a.notify(warnings)
	return a
}

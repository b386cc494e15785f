package godunov

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// SystemResult is a solution of a system. Its slices are by component.
type SystemResult struct {
	// Fields holds the components of the cells' means, from the first time to the last.
	Fields []*field.Field
	// Values holds the components at the points that were asked for.
	Values [][]float64
	// Cells and Steps are the numbers of cells and of time steps.
	Cells, Steps int
	// MassBalance is as in [Result], for the first conserved variable.
	MassBalance float64

	// Errors estimates each component's mean absolute error, as a share of its scale. Error
	// is the worst of them. [SolveSystem] sets neither.
	Errors []float64
	Error  float64
	// Scales holds each component's variation, which is its mean distance from its median over the
	// domain. For a component that is constant it is a tenth of its size, and for one at rest a tenth
	// of the size that its flux suggests. It is above zero.
	Scales []float64
	sizes  []float64

	Notices notice.List
}

// SolveSystem solves p, which needs an initial state, and reads the solution at the given
// points of the domain, if any. An end of which nothing is known is taken to be open.
//
// The flux is that of Harten, Lax and van Leer (1983), which keeps a depth, a density and a
// pressure positive. A bed is taken by hydrostatic reconstruction (Audusse et al., 2004), so
// that a lake stays at rest. Any other source is implicit.
func SolveSystem(ctx context.Context, p system.Problem, settings Settings, points []field.Point) (*SystemResult, error) {
	if err := errors.Join(settings.Validate(), p.Validate()); err != nil {
		return nil, err
	}
	if len(p.Initial) == 0 {
		return nil, errNoInitial
	}
	if err := checkPoints(p.Domain, points); err != nil {
		return nil, err
	}
	if scalar, ok := p.Scalar(); ok {
		l, err := solveLevel(ctx, scalar, settings, points)
		if err != nil {
			return nil, err
		}
		u := l.result.Field
		r := &SystemResult{
			Fields: []*field.Field{u}, Values: [][]float64{l.probes.values}, Cells: settings.Cells,
			Steps: l.steps, MassBalance: l.result.MassBalance, Notices: l.result.Notices,
			sizes: []float64{cmp.Or(floats.Norm(u.U, 1)/float64(len(u.U)), 1)},
		}
		r.setScales()
		return r, nil
	}
	return newSystemScheme(p, settings).run(ctx, points)
}

func (r *SystemResult) setScales() {
	for k, f := range r.Fields {
		sorted := slices.Sorted(slices.Values(f.U))
		floats.AddConst(-sorted[len(sorted)/2], sorted)
		scale := floats.Norm(sorted, 1) / float64(len(sorted))
		if scale < 1e-9*r.sizes[k] {
			scale = r.sizes[k] / 10
		}
		r.Scales = append(r.Scales, scale)
	}
}

// Refine solves p on ever finer grids, until each component is accurate enough or the next grid
// would pass the budget. The result's Error tells which. It keeps 201 times.
func Refine(ctx context.Context, p system.Problem, accuracy Accuracy, points []field.Point) (*SystemResult, error) {
	settings := DefaultSettings()
	settings.Cells, settings.Order = 250, cmp.Or(accuracy.Order, 2)
	for ; ; settings.Cells *= 2 {
		r, err := AssessSystem(ctx, p, settings, points)
		if err != nil || r.Error <= accuracy.Error || 4*float64(r.Cells*r.Steps) > accuracy.Updates {
			return r, err
		}
	}
}

// AssessSystem is [SolveSystem] with an estimate of the error, made as [Assess] makes it.
func AssessSystem(ctx context.Context, p system.Problem, settings Settings, points []field.Point) (*SystemResult, error) {
	const fewest, plenty = 32, 256
	fine, err := SolveSystem(ctx, p, settings, points)
	if err != nil {
		return nil, err
	}
	others := []Settings{settings.coarser(), settings.coarser().coarser()}
	if settings.Cells < fewest {
		others = []Settings{settings.withCells(plenty)}
	}
	var distances [][]float64
	for before := fine; len(others) > 0; others = others[1:] {
		next, err := SolveSystem(ctx, p, others[0], nil)
		if err != nil {
			return nil, err
		}
		distances, before = append(distances, before.distances(next)), next
	}
	fine.Errors = distances[0]
	for k, last := range fine.Errors {
		if len(distances) > 1 {
			fine.Errors[k] = richardson(last, distances[1][k], settings.Order)
		}
	}
	fine.Error = slices.Max(fine.Errors)
	fine.Notices = append(fine.Notices, tooCoarse(settings, fine.Error)...)
	if detail := unresolvedInSystem(p, settings.Cells); detail != "" {
		fine.Notices.Warnf(notice.UnresolvedDetail, "%s, so the error may be larger than its estimate; use more cells", detail)
	}
	return fine, nil
}

// distances returns each component's from another result, at the times that it keeps and at this one's centres.
func (r *SystemResult) distances(other *SystemResult) []float64 {
	distances := make([]float64, len(r.Fields))
	for k, own := range r.Fields {
		theirs := other.Fields[k]
		stride := (len(own.T) - 1) / (len(theirs.T) - 1)
		for i, t := range theirs.T {
			for j, u := range own.Row(i * stride) {
				distances[k] += math.Abs(u - theirs.Interpolate(field.Point{T: t, X: own.X[j]}))
			}
		}
		distances[k] /= float64(len(theirs.T)*len(own.X)) * r.Scales[k]
	}
	return distances
}

// unresolvedInSystem names a component whose initial state has detail that the cells' centres miss.
func unresolvedInSystem(p system.Problem, cells int) string {
	const finer = 16
	variation := func(values []float64) float64 { return floats.Distance(values[1:], values[:len(values)-1], 1) }
	for _, name := range system.Names(p.Law) {
		sampled := func(count int) []float64 {
			values := field.Centres(p.Domain.X.Min, p.Domain.X.Max, count)
			for i, x := range values {
				values[i] = p.Initial[name].At(x)
			}
			return values
		}
		if fine := sampled(finer * cells); variation(sampled(cells)) < 0.7*variation(fine)-1e-9*math.Abs(slices.Max(fine)) {
			return fmt.Sprintf("the initial %s has detail finer than a cell", name)
		}
	}
	return ""
}

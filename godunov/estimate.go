package godunov

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
)

// coarseError is the estimated error above which a grid is too coarse.
const coarseError = 0.02

// assess sets the scales and the errors of the result. It takes the levels with a half and a
// quarter of the cells, or one with many more.
func (l *level) assess(others ...*level) {
	r := l.result
	l.setScales(others...)
	r.Errors = make([]float64, l.m)
	for k := range r.Errors {
		apart := l.distance(others[0], k)
		if len(others) > 1 {
			apart = l.extrapolate(apart, others[0].distance(others[1], k))
		}
		r.Errors[k] = max(apart, l.blurred(k)) / r.Scales[k]
	}
	if detail := l.unresolved(); detail != "" {
		r.Notices.Warnf(notice.UnresolvedDetail, "%s, so the error may be larger than its estimate; use more cells",
			detail)
	}
	r.Error = slices.Max(r.Errors)
}

func (l *level) warnAbove(tolerance float64) {
	r := l.result
	if r.Error <= tolerance {
		return
	}
	remedy := "use more cells"
	if !l.settings.secondOrder() {
		remedy += ", or second order"
	}
	worst := system.Names(l.problem.Law)[floats.MaxIdx(r.Errors)]
	r.Notices.Warnf(notice.GridTooCoarse, "%d cells are too few: the error in %s is about %.0f %% of its variation; %s",
		r.Cells, worst, 100*r.Error, remedy)
}

// distance returns the mean distance of a component from another level's, at the times that
// the other keeps and at this one's centres.
func (l *level) distance(other *level, k int) float64 {
	own, theirs := l.result.Fields[k], other.result.Fields[k]
	// A vacuum has no velocity.
	vacuum := math.Inf(-1)
	if _, divides := l.problem.Law.(system.Singular); divides && !l.direct && k > 0 {
		vacuum = 1e-4 * magnitude(l.met[0])
	}
	sum, stride := 0.0, (len(own.T)-1)/(len(theirs.T)-1)
	for i := range theirs.T {
		row, densities := theirs.Row(i), l.result.Fields[0].Row(i*stride)
		for j, u := range own.Row(i * stride) {
			if densities[j] > vacuum {
				sum += math.Abs(u - readCells(row, l.domain.X, l.centres[j]))
			}
		}
	}
	return sum / float64(len(theirs.T)*l.n)
}

// blurred returns the mean error that a component's moving fronts leave on any grid: half a cell of
// each. Comparing grids misses that if a front lies on a face of all of them at each time that is kept.
func (l *level) blurred(k int) float64 {
	const bendsOfAMove = 4 // a front that moves adds two bends to the change at each of its two places
	f, sum := l.result.Fields[k], 0.0
	change := make([]float64, l.n)
	for i := 1; i < len(f.T); i++ {
		floats.SubTo(change, f.Row(i), f.Row(i-1))
		for j := 2; j < l.n; j++ {
			sum += math.Abs(change[j] - 2*change[j-1] + change[j-2])
		}
	}
	return sum / bendsOfAMove / 2 / float64(len(f.U))
}

// extrapolate estimates the error after Richardson, as the sum of all the changes that halving the
// cells would still make, given the last change and the one before. They are taken to shrink at the
// observed order, but at no less than the ½ that is proven for monotone schemes (Kuznetsov, 1976), and
// no more than the scheme's own. Within that, it has Roache's (1998) factor of safety.
func (l *level) extrapolate(last, before float64) float64 {
	const safety = 1.25
	if last == 0 {
		return 0
	}
	most := 2.0
	if l.settings.secondOrder() {
		most = 4
	}
	return last / max((min(before/last, most)-1)/safety, math.Sqrt2-1)
}

// unresolved describes a feature of the problem that is finer than the grid, if there is one. Coarser
// grids miss it alike, so comparing with them cannot tell. Where the size of what is lost is known,
// the errors are raised to it.
func (l *level) unresolved() (detail string) {
	const inX, inT = "near x = %.6g that is narrower than a cell", "near t = %.6g that is briefer than a time step"
	r, v, names := l.result, l.survey, system.Names(l.problem.Law)
	// Viscosity soon smooths what a cell cannot show.
	lasting := min(1, l.dx*l.dx/(l.problem.Viscosity*l.domain.T.Length()))
	weigh := func(t *trace, width, unit float64, format, subject string) {
		for k := range t.values {
			lost, where := t.lost(k, width)
			if share := lasting * lost / unit / r.Scales[k]; share > r.Errors[k] {
				r.Errors[k] = share
				if share > coarseError {
					detail = fmt.Sprintf("%s has a feature in %s "+format, subject, names[k], where)
				}
			}
		}
	}
	weigh(v.initial, l.dx, 1, inX, "the initial state")
	crossing := min(l.dx/l.topSpeed, l.domain.T.Length()/float64(l.n)) // the time that a wave takes for a cell
	for i, e := range l.ends {
		switch subject := "the " + e.Name + " boundary condition"; {
		case e.Kind == law.GivenState && e.entered:
			weigh(v.ends[i], crossing, 1, inT, subject)
		case e.Kind == law.GivenFlux && l.direct:
			weigh(v.ends[i], crossing, l.dx/crossing, inT, subject)
		}
	}
	if narrow := v.fluxInX.narrow(l.dx); narrow != nil {
		return fmt.Sprintf("the flux has a feature "+inX, narrow[0])
	}
	if width := l.frontWidth(); width < l.dx {
		return fmt.Sprintf("the source makes fronts about %.2g wide, less than a cell, "+
			"which may move at the wrong speed", width)
	}
	return detail
}

// frontWidth returns the distance that waves and viscosity cover while the source multiplies
// a small change by e, at the states between those of neighbouring cells. On wider cells a front can
// stall on every grid (LeVeque and Yee, 1990). It is infinite if nothing moves or grows much.
func (l *level) frontWidth() float64 {
	const steep = 10 // times that it multiplies by e during the run
	if l.source == nil {
		return math.Inf(1)
	}
	rate, fields := 0.0, l.result.Fields
	before, after, state := make([]float64, l.m), make([]float64, l.m), make([]float64, l.m)
	value, further := make([]float64, l.m), make([]float64, l.m)
	for i, t := range fields[0].T {
		for k, f := range fields {
			j := steepest(f.Row(i))
			for c := range fields {
				before[c], after[c] = fields[c].At(i, j), fields[c].At(i, min(j+1, l.n-1))
			}
			l.law.Conserved(before, before)
			l.law.Conserved(after, after)
			stride := (after[k] - before[k]) / curvePieces
			if math.Abs(after[k]-before[k]) <= scaleOf(l.met[k])/curvePieces {
				continue
			}
			for piece := range curvePieces {
				floats.AddScaledTo(state, before, float64(piece)/curvePieces, floats.SubTo(state, after, before))
				l.source.mean(value, j, t, state)
				state[k] += stride
				l.source.mean(further, j, t, state)
				if slope := (further[k] - value[k]) / stride; slope > rate {
					rate = slope
				}
			}
		}
	}
	width := l.topSpeed/rate + math.Sqrt(l.problem.Viscosity/rate)
	if width == 0 || rate*l.domain.T.Length() < steep {
		return math.Inf(1)
	}
	return width
}

// steepest returns the entry of a row from which it changes most to the next.
func steepest(row []float64) (at int) {
	most := 0.0
	for j := 1; j < len(row); j++ {
		if change := math.Abs(row[j] - row[j-1]); change > most {
			at, most = j-1, change
		}
	}
	return at
}

package godunov

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/system"
)

// ownFlux is the numerical flux of a law that has a Riemann solver of its own. Its lines are
// drawn in the components, whose limited slopes keep them positive.
type ownFlux struct {
	*scheme
	solver system.Upwinded
	params []dual.Number

	means, meansNext rows // padded: the components of the cells, and of those that the step has reached
	inner, innerNext rows // the same without their ends
	moved            rows
	components       []float64

	pair, pairRises, pairFlux rows // for the face at an end
}

func newOwnFlux(s *scheme, solver system.Upwinded) *ownFlux {
	f := &ownFlux{
		scheme: s, solver: solver, params: s.law.Params, components: make([]float64, s.m),
		means: newRows(s.m, s.n+2), meansNext: newRows(s.m, s.n+2), moved: newRows(s.m, s.n+2),
		pair: newRows(s.m, 2), pairRises: newRows(s.m, 2), pairFlux: newRows(s.m, 1),
	}
	f.inner, f.innerNext = unpadded(f.means), unpadded(f.meansNext)
	solver.PrimitiveRows(f.inner, s.cells, f.params)
	return f
}

func (*ownFlux) courant() float64 { return 1 }

func (f *ownFlux) effort() float64 { return float64(f.m) / 2 }

func (f *ownFlux) fill(t, dt float64) error {
	f.wrap(f.means)
	for _, e := range f.ends {
		ghost := column(e.spare[0], f.padded, e.ghost)
		f.law.Primitive(ghost, ghost)
		setColumn(f.means, e.ghost, ghost)
	}
	middles := f.means
	if f.sloped {
		f.predict(t, dt)
		middles = f.middles
	}
	f.speed = f.solver.Upwind(f.faces, middles, f.rises, f.params)
	f.spreadSlowShocks(f, t)
	for _, e := range f.ends {
		f.law.Conserved(e.middle, column(e.middle, middles, e.cell+1))
		for k := range e.inside {
			e.inside[k] = middles[k][e.cell+1] - e.Inward*f.rises[k][e.cell+1]/2
		}
		f.law.Conserved(e.inside, e.inside)
	}
	f.closeEnds(t)
	return nil
}

func (f *ownFlux) predict(t, dt float64) {
	for k, row := range f.means {
		f.limit(f.rises[k], row)
		f.limitEnds(f.rises[k], row)
	}
	f.solver.Drift(f.middles, f.means, f.rises, dt/2/f.dx, f.params)
	if f.implicit != nil {
		f.solver.ConservedRows(f.moved, f.middles, f.params)
		f.addImplicit(f.moved, t, dt)
		f.solver.PrimitiveRows(f.middles, f.moved, f.params)
	}
	f.finishLines(f.means, true)
}

func (f *ownFlux) speedsIn(speeds []float64, j int) {
	f.solver.Speeds(speeds, column(f.components, f.inner, j), f.params)
}

func (f *ownFlux) sides(left, right []float64, face int) bool {
	for k, middles := range f.middles {
		left[k], right[k] = middles[face]+f.rises[k][face]/2, middles[face+1]-f.rises[k][face+1]/2
	}
	f.law.Conserved(left, left)
	f.law.Conserved(right, right)
	return true
}

func (f *ownFlux) through(e *end, _ float64) float64 {
	outer := min(e.face, 1)
	f.law.Primitive(e.spare[0], e.outside)
	setColumn(f.pair, outer, e.spare[0])
	f.law.Primitive(e.spare[0], e.inside)
	setColumn(f.pair, 1-outer, e.spare[0])
	for k, c := range f.problem.Law.Components() {
		if c.Positive {
			f.pair[k][0], f.pair[k][1] = max(f.pair[k][0], 0), max(f.pair[k][1], 0)
		}
	}
	speed := f.solver.Upwind(f.pairFlux, f.pair, f.pairRises, f.params)
	setColumn(f.faces, e.face, column(e.spare[0], f.pairFlux, 0))
	return speed
}

func (f *ownFlux) accepts(_, dt float64) bool {
	f.solver.PrimitiveRows(f.innerNext, f.next, f.params)
	if f.findTrouble(f.inner, f.innerNext, dt) {
		return false
	}
	for k, c := range f.problem.Law.Components() {
		if c.Positive {
			clipNegative(f.innerNext[k])
		}
	}
	f.means, f.inner, f.meansNext, f.innerNext = f.meansNext, f.innerNext, f.means, f.inner
	return true
}

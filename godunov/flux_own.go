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
}

func newOwnFlux(s *scheme, solver system.Upwinded) *ownFlux {
	f := &ownFlux{
		scheme: s, solver: solver, params: s.law.Params, components: make([]float64, s.m),
		means: newRows(s.m, s.n+2), meansNext: newRows(s.m, s.n+2), moved: newRows(s.m, s.n+2),
	}
	f.inner, f.innerNext = unpadded(f.means), unpadded(f.meansNext)
	solver.PrimitiveRows(f.inner, s.cells, f.params)
	return f
}

func (f *ownFlux) reload() { f.solver.PrimitiveRows(f.inner, f.cells, f.params) }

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
	f.reachFaces(middles)
	f.speed = f.solver.Upwind(f.faces, f.left, f.right, f.params)
	f.spreadSlowShocks(f, t)
	for _, e := range f.ends {
		f.law.Conserved(e.middle, column(e.middle, middles, e.cell+1))
		_, inside := e.sides()
		f.law.Conserved(e.inside, column(e.inside, inside, 0))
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
	f.law.Conserved(left, column(left, f.left, face))
	f.law.Conserved(right, column(right, f.right, face))
	return true
}

func (f *ownFlux) through(e *end, _ float64) float64 {
	outside, _ := e.sides()
	copy(f.components, e.outside)
	f.toComponents(f.components)
	setColumn(outside, 0, f.components)
	return f.solver.Upwind(e.flux, e.left, e.right, f.params)
}

func (f *ownFlux) accepts(_, dt float64) bool {
	f.solver.PrimitiveRows(f.innerNext, f.next, f.params)
	if f.findTrouble(f.inner, f.innerNext, dt) {
		return false
	}
	for k, c := range f.problem.Law.Components() {
		if c.Positive && f.negative {
			clipNegative(f.innerNext[k])
		}
	}
	f.means, f.inner, f.meansNext, f.innerNext = f.meansNext, f.innerNext, f.means, f.inner
	return true
}

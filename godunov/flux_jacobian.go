package godunov

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/spectrum"
	"github.com/stackpinn/stackpinn/system"
)

// jacobianFlux is the numerical flux of any system, from its flux and the Jacobian A of that alone.
//
// Upwinding damps the jump at a face by |A|. This flux puts in its place the polynomial in A that
// equals it at the eigenvalues, which needs no eigenvectors (Castro and Fernández-Nieto, 2012). The line
// through the outer two gives the flux of Harten, Lax and van Leer, which is all that two equations
// need. The further terms keep the waves between them, such as contacts, as sharp.
type jacobianFlux struct {
	*scheme
	spectrum  *spectrum.Solver
	junctions []int // the faces at which the flux jumps in x

	// What is known at the centres, in padded rows.
	atCentres         system.RowFunc
	jacobians, speeds rows
	fresh             bool // whether those are the cells', and not those of a step that was taken back

	lower, upper faceStates // on the left and the right face of each cell

	innerJacobians, innerSpeeds, innerRises rows // views without the ends

	function          system.Func // the law's flux
	unused, shares    rows
	polynomial        polynomial
	before, after     rows // the components, if they are not the conserved variables
	matrices, vectors rows
}

// faceStates holds padded states on one side of the cells, with their fluxes.
type faceStates struct {
	u, f           rows
	innerU, innerF rows
	flux           system.RowFunc
}

func (f *jacobianFlux) newFaceStates(side int) faceStates {
	places := make([]float64, f.n)
	for j := range places {
		places[j] = f.insideFace(j + side)
	}
	for _, face := range f.junctions {
		for _, j := range []int{(face + f.n - 1) % f.n, face % f.n} {
			places[j] = f.centres[j]
		}
	}
	u, fluxes := newRows(f.m, f.n+2), newRows(f.m, f.n+2)
	return faceStates{u, fluxes, unpadded(u), unpadded(fluxes), f.law.FluxRows(places)}
}

func newJacobianFlux(s *scheme) *jacobianFlux {
	f := &jacobianFlux{
		scheme: s, spectrum: spectrum.New(s.m), atCentres: s.law.FluxRows(s.centres),
		jacobians: newRows(s.m*s.m, s.n+2), speeds: newRows(s.m, s.n+2), unused: newRows(s.m, s.n),
		matrices: newRows(4, s.m*s.m), vectors: newRows(6, s.m), shares: newRows(2, s.n+1),
		function: s.problem.Law.Flux,
	}
	f.innerJacobians, f.innerSpeeds = unpadded(f.jacobians), unpadded(f.speeds)
	f.innerRises, f.polynomial = unpadded(s.rises), newPolynomial(s.m)
	f.findJunctions()
	f.lower, f.upper = f.newFaceStates(0), f.newFaceStates(1)
	if !s.direct {
		f.before, f.after = newRows(s.m, s.n), newRows(s.m, s.n)
	}
	return f
}

func (f *jacobianFlux) reload() { f.fresh = false }

func (*jacobianFlux) courant() float64 { return 1 }

func (f *jacobianFlux) effort() float64 {
	effort := float64(f.m*f.m*f.m) / 4
	if _, fast := f.problem.Law.(system.Rowwise); !fast {
		effort += 4 * float64(f.m)
	}
	return effort
}

// findSpeeds sets the Jacobians and their eigenvalues for the given cells. It adds those at which the
// law is not hyperbolic to the troubled ones, and reports whether there are none.
func (f *jacobianFlux) findSpeeds(cells rows, t float64) bool {
	f.atCentres(f.unused, f.innerJacobians, cells, t)
	count := len(f.troubled)
	f.troubled = f.spectrum.EigenvaluesOfRows(f.innerSpeeds, f.innerJacobians, f.troubled)
	f.wrap(f.jacobians)
	f.wrap(f.speeds)
	f.fresh = len(f.troubled) == count
	if !f.fresh {
		j, cause := f.troubled[count], error(system.ErrNotHyperbolic)
		if !finite(column(f.matrices[0], f.jacobians, j+1)) {
			cause = errors.New("the flux or its derivative is not finite; the solution may blow up there")
		}
		f.obstacle = fmt.Errorf("at t = %.6g, x = %.6g, where %s, %w", t, f.centres[j], f.describe(cells, j), cause)
	}
	return f.fresh
}

func (f *jacobianFlux) fill(t, dt float64) error {
	// The speeds are those at the start of the step, unless the law has just changed.
	if (!f.fresh || f.sinceBreak == 0) && !f.findSpeeds(f.cells, t) {
		return f.obstacle
	}
	middles := f.padded
	if f.sloped {
		f.predict(t, dt)
		middles = f.middles
	}
	f.reach(middles, t)
	for _, side := range [...]*faceStates{&f.lower, &f.upper} {
		f.wrap(side.u)
		f.wrap(side.f)
	}
	first, last := 0, f.n
	if len(f.ends) > 0 {
		first, last = 1, f.n-1
	}
	f.speed = f.upwind(first, last+1)
	for _, face := range f.junctions {
		f.join(face)
	}
	f.spreadSlowShocks(f, t)
	for _, e := range f.ends {
		column(e.middle, middles, e.cell+1)
		column(e.inside, f.facing(e, true).u, e.cell+1)
	}
	f.closeEnds(t)
	return nil
}

// facing returns the side of the last cell that faces an end, or else that of the cell beyond.
func (f *jacobianFlux) facing(e *end, inside bool) *faceStates {
	if (e.Inward > 0) == inside {
		return &f.lower
	}
	return &f.upper
}

// reach sets the states and the fluxes at the two ends of each cell's line.
func (f *jacobianFlux) reach(middles rows, t float64) {
	for k, row := range middles {
		floats.AddScaledTo(f.lower.u[k], row, -0.5, f.rises[k])
		floats.AddScaledTo(f.upper.u[k], row, 0.5, f.rises[k])
	}
	f.lower.flux(f.lower.innerF, nil, f.lower.innerU, t)
	f.upper.flux(f.upper.innerF, nil, f.upper.innerU, t)
}

func (f *jacobianFlux) predict(t, dt float64) {
	for k, row := range f.padded {
		f.limit(f.rises[k], row)
		f.limitEnds(f.rises[k], row)
		for _, face := range f.junctions {
			f.rises[k][(face+f.n-1)%f.n+1], f.rises[k][face%f.n+1] = 0, 0
		}
	}
	f.reach(f.padded, t)
	for k, row := range f.middles {
		floats.SubTo(row, f.lower.f[k], f.upper.f[k])
		floats.AddScaledTo(row, f.padded[k], dt/2/f.dx, row)
	}
	f.addImplicit(f.middles, t, dt)
	if f.source != nil && f.implicit.coupled {
		// The source acts on the whole line, whose ends would otherwise pass the state toward which it decays.
		f.implicit.solveSource(f.innerRises, dt/2)
	}
	f.finishLines(f.padded, f.direct)
}

// upwind sets the fluxes on the faces from first to before last, and returns their top speed.
func (f *jacobianFlux) upwind(first, last int) (speed float64) {
	count := last - first
	if count <= 0 {
		return 0
	}
	slow, fast := f.speeds[0][first:][:count+1], f.speeds[f.m-1][first:][:count+1]
	// The flux is the left one, and these shares of the jumps in the flux and in the state.
	ofFlux, ofState := f.shares[0][:count], f.shares[1][:count]
	for j := range ofFlux {
		against, along := -min(slow[j], slow[j+1], 0), -min(-fast[j], -fast[j+1], 0)
		if against > speed {
			speed = against
		}
		if along > speed {
			speed = along
		}
		share := 0.5
		if against+along > 0 {
			share = against / (against + along)
		}
		ofFlux[j], ofState[j] = share, -share*along
	}
	for k, faces := range f.faces {
		faces = faces[first:][:count]
		leftU, leftF := f.upper.u[k][first:][:count], f.upper.f[k][first:][:count]
		rightU, rightF := f.lower.u[k][first+1:][:count], f.lower.f[k][first+1:][:count]
		for j := range faces {
			faces[j] = leftF[j] + ofFlux[j]*(rightF[j]-leftF[j]) + ofState[j]*(rightU[j]-leftU[j])
		}
	}
	for from := first; from < last && f.m > 2; from += polynomialBlock {
		f.sharpen(from, min(from+polynomialBlock, last))
	}
	return speed
}

func (f *jacobianFlux) speedsIn(speeds []float64, j int) { column(speeds, f.speeds, j+1) }

func (f *jacobianFlux) sides(left, right []float64, face int) bool {
	column(left, f.upper.u, face)
	column(right, f.lower.u, face+1)
	return !slices.Contains(f.junctions, face)
}

func (f *jacobianFlux) through(e *end, t float64) float64 {
	beyond, flux, jacobian, speeds := f.facing(e, false), f.vectors[4], f.matrices[0], f.vectors[5]
	f.law.Flux(flux, e.outside, t, e.place())
	setColumn(beyond.u, e.ghost, e.outside)
	setColumn(beyond.f, e.ghost, flux)
	f.law.Jacobian(jacobian, f.function, e.outside, t, e.place())
	if f.spectrum.Eigenvalues(speeds, jacobian) {
		setColumn(f.jacobians, e.ghost, jacobian)
		setColumn(f.speeds, e.ghost, speeds)
	}
	return f.upwind(e.face, e.face+1)
}

func (f *jacobianFlux) accepts(t, dt float64) bool {
	before, after := f.cells, f.next
	if !f.direct {
		before, after = f.components(f.before, before), f.components(f.after, after)
	}
	return !f.findTrouble(before, after, dt) && f.findSpeeds(f.next, t+0.499999*dt)
}

func (f *jacobianFlux) components(w, u rows) rows {
	for j := range f.n {
		f.law.Primitive(f.vectors[0], column(f.vectors[0], u, j))
		setColumn(w, j, f.vectors[0])
	}
	return w
}

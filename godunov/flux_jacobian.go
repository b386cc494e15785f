package godunov

import (
	"errors"
	"fmt"
	"math"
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

	function                       system.Func // the law's flux
	innerJacobians, unused, shares rows
	before, after                  rows // the components, if they are not the conserved variables
	matrices, vectors              rows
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
		matrices: newRows(4, s.m*s.m), vectors: newRows(6, s.m), shares: newRows(2, s.n+1), function: s.problem.Law.Flux,
	}
	f.innerJacobians = unpadded(f.jacobians)
	f.findJunctions()
	f.lower, f.upper = f.newFaceStates(0), f.newFaceStates(1)
	if !s.direct {
		f.before, f.after = newRows(s.m, s.n), newRows(s.m, s.n)
	}
	return f
}

func (*jacobianFlux) courant() float64 { return 1 }

func (f *jacobianFlux) effort() float64 { return float64(f.m*f.m) / 2 }

// findSpeeds sets the Jacobians and their eigenvalues for the given cells. It adds those at which the
// law is not hyperbolic to the troubled ones, and reports whether there are none.
func (f *jacobianFlux) findSpeeds(cells rows, t float64) bool {
	f.atCentres(f.unused, f.innerJacobians, cells, t)
	count := len(f.troubled)
	general := func(j int) {
		if !f.spectrum.Eigenvalues(f.vectors[0], column(f.matrices[0], f.jacobians, j+1)) {
			f.troubled = append(f.troubled, j)
		}
		setColumn(f.speeds, j+1, f.vectors[0])
	}
	if f.m == 2 {
		a, b, c, d := f.innerJacobians[0], f.innerJacobians[1], f.innerJacobians[2], f.innerJacobians[3]
		b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
		slow, fast := f.speeds[0][1:][:len(a)], f.speeds[1][1:][:len(a)]
		for j := range a {
			mean, square := spectrum.Pair(a[j], b[j], c[j], d[j])
			apart := math.Sqrt(square)
			slow[j], fast[j] = mean-apart, mean+apart
			if !(apart <= math.MaxFloat64) {
				general(j)
			}
		}
	} else {
		for j := range f.n {
			general(j)
		}
	}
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
	f.source.damp(f.rises, dt/2)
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
	for j := 0; j < count && f.m > 2; j++ {
		if face := first + j; ofState[j] != 0 && !f.isFlat((face+f.n-1)%f.n) && !f.isFlat(face%f.n) {
			f.sharpen(face)
		}
	}
	return speed
}

// sharpen adds the polynomial's further terms on a face, in Newton's form.
func (f *jacobianFlux) sharpen(face int) {
	m := f.m
	lo, hi := min(f.speeds[0][face], f.speeds[0][face+1]), max(f.speeds[m-1][face], f.speeds[m-1][face+1])
	term, spare, still := f.vectors[0], f.vectors[1], true
	for k := range term {
		// The jump in the flux stands for A times that in the state.
		term[k] = f.lower.f[k][face+1] - f.upper.f[k][face] - lo*(f.lower.u[k][face+1]-f.upper.u[k][face])
		still = still && term[k] == 0
	}
	if still {
		return
	}
	nodes, weights := append(f.vectors[2][:0], lo, hi), append(f.vectors[3][:0], -lo, (hi+lo)/(hi-lo))
	for i := 1; i < m-1; i++ {
		left, right := f.speeds[i][face], f.speeds[i][face+1]
		node := (left + right) / 2
		// Nodes that are close would make the polynomial swing.
		const near = 0.02
		if slices.ContainsFunc(nodes, func(other float64) bool { return math.Abs(node-other) < near*(hi-lo) }) {
			continue
		}
		// The greater of the two speeds keeps a fan from holding a jump.
		weight := max(math.Abs(left), math.Abs(right))
		for l, other := range nodes {
			weight = (weight - weights[l]) / (node - other)
		}
		shift := nodes[len(nodes)-1]
		for k := range spare {
			sum := 0.0
			for l, jacobian := range f.jacobians[k*m:][:m] {
				sum += (jacobian[face] + jacobian[face+1]) * term[l]
			}
			spare[k] = sum/2 - shift*term[k]
			f.faces[k][face] -= weight / 2 * spare[k]
		}
		term, spare = spare, term
		nodes, weights = append(nodes, node), append(weights, weight)
	}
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

package godunov

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// exactFlux is Godunov's numerical flux for one equation, from the exact solution of its Riemann
// problem. At first order the scheme is then monotone, so it converges to the entropy solution
// for any flux, convex or not.
type exactFlux struct {
	*scheme
	scalar  law.Problem
	curves  scalarLaw
	varying bool // whether the flux depends on t or x
	ranged  bool // whether the maximum principle holds
	waves
	expected law.Interval // see expect

	junctions []bool // whether the flux jumped at the left face of each cell, in the last step

	leftFluxes, rightFluxes       rows // of the states on the two sides of each face
	speeds, drifts, centralFluxes rows
	onFaces, atCentres            system.RowFunc
	plain                         *plainFaces // nil unless the flux varies
}

// waves is what is known of the flux over the states that were met.
type waves struct {
	states  law.Interval
	bound   float64      // on their speeds, unless the flux varies
	riemann *law.Riemann // nil if the flux varies
	convex  bool         // or concave
}

func newExactFlux(s *scheme, p law.Problem) (*exactFlux, error) {
	f := &exactFlux{
		scheme: s, scalar: p, curves: newScalarLaw(p, &s.grid), varying: p.FluxVaries(), ranged: p.KeepsRange() &&
			s.problem.Explicit(),
		junctions:  make([]bool, s.n),
		leftFluxes: newRows(1, s.n+1), rightFluxes: newRows(1, s.n+1),
		speeds: newRows(1, s.n), drifts: newRows(1, s.n+2), centralFluxes: newRows(1, s.n),
	}
	places := make([]float64, s.n+1)
	for j := range places {
		places[j] = s.insideFace(j)
	}
	f.onFaces, f.atCentres = s.law.FluxRows(places), s.law.FluxRows(s.centres)
	if f.varying {
		f.plain = newPlainFaces(s)
	}
	lo, hi, err := p.Range()
	if err != nil {
		return nil, err
	}
	states := law.Interval{Min: min(lo, floats.Min(s.cells[0])), Max: max(hi, floats.Max(s.cells[0]))}
	s.met = []law.Interval{states}
	return f, f.admit(states)
}

// courant is lower at second order. Below a half, which the default CFL setting gives, the limited
// slopes make no new extrema.
func (f *exactFlux) courant() float64 {
	if f.settings.secondOrder() {
		return 0.6
	}
	return 1
}

func (f *exactFlux) effort() float64 {
	if f.varying {
		return 3
	}
	return 1
}

// admit prepares for the given states.
func (f *exactFlux) admit(states law.Interval) error {
	f.states, f.curves.scale = states, scaleOf(states)
	if !f.varying {
		flux := law.Bind(f.scalar.Flux)
		f.bound = flux.MaxSpeed(states.Min, states.Max)
		if !numeric.Finite(f.bound) {
			return fmt.Errorf("the flux has no finite wave speed for some states in %v; "+
				"change the flux or the conditions", states)
		}
		f.riemann = law.NewRiemann(flux, states.Min, states.Max)
	}
	f.convex = f.settings.secondOrder()
	for i, at := range f.curves.fewPoints(f.curves.flux) {
		if f.convex && (f.varying || i == 0) {
			f.convex = f.curves.curve(at.T, at.X).keepsCurvature(states)
		}
	}
	return nil
}

// expect prepares for many runs alike, which reach the given states, or the flux's own if those are zero.
func (f *exactFlux) expect(states law.Interval) {
	if states == (law.Interval{}) {
		states = f.states
	}
	f.expected = states
	if f.ranged && !f.varying {
		f.tabulate(states)
	}
	// A little more keeps small changes from asking for more, if the flux is defined there.
	margin, before := 1e-4*states.Length(), f.waves
	wider := law.Interval{Min: min(states.Min, f.states.Min) - margin, Max: max(states.Max, f.states.Max) + margin}
	if f.admit(wider) != nil {
		f.waves, f.curves.scale = before, scaleOf(before.states)
	}
}

// widened returns the admitted states with [lo, hi] among them. Without a maximum
// principle it leaves room to grow, where the flux is defined there.
func (f *exactFlux) widened(lo, hi float64) law.Interval {
	const room = 0.02
	states := law.Interval{Min: min(lo, f.states.Min), Max: max(hi, f.states.Max)}
	if f.ranged {
		return states
	}
	flux, margin := f.curves.curve(f.domain.T.Min, f.centres[0]), room*states.Length()
	if lo < f.states.Min && numeric.Finite(flux.at(lo-margin).speed) {
		states.Min -= margin
	}
	if hi > f.states.Max && numeric.Finite(flux.at(hi+margin).speed) {
		states.Max += margin
	}
	return states
}

func (f *exactFlux) fill(t, dt float64) error {
	padded := f.padded[0]
	for _, e := range f.ends {
		if u := padded[e.ghost]; e.Kind == law.GivenState && e.Known() && !f.states.Contains(u) {
			if err := f.admit(f.widened(u, u)); err != nil {
				return err
			}
		}
	}
	left, right, middles := f.left[0], f.right[0], padded
	if f.sloped {
		f.predict(t, dt)
		middles = f.middles[0]
	} else {
		copy(left, padded)
		copy(right, padded[1:])
	}
	if err := f.fillFaces(t); err != nil {
		return err
	}
	for _, e := range f.ends {
		e.middle[0], e.inside[0] = middles[e.cell+1], right[0]
		if e.Inward < 0 {
			e.inside[0] = left[f.n]
		}
	}
	f.closeEnds(t)
	return nil
}

// fillFaces sets the flux through each face from the states on its two sides.
func (f *exactFlux) fillFaces(t float64) error {
	faces, left, right := f.faces[0], f.left[0], f.right[0]
	f.speed = f.bound
	if !f.varying {
		f.onFaces(f.leftFluxes, nil, f.left, t)
		f.onFaces(f.rightFluxes, nil, f.right, t)
		f.riemann.FluxesBetween(faces, left, right, f.leftFluxes[0], f.rightFluxes[0])
		if finite(faces) {
			return nil
		}
	}
	others := f.plain.fill(f, t)
	for j := range faces {
		if f.varying {
			if len(others) == 0 || others[0] != j {
				continue
			}
			others = others[1:]
		}
		flux, speed, err := f.faceFlux(t, j, left[j], right[j])
		if math.IsNaN(flux + speed) { // Second order may overshoot the states at which the flux is defined.
			flux, speed, err = f.faceFlux(t, j, f.admitted(f.padded[0][j]), f.admitted(f.padded[0][j+1]))
		}
		if err != nil {
			return err
		}
		if !numeric.Finite(flux + speed) {
			return fmt.Errorf("the flux or its slope is not finite at t = %.6g, x = %.6g for states from "+
				"%.6g to %.6g; change the flux or the conditions", t, f.face(j), left[j], right[j])
		}
		faces[j], f.speed = flux, max(f.speed, speed)
	}
	return nil
}

func (f *exactFlux) admitted(u float64) float64 { return clamp(u, f.states.Min, f.states.Max) }

// faceFlux returns the flux through face j, and a bound on the speed of its waves.
func (f *exactFlux) faceFlux(t float64, j int, left, right float64) (flux, speed float64, err error) {
	if !f.varying {
		flux, _ = f.riemann.Flux(left, right)
		return flux, f.bound, nil
	}
	n, ring, curves := f.n, f.domain.Periodic, &f.curves
	if ring && j == n {
		return f.faces[0][0], 0, nil
	}
	here := curves.curveOnFace(t, j)
	a, b := here.at(left), here.at(right)
	if ring || 0 < j && j < n {
		before, after := curves.curve(t, f.centres[(j+n-1)%n]), curves.curve(t, f.centres[j])
		f.junctions[j] = curves.jumps(before, here, after, a, b)
		if f.junctions[j] {
			return curves.junction(before, after, f.padded[0][j], f.padded[0][j+1])
		}
	}
	flux, speed = here.between(a, b)
	return flux, speed, nil
}

func (f *exactFlux) through(e *end, t float64) float64 {
	left, right := e.outside[0], e.inside[0]
	if e.Inward < 0 {
		left, right = right, left
	}
	// An end is no junction, so there is no error.
	flux, speed, _ := f.faceFlux(t, e.face, left, right)
	if math.IsNaN(flux + speed) {
		flux, speed, _ = f.faceFlux(t, e.face, f.admitted(left), f.admitted(right))
	}
	f.faces[0][e.face] = flux
	return speed
}

// continues reports whether the states on the two sides of an end belong to one profile. They do
// not where a given state cannot enter as it is: a slope toward it could hold a false jump for ever.
func (f *exactFlux) continues(e *end, t float64) bool {
	if _, given := e.boundary.(givenState); !given {
		return true
	}
	flux := f.curves.curveOnFace(t, e.face)
	through, _ := flux.godunov(f.padded[0][e.face], f.padded[0][e.face+1])
	return through == flux.at(e.values[0]).f
}

// drawLines sets the rises. A flux that is not convex needs the gentlest limiter: a steep one can
// hold a shock too high for ever (Kurganov, Petrova and Popov, 2007).
func (f *exactFlux) drawLines(t float64) {
	padded, rises := f.padded[0], f.rises[0]
	if f.convex {
		f.limit(rises, padded)
	} else {
		for j := 1; j <= f.n; j++ {
			rises[j] = minmod(padded[j]-padded[j-1], padded[j+1]-padded[j])
		}
	}
	for _, e := range f.ends {
		if e.isFree() {
			rises[e.cell+1] = f.innerRise(e, padded)
		} else if !f.continues(e, t) {
			rises[e.cell+1] = 0
		}
	}
	for j := 0; j < f.n && f.varying; j++ {
		if f.junctions[j] {
			rises[j+1], rises[(j+f.n-1)%f.n+1] = 0, 0
		}
	}
}

// predict sets the states on the left and the right of each face at time t, the middle of the step.
func (f *exactFlux) predict(t, dt float64) {
	f.drawLines(t)
	cells := f.cells[0]
	n, ratio := len(cells), dt/2/f.dx
	rises, middles, drifts := f.rises[0][1:][:n], f.middles[0][1:][:n], f.drifts[0][:n]
	f.atCentres(f.centralFluxes, f.speeds, f.cells, t)
	for j, speed := range f.speeds[0][:n] {
		drift := -ratio * speed * rises[j]
		if math.IsNaN(drift) {
			drift = 0
		}
		drifts[j], middles[j] = drift, cells[j]+drift
	}
	if f.varying {
		f.plain.addChangeInX(f, middles, t, ratio)
	}
	f.addImplicit(f.middles, t, dt)
	before, after := f.padded[0][:n], f.padded[0][2:][:n]
	left, right := f.left[0], f.right[0]
	lower, upper := right[:n], left[1:][:n]
	for j, u := range cells {
		// Transport alone must not take a face past the neighbour's state.
		base, half := middles[j]-drifts[j], 0.5*rises[j]
		lower[j] = base + minmod(drifts[j]-half, before[j]-u)
		upper[j] = base + minmod(drifts[j]+half, after[j]-u)
	}
	for _, e := range f.ends {
		if _, inside := e.sides(); e.isFree() {
			inside[0][0] = middles[e.cell] - e.Inward*rises[e.cell]/2
		}
	}
	left[0], right[n] = right[0], left[n]
	if f.domain.Periodic {
		left[0], right[n] = left[n], right[0]
	}
}

// accepts reports whether the step was also stable for the states that it
// reached, and if so admits them. That stands in for the maximum principle.
func (f *exactFlux) accepts(t, dt float64) bool {
	if f.ranged {
		return true
	}
	cells, next := f.cells[0], f.next[0]
	if !finite(next) {
		return false
	}
	stable := func(speed float64) bool { return dt <= f.stabilityLimit(speed)*(1+roundoff) }
	for j := 0; j < f.n && f.varying; j++ {
		if math.Abs(next[j]-cells[j]) > f.curves.scale/curvePieces {
			if _, speed := f.curves.curve(t, f.centres[j]).godunov(cells[j], next[j]); !stable(speed) {
				return false
			}
		}
	}
	lo, hi := floats.Min(next), floats.Max(next)
	if f.states.Contains(lo) && f.states.Contains(hi) {
		return true
	}
	before := f.waves
	if f.admit(f.widened(lo, hi)) != nil || !stable(f.bound) {
		f.waves, f.curves.scale = before, scaleOf(before.states)
		return false
	}
	f.speed = max(f.speed, f.bound)
	return true
}

// nearestFlow uses that the flow never falls as a state on the left rises.
func (f *exactFlux) nearestFlow(e *end, given, t float64) (flow float64) {
	const widenings = 12
	flux := f.curves.curveOnFace(t, e.face)
	inside := flux.at(f.cells[0][e.cell])
	more := math.Copysign(1, given-inside.f)
	reach := more * e.Inward * f.curves.scale / curvePieces
	flow = inside.f
	for range widenings {
		left, right := flux.at(inside.u+reach), inside
		if e.Inward < 0 {
			left, right = right, left
		}
		// A wider search is also a coarser one, and may pass over what the last one found.
		caused, _ := flux.between(left, right)
		flow = more * max(more*flow, more*caused)
		if !(more*(given-flow) > roundoff*math.Abs(inside.f)) {
			return given
		}
		reach *= 4
	}
	return flow
}

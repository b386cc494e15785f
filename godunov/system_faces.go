package godunov

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// faces gives the fluxes between the cells of a system.
//
// The profile in a cell is of the components, whose limited slopes keep them positive. For
// shallow water it is of the depth, the velocity and the surface's level.
type faces struct {
	problem system.Problem
	law     *system.Evaluator
	ends    []*systemEnd
	centres []float64
	dx      float64

	water    *system.ShallowWater // or nil
	bed      []float64            // in each cell
	dryDepth float64

	means, lefts, rights states // the profiles: in the middle of each cell, and at its two faces
	stage, scratch       states
	topSpeed             float64 // so far
}

type systemEnd struct {
	system.Side
	given   system.Conditions
	entered bool // whether a wave could
}

func newFaces(p system.Problem, n int) *faces {
	m := len(p.Law.Components())
	f := &faces{
		problem: p, law: p.Evaluator(), centres: field.Centres(p.Domain.X.Min, p.Domain.X.Max, n), dx: p.Domain.X.Length() / float64(n),
		stage: newStates(n, m), scratch: newStates(8, m),
	}
	for _, side := range p.Ends() {
		f.ends = append(f.ends, &systemEnd{Side: side, given: side.State.Ordered(p.Law)})
	}
	if water, ok := p.Law.(system.ShallowWater); ok {
		water.Gravity = f.law.Params[0].Real
		f.water, m = &water, m+1
		for _, x := range f.centres {
			f.bed = append(f.bed, water.Elevation(x))
		}
	}
	f.means, f.lefts, f.rights = newStates(n, m), newStates(n+1, m), newStates(n+1, m)
	return f
}

func (f *faces) setDryDepth(cells states) {
	const share = 1e-8
	for _, u := range cells {
		f.dryDepth = max(f.dryDepth, share*u[0])
	}
	for _, e := range f.ends {
		if e.given[0] != nil {
			f.dryDepth = max(f.dryDepth, share*e.given[0].At(f.problem.Domain.T.Max))
		}
	}
}

// dry stops a film of water, whose velocity would be rounding over rounding.
func (f *faces) dry(u []float64) {
	if f.water != nil && u[0] <= f.dryDepth {
		u[0], u[1] = max(u[0], 0), 0
	}
}

// profile stores the variables of the profile for a conserved state over a bed.
func (f *faces) profile(dst, u []float64, bed float64) {
	if f.water == nil {
		f.law.Primitive(dst, u)
	} else if dst[0], dst[1], dst[2] = max(u[0], 0), 0, max(u[0], 0)+bed; u[0] > f.dryDepth {
		dst[1] = u[1] / u[0]
	}
}

// conserved is the inverse of profile. Water stands on the higher of its own bed and the given one.
func (f *faces) conserved(u, profile []float64, bed float64) {
	if f.water == nil {
		f.law.Conserved(u, profile)
		return
	}
	u[0] = max(min(profile[0], profile[2]-bed), 0)
	u[1] = u[0] * profile[1]
}

// beyond stores the profile's variables outside an end, given those inside.
func (f *faces) beyond(dst, inside []float64, e *systemEnd, t float64) {
	copy(dst, inside)
	if e.Kind == law.Wall {
		system.Reflect(f.problem.Law, dst)
	}
	if len(e.State) == 0 {
		return
	}
	w, bed := f.scratch[0], 0.0
	if f.water != nil {
		bed = inside[2] - inside[0]
	}
	f.conserved(w, inside, bed)
	f.law.Primitive(w, w)
	for k, c := range e.given {
		if c != nil {
			w[k] = c.At(t)
		}
	}
	if f.water != nil && e.given[0] == nil && e.Inward*w[1] > 0 {
		// A discharge alone cannot set a faster inflow than the critical one.
		w[0] = max(w[0], math.Cbrt(w[1]*w[1]/f.water.Gravity))
	}
	f.law.Conserved(w, w)
	f.profile(dst, w, bed)
}

// reconstruct fills the two sides of each face: lefts from the cell before, and rights from the cell after.
func (f *faces) reconstruct(cells states, t float64, sloped bool) {
	n := len(cells)
	for j, u := range cells {
		if f.water == nil {
			f.profile(f.means[j], u, 0)
		} else {
			f.profile(f.means[j], u, f.bed[j])
		}
	}
	for j, mean := range f.means {
		before, after, inner := f.means[(j+n-1)%n], f.means[(j+1)%n], len(f.ends) == 0 || j > 0 && j < n-1
		for k, w := range mean {
			rise := 0.0
			if sloped && inner {
				rise = limitedRise(w-before[k], after[k]-w, true)
			}
			f.rights[j][k], f.lefts[j+1][k] = w-rise/2, w+rise/2
		}
	}
	if len(f.ends) == 0 {
		copy(f.lefts[0], f.lefts[n])
		copy(f.rights[n], f.rights[0])
		return
	}
	f.beyond(f.lefts[0], f.rights[0], f.ends[0], t)
	f.beyond(f.rights[n], f.lefts[n], f.ends[1], t)
}

// speeds returns the least and the greatest wave speed at a conserved state.
func (f *faces) speeds(u []float64, t, x float64) (lo, hi float64, err error) {
	speeds := f.scratch[2]
	if err := f.law.Speeds(speeds, u, t, x); err != nil {
		f.law.Primitive(speeds, u)
		return 0, 0, fmt.Errorf("at t = %g, x = %g, where %s, %w", t, x, system.Describe(f.problem.Law, speeds), err)
	}
	return speeds[0], speeds[len(speeds)-1], nil
}

// fastest returns the top wave speed in the cells.
func (f *faces) fastest(cells states, t float64) (top float64, err error) {
	for j, u := range cells {
		lo, hi, err := f.speeds(u, t, f.centres[j])
		if err != nil {
			return 0, err
		}
		top = max(top, -lo, hi)
	}
	f.topSpeed = max(f.topSpeed, top)
	return top, nil
}

// divergence stores the rate at which the fluxes and the bed change each cell. It returns the
// net inflow of the first variable, and the top speed on the faces.
func (f *faces) divergence(rates, cells states, t float64, sloped bool) (inflow, top float64, err error) {
	f.reconstruct(cells, t, sloped)
	n, left, right, flux, other := len(cells), f.scratch[3], f.scratch[4], f.scratch[5], f.scratch[6]
	for _, rate := range rates {
		clear(rate)
	}
	for j := range n + 1 {
		l, r, x, bed := f.lefts[j], f.rights[j], f.problem.Domain.X.Min+float64(j)*f.dx, 0.0
		if j == n && len(f.ends) == 0 {
			x = f.problem.Domain.X.Min
		}
		if f.water != nil {
			bed = max(l[2]-l[0], r[2]-r[0])
		}
		f.conserved(left, l, bed)
		f.conserved(right, r, bed)
		lo, hi, err := f.hll(flux, other, left, right, t, x)
		if top = max(top, -lo, hi); err != nil {
			return 0, top, err
		}
		if len(f.ends) > 0 && j%n == 0 {
			e := f.ends[min(j, 1)]
			e.entered = e.entered || max(e.Inward*lo, e.Inward*hi) > 1e-9*(hi-lo)
			for k, c := range f.problem.Law.Components() {
				if e.Kind == law.Wall && !c.Odd {
					flux[k] = 0
				}
			}
			inflow += e.Inward * flux[0]
		}
		for k, through := range flux {
			var beforeStep, afterStep float64 // the thrust of the water below the step in the bed
			if f.water != nil && k == 1 {
				beforeStep, afterStep = f.water.Gravity/2*(l[0]*l[0]-left[0]*left[0]), f.water.Gravity/2*(r[0]*r[0]-right[0]*right[0])
			}
			if j > 0 {
				rates[j-1][k] -= (through + beforeStep) / f.dx
			}
			if j < n {
				rates[j][k] += (through + afterStep) / f.dx
			}
		}
	}
	for j := 0; j < n && f.water != nil; j++ { // the slope of the bed within the cell
		l, r := f.rights[j], f.lefts[j+1]
		rates[j][1] -= f.water.Gravity * (l[0] + r[0]) / 2 * (r[2] - r[0] - l[2] + l[0]) / f.dx
	}
	return inflow, top, nil
}

// hll stores the flux between two conserved states, and returns the bounds on the wave speeds (Davis, 1988).
func (f *faces) hll(flux, other, left, right []float64, t, x float64) (lo, hi float64, err error) {
	if lo, hi, err = f.speeds(left, t, x); err != nil {
		return 0, 0, err
	}
	if f.law.Flux(flux, left, t, x); slices.Equal(left, right) {
		return lo, hi, nil
	}
	otherLo, otherHi, err := f.speeds(right, t, x)
	lo, hi = min(lo, otherLo), max(hi, otherHi)
	f.law.Flux(other, right, t, x)
	for k := range flux {
		switch {
		case lo >= 0:
		case hi <= 0:
			flux[k] = other[k]
		default:
			flux[k] = (hi*flux[k] - lo*other[k] + lo*hi*(right[k]-left[k])) / (hi - lo)
		}
	}
	return lo, hi, err
}

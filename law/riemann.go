package law

import "math"

// Riemann solves the Riemann problem of one flux: the inviscid law with a
// single jump at x = 0. The flux need not be convex or smooth.
//
// By Osher's formula, the entropy solution at x/t = ξ is the state between the
// two sides at which f(u) - ξu is least if the jump rises, and greatest if it
// falls. A Riemann is safe for concurrent use.
type Riemann struct {
	f           FluxFunc
	inflections []float64
	sonic       []fluxPoint // where f′ reaches zero
}

// fluxPoint is a state and its flux.
type fluxPoint struct{ u, f float64 }

// NewRiemann returns a solver that is exact for states in [lo, hi]. Outside
// that range it takes f to have no further extremum or inflection.
func NewRiemann(f FluxFunc, lo, hi float64) *Riemann {
	r := &Riemann{f: f, inflections: f.inflections(lo, hi)}
	r.eachWithSpeed(0, lo, hi, func(u float64) { r.sonic = append(r.sonic, r.point(u)) })
	return r
}

// Flux returns Godunov's flux, which is the flux through x = 0, and the state
// that attains it. It does not allocate.
func (r *Riemann) Flux(left, right float64) (flux, state float64) {
	p := r.atOrigin(r.point(left), r.point(right))
	return p.f, p.u
}

// FluxesBetween sets dst[i] to Godunov's flux between the states left[i] and right[i], whose
// fluxes are known.
func (r *Riemann) FluxesBetween(dst, left, right, leftFluxes, rightFluxes []float64) {
	n := len(dst)
	left, right, leftFluxes, rightFluxes = left[:n], right[:n], leftFluxes[:n], rightFluxes[:n]
	for i := range dst {
		dst[i] = r.atOrigin(fluxPoint{left[i], leftFluxes[i]}, fluxPoint{right[i], rightFluxes[i]}).f
	}
}

// At returns the entropy solution along the ray x/t = xOverT. An infinite
// ratio, as at t = 0, gives the state on that side.
func (r *Riemann) At(left, right, xOverT float64) float64 {
	switch {
	case math.IsNaN(left + right + xOverT):
		return math.NaN()
	case math.IsInf(xOverT, -1):
		return left
	case math.IsInf(xOverT, 1):
		return right
	}
	direction := sign(right - left)
	best, least := left, math.Inf(1)
	consider := func(u float64) {
		if cost := direction * (r.f.value(u) - xOverT*u); cost < least {
			best, least = u, cost
		}
	}
	consider(left)
	consider(right)
	r.eachWithSpeed(xOverT, min(left, right), max(left, right), consider)
	return best
}

func (r *Riemann) point(u float64) fluxPoint { return fluxPoint{u, r.f.value(u)} }

// atOrigin is Osher's formula at ξ = 0, where the candidates are known.
func (r *Riemann) atOrigin(left, right fluxPoint) fluxPoint {
	lo, hi, direction := left.u, right.u, 1.0
	if lo > hi {
		lo, hi, direction = hi, lo, -1
	}
	best := left
	if direction*right.f < direction*best.f || math.IsNaN(right.f) {
		best = right
	}
	for _, p := range r.sonic {
		if lo < p.u && p.u < hi && direction*p.f < direction*best.f {
			best = p
		}
	}
	return best
}

// eachWithSpeed visits the states in [lo, hi] whose waves have the given speed.
func (r *Riemann) eachWithSpeed(speed, lo, hi float64, visit func(u float64)) {
	for _, cut := range r.inflections {
		if lo < cut && cut < hi {
			if u, ok := r.f.stateWithSpeed(speed, lo, cut); ok {
				visit(u)
			}
			lo = cut
		}
	}
	if u, ok := r.f.stateWithSpeed(speed, lo, hi); ok {
		visit(u)
	}
}

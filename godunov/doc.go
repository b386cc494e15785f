// Package godunov solves a hyperbolic system of balance laws by finite volumes, and estimates
// the error of the result. A scalar law is a system of one component.
//
// [Refine] chooses the grid, [AssessSystem] judges a given one, and [SolveSystem] only solves.
// [Solve] and [Reference] are views of those for a scalar law. A [Tape] differentiates a run.
//
// The scheme is conservative, and of first or second order. Waves are explicit, and set the time
// step. Viscosity and the source are implicit, so neither a fine grid nor a fast decay shortens it.
//
// # The scheme
//
// At second order the states at a face are MUSCL–Hancock's, with the monotonized central limiter. A scalar flux
// that is neither convex nor concave takes minmod. Viscosity and the linearized source are solved together, by an
// L-stable Runge–Kutta method of two stages. First order takes the cells' means, and backward Euler.
//
// The numerical flux is the sharpest that the law allows:
//
//   - for one equation, Godunov's, from the exact Riemann solution;
//   - for shallow water, HLL with hydrostatic reconstruction (Audusse et al., 2004);
//   - for a gas or ARZ traffic, the law's own Riemann solver;
//   - for any other system, a polynomial in the Jacobian that upwinds every wave (Castro and Fernández-Nieto, 2012).
//
// Steady states hold: a lake stays at rest, and a uniform flow leaves an open boundary unchanged. Where a boundary
// gives some components, the others follow from the inside, along the entering waves.
//
// A cell gets its exact share of a source or an initial pulse. A step or a crest in the bed falls on the nearest
// face, and so does a jump of the flux in x. For one equation whose two fluxes have one peak, the flow there is
// the lesser of demand and supply. Otherwise it is the limit of vanishing viscosity. A system parts the jump into
// waves (Bale, LeVeque, Mitran and Rossmanith, 2002).
//
// Time steps land on the breaks of the conditions and the law. A step fails if it makes a depth, a density or a
// pressure negative, or if the source bent too much over it. It is then taken again, at first order around the
// cells at fault, and then shorter.
//
// # The estimated error
//
// Each grid is compared with those of a half and a quarter of its cells, or under 32 cells with one of 256. The
// differences are extrapolated at the observed order, kept between ½ and the scheme's own, with a safety factor of
// 1.25. A moving front counts for half a cell at least.
//
// The error is a share of the component's variation: its mean distance from its median. Floors keep that share
// meaningful. The variation counts as at least
//
//   - a hundredth of the component's usual range in x;
//   - a tenth of its mean size, if it is nearly steady beside another that swings, or is constant;
//   - at rest, a hundredth of the change in a wave that carries its whole flux.
package godunov

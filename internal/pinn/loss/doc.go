// Package loss states a hyperbolic system and its data as residuals of a stack.
//
// The stack outputs either the scaled state w, for the strong form, or a potential N with
// w = N_ξ. With the scaled flux g, source σ and viscosity γ, each conserved variable obeys
//
//	w_τ + g_ξ - γ w_ξξ = σ     or     N_τ + g - γ N_ξξ = M, where M_ξ = σ.
//
// The second is the law's Hamilton–Jacobi form, whose residual stays bounded at a shock.
//
// Each kind of term has a file. Those named single_ hold what only one equation has: an exact
// Riemann solver at its boundaries, tracks along which readings give the potential, and a maximum principle.
//
// # Tracks
//
// Eight or more readings at one time or one place, with no gap above a 30th of the domain, are integrated into
// values of N. So are the conditions. A track that does not meet the longest one over x gives N only up to a
// constant. Every reading is also fitted as a value of u, under a pseudo-Huber loss.
//
// # Boundary conditions
//
//   - A given state enters by the Riemann problem between it and the model's state just inside. It imposes nothing
//     while waves leave. For a system, only the entering waves' part of the difference must vanish (Dubois and
//     LeFloch, 1988). In the strong form with viscosity it is a Dirichlet value.
//   - A wall or a given flux is a track, N_t = M - flux. The boundary is also drawn toward the state that carries that
//     flow.
//   - An open boundary or a given gradient is fitted as u_x in the strong form with viscosity. Otherwise it keeps the
//     state that it last had, moved on by the law while waves enter.
//   - On a periodic domain the inputs are a sine and a cosine that travel with the mean wave.
//
// # Sources and varying fluxes
//
// M is a table on a grid that holds the source's breaks, so a narrow source counts in full. If the source depends
// on u or on a fitted parameter, one equation renews the table every 20 steps. A system keeps the table of its
// middle state, and gives the remainder an output of its own.
//
// A jump of the flux at a fixed x₀ adds |x - x₀| to the inputs, for up to 32 jumps. In the strong form a term
// makes the flow continuous there. In the potential form it forbids waves that leave the jump on both sides.
//
// # Loopholes
//
// From conditions alone, nothing but the law holds the interior. States beyond the data's range cost their square,
// or they would hide mass. Extra points lie near each boundary, where a thin layer would cost too little. A flux
// that is neither convex nor concave gets some viscosity everywhere, since the state behind a shock depends on the
// path through it.
//
// Where a parameter is unknown, the residual is divided by the wave speed, or the fit would gain by slowing the
// waves.
package loss

// Package fourdvar reconstructs the solution of a conservation law, or of a system of them, from readings by
// variational data assimilation (4D-Var: Le Dimet and Talagrand, 1986).
//
// Whatever is unknown is a set of coefficients with a prior: a constant, a function, the initial state, or the
// history of a boundary. Gauss–Newton steps find those whose finite-volume solution best fits the readings. The
// same normal equations give the smoothing, the standard errors, the bands, and what the readings cannot tell.
//
// # The fit
//
// The grids double from 30 cells, until the estimate no longer changes or a budget of work is spent. Each constant
// is first sought from a thousandth to a thousand times its guess, in both signs.
//
// A function is its first guess plus a cubic spline. A positive one is its guess times the spline's exponential.
// The regularisation is a smoothed random walk, whose size and length are the likeliest for the readings (MacKay,
// 1992). If the readings make a tenth of their changes in jumps, states are regularised by their total variation
// instead.
//
// A gauge's noise is estimated from its own roughness and its misses, unless it is given. Misses that last from
// one reading to the next are the law's error. They make the readings count as fewer. The misfit is pseudo-Huber,
// and a reading far from both the estimate and its neighbours is left out.
//
// # Bands
//
// Standard errors and bands come from the Laplace approximation, with the law's error and the change from the last
// grid but one. Where states jump, the band is the 5th and 95th percentiles of up to 48 fits, each widened by 1 %
// of the range. Those go from random states to readings with fresh noise (Kitanidis, 1995).
package fourdvar

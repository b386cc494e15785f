// Package pde solves a partial differential equation with a physics-informed network. The caller states a
// [Problem], with its domain, equations and conditions, and calls [Solve]. The solution should be smooth: package
// pinn takes conservation laws with shocks.
//
// # The method
//
// The network has four layers of sines. It is fitted by Levenberg–Marquardt, in rounds of 100 iterations. It
// starts with 8 units in each layer, and widens after a round that gains less than a factor of two.
//
// The points are redrawn every five iterations. They crowd toward the faces of the box and toward large residuals.
//
// Where the residual gathers in a small part of the domain, the network gets an input that resolves corners and
// thin layers at the faces of the box.
//
// Units do not matter. An output's unit is the variation of its given values, or what it takes to balance the
// equation. Each residual is divided by the size of its terms.
//
// A problem that evolves from an initial state, with no readings or unknowns, is solved one window of time after
// another. Each starts from the last one's weights and final state. Its length follows the residual.
//
// Once the misfit at the readings stops falling, they weigh less, until the equations hold.
package pde

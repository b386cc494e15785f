// Package stackpinn reconstructs the state of 1-D conservation laws from sparse
// readings, with the stacked-residual physics-informed network of Eshkofti and
// Barreau (arXiv 2503.14222). It holds no code: this page shows the way through
// the packages, each of which has a runnable example.
//
// # A conservation law
//
// State the problem with [github.com/stackpinn/stackpinn/law]. Take a flux for traffic from
// [github.com/stackpinn/stackpinn/lwr], or a system such as shallow water from
// [github.com/stackpinn/stackpinn/system]. [github.com/stackpinn/stackpinn/problemfile]
// reads the same from a TOML file. Then choose a method:
//
//   - [github.com/stackpinn/stackpinn/pinn] trains the network on any mix of conditions and readings.
//   - [github.com/stackpinn/stackpinn/godunov] solves a fully stated problem by finite volumes.
//   - [github.com/stackpinn/stackpinn/fourdvar] fits finite volumes to readings.
//
// Results are grids of [github.com/stackpinn/stackpinn/field], and come with the
// warnings and notes of [github.com/stackpinn/stackpinn/notice].
//
// # A real road
//
//  1. [github.com/stackpinn/stackpinn/sensor] reads detector and probe files, and
//     [github.com/stackpinn/stackpinn/layout] the lanes and ramps.
//  2. [github.com/stackpinn/stackpinn/traffic] reconstructs speed, density and flow.
//  3. [github.com/stackpinn/stackpinn/congestion] finds bottlenecks, delay and travel times.
//
// # An equation of your own
//
// Write its residuals in the numbers of [github.com/stackpinn/stackpinn/dual], and
// [github.com/stackpinn/stackpinn/pde] solves it. For a loss of your own, give them to
// [github.com/stackpinn/stackpinn/stack], which derives the gradient and the Jacobian.
// [github.com/stackpinn/stackpinn/train] runs an optimizer of [github.com/stackpinn/stackpinn/optim]
// on that loss. A stage of your own can build on [github.com/stackpinn/stackpinn/mlp] and
// [github.com/stackpinn/stackpinn/residual].
//
// # The paper
//
// [github.com/stackpinn/stackpinn/repro] reruns its experiment. The command
// [github.com/stackpinn/stackpinn/cmd/stackpinn] does all of this from files.
package stackpinn

// Package mlp is a multilayer perceptron that carries jets, so that one pass gives
// its outputs and their derivatives: u_x, u_t and u_xx, or those of any [dual.Layout].
//
// A [Network] is only a shape: its parameters are a flat vector that the caller
// owns. A [Pass] evaluates it on a [Tile] of points, and finds the gradient of
// any function of the output jets by one reverse pass, without a tape.
//
// Any layout's chain rule is a sum of products of whole planes. For tanh and the four planes of a conservation
// law, the kernels have it as one loop. There a stage's output is linear in the last two channels of each layer's
// jet, with the same factor for both. Their adjoints stay proportional through every layer, so the reverse pass
// folds them into one. That saves a quarter of its products.
package mlp

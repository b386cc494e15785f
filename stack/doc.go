// Package stack composes networks into the stacked-residual PINN of Eshkofti and
// Barreau (arXiv 2503.14222), and differentiates a loss averaged over its stages.
//
// A [Stack] is only a shape: an [InputMap] and a chain of [Stage] values, each
// of which refines the estimate of the one before. Its parameters are a flat
// vector that the caller owns. An [Evaluator] gives the jets of any stage, and a
// [Loss] gives a value and a gradient that any optimizer can use. The package
// knows no equation: the physics and the data are [Term] values, most easily
// written as a [ResidualTerm]. A [Model] is a trained stack, to predict with and
// to save.
//
// # One step
//
// Derivatives in the coordinates go forward through the networks as jets. Gradients in the parameters come from
// one reverse pass over those jets. A tile of 16 points goes through every stage, the loss and the reverse pass
// while it is in cache.
//
// Tiles are dealt into chunks by their count alone, and the chunks' sums are added in order. So the number of
// threads does not change the bits.
package stack

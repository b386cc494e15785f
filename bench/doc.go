// Package bench holds the benchmarks of the hot path, from single kernels to a
// whole training step:
//
//	go test -bench . ./bench
//
// The command in compare tracks them against a git revision, and the one in
// peers times them beside JAX and PyTorch. docs/performance.md has the figures.
package bench

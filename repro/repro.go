// Package repro reruns the traffic experiment of Eshkofti and Barreau (arXiv
// 2503.14222): stacks of several depths learn a simulated road from samples of
// it, and are scored on the whole road.
//
// A [Plan] lists the experiment's runs. Each [Run] is independent of the others,
// and gives the same bits on any number of threads. docs/reproduction.md says
// which of the paper's claims held.
package repro

// PaperError returns the relative L2 error that the paper's Table I gives for a
// stack of that many blocks, if it gives one.
func PaperError(blocks int) (relativeL2 float64, ok bool) {
	relativeL2, ok = map[int]float64{0: 0.1898, 1: 0.1386, 3: 0.0486, 5: 0.0466}[blocks]
	return relativeL2, ok
}

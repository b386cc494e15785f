// Package detectors judges a road's stations, and repairs what they read.
//
// Each station, over each day, is either sound or has a [Fault]. The verdict is the
// most probable account of all readings, where a fault has a cost, and so has each
// misfit that it would explain: between a station's own quantities, and between
// its counts and those of the next sound station, which conservation ties together.
// Speeds alone convict a station only of a standstill that never spreads, so a queue
// that only one station sees is kept.
package detectors

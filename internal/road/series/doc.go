// Package series holds what all parts of a road's reconstruction share: the state of
// traffic, samples of it, and their tracks in time.
package series

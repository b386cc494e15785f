// Package kriging makes a road's first guess: it fits the covariances, cuts the road into
// windows, conditions each on its samples, and fits the stations' factors.
package kriging

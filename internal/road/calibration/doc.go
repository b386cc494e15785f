// Package calibration learns a road's own correction from days whose true speeds are known.
//
// The correction is one more residual block: the mean of four networks of two layers of 32. Each sees the estimate
// at the point and around it, and the point's place among the stations. It also sees the readings of the two
// stations to each side, taken along the waves.
//
// The truth is cut into twelve stretches that tilt with the jam waves, so that no jam is both learnt and scored.
// Each network is trained without three of them, and scored on those. With two or more days the gain is measured
// again, on whole days held out.
package calibration

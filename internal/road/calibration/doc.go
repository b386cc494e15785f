// Package calibration learns a road's own correction from days whose true speeds are known.
package calibration

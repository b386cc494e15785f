// Package detectors judges a road's stations, and turns their occupancy into density.
package detectors

// Package band calibrates a road's error band on stations that are left out.
package band

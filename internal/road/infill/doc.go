// Package infill estimates a station's missing counts from its neighbours'.
package infill

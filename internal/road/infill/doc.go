// Package infill estimates a station's missing counts from its neighbours'.
//
// The estimate is the mean of three ridge regressions, on the nearest two, four and six stations. It is moved by
// those regressions' errors at nearby times, and at that time of day.
package infill

// Package band calibrates a road's error band on stations that are left out.
//
// The half-width is kriging's standard error times a factor. That depends on how slow the estimate is, and on how
// far the nearby readings lie from it. So the band is wide at a front and in stop-and-go traffic. The factor's
// four coefficients minimise the interval score of the errors that kriging makes at each station without that
// station, or at each platoon of probes.
//
// Half of what the estimate does not follow at a station is put down to the sensor. A further 3 % of the speed
// stands for what all sensors get wrong alike. On travel time, the errors between two stations go together, and
// those of two such stretches have a correlation of 0.2.
package band

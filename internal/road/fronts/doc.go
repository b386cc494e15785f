// Package fronts finds each station's regime, and places a queue's tail and head
// between the stations, by their passages and by the counts.
package fronts

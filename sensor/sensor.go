// Package sensor reads road traffic readings from detector and probe files, as
// their owners save them, and screens out those that cannot be right.
//
// Whatever the file holds, readings come out in the native units: s, m, km/h,
// veh/km, veh/h and %. Positions rise in the direction of travel, and a time is
// the centre of its interval. No origin is moved, so that files of one road
// line up: a date is in Unix seconds, a bare clock time counts from the first
// midnight, and falling mileposts are negated.
package sensor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/notice"
)

// A Reading is what was measured at one time and place. A quantity that was
// not measured, or was screened out, is NaN.
type Reading struct {
	Time      float64 // s
	Position  float64 // m
	Speed     float64 // km/h
	Density   float64 // veh/km
	Flow      float64 // veh/h
	Occupancy float64 // %
	Sensor    int     // index into Set.Sensors, if that is not empty
}

// A Set is the readings of one road in one direction.
type Set struct {
	// Readings are in order of time, then position. Each has at least one quantity.
	Readings []Reading
	// Sensors holds the names in the sensor column, sorted. It is empty without one.
	Sensors []string
	// Probes is true for readings from moving vehicles, and false for fixed stations.
	Probes bool
	// Interval is the usual time between a station's readings, in s. It is 0 for probes.
	Interval float64
	// Until, unless nil, is the time at which the last interval was cut short, in s.
	Until *float64
	// Stations are in order of position, and include those that have no reading left.
	// Probes have none.
	Stations []Station
	// Ends are the outer ends of the first and the last segment, in m, if the stations
	// are the middles of segments. Other readings have none.
	Ends []float64
	// Tally counts over the whole file.
	Tally Tally
	// Columns says where each thing was read from.
	Columns []Column
	// Frame leads back to the file's units and clock.
	Frame Frame
	// Source reads other files as this one was read.
	Source Source
	// Notices say what is probably wrong and what was assumed.
	Notices notice.List
}

// A Column names the columns of a file that gave one thing, such as "speed", and their unit.
type Column struct {
	Role  string
	Names []string
	Unit  string
}

// A Station is a fixed position that has rows in the file.
type Station struct {
	Position float64 // m
	Name     string  // from the sensor column, or empty
	Tally    Tally
}

// A Tally says what became of a file's rows. Blank and the fields after it
// count skipped cells, of which a row has one for each quantity and lane; the
// rest of such a row is kept.
type Tally struct {
	Rows     int
	Kept     int // readings that came of them
	Dropped  int // rows that match Format.Drop or are not of a station, or whose time came twice
	Repeated int // rows with the time and position of another

	Blank      int
	Negative   int
	Impossible int
	Stuck      int
	NoVehicles int // speeds given for an interval without vehicles
}

func (t *Tally) add(u Tally) {
	t.Rows += u.Rows
	t.Kept += u.Kept
	t.Dropped += u.Dropped
	t.Repeated += u.Repeated
	t.Blank += u.Blank
	t.Negative += u.Negative
	t.Impossible += u.Impossible
	t.Stuck += u.Stuck
	t.NoVehicles += u.NoVehicles
}

// String lists what was left out, as in "12 dropped, 3 blank". It is empty if nothing was.
func (t Tally) String() string {
	names := []string{"dropped", "repeated", "blank", "negative", "impossible", "stuck", "without vehicles"}
	var parts []string
	for i, n := range []int{t.Dropped, t.Repeated, t.Blank, t.Negative, t.Impossible, t.Stuck, t.NoVehicles} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, names[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// A Quantity is something that a reading may hold.
type Quantity int

const (
	Speed Quantity = iota
	Density
	Flow
	Occupancy
	quantities
)

// String returns the quantity's name in the native format.
func (q Quantity) String() string { return measures[q].name }

// Value returns one quantity of a reading.
func (r Reading) Value(q Quantity) float64 {
	return [quantities]float64{r.Speed, r.Density, r.Flow, r.Occupancy}[q]
}

// Quantities returns those that at least one reading has.
func (s *Set) Quantities() []Quantity {
	var found []Quantity
	for q := range quantities {
		if slices.ContainsFunc(s.Readings, func(r Reading) bool { return !math.IsNaN(r.Value(q)) }) {
			found = append(found, q)
		}
	}
	return found
}

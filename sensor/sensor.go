// Package sensor reads road traffic readings from detector and probe files, as
// their owners save them, and screens out those that cannot be right.
//
// Whatever the file holds, readings come out in the native units: s, m, km/h,
// veh/km, veh/h and %. Positions rise in the direction of travel, and a time is
// the centre of its interval. No origin is moved, so that files of one road
// line up: a date is in Unix seconds, a bare clock time counts from the first
// midnight, and falling mileposts are negated.
package sensor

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
	// Stations are in order of position, and include those that have no reading left.
	// Probes have none.
	Stations []Station
	// Tally counts over the whole file.
	Tally Tally
	// Frame leads back to the file's units and clock.
	Frame Frame
	// Warnings say what is probably wrong, and Notes what was assumed.
	Warnings, Notes []string
}

// A Station is a fixed position that has rows in the file.
type Station struct {
	Position float64 // m
	Name     string  // from the sensor column, or empty
	Tally    Tally
}

// A Tally says what became of a file's rows. Rows, Kept, Dropped and Repeated
// count rows. The others count cells, of which a row has one for each quantity
// and lane; the rest of such a row is kept.
type Tally struct {
	Rows     int `json:"rows"`
	Kept     int `json:"kept"`     // rows that gave a reading
	Dropped  int `json:"dropped"`  // rows that match Format.Drop
	Repeated int `json:"repeated"` // rows that copy another

	Blank      int `json:"blank"`
	Negative   int `json:"negative"`
	Impossible int `json:"impossible"`
	Stuck      int `json:"stuck"`
	NoVehicles int `json:"no_vehicles"` // speeds given for an interval without vehicles
}

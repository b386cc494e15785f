package sensor

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
)

// A measure is a kind of column, with the units that it may be in.
type measure struct {
	name    string
	native  string
	choices string                            // for messages
	size    func(unit string) (float64, bool) // in native units, of a folded name
}

// perInterval is the size of the unit veh/interval until the interval is known.
const perInterval = 0

var (
	timeMeasure     = measure{"time", "s", "s, ms, min, h, d, hhmm, hhmmss or mmss", timeSize}
	positionMeasure = measure{"position", "m", "m, km, ft or mi", in(lengths)}

	measures = [quantities]measure{
		Speed:     {"speed", "km/h", "km/h, mph, m/s or ft/s", speedSize},
		Density:   {"density", "veh/km", "veh/km, veh/mi, veh/m or veh/ft", densitySize},
		Flow:      {"flow", "veh/h", "veh/h, veh/interval, or a count over a time such as veh/30s or veh/5min", flowSize},
		Occupancy: {"occupancy", "%", "% or fraction", in(shares)},
	}

	durations = sizes(map[string]float64{
		"s sec secs second seconds": 1, "ms millisecond milliseconds": 1e-3, "min mins minute minutes": 60,
		"h hr hrs hour hours": 3600, "d day days": day,
	})
	lengths = sizes(map[string]float64{
		"m metre metres meter meters": 1, "km kilometre kilometres kilometer kilometers": 1000,
		"ft foot feet": 0.3048, "mi mile miles": 1609.344,
	})
	speeds = sizes(map[string]float64{
		"km/h km/hr kmh kph kmph": 1, "mph mi/h mi/hr": 1.609344, "m/s m/sec mps": 3.6, "ft/s ft/sec fps": 1.09728,
	})
	shares = sizes(map[string]float64{"% percent pct": 1, "fraction": 100})
)

// sizes gives each of a unit's spellings its own entry.
func sizes(bySpellings map[string]float64) map[string]float64 {
	byName := make(map[string]float64)
	for spellings, size := range bySpellings {
		for name := range strings.FieldsSeq(spellings) {
			byName[name] = size
		}
	}
	return byName
}

func in(sizes map[string]float64) func(string) (float64, bool) {
	return func(unit string) (float64, bool) {
		size, ok := sizes[unit]
		return size, ok
	}
}

var vehiclesPer = regexp.MustCompile(`^(?:veh|vehs|vehicles|1)/(\d{1,6}(?:\.\d+)?)?([a-z]+)$`)

// per returns the size of what a count of vehicles is divided by, as in veh/30s.
func per(unit string, sizes map[string]float64) (float64, bool) {
	match := vehiclesPer.FindStringSubmatch(unit)
	if match == nil {
		return 0, false
	}
	size := sizes[match[2]]
	if number, err := strconv.ParseFloat(match[1], 64); err == nil {
		size *= number
	}
	return size, size > 0
}

// timeSize also knows the layouts of a clock time.
func timeSize(unit string) (float64, bool) {
	if unit == "hhmm" || unit == "hhmmss" || unit == "mmss" {
		return 1, true
	}
	return in(durations)(unit)
}

// speedSize also knows travel times, such as s/segment, whose size is minus their seconds.
func speedSize(unit string) (float64, bool) {
	if duration, ok := strings.CutSuffix(unit, "/segment"); ok {
		return -durations[duration], durations[duration] > 0
	}
	return in(speeds)(unit)
}

// isTravelTime reports whether the unit of a quantity is a time for each segment.
func (u Unit) isTravelTime() bool { return u.Size < 0 }

// speedUnit returns the one that goes with the unit of positions.
func (f Frame) speedUnit() Unit {
	if math.Abs(f.Position.Size) == lengths["mi"] {
		return Unit{"mph", speeds["mph"]}
	}
	return NativeFrame().Speed
}

func densitySize(unit string) (float64, bool) {
	metres, ok := per(unit, lengths)
	return 1000 / metres, ok
}

func flowSize(unit string) (float64, bool) {
	switch unit {
	case "vph":
		return 1, true
	case "veh/interval", "veh", "count":
		return perInterval, true
	}
	seconds, ok := per(unit, durations)
	return 3600 / seconds, ok
}

func (m measure) unit(name string) (Unit, bool) {
	size, ok := m.size(table.Fold(name))
	return Unit{strings.TrimSpace(name), size}, ok
}

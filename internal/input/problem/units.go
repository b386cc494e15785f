package problem

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
)

// A problem file names no units, so a table's cannot be converted. But a header may
// show that they differ from the problem's. The table is then refused, until the
// key scale says what its numbers are worth.

// unitsOf holds the units of each coordinate, in seconds and in metres.
var unitsOf = map[string]map[string]float64{
	"t": {
		"µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1,
		"min": 60, "minute": 60, "minutes": 60, "h": 3600, "hr": 3600, "hour": 3600, "hours": 3600,
		"d": 86400, "day": 86400, "days": 86400,
	},
	"x": {
		"mm": 1e-3, "cm": 1e-2, "m": 1, "metres": 1, "meters": 1, "km": 1e3,
		"ft": 0.3048, "feet": 0.3048, "mi": 1609.344, "mile": 1609.344, "miles": 1609.344,
	},
}

var (
	unitWord = regexp.MustCompile(`\pL+`)
	// multiple matches the units that are a multiple of a coherent one, and name no length or time.
	multiple = regexp.MustCompile(`^(%|[hkm]pa|m?bar|psi|atm|kph|kmh|mph|vph|cfs|l/s)$`)
)

// readScales returns the factors that the key scale gives, by role.
func readScales(s *section, columns []*column) map[string]float64 {
	scales := map[string]float64{}
	if !s.has("scale") {
		return scales
	}
	value, written := s.find("scale")
	values, ok := value.(map[string]any)
	if !ok {
		s.fail("scale", "this does not name its columns; write it like scale = { %s = 1000 }", columns[0].role)
	}
	inner := &section{doc: s.doc, name: s.name + "." + written, values: values}
	inner.allow(roles(columns)...)
	for _, c := range columns {
		if !inner.has(c.role) {
			continue
		}
		scales[c.role] = inner.number(c.role)
		if scales[c.role] == 0 {
			inner.fail(c.role, "this would erase the column; give the factor that brings it to the problem's units")
		}
	}
	return scales
}

// convert multiplies the columns by their scales. It reports one that has none, and
// whose unit may not be the problem's. The coordinates must come first.
func (t *sheet) convert(scales map[string]float64, d law.Domain, dated bool) error {
	spans := map[string]law.Interval{"t": d.T, "x": d.X}
	base := map[string]float64{"t": 1, "x": 1} // the problem's units: SI, unless the table shows others
	var doubts, factors []string
	for _, c := range t.columns {
		_, unit := table.SplitUnit(c.header)
		unit = strings.ToLower(unit)
		scale, scaled := scales[c.role]
		size, isCoordinate := unitsOf[c.role][unit]
		switch {
		case c.role == "t" && dated, c.places != nil:
			continue
		case scaled:
			floats.Scale(scale, c.values)
		case isCoordinate:
			scale = likelyScale(c.role, c.values, size, spans[c.role])
			if scale != 1 {
				doubts = append(doubts, fmt.Sprintf("%s reaches %g and the domain is %s = %v",
					table.Quote(c.header), largest(c.values), c.role, spans[c.role]))
				factors = append(factors, fmt.Sprintf("%s = %.10g", c.role, scale))
			}
		case unitsOf[c.role] == nil && !madeOf(unit, base):
			doubts = append(doubts, table.Quote(c.header)+" is not in the units of t and x")
			factors = slices.Compact(append(factors, c.role+" = FACTOR"))
		}
		if isCoordinate {
			base[c.role] = size / scale
		}
	}
	if doubts == nil {
		return nil
	}
	return fmt.Errorf("%s may not be in the problem's units: %s; "+
		"multiply the columns by scale = { %s }, with 1 for one that is right as it is",
		t.path, strings.Join(doubts, ", "), strings.Join(factors, ", "))
}

// CheckUnit reports values of t or x whose header names a unit that may not be the domain's.
func CheckUnit(role, header string, values []float64, span law.Interval) error {
	_, unit := table.SplitUnit(header)
	size, known := unitsOf[role][strings.ToLower(unit)]
	if scale := likelyScale(role, values, size, span); known && scale != 1 {
		return fmt.Errorf("%s reaches %g and the domain is %s = %v, so it may be in another unit; multiply it by %.10g, "+
			"or if it is right, take the unit out of its header", table.Quote(header), largest(values), role, span, scale)
	}
	return nil
}

// likelyScale returns the factor that seems to bring a coordinate, whose unit has the
// given size, to the unit of the domain. That is SI if it suits the domain better
// than the column's own. It is any other only if the column overshoots, and would fit closely.
func likelyScale(role string, values []float64, size float64, span law.Interval) float64 {
	const closely = 0.1
	ratio := largest(values) / max(math.Abs(span.Min), math.Abs(span.Max))
	misfit := func(scale float64) float64 { return math.Abs(math.Log(ratio * scale)) }
	if misfit(size) < misfit(1) {
		return size
	}
	for _, other := range slices.Sorted(maps.Values(unitsOf[role])) {
		if ratio > 1 && misfit(size/other) < min(closely, misfit(1)) {
			return size / other
		}
	}
	return 1
}

// madeOf reports whether a unit has no length, time or multiple but the given ones.
func madeOf(unit string, base map[string]float64) bool {
	for _, word := range unitWord.FindAllString(unit, -1) {
		for coordinate, own := range base {
			size, ok := unitsOf[coordinate][word]
			if ok && math.Abs(size-own) > 1e-6*size {
				return false
			}
		}
	}
	return !multiple.MatchString(unit)
}

// largest returns the greatest magnitude among the values that are there.
func largest(values []float64) (most float64) {
	for _, v := range values {
		if math.Abs(v) > most {
			most = math.Abs(v)
		}
	}
	return most
}

package series

import (
	"fmt"
	"strings"

	"github.com/stackpinn/stackpinn/sensor"
)

// PlaceNames writes native positions in the file's unit.
func PlaceNames(frame sensor.Frame, places ...float64) string {
	names := make([]string, len(places))
	for i, x := range places {
		names[i] = fmt.Sprintf("%.7g", frame.Position.FromNative(x))
	}
	return strings.Join(names, ", ") + " " + frame.Position.Name
}

// InGap reports whether a ramp or a change of lanes lies between two stations.
// One at a station counts as just before it.
func InGap(x, up, down float64) bool { return up < x && x <= down }

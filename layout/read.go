package layout

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/sensor"
)

const maxBytes = 1 << 20

// Read reads a layout from a TOML file, and checks it against itself:
//
//	unit = "km"    # optional: that of the readings by default
//
//	[[lanes]]
//	from = 0
//	count = 3
//
//	[[ramps]]
//	at = 1.9
//	kind = "on"    # or "off"
//	sensor = "R1"  # optional: see Attach
//
// Positions are those of the readings, whose frame is given. Where theirs fall
// along the road these do too, and lanes run from their place in the direction
// of travel. The order of entries and the case of keys make no difference.
func Read(path string, frame sensor.Frame) (*Road, error) {
	values, err := decode(path)
	if err != nil {
		return nil, err
	}
	r := &Road{path: path}
	if err := r.fill(values, cmp.Or(frame.Position, sensor.NativeFrame().Position)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.SortStableFunc(r.Lanes, func(a, b Lanes) int { return cmp.Compare(a.From, b.From) })
	slices.SortStableFunc(r.Ramps, func(a, b Ramp) int { return cmp.Compare(a.At, b.At) })
	if err := r.Check(nil); err != nil {
		return nil, err
	}
	return r, nil
}

func decode(path string) (map[string]any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())),
		maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s: past the limit of %d bytes for a layout, which lists only lanes and ramps", path,
			maxBytes)
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path += fmt.Sprintf(": line %d, %s", line,
				table.Quote(strings.TrimSpace(strings.Split(string(text), "\n")[line-1])))
		}
		cause := strconv.Quote(strings.TrimPrefix(err.Error(), "toml: ")) // It may hold a control character.
		return nil, fmt.Errorf(`%s: %s; a layout is TOML: [[lanes]] or [[ramps]] above each entry, then lines `+
			`like at = 1.9 or kind = "on", with decimal points and straight quotes`, path, cause[1:len(cause)-1])
	}
	return values, nil
}

// fill adds a file's entries, in the file's order.
func (r *Road) fill(values map[string]any, unit sensor.Unit) error {
	file := newEntry("", values, "unit", "lanes", "ramps")
	if name := file.text("unit"); name != "" {
		size, ok := metres(name)
		if !ok {
			file.fail("unit %s is not known; use m, km, ft or mi", table.Quote(name))
		}
		unit = sensor.Unit{Name: name, Size: math.Copysign(size, unit.Size)}
	}
	lanes, ramps := file.list("lanes"), file.list("ramps")
	if file.err != nil {
		return file.err
	}
	for i, values := range lanes {
		e := newEntry(fmt.Sprint("lanes entry ", i+1), values, "from", "count")
		from := e.position("lanes", i, "from", unit)
		count := e.number("count")
		if count != math.Trunc(count) || count < 1 || count > maxLanes {
			e.fail(badCount, count, maxLanes)
		}
		if e.err != nil {
			return fmt.Errorf("%s: %w", e.name, e.err)
		}
		r.Lanes = append(r.Lanes, Lanes{From: from, Count: int(count), entry: e.name})
	}
	for i, values := range ramps {
		e := newEntry(fmt.Sprint("ramps entry ", i+1), values, "at", "kind", "sensor")
		ramp := Ramp{At: e.position("ramps", i, "at", unit), Off: e.off(), Sensor: e.text("sensor"), entry: e.name}
		if e.err != nil {
			return fmt.Errorf("%s: %w", e.name, e.err)
		}
		r.Ramps = append(r.Ramps, ramp)
	}
	return nil
}

func metres(unit string) (float64, bool) {
	switch strings.TrimSuffix(table.Fold(unit), "s") {
	case "m", "metre", "meter":
		return 1, true
	case "km", "kilometre", "kilometer":
		return 1000, true
	case "ft", "foot", "feet":
		return 0.3048, true
	case "mi", "mile":
		return 1609.344, true
	}
	return 0, false
}

// An entry is a TOML table as it is being read. It keeps its first error, so
// that a run of look-ups needs one check at its end.
type entry struct {
	name   string
	values map[string]any // by folded key
	err    error
}

func newEntry(name string, values map[string]any, keys ...string) *entry {
	e := &entry{name: name, values: map[string]any{}}
	for _, written := range slices.Sorted(maps.Keys(values)) {
		switch key := table.Fold(written); {
		case !slices.Contains(keys, key):
			advice := "the keys here are " + table.List(keys)
			if key == "unit" {
				advice = "put it at the top of the file, above every entry"
			}
			e.fail("unknown key %s; %s", table.Quote(written), advice)
		case e.values[key] != nil:
			e.fail("%s is written in two ways; spell it alike throughout", key)
		default:
			e.values[key] = values[written]
		}
	}
	return e
}

func (e *entry) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// list returns the tables under a key. A lone table is a list of one.
func (e *entry) list(key string) (tables []map[string]any) {
	items, ok := e.values[key].([]any)
	if !ok && e.values[key] != nil {
		items = []any{e.values[key]}
	}
	for _, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			e.fail("%s is a list of entries; put [[%[1]s]] on a line of its own, above the keys of each", key)
		}
		tables = append(tables, values)
	}
	return tables
}

// number returns NaN after a failure.
func (e *entry) number(key string) float64 {
	switch v := e.values[key].(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	case nil:
		e.fail("%s is missing", key)
	default:
		e.fail("%s is %s; give a number, without quotes or a unit", key, table.Quote(fmt.Sprint(v)))
	}
	return math.NaN()
}

// position returns a native position, and adds it, as written, to the entry's name.
func (e *entry) position(list string, i int, key string, unit sensor.Unit) float64 {
	v := e.number(key)
	if !math.IsNaN(v) {
		e.name = entryName(list, i, key, v, unit.Name)
	}
	return v * unit.Size
}

// text returns "" for a missing key. Sensors are often numbered, so a whole number is text too.
func (e *entry) text(key string) string {
	switch v := e.values[key].(type) {
	case string:
		return strings.TrimSpace(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case nil:
	default:
		e.fail("%s is %s; give text in quotes", key, table.Quote(fmt.Sprint(v)))
	}
	return ""
}

func (e *entry) off() bool {
	kind := e.text("kind")
	switch strings.TrimRight(strings.TrimSuffix(table.Fold(kind), "ramp"), "-_") {
	case "on":
	case "off":
		return true
	default:
		e.fail(`kind is %s; give "on" or "off"`, table.Quote(kind))
	}
	return false
}

package layout

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackpinn/stackpinn/sensor"
)

var sameRoad = cmp.Options{cmpopts.IgnoreUnexported(Road{}, Lanes{}, Ramp{}), cmpopts.EquateApprox(1e-12, 0)}

func read(t *testing.T, text string, frame sensor.Frame) (*Road, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "road.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, frame)
}

// wantError checks that err holds the text, or is nil if that is empty.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func TestReadAsTyped(t *testing.T) {
	clean, err := os.ReadFile("testdata/road.toml")
	if err != nil {
		t.Fatal(err)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := &Road{
		Lanes: []Lanes{{From: 0, Count: 3}, {From: 2600, Count: 2}},
		Ramps: []Ramp{{At: 1200, Sensor: "Mill Lane"}, {At: 2100, Off: true}},
	}
	for name, text := range map[string]string{
		"clean":   string(clean),
		"Notepad": "\ufeff" + strings.ReplaceAll(string(clean), "\n", "\r\n"),
		"UTF-16":  string(wide),
		"any case and order": `Unit = "Metres"
			RAMPS = [{At = 2100.0, Kind = "Off-ramp"}, {at = 1_200, kind = "ON", Sensor = " Mill Lane"}]
			Lanes = [{from = 2.6e3, count = 2.0}, {FROM = 0, count = 3}]`,
	} {
		got, err := read(t, text, sensor.NativeFrame())
		if diff := cmp.Diff(want, got, sameRoad); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestReadFallingMileposts(t *testing.T) {
	const mile = 1609.344
	frame := sensor.NativeFrame()
	frame.Position = sensor.Unit{Name: "mi", Size: -mile}
	road, err := read(t, "lanes = [{from = 58, count = 3}, {from = 60, count = 4}]\n[ramps]\nat = 59\nkind = "+
		"'on'\nsensor = 4012", frame)
	want := &Road{
		Lanes: []Lanes{{From: -60 * mile, Count: 4}, {From: -58 * mile, Count: 3}},
		Ramps: []Ramp{{At: -59 * mile, Sensor: "4012"}},
	}
	if diff := cmp.Diff(want, road, sameRoad); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	for post, want := range map[float64]int{61: 0, 60: 4, 59: 4, 58: 3, 50: 3} {
		if got := road.LanesAt(-post * mile); got != want {
			t.Errorf("%d lanes at milepost %g, want %d", got, post, want)
		}
	}
	road, err = read(t, "unit = 'km'\nramps = [{at = 95, kind = 'on'}]", frame)
	if err != nil || road.Ramps[0].At != -95000 {
		t.Errorf("in another unit: %v, %v", road, err)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"unit = 'yd'":                                 `unit "yd" is not known`,
		"[[ramp]]\nat = 1":                            `unknown key "ramp"`,
		"lanes = 3":                                   "lanes is a list of entries",
		"[[lanes]]\nfrom = 1,5":                       `line 2, "from = 1,5"`,
		"[[lanes]]\n[[Lanes]]":                        "lanes is written in two ways",
		"lanes = [{count = 2}]":                       "lanes entry 1: from is missing",
		"lanes = [{from = 5, count = 0}]":             "lanes entry 1 (from 5 m): a count of 0 lanes",
		"lanes = [{from = 5, count = 2.5}]":           "lanes entry 1 (from 5 m): a count of 2.5 lanes",
		"lanes = [{from = nan, count = 2}]":           "lanes entry 1: give a finite position",
		"lanes = [{from = 5, count = 2, unit = 'm'}]": `lanes entry 1 (from 5 m): unknown key "unit"; put it at the top`,
		"lanes = [{from = 5, count = 2}, {from = 5, count = 3}]": "lanes entry 2 (from 5 m): lanes entry 1 " +
			"(from 5 m) starts at the same place",
		"ramps = [{at = '2 km', kind = 'on'}]":          `ramps entry 1: at is "2 km"; give a number`,
		"ramps = [{at = 7, kind = 'up'}]":               `ramps entry 1 (at 7 m): kind is "up"`,
		"ramps = [{at = 7}]":                            `ramps entry 1 (at 7 m): kind is ""`,
		"ramps = [{at = 7, kind = 'on', sensor = 1.5}]": `ramps entry 1 (at 7 m): sensor is "1.5"`,
		"ramps = [{at = 7, kind = 'on'}, {at = 7.0, kind = 'on'}]": "ramps entry 2 (at 7 m): ramps entry 1 (at " +
			"7 m) is the same ramp",
		"ramps = [{at = 9, kind = 'on', sensor = 'a'}, {at = 7, kind = 'off', sensor = 'A'}]": `ramps entry 1 (at 9 m): sensor "a" also counts ramps entry 2 (at 7 m)`,
	} {
		_, err := read(t, text, sensor.NativeFrame())
		wantError(t, err, "road.toml: "+want)
	}
}

func TestAttach(t *testing.T) {
	road := &Road{Ramps: []Ramp{{At: 1, Sensor: "north"}, {At: 2}, {At: 3, Sensor: "South"}}}
	counts := map[string][]sensor.Reading{
		"North": {{Time: 90, Flow: 2}, {Time: 60, Flow: math.NaN()}, {Time: 30, Flow: 1}},
		"West":  {{Time: 30, Flow: 5}},
	}
	_, err := road.Attach(counts)
	wantError(t, err, `ramps entry 3 (at 3 m): there are no counts of sensor "South"`)
	counts["South"] = []sensor.Reading{{Flow: math.NaN()}}
	_, err = road.Attach(counts)
	wantError(t, err, `every count of sensor "South" is blank`)
	if road.Ramps[0].Counts != nil {
		t.Error("a failure changed the road")
	}

	counts["South"][0].Flow = 0
	unused, err := road.Attach(counts)
	if err != nil || !cmp.Equal(unused, []string{"West"}) {
		t.Errorf("unused are %q, with the error %v", unused, err)
	}
	want := []sensor.Reading{{Time: 30, Flow: 1}, {Time: 90, Flow: 2}}
	if !cmp.Equal(road.Ramps[0].Counts, want) || road.Ramps[1].Counts != nil {
		t.Errorf("the ramps are %v", road.Ramps)
	}
}

func TestNilRoadIsEmpty(t *testing.T) {
	var road *Road
	unused, err := road.Attach(map[string][]sensor.Reading{"a": nil})
	if len(unused) != 1 || err != nil || road.LanesAt(0) != 0 || road.Check(nil) != nil {
		t.Errorf("unused are %q, with the error %v", unused, err)
	}
}

package sensor

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stackpinn/stackpinn/notice"
)

const native = "time [s],position [m],speed [km/h]"

var nan = math.NaN()

// save writes lines to a file. A space-padded slash also ends a line.
func save(t testing.TB, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "road.csv")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(strings.Join(lines, "\n"), " / ", "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, f Format, lines ...string) *Set {
	t.Helper()
	set, err := Read(t.Context(), save(t, lines...), f)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("got %q; want it to mention %q", text, part)
		}
	}
}

func fails(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v; want an error of one line with %q", err, parts)
	}
	mentions(t, err.Error(), parts...)
}

func times(s *Set) (times []float64) {
	for _, r := range s.Readings {
		times = append(times, r.Time)
	}
	return times
}

func values(s *Set, q Quantity) (values []float64) {
	for _, r := range s.Readings {
		values = append(values, r.Value(q))
	}
	return values
}

func warnings(s *Set) []string { return s.Notices.Texts(notice.Warning) }
func notes(s *Set) []string    { return s.Notices.Texts(notice.Note) }

func list(items ...string) []string { return items }

func TestNative(t *testing.T) {
	set := read(t, Format{}, native+",density [veh/km],flow [veh/h],occupancy [%],sensor",
		"30,500,40,45,1800,25,B / 0,500,50,,,,B / 30,0,90,10,900,6,A / 0,0,100,12,1200,8,A")
	equal(t, "readings", set.Readings, []Reading{
		{0, 0, 100, 12, 1200, 8, 0}, {0, 500, 50, nan, nan, nan, 1}, {30, 0, 90, 10, 900, 6, 0}, {30, 500, 40, 45, 1800, 25, 1},
	})
	equal(t, "stations", set.Stations, []Station{{0, "A", Tally{Rows: 2, Kept: 2}}, {500, "B", Tally{Rows: 2, Kept: 2, Blank: 3}}})
	equal(t, "interval", set.Interval, 30)
	equal(t, "frame", set.Frame, NativeFrame())
	equal(t, "messages", set.Notices, nil)
}

func TestUnits(t *testing.T) {
	for _, c := range []struct {
		units string
		want  Reading
	}{
		{"min km m/s veh/m veh/min %", Reading{60, 1000, 3.6, 1000, 60, 1, 0}},
		{"h mi mph veh/mi veh/30s fraction", Reading{3600, 1609.344, 1.609344, 1 / 1.609344, 120, 100, 0}},
		{"ms ft ft/s veh/100m Veh/5Minutes %", Reading{0.001, 0.3048, 1.09728, 10, 12, 1, 0}},
		{"min Miles KPH veh/km veh/interval %", Reading{60, 1609.344, 1, 1, 60, 1, 0}},
	} {
		u := strings.Fields(c.units)
		const rows = "0,0,1,1,1,1 / 0,1,1,1,1,1 / 1,0,1,1,1,1 / 1,1,1,1,1,1"
		flags := Format{Time: "a:" + u[0], Position: "b:" + u[1],
			Speed: list("c:" + u[2]), Density: list("d:" + u[3]), Flow: list("e:" + u[4]), Occupancy: list("f:" + u[5])}
		header := "time (" + u[0] + "),Position [" + u[1] + "],speed [" + u[2] + "],density [" + u[3] + "],flow [" + u[4] + "],occupancy [" + u[5] + "]"
		for _, set := range []*Set{read(t, flags, "a,b,c,d,e,f", rows), read(t, Format{}, header, rows)} {
			r, frame := set.Readings[3], set.Frame
			equal(t, c.units, r, c.want)
			equal(t, "the way back from "+c.units, []float64{frame.Time.FromNative(r.Time), frame.Position.FromNative(r.Position),
				frame.Speed.FromNative(r.Speed), frame.Density.FromNative(r.Density), frame.Flow.FromNative(r.Flow)}, []float64{1, 1, 1, 1, 1})
		}
	}
}

func TestAssumedUnitsAreSaid(t *testing.T) {
	set := read(t, Format{}, "time,position,speed / 0,0,50 / 0,1,50")
	mentions(t, strings.Join(warnings(set), " "), `"position" names no unit and was read in m`, `set Format.Speed to "speed:UNIT"`)
	set = read(t, Format{Speed: list("speed:mph")}, native+",flow / 0,0,50,9 / 0,1,50,9")
	mentions(t, warnings(set)[0], "read in mph", "against its own name")
	mentions(t, notes(set)[0], `"flow" was left out`)
	equal(t, "quantities", set.Quantities(), []Quantity{Speed})
	set = read(t, Format{Occupancy: list("occ")}, native+",occ / 0,0,50,0.1 / 0,1,50,0.4")
	mentions(t, warnings(set)[0], `"occ:fraction"`)
	set = read(t, Format{Speed: list("v:m/s")}, "time [s],position [m],v / 0,0,50 / 0,1,50 / 0,2,90 / 0,3,90 / 0,4,90")
	mentions(t, warnings(set)[0], "above 250 km/h", "check that it is in m/s")
}

func TestFallingMileposts(t *testing.T) {
	set := read(t, Format{Position: "Post, abs:mi", Direction: "falling"}, `time [s],"Post, abs",speed [mph] / 0,58.8,10 / 0,59.14,20`)
	equal(t, "length", set.Readings[1].Position-set.Readings[0].Position, 0.34*1609.344)
	if first := set.Frame.Position.FromNative(set.Readings[0].Position); first != 59.14 {
		t.Errorf("traffic enters at %v; want exactly 59.14", first)
	}
	equal(t, "label", set.Frame.Density.Label("density"), "density [veh/mi]")
}

func TestDrop(t *testing.T) {
	const rows = "0,0,1,100,ML / 0,1,2,0.0,ML / 0,2,3,50%,ml / 0,3,4,,OR / 0,4,5,100,ML"
	for condition, want := range map[string][]float64{
		"% Observed=0": {1, 3, 4, 5}, "% observed < 50": {1, 3, 4, 5}, "% Observed<=50%": {1, 4, 5}, "% Observed>50": {2, 3, 4},
		"% Observed>=50": {2, 4}, "% Observed!=100": {1, 5}, "% Observed=": {1, 2, 3, 5}, "type!=ML": {1, 2, 3, 5}, "type==or": {1, 2, 3, 5},
	} {
		set := read(t, Format{Drop: list(condition)}, native+",% Observed,type", rows)
		equal(t, condition, values(set, Speed), want)
		equal(t, condition+" dropped", set.Tally.Dropped, 5-len(want))
	}
	set := read(t, Format{Drop: list("speed>999", "time=Total")}, native, "0,0,1 / 0,1,2 / Total,all,many")
	equal(t, "tally", set.Tally, Tally{Rows: 3, Kept: 2, Dropped: 1})
	equal(t, "notes", notes(set), list(`no row meets Format.Drop "speed>999"`))
}

func TestStationTable(t *testing.T) {
	f := Format{Sensor: "vds", StationID: "ID", Position: "Abs PM:km", Drop: list("Type!=ML"),
		Stations: save(t, "ID;Abs PM;Type / 7;1,5;ML / 8;0,5;ML / 9;1;OR / 10;;ML / 7;1,5;ML")}
	const readings = "time [s],vds,speed [km/h] / 0,7.0,70 / 0,8,80 / 0,9,90 / 0,10,100 / 30,7,71 / 30,8,81"
	set := read(t, f, readings)
	equal(t, "stations", set.Stations, []Station{{500, "8", Tally{Rows: 2, Kept: 2}}, {1500, "7", Tally{Rows: 2, Kept: 2}}})
	equal(t, "dropped", set.Tally.Dropped, 2)
	mentions(t, warnings(set)[0], `no position for "10";`)

	f.Drop = nil
	for table, want := range map[string]string{
		"ID,Abs PM / 7,1 / 7,2": `line 3, column 1 ("ID"): the station "7" has a second position`,
		"ID,Abs PM / a,1 / b,2": `no position for any of the sensors "10", "7", "8", "9"; it lists "a", "b"`,
		"name,Abs PM / 7,1":     "choose one with Format.StationID",
	} {
		f.Stations = save(t, table)
		_, err := Read(t.Context(), save(t, readings), f)
		fails(t, err, f.Stations, want)
	}
}

func TestErrorsNameTheCauseAndTheChoices(t *testing.T) {
	const good = native + ",v,w (kn) / 0,0,50,1,1 / 0,9,50,1,1"
	for _, c := range []struct {
		format  Format
		content string
		want    []string
	}{
		{Format{}, native, list("a header and no rows")},
		{Format{}, native + " / 0,0,-1 / 0,9,", list("none of the 2 rows", "1 blank, 1 negative")},
		{Format{Drop: list("v=1")}, good, list("none of the 2 rows", "2 dropped")},
		{Format{}, native + ",sensor / 0,5,50,S1 / 30,5,50,S1", list(`one station, "S1" at 5 m`, `Format.Position among "time [s]"`)},
		{Format{}, native + " / 0,5,50 / 30,5,50 / 0,9, / 30,9,", list("only one station is left, at 5 m", "2 blank")},
		{Format{}, "when,where,fast / 0,0,0", list(`no column "time"`, `"when", "where", "fast"`, "Format.Time")},
		{Format{}, "time,position,fast / 0,0,0", list(`no column "speed"`, "Format.Speed")},
		{Format{Speed: list("u:mph")}, good, list(`no column "u"`, `"v", "w (kn)"`)},
		{Format{Speed: list("v:knots")}, good, list(`unknown unit "knots"`, "km/h, mph, m/s")},
		{Format{Flow: list("v:veh/0s")}, good, list(`unknown unit "veh/0s"`, "veh/30s")},
		{Format{Speed: list("w")}, good, list(`unknown unit "kn"`, `set Format.Speed to "w (kn):UNIT"`, "mph")},
		{Format{Speed: list("v")}, good, list("names no unit", `set Format.Speed to "v:UNIT"`, "mph")},
		{Format{Speed: list("v,v:mph")}, good, list(`"v" twice`)},
		{Format{Position: "*:m"}, good, list("Format.Position names", "START,END")},
		{Format{Time: "*:s"}, good, list("Format.Time names 5 columns")},
		{Format{Time: "w"}, good, list(`unknown unit "kn"`, "s, ms, min")},
		{Format{Sensor: "id"}, good, list(`no column "id"`, "Format.Sensor")},
		{Format{Drop: list("v")}, good, list("COLUMN=VALUE")},
		{Format{Drop: list("v<few")}, good, list("needs a number")},
		{Format{Drop: list("u=1")}, good, list(`no column "u"`, "Format.Drop")},
		{Format{Direction: "north"}, good, list(`"north"`, "rising or falling")},
		{Format{Stamp: "top"}, good, list(`"top"`, "start, centre or end")},
		{Format{Kind: "cars"}, good, list(`"cars"`, "stations or probes")},
		{Format{Zone: "Mars"}, good, list(`"Mars"`, "America/Chicago")},
		{Format{DayStart: "6"}, good, list("Format.DayStart", "18:00")},
		{Format{StationID: "id"}, good, list("Format.Stations")},
		{Format{Stamp: "end"}, good, list("Format.Stamp needs an interval")},
		{Format{Flow: list("v:veh/interval")}, good, list("needs an interval", "veh/30s")},
		{Format{Kind: "stations"}, good, list("no station has readings at two times")},
		{Format{}, native + " / 0,0,50 / 0,9,fast", list(`road.csv: line 3, column 3 ("speed [km/h]")`)},
		{Format{}, native + " / 0,1e30,50", list("line 2, column 2", "too far")},
	} {
		_, err := Read(t.Context(), save(t, c.content), c.format)
		fails(t, err, c.want...)
	}
}

func TestTooManyValuesAreRefusedAtOnce(t *testing.T) {
	header := "time,position"
	for i := range 1000 {
		header += ",v" + strings.Repeat("_", i%40) + string(rune('a'+i/40))
	}
	_, err := Read(t.Context(), save(t, header, strings.Repeat("\n", maxCells/1000)), Format{Speed: list("v*:mph")})
	fails(t, err, "200000000 values", "limit")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	path := save(t, native, "0,0,50 / 0,9,50")
	_, err := Read(ctx, path, Format{})
	_, truthErr := ReadTruth(ctx, path, Format{})
	if !errors.Is(err, context.Canceled) || !errors.Is(truthErr, context.Canceled) {
		t.Errorf("got %v and %v", err, truthErr)
	}
}

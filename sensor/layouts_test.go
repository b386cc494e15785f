package sensor

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/notice"
)

const mile, mph = 1609.344, 1.609344

// columnsOf returns the readings' times from the first, positions and speeds.
func columnsOf(readings []Reading) (rows [][3]float64) {
	for _, r := range readings {
		rows = append(rows, [3]float64{r.Time - readings[0].Time, r.Position, r.Speed})
	}
	return rows
}

func refusal(t *testing.T, f Format, lines ...string) error {
	t.Helper()
	_, err := Read(t.Context(), save(t, lines...), f)
	return err
}

// truthLike reads lines as truth for a set, whose source has been through JSON as in a model.
func truthLike(t *testing.T, set *Set, lines ...string) []Reading {
	t.Helper()
	var f Format
	stored, err := json.Marshal(set.Source)
	if err == nil {
		err = json.Unmarshal(stored, &f.Source)
	}
	if err != nil {
		t.Fatal(err)
	}
	truth, err := ReadTruth(t.Context(), save(t, lines...), f)
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func TestWide(t *testing.T) {
	want := [][3]float64{{0, 10 * mile, 60 * mph}, {0, 10.5 * mile, 45 * mph}, {300, 10 * mile, 58 * mph}}
	byHeader := Format{Wide: []string{"speed:mph"}, Position: "header:mi"}
	byName := Format{Wide: []string{"Speed:mph"}, Position: "mp:mi", Stations: save(t, "sensor,mp / 773869,10 / 767541,10.5")}
	for name, c := range map[string]struct {
		f    Format
		text string
	}{
		"plain":       {byHeader, "time,10.0,10.5 / 2024-03-15 07:00,60,45 / 2024-03-15 07:05,58,"},
		"titled":      {byHeader, "Speeds on the A1 /  / Zeit;10,5;10 / 15.03.2024 07:00;45;60 / 15.03.2024 07:05;NA;58"},
		"data frame":  {byName, ",773869,767541 / 2024-03-15 07:00:00,60,45 / 2024-03-15 07:05:00,58,"},
		"extra words": {byHeader, "time,10.0,10.5,mean / 07:00,60,45,52 / 07:05,58,,58"},
	} {
		set := read(t, c.f, c.text)
		equal(t, name, columnsOf(set.Readings), want)
		equal(t, name+": warns", set.Notices.Has(notice.ColumnUnused), name == "extra words")
		equal(t, name+": truth", truthLike(t, set, c.text), set.Readings)
		equal(t, name+": native truth", len(truthLike(t, set, native, "0,1,50")), 1)
	}
	const text = "time,a,b / 0,60,45 / 300,58,40"
	fails(t, refusal(t, byHeader, text), "no header is a position", "Format.Stations")
	fails(t, refusal(t, Format{Wide: []string{"speed:mph"}}, text), "header:UNIT")
	fails(t, refusal(t, Format{Wide: []string{"speed"}}, text), "needs a unit")
	fails(t, refusal(t, Format{Wide: []string{"mph"}}, text), "speed:mph")
	fails(t, refusal(t, byName, text), `no position for any of the sensors "a", "b"`)
}

func TestSeveralFiles(t *testing.T) {
	const header = native + ",flow [veh/h],sensor"
	whole := read(t, Format{}, header, "0,0,90,1000,a / 0,500,80,1100,b / 60,0,70,1200,a / 60,500,36,1300,b")
	for name, texts := range map[string][]string{
		"by time":     {header + " / 60,0,70,1200,a / 60,500,36,1300,b", header, header + " / 0,0,90,1000,a / 0,500,80,1100,b"},
		"by station":  {header + " / 0,0,90,1000,a / 60,0,70,1200,a", "sensor;time [min];position [km];speed [km/h];flow [veh/30min] / b;0;0,5;80;550 / b;1;0,5;36;650"},
		"by quantity": {native + ",sensor / 0,0,90,a / 0,500,80,b / 60,0,70,a / 60,500,36,b", "time [s],position [m],flow [veh/h],sensor / 0,0,1000,a / 0,500,1100,b / 60,0,1200,a / 60,500,1300,b"},
	} {
		var paths []string
		for _, text := range texts {
			paths = append(paths, save(t, text))
		}
		set, err := ReadAll(t.Context(), paths, Format{})
		if err != nil {
			t.Fatal(name, err)
		}
		equal(t, name, set.Readings, whole.Readings)
		equal(t, name, set.Stations, whole.Stations)
		equal(t, name, warnings(set), nil)
	}
	speeds, flows := save(t, "time,0,1 / 0,90,80 / 60,70,36"), save(t, "time,1,0 / 0,20,10 / 60,40,30")
	set, err := ReadAll(t.Context(), []string{speeds, flows}, Format{Wide: []string{"speed:km/h", "flow:veh/interval"}, Position: "header:km"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "two wide files", set.Readings[3], Reading{60, 1000, 36, nan, 2400, nan, 0})

	_, err = ReadAll(t.Context(), []string{save(t, native, "0,0,90"), save(t, "time,position [m],speed [km/h] / 2024-03-15 07:00,5,90")}, Format{})
	fails(t, err, "elapsed times and dates without a zone")
	_, err = ReadAll(t.Context(), []string{"-", "-"}, Format{})
	fails(t, err, "only once")
}

func TestGzipAndStandardInput(t *testing.T) {
	const text = native + "\n0,0,90\n0,500,80\n60,0,70\n60,500,36\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	path := save(t)
	for _, size := range []int{packed.Len() - 4, packed.Len()} {
		if err := os.WriteFile(path, packed.Bytes()[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer func(stdin *os.File) { os.Stdin = stdin; file.Close() }(os.Stdin)
		os.Stdin = file
		for _, name := range []string{path, "-"} {
			if set, err := Read(t.Context(), name, Format{}); size < packed.Len() {
				fails(t, err, "cut off or damaged")
			} else if err != nil {
				t.Fatal(err)
			} else {
				equal(t, name, set.Readings, read(t, Format{}, text).Readings)
			}
		}
	}
}

func TestUnreadFormatsAreNamed(t *testing.T) {
	for text, name := range map[string]string{
		"PAR1\x15\x04": "Parquet", "\x89HDF\r\n": "HDF5", "BZh91AY&SY": "bzip2", `[{"time": 0}]`: "JSON",
		"<!DOCTYPE html><html>": "web page", `<?xml version="1.0"?><fcd-export><timestep/></fcd-export>`: "<fcd-export>",
	} {
		fails(t, refusal(t, Format{}, text), name)
	}
	fails(t, refusal(t, Format{}, "time,position [m],speed [km/h] / 2024031507,0,90 / 2024031508,9,90"), "YYYYMMDDHH")
}

func TestPeMS(t *testing.T) {
	var lines []string
	for _, clock := range []string{"07:00:00", "07:05:00"} {
		for _, rest := range []string{
			"1,7,405,S,ML,.5,40,100,500,.0910,58,10,130,.09,60.1,1", "2,7,405,S,ML,.4,40,75,400,.1210,44,10,120,.12,46.3,1,10,120,.12,46.3,1",
			"3,7,405,S,OR,,10,100,55,,,10,55,,,1", "4,7,405,S,ML,.4,0,0,450,.1,65", "5,7,405,N,ML,.4,40,100,300,.05,70", "6,7,10,E,ML,.4,40,100,300,.05,70",
		} {
			lines = append(lines, "03/04/2024 "+clock+","+rest)
		}
	}
	meta := "ID\tFwy\tDir\tAbs_PM\tLatitude\tLongitude\tType\tName"
	for i, postmile := range []float64{11, 10.5, 10.7, 10, 10.6, 3} {
		meta += fmt.Sprintf("\n%d\t405\tS\t%g\t34\t-118\tML\tA street, north", i+1, postmile)
	}
	f := Format{Stations: save(t, meta)}
	fails(t, refusal(t, Format{}, lines...), "PeMS", "Station Metadata", "Format.Stations")
	fails(t, refusal(t, f, lines...), `"10 E", "405 N", "405 S"`, "Freeway!=10")
	f.Drop = []string{"Freeway!=405", "Direction!=S"}
	set := read(t, f, lines...)
	equal(t, "readings", set.Readings[:2], []Reading{
		{1709535750, -11 * mile, 58 * mph, nan, 6000, 9.1, 0}, {1709535750, -10.5 * mile, 44 * mph, nan, 4800, 12.1, 1}, // 4 March, 07:02:30
	})
	equal(t, "stations, with the imputed one", len(set.Stations), 3)
	equal(t, "postmile", set.Frame.Position.FromNative(set.Readings[0].Position), 11)
	equal(t, "warnings", warnings(set), nil)
	equal(t, "truth", columnsOf(truthLike(t, set, lines[0], lines[2], lines[3])), [][3]float64{{0, -11 * mile, 58 * mph}})
	f.Drop = append(f.Drop, "% Observed<0")
	equal(t, "with the imputed", len(read(t, f, lines...).Readings), 6)
}

func TestSUMO(t *testing.T) {
	text := `<?xml version="1.0" encoding="UTF-8"?>` + "\n<!-- generated <configuration/> -->\n<detector>\n"
	for _, begin := range []int{0, 60} {
		for _, loop := range [][3]any{{"a_0", 600, "20.00"}, {"a_1", 1800, "30.00"}, {"b_0", 1200, "25.00"}, {"b_1", 0, "-1.00"}} {
			text += fmt.Sprintf(`<interval begin="%d.00" end="%d.00" id="%s" nVehContrib="1" flow="%d.00" occupancy="4.00" speed="%s"/>`+"\n", begin, begin+60, loop[0], loop[1], loop[2])
		}
	}
	const loops = `<additional><inductionLoop id="a_0" lane="e_0" pos="100"/><inductionLoop id="a_1" lane="e_1" pos="100"/>
		<inductionLoop id="b_0" lane="e_0" pos="900"/><inductionLoop id="b_1" lane="e_1" pos="900"/></additional>`
	for _, stations := range []string{loops, "sensor,position [km] / a_0,0.1 / a_1,0.1 / b_0,0.9 / b_1,0.9"} {
		set := read(t, Format{Stations: save(t, stations)}, text, "</detector>")
		equal(t, "readings", set.Readings[:2], []Reading{{30, 100, 99, nan, 2400, 4, 0}, {30, 900, 90, nan, 1200, 4, 2}})
	}
	fails(t, refusal(t, Format{Stations: save(t, loops)}, text), "stopped early")
	fails(t, refusal(t, Format{Stations: save(t, strings.Replace(loops, "e_1", "f_1", 1))}, text, "</detector>"), "one edge", "position [m]")
}

func TestLanesFromTheStationTable(t *testing.T) {
	f := Format{
		Time: "starttime", Sensor: "detector_id", Lane: "lanenumber", Position: "milepost:mi", Speed: []string{"speed:mph"}, Flow: []string{"volume:veh/20s"},
		Stations: save(t, "detector_id,milepost,lanenumber / 101,10,1 / 102,10,2 / 201,10.5,1"),
	}
	const text = "starttime,detector_id,speed,volume / 0,101,60,3 / 0,102,40,1 / 0,201,58,5 / 20,101,60,3 / 20,102,40,1 / 20,201,58,5"
	set := read(t, f, text)
	equal(t, "reading", set.Readings[0], Reading{0, 10 * mile, 55 * mph, nan, 720, nan, 0})
	equal(t, "warnings", warnings(set), nil)
	equal(t, "truth", truthLike(t, set, text), set.Readings)
}

func TestSegments(t *testing.T) {
	want := [][3]float64{{0, 0.25 * mile, 60 * mph}, {0, mile, 30 * mph}, {300, 0.25 * mile, 50 * mph}}
	ends := read(t, Format{Position: "from,to:mi"}, "time [s],from,to,speed [mph] / 0,0,0.5,60 / 0,0.5,1.5,30 / 300,0,0.5,50")
	const export = "tmc_code,measurement_tstamp,speed / 1+2,2024-03-15 07:00:00,60 / 1+1,2024-03-15 07:00:00,30 / 1+2,2024-03-15 07:05:00,50"
	const tmcs = "tmc,road,direction,miles,road_order / 1+1,I-5,NORTHBOUND,1,10 / 1+2,I-5,NORTHBOUND,0.5,9 / 1-1,I-5,SOUTHBOUND,1,1"
	f := Format{Stations: save(t, tmcs)}
	fails(t, refusal(t, f, export), "several roads or directions", "direction!=NORTHBOUND")
	f.Drop = []string{"direction!=NORTHBOUND"}
	for _, set := range []*Set{ends, read(t, f, export)} {
		equal(t, "readings", columnsOf(set.Readings), want)
		equal(t, "ends", set.Ends, []float64{0, 1.5 * mile})
	}
	f = Format{Stations: save(t, "tmc,miles,road_order,start_latitude,start_longitude,end_latitude,end_longitude",
		"1+2,0.5,1,45,7,"+north(800)+",7", "1+1,1,3,"+north(1300)+",7,"+north(2900)+",7")}
	equal(t, "ends, with a segment missing", read(t, f, export).Ends, []float64{0, 1.5*mile + 500})
}

// north returns the latitude so many m north of 45°.
func north(m float64) string { return fmt.Sprintf("%.7f", 45+m/111132) }

func roughly(t *testing.T, set *Set, want ...float64) {
	t.Helper()
	for i, x := range want {
		if got := set.Readings[i].Position; got < x-0.1 || got > x+0.1 {
			t.Errorf("reading %d is at %g m, want %g", i, got, x)
		}
	}
}

func TestStationsByCoordinates(t *testing.T) {
	text := "time [s],Latitude,Longitude,speed [km/h]"
	for _, time := range []int{0, 60} {
		text += fmt.Sprintf(" / %d,%s,7,50 / %[1]d,%[3]s,7,90 / %[1]d,%[4]s,7,70", time, north(1500), north(0), north(400))
	}
	set := read(t, Format{}, text)
	roughly(t, set, 0, 400, 1500)
	mentions(t, strings.Join(warnings(set), "\n"), "taken to go north")
	set = read(t, Format{Direction: "falling"}, text)
	roughly(t, set, -1500, -400, 0)
	equal(t, "warnings", warnings(set), nil)
	equal(t, "truth", truthLike(t, set, text), set.Readings)

	line := save(t, "lat,lon", north(1000)+",7.0001", north(-100)+",7.0001")
	set = read(t, Format{Line: line}, text)
	roughly(t, set, 600, 1000)
	equal(t, "off the line", set.Notices.Has(notice.OffLine), true)
	fails(t, refusal(t, Format{Latitude: "Longitude", Longitude: "Latitude", Line: line}, text), "no row lies within 60 m")
	fails(t, refusal(t, Format{}, text, "0,-118.2,34,50"), "not a latitude", "swapped")

	f := Format{Latitude: "lat0,lat1", Longitude: "lon0,lon1", Stations: save(t, "sensor,lat0,lon0,lat1,lon1",
		"a,"+north(2000)+",7,"+north(1000)+",7", "b,"+north(1000)+",7,"+north(600)+",7", "unread,10,10,10.1,10")}
	set = read(t, f, "time [s],sensor,speed [km/h] / 0,a,90 / 0,b,40 / 60,a,80")
	equal(t, "the first southbound segment", set.Readings[0].Speed, 90)
	roughly(t, set, 0, 700)
	equal(t, "warnings", warnings(set), nil)
}

func TestProbesAlongALine(t *testing.T) {
	text := "time [s],sensor,y,x,speed [km/h]"
	for s := range 20 {
		text += fmt.Sprintf(" / %d,with,%s,7.0001,72 / %[1]d,against,%[3]s,6.9999,9 / %[1]d,aside,%[2]s,7.01,30", s, north(20*float64(s)), north(900-2.5*float64(s)))
	}
	f := Format{Latitude: "y", Longitude: "x"}
	fails(t, refusal(t, f, text), "Format.Line")
	f.Line = save(t, "latitude,longitude", north(-50)+",7", north(1000)+",7")
	set := read(t, f, text)
	roughly(t, set, 50, 70, 90)
	equal(t, "tally", set.Tally, Tally{Rows: 60, Kept: 20, Dropped: 40})
	f.Direction = "falling"
	roughly(t, read(t, f, text), -950, -947.5)
}

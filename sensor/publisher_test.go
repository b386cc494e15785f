package sensor

import (
	"fmt"
	"strings"
	"testing"
)

func TestNPMRDSSegmentsFollowTheirCoordinates(t *testing.T) {
	identification := func(orders string, starts ...float64) Format {
		lines := list("tmc,start_latitude,start_longitude,end_latitude,end_longitude,miles,road_order")
		for i, order := range strings.Split(orders, ",") {
			lines = append(lines, fmt.Sprintf("%c,%s,7,%s,7,1,%s", "cab"[i], north(starts[i]*mile), north((starts[i]+1)*mile), order))
		}
		return Format{Stations: save(t, lines...)}
	}
	export := func(column string, a, b, c int) string {
		return fmt.Sprintf("tmc_code,measurement_tstamp,%s / a,7:00,%d / b,7:00,%d / c,7:00,%d / a,7:05,", column, a, b, c)
	}
	want := [][3]float64{{0, 0.5 * mile, 60 * mph}, {0, 1.5 * mile, 30 * mph}, {0, 2.5 * mile, 20 * mph}}
	for _, orders := range list("3,1,2", "2,1,3", "1,3,2", "1.5,1.5,1.5", ",,") {
		for _, file := range list(export("speed", 60, 30, 20), export("travel_time_seconds", 60, 120, 180), export("travel_time_minutes", 1, 2, 3)) {
			f := identification(orders, 2, 0, 1)
			f.Kind = "stations"
			set := read(t, f, file)
			equal(t, orders, columnsOf(set.Readings), want)
			equal(t, orders+": ends", set.Ends, []float64{0, 3 * mile})
		}
	}
	fails(t, refusal(t, identification("3,1,2", 1.6, 0, 1), export("speed", 60, 30, 20)), `"c" starts behind the end of "b"`)
}

func TestSUMOLoopsMakeStations(t *testing.T) {
	var output, loops string
	for _, loop := range list("a0 0 100", "a1 1 100.37", "spare 0 100", "b0 0 900", "b1 1 900") {
		var id string
		var lane int
		var position float64
		fmt.Sscan(loop, &id, &lane, &position)
		loops += fmt.Sprintf(`<inductionLoop id=%q lane="e_%d" pos="%g"/>`, id, lane, position)
		for _, times := range [][2]int{{0, 300}, {300, 600}, {600, 630}} {
			output += fmt.Sprintf(`<interval begin="%d" end="%d" id=%q nVehContrib="1" flow="1200" occupancy="9" speed="25" harmonicMeanSpeed="%d"/>`,
				times[0], times[1], id, 10+20*lane)
		}
	}
	set := read(t, Format{Stations: save(t, "<additional>"+loops+"</additional>")}, "<detector>"+output+"</detector>")
	equal(t, "times", times(set), []float64{150, 150, 450, 450, 615, 615})
	equal(t, "until", set.Until, new(630.0))
	equal(t, "warnings", warnings(set), nil)
	for i, r := range set.Readings {
		// 15 m/s is the harmonic mean of the lanes' 10 and 30.
		equal(t, "reading", []float64{r.Position, r.Speed, r.Flow}, []float64{100 + 800*float64(i%2), 54, 2400})
	}
}

func TestPeMSAsItIsSaved(t *testing.T) {
	f := Format{Stations: save(t, "ID\tAbs_PM\tName\tUser_ID_1", "1\t10\t\"B ST\t0", "2\t10.5\tN OF \"C\" ST\t1")}
	export := func(second, rest string) (lines []string) {
		for _, stamp := range list("03/07/2025 00:00:00", second) {
			lines = append(lines, stamp+",1.0,7.0,405.0,N,ML,.5,20,100,"+rest, stamp+",2.0,7.0,405.0,N,ML,.5,20,100,"+rest)
		}
		return lines
	}
	fails(t, refusal(t, f, export("03/08/2025 00:00:00", "48000,0.5,12,25,41,60,88")...), "Station Day")
	f.Speed = list("Avg Speed:mph")
	r := read(t, f, export("03/07/2025 00:05:00", "200,.08,60")...).Readings[1]
	equal(t, "reading", []float64{r.Position, r.Speed, r.Flow, r.Occupancy}, []float64{10.5 * mile, 60 * mph, 2400, 8})
}

func TestStationTablesMaySpellNamesOtherwise(t *testing.T) {
	f := Format{Sensor: "detector_id", Stations: save(t, "detectorid,position [m] / Mill Lane,0 / Park Road,900 / a,1 / A,2")}
	const header = "time [s],detector_id,speed [km/h]"
	set := read(t, f, header, "0,MILL LANE,50 / 0,parkroad,60 / 0,A,70 / 30,MILL LANE,51")
	equal(t, "readings", columnsOf(set.Readings), [][3]float64{{0, 0, 50}, {0, 2, 70}, {0, 900, 60}, {30, 0, 51}})
}

func TestAWideTableOfTooManyCellsIsRefusedAtOnce(t *testing.T) {
	header := "time"
	for x := range 1000 {
		header += fmt.Sprint(",", x)
	}
	f := Format{Wide: list("speed:km/h"), Position: "header:km"}
	fails(t, refusal(t, f, header, strings.Repeat("\n", maxRows/1000)), "limit", "wide table")
}

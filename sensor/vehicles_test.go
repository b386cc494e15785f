package sensor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// drives writes five vehicles that report every 10 s. Each keeps its own speed, from 20 m/s up.
func drives(header string, cells func(x, v float64) string) string {
	lines := list("id,time [s]," + header)
	for i := range 100 {
		vehicle, t := float64(i/20), float64(10*(i%20))
		v := 20 + vehicle
		lines = append(lines, fmt.Sprintf("car %g,%g,%s", vehicle, 200*vehicle+t, cells(7*vehicle+v*t, v)))
	}
	return strings.Join(lines, "\n")
}

func TestSpeedsFollowTheVehiclesMovement(t *testing.T) {
	in := func(length, speed float64) func(x, v float64) string {
		return func(x, v float64) string { return fmt.Sprintf("%.9f,%.9f", x/length, 3.6*v/speed) }
	}
	const header = "position [m],speed [km/h]"
	want := read(t, Format{}, drives(header, in(1, 1)))
	equal(t, "speeds", slices.Compact(values(want, Speed)), []float64{72, 75.6, 79.2, 82.8, 86.4})
	equal(t, "notices", want.Notices, nil)
	for name, file := range map[string]string{
		"mph as km/h": drives(header, in(1, mph)),
		"m/s as mph":  drives("position [m],speed [mph]", in(1, 3.6)),
		"no speeds":   drives("position [m],other", in(1, 1)),
		"oncoming":    drives(header, in(1, 1)) + "\nother,0,900,90\nother,10,650,90",
	} {
		for _, sensor := range list("id", "") {
			equal(t, name, columnsOf(read(t, Format{Sensor: sensor}, file).Readings), columnsOf(want.Readings))
		}
	}
	// Miles taken for km would explain it too.
	fails(t, refusal(t, Format{}, drives("position [mi],speed [km/h]", in(mile, mph))), "1.61 times", "Format.Position")
	fails(t, refusal(t, Format{}, drives(header, in(1, 10))), "10 times", "Format.Time")
	fails(t, refusal(t, Format{}, drives(header, in(-1, 1))), "go the other way", "Format.Direction to falling")
	fails(t, refusal(t, Format{Sensor: "id"}, "id,time [s],position [m] / a,0,0 / b,0,900 / a,30,0"), `no column "speed"`)
}

func TestANameThatVehiclesShareIsNoTrack(t *testing.T) {
	lines := list(native + ",sensor")
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("%d,%d,90,fleet", 5*i, i*i*37%1009))
	}
	set := read(t, Format{Kind: "probes"}, lines...)
	equal(t, "tally", set.Tally, Tally{Rows: 200, Kept: 200})
	equal(t, "speeds", slices.Compact(values(set, Speed)), []float64{90})
}

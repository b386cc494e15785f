package sensor

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readPublic(t *testing.T, name string, f Format) *Set {
	t.Helper()
	folder := os.Getenv("STACKPINN_DATA")
	if folder == "" || testing.Short() {
		t.Skip("needs the public data: set STACKPINN_DATA, and leave out -short")
	}
	set, err := Read(t.Context(), filepath.Join(folder, name), f)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

var (
	radar = Format{Time: "time_unix_fix", Position: "milemarker:mi", Direction: "falling",
		Speed: list("lane*_speed:mph"), Flow: list("lane*_volume:veh/30s"), Occupancy: list("lane*_occ")}
	contour = Format{Position: "Postmile (Abs):mi", Speed: list("AggSpeed:mph"), Drop: list("% Observed=0")}
)

func TestPublicFiles(t *testing.T) {
	for name, c := range map[string]struct {
		format         Format
		kept, stations int
		interval       float64
	}{
		"exports/i24-radar.csv":            {radar, 5273, 11, 30},
		"exports/i24-corridor.csv":         {radar, 23507, 49, 30},
		"exports/pems-i405-speed.csv":      {contour, 2904 - 728, 22, 300},
		"roads/i24-july-8/readings.csv":    {Format{}, 4962, 11, 30},
		"roads/i24-july-9/readings.csv":    {Format{}, 5071, 11, 30},
		"roads/us101-2-loops/readings.csv": {Format{}, 3540, 2, 1.5},
		"roads/us101-4-loops/readings.csv": {Format{}, 7080, 4, 1.5},
		"roads/us101-probes/readings.csv":  {Format{}, 12042, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			set := readPublic(t, name, c.format)
			equal(t, "kept, stations, stuck", []int{len(set.Readings), len(set.Stations), set.Tally.Stuck}, []int{c.kept, c.stations, 0})
			equal(t, "interval", set.Interval, c.interval)
			equal(t, "warnings", warnings(set), nil)

			c.format.Direction = map[string]string{"": "falling", "falling": "rising"}[c.format.Direction]
			mentions(t, strings.Join(warnings(readPublic(t, name, c.format)), " "), "the direction is probably wrong")
		})
	}
}

func TestWorkbookAgreesWithItsCSV(t *testing.T) {
	equal(t, "readings", csvOf(t, readPublic(t, "exports/pems-i405-speed.xlsx", contour)), csvOf(t, readPublic(t, "exports/pems-i405-speed.csv", contour)))
}

// The native file was converted from the export independently, with other origins and fewer digits.
func TestRadarAgreesWithItsNativeFile(t *testing.T) {
	lane := radar
	lane.Speed, lane.Flow, lane.Occupancy = list("lane1_speed:mph"), list("lane1_volume:veh/interval"), list("lane1_occ")
	got, want := readPublic(t, "exports/i24-radar.csv", lane).Readings, readPublic(t, "roads/i24-july-9/readings.csv", Format{}).Readings
	if len(got) != len(want) {
		t.Fatalf("got %d readings, want %d", len(got), len(want))
	}
	for i, g := range got {
		w := want[i]
		if g.Time-got[0].Time != w.Time-want[0].Time || math.Abs(g.Position-got[0].Position-(w.Position-want[0].Position)) > 0.1 ||
			!(math.Abs(g.Speed-w.Speed) <= 0.005) || g.Flow != w.Flow || g.Occupancy != w.Occupancy {
			t.Fatalf("reading %d is %v, want %v", i, g, w)
		}
	}
}

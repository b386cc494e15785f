package sensor

import (
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestRowAndColumnOrderMakeNoDifference(t *testing.T) {
	header := list("time", "km", "sensor", "v1", "v2", "v3", "q1", "q2", "q3", "ok")
	f := Format{Position: "km:km", Speed: list("v*:mph"), Flow: list("q*:veh/30s"), Drop: list("ok=0")}
	speeds, flows := list("", "-1", "0", "33.3", "61.7", "999"), list("", "0", "7", "11")
	choices := [][]string{list("23:59", "23:59:30", "0:00", "0:00:30", ""), list("0.1", "0.7", "1.3"), list("a", "b"),
		speeds, speeds, speeds, flows, flows, flows, list("1", "1", "1", "0")}
	row := rapid.Custom(func(rt *rapid.T) (cells []string) {
		for _, choice := range choices {
			cells = append(cells, rapid.SampledFrom(choice).Draw(rt, "cell"))
		}
		return cells
	})
	readAs := func(order []int, rows [][]string) (*Set, error) {
		var lines []string
		for _, cells := range slices.Concat([][]string{header}, rows) {
			var line []string
			for _, i := range order {
				line = append(line, cells[i])
			}
			lines = append(lines, strings.Join(line, ","))
		}
		return Read(t.Context(), save(t, lines...), f)
	}
	compared := 0
	rapid.Check(t, func(rt *rapid.T) {
		rows, order := rapid.SliceOfN(row, 5, 30).Draw(rt, "rows"), []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
		want, wantErr := readAs(order, rows)
		got, err := readAs(rapid.Permutation(order).Draw(rt, "columns"), rapid.Permutation(rows).Draw(rt, "shuffled"))
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
			rt.Fatal(diff, wantErr, err)
		}
		if err == nil {
			compared++
		}
	})
	if compared == 0 {
		t.Error("no file was readable")
	}
}

func TestNativeFormatReadsBackExactly(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(1e-9, 100), rapid.Just(nan))
	rapid.Check(t, func(rt *rapid.T) {
		var readings []Reading
		for i := range rapid.IntRange(2, 8).Draw(rt, "readings") {
			readings = append(readings, Reading{
				Time: rapid.Float64Range(-1e3, 2e9).Draw(rt, "t"), Position: float64(i) + rapid.Float64Range(0, 0.9).Draw(rt, "x"),
				Speed: rapid.Float64Range(1, 250).Draw(rt, "v"), Density: value.Draw(rt, "k"), Flow: value.Draw(rt, "q"), Occupancy: value.Draw(rt, "o"),
			})
		}
		want, err := NewSet(readings)
		if err != nil {
			rt.Fatal(err)
		}
		if diff := cmp.Diff(want.Readings, read(t, Format{}, csvOf(t, want)).Readings, cmpopts.EquateNaNs()); diff != "" {
			rt.Fatal(diff)
		}
	})
}

// FuzzRead checks that any file and flags give a one-line error, or a set that keeps its promises.
func FuzzRead(f *testing.F) {
	f.Add(native+",sensor\n0,0,50,a\n0,9,,b\n30,0,-1,a\n30,9,40,b\n", "", "", "", "")
	f.Add("time;position;v1;v2;q1;q2\n23:59;1,5;5;6;1;0\n0:00;1,5;5;;2;2\n0:00;2;1;1;1;1\n", "time", "v*:mph", "q1,q2:veh", "v1>9")
	f.Add("d,t,position,speed\n13/4/24,6:00,0,1\n2024-04-13,6:05 PM,1,1\n", "d,t", "", "", "t=x")
	path := save(f)
	f.Fuzz(func(t *testing.T, content, time, speed, flow, drop string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		set, err := Read(t.Context(), path, Format{Time: time, Speed: strings.Fields(speed), Flow: strings.Fields(flow), Drop: strings.Fields(drop)})
		if err != nil {
			fails(t, err)
			return
		}
		if set.Tally.Kept != len(set.Readings) || set.Probes != (set.Interval == 0) {
			t.Errorf("%d readings, tally %#v, probes %v, interval %v", len(set.Readings), set.Tally, set.Probes, set.Interval)
		}
		previous := math.Inf(-1)
		for _, r := range set.Readings {
			if !(r.Time >= previous && math.Abs(r.Position) <= farthest) || r.empty() || r.Speed < 0 || r.Speed > 250 || r.Flow < 0 || math.IsInf(r.Flow, 0) {
				t.Errorf("kept %v", r)
			}
			previous = r.Time
		}
		if lines := strings.Count(csvOf(t, set), "\n"); lines <= len(set.Readings) {
			t.Errorf("wrote %d lines for %d readings", lines, len(set.Readings))
		}
	})
}

package layout

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestAnyLayoutReadsBackInAnyOrderAndCase(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var want Road
		var entries []string
		for metres := rng.IntN(300); metres < 3000; metres += 1 + rng.IntN(900) {
			entry := ""
			if at := float64(metres); rng.IntN(2) == 0 {
				count := 1 + rng.IntN(maxLanes)
				want.Lanes = append(want.Lanes, Lanes{From: at, Count: count})
				entry = fmt.Sprintf("[[lanes]]\nfrom = %g\ncount = %d\n", at/1000, count)
			} else {
				kind := []string{"on", "off"}[rng.IntN(2)]
				want.Ramps = append(want.Ramps, Ramp{At: at, Off: kind == "off"})
				entry = fmt.Sprintf("[[ramps]]\nkind = %q\nat = %g\n", kind, at/1000)
			}
			entries = append(entries, entry)
		}
		rng.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		text := "unit = 'km'\n" + strings.Join(entries, "\n")
		if rng.IntN(2) == 0 {
			text = strings.ToUpper(strings.ReplaceAll(text, "\n", "\r\n"))
		}
		if got, err := read(t, text, sensor.NativeFrame()); err != nil || !gocmp.Equal(got, &want, sameRoad) {
			t.Fatalf("%s\nreads as %v, with the error %v", text, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	clean, err := os.ReadFile("testdata/road.toml")
	if err != nil {
		f.Fatal(err)
	}
	for _, text := range []string{
		string(clean), "lanes = [{from = 0, count = 2}, 3]", "[ramps]\nat = nan\nkind = 'on'",
		"unit = 'mi'\n[[ramps]]\nat = 1e308\nkind = 'off'", "\"\x1b\" = 1", "unit = \n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		road, err := read(t, text, sensor.NativeFrame())
		if err != nil {
			if !strings.Contains(err.Error(), "road.toml") || strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Errorf("the error %q must name the file, in plain text", err)
			}
			return
		}
		for _, lanes := range road.Lanes {
			if !numeric.Finite(lanes.From) || road.LanesAt(lanes.From) != lanes.Count || lanes.Count < 1 {
				t.Errorf("it has the lanes %v", road.Lanes)
			}
		}
		inOrder := slices.IsSortedFunc(road.Ramps, func(a, b Ramp) int { return cmp.Compare(a.At, b.At) })
		if !inOrder || slices.ContainsFunc(road.Ramps, func(r Ramp) bool { return !numeric.Finite(r.At) }) {
			t.Errorf("it has the ramps %v", road.Ramps)
		}
	})
}

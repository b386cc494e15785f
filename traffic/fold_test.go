package traffic

import (
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
)

func TestFoldsLeaveEachReadingOutOnce(t *testing.T) {
	for _, test := range []struct {
		stations, folds int
		probes, ends    bool // ends: whether the end stations are left out too
	}{{2, 5, false, true}, {3, 1, false, false}, {12, 10, false, false}, {30, 10, false, false}, {4, 5, true, true}} {
		set := Stations(test.stations, 40, StopAndGo)
		set.Probes = test.probes
		folds, times := Folds(set), map[[2]float64]int{}
		if len(folds) != test.folds {
			t.Errorf("%+v: %d folds", test, len(folds))
		}
		for _, fold := range folds {
			kept, leftOut := fold.split()
			if len(leftOut) == 0 || len(kept.Readings)+len(leftOut) != len(set.Readings) {
				t.Errorf("%+v: %s keeps %d readings and leaves out %d", test, fold.Name, len(kept.Readings),
					len(leftOut))
			}
			for _, r := range leftOut {
				times[[2]float64{r.Time, r.Position}]++
			}
		}
		for _, r := range set.Readings {
			want := 1
			if !test.ends && (r.Position == 0 || r.Position == 500*float64(test.stations-1)) {
				want = 0
			}
			if got := times[[2]float64{r.Time, r.Position}]; got != want {
				t.Fatalf("%+v: %v is left out %d times", test, r, got)
			}
		}
	}
}

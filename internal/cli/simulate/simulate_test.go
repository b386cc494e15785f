package simulate

import (
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/input/problem"
)

func TestTheFingerprintIsThatOfFormat1(t *testing.T) {
	got := fingerprint(&problem.File{Fingerprint: "a"}, godunov.Settings{Cells: 10, Times: 201, CFL: 0.8})
	if want := "e745629ff710ac3a524d1cd82b07af49c2270f224f8e6d8f2fb73dfb295adc0b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

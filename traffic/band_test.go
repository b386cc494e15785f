package traffic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
)

func widthAt(m *Model, p field.Point) float64 {
	var low, high [1]float64
	m.Band(low[:], high[:], []field.Point{p})
	return high[0] - low[0]
}

func TestBandFollowsTheNoiseAndTheDistance(t *testing.T) {
	noisy := func(deviation float64) *Model {
		rng := rand.New(rand.NewPCG(1, 2))
		return modelOf(Stations(5, 60, func(t, x float64) float64 {
			return 20 + StopAndGo(t*(1+x/8000), x) + deviation*rng.NormFloat64() // its waves change on their way
		}), 1)
	}
	quiet, loud := noisy(0.5), noisy(8)
	station, midway := field.Point{T: 900, X: 1000}, field.Point{T: 900, X: 1250}
	if a, b, c := widthAt(quiet, station), widthAt(quiet, midway), widthAt(loud, midway); !(0 < a && a < b && b < c) {
		t.Errorf("the band is %g wide at a station, %g midway, and %g with noise", a, b, c)
	}
	if width := widthAt(quiet, field.Point{T: 900, X: 5000}); !math.IsNaN(width) {
		t.Errorf("off the road it is %g wide", width)
	}
}

func TestPublicBands(t *testing.T) {
	for _, name := range []string{"us101-2-loops", "us101-4-loops", "work-zone-i80"} {
		set, truth := PublicRoad(t, name)
		coverage, score := Compare(modelOf(set, 1), set, truth).Band()
		if !(0.83 <= coverage && coverage <= 0.97 && score <= 1) {
			t.Errorf("%s: the band covers %.3f, and scores %.3f of a constant one", name, coverage, score)
		}
	}
}

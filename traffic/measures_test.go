package traffic

import (
	"math"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

func speedField(v func(t, x float64) float64) *field.Field {
	f := field.New(field.Nodes(0, 600, 61), field.Nodes(0, 2000, 201))
	for i, p := range f.Points() {
		f.U[i] = v(p.T, p.X)
	}
	return f
}

func TestTravelTimes(t *testing.T) {
	// At 5 + t/10 m/s, a trip from t = 0 covers 5 t + t²/20 metres.
	times := TravelTimes(speedField(func(t, _ float64) float64 { return series.Kmh * (5 + t/10) }))
	CheckClose(t, "the first trip", times[0], 10*(math.Sqrt(425)-5), 1)
	if !math.IsNaN(times[59]) {
		t.Errorf("a trip that ends after the field takes %g s", times[59])
	}

	standstill := TravelTimes(speedField(func(t, _ float64) float64 { return 72 * math.Floor(min(t/200, 1)) }))
	CheckClose(t, "a trip that first waits 200 s", standstill[0], 200+100, 8)
}

func TestQueueLengths(t *testing.T) {
	lengths := QueueLengths(speedField(func(t, x float64) float64 { return t/10 + math.Abs(x-1000)/10 }), 40.25)
	CheckClose(t, "at the start", lengths[0], 805, 1e-9)
	CheckClose(t, "at the end", lengths[60], 0, 0)
	CheckClose(t, "at a standstill", QueueLengths(speedField(func(_, _ float64) float64 { return 0 }), 40)[0], 2000,
		1e-9)
}

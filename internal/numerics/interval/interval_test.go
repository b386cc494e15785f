package interval

import (
	"math"
	"testing"
)

func TestJudge(t *testing.T) {
	// Eleven errors from 0 to 10, of which a band of ±8 misses two, by 1 and by 2. The best is ±9.
	var low, high, estimate, truth []float64
	for i := range 11 {
		low, high, estimate, truth = append(low, -8), append(high, 8), append(estimate, 0), append(truth, float64(i))
	}
	s := Judge(low, high, estimate, truth)
	if math.Abs(s.Coverage-9.0/11)+math.Abs(s.Own-(16+60.0/11))+math.Abs(s.Constant-(18+20.0/11)) > 1e-9 {
		t.Errorf("got %+v", s)
	}
}

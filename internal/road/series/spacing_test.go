package series

import "testing"

func TestOneLongGapDoesNotSetTheSpacing(t *testing.T) {
	for want, places := range map[float64][]float64{
		800:  {0, 600, 1400, 2400},
		1400: {0, 600, 1400, 2400, 34_800}, // the last gap counts as 3,200 m
	} {
		var samples []*Sample
		for _, x := range places {
			samples = append(samples, &Sample{X: x})
		}
		if got := UsualSpacing(samples); got != want {
			t.Errorf("stations at %v have the spacing %g, want %g", places, got, want)
		}
	}
}
